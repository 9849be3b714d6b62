//! Words for mutants and the mutation score.

use crate::criteria::mutation_score;
use crate::run::{Mutant, MutantStatus, Mutation, VerificationResult};
use itertools::Itertools;

/// The most context gaps that the sentence about a mutant names.
const MAX_CONTEXT_GAPS: usize = 5;

pub fn status(status: MutantStatus) -> &'static str {
    match status {
        MutantStatus::Killed => "killed",
        MutantStatus::Timeout => "timed out",
        MutantStatus::OutOfMemory => "out of memory",
        MutantStatus::Survived => "survived",
        MutantStatus::Uncovered => "uncovered",
        MutantStatus::Unviable => "unviable",
        MutantStatus::NotBuilt => "not built",
        MutantStatus::Flaky => "flaky",
        MutantStatus::Skipped => "skipped",
    }
}

/// A whole sentence about a mutant that no test detected.
pub fn undetected_mutant(mutant: &Mutant) -> String {
    let is_uncovered = mutant.verdict.status == MutantStatus::Uncovered;
    let start = if is_uncovered { "no test reaches a mutant" } else { "a mutant survives" };
    let mut sentence = format!("{start}: {}", mutant.describe());
    if !mutant.context_gaps.is_empty() {
        let contexts = mutant.context_gaps.iter().take(MAX_CONTEXT_GAPS).join(", ");
        sentence += &format!("; the function never ran {contexts}");
    }
    sentence
}

/// Such as "Mutation score: 3 of 4, 75.0%". A sample also gets its confidence interval.
pub fn score(mutation: &Mutation, mutants: &[&Mutant]) -> String {
    let score = mutation_score(mutants.iter().copied());
    let of_shard = mutation.shard.map(|shard| format!(" of shard {}/{}", shard.index, shard.count)).unwrap_or_default();
    if score.total == 0 {
        return format!("Mutation score{of_shard}: none, since no mutant counts");
    }
    let mut sentence = format!("Mutation score{of_shard}: {} of {}, {}", score.covered, score.total, score.percent());
    if mutation.is_sample
        && let Some([low, high]) = score.interval()
    {
        sentence += &format!("; for all mutants {low:.1}% to {high:.1}%, with 95% confidence");
    }
    sentence
}

/// Such as "3 killed, 1 survived".
pub fn status_counts(mutants: &[&Mutant]) -> String {
    let counts = mutants.iter().counts_by(|mutant| mutant.verdict.status);
    counts.into_iter().sorted().map(|(each, number)| format!("{number} {}", status(each))).join(", ")
}

/// What `--verify` found. `None` if it checked no verdict.
pub fn verification_counts(mutants: &[&Mutant]) -> Option<String> {
    let verifications = mutants.iter().filter_map(|mutant| mutant.verification.as_ref());
    let counts = verifications.counts_by(|verification| verification.result);
    if counts.is_empty() {
        return None;
    }
    let mut parts = counts.iter().sorted().map(|(result, number)| match result {
        VerificationResult::Agrees => format!("{number} the same"),
        VerificationResult::Allowed => format!("{number} different within the allowances"),
        VerificationResult::Inconclusive => format!("{number} not the same on each run"),
        VerificationResult::Corrected => format!("{number} corrected"),
    });
    Some(format!("Verified with `cargo test`: {}", parts.join(", ")))
}
