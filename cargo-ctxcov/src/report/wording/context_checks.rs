//! Words for the result of `--by-context`.

use super::goals::{context_preposition, some_names};
use crate::console::count;
use crate::criteria::context_score;
use crate::report::context_checks::{Check, CheckGrid, CheckRow};
use crate::run::{ContextVerdict, Mutant, MutantStatus, Mutation};
use itertools::Itertools;

/// Such as "Mutation score by context: 3 of 4, 75.0%". `None` without `--by-context`.
pub fn context_score_line(mutation: &Mutation, mutants: &[&Mutant]) -> Option<String> {
    let score = mutation.is_by_context.then(|| context_score(mutants.iter().copied()))?;
    Some(match score.total {
        0 => "Mutation score by context: none, since no detected mutant has implementors or states".to_owned(),
        _ => format!("Mutation score by context: {} of {}, {}", score.covered, score.total, score.percent()),
    })
}

pub fn check(check: Check) -> String {
    match check {
        Check::Checked(detected) if detected.is_full() => "checked".to_owned(),
        Check::Checked(detected) => format!("checked {}/{}", detected.covered, detected.total),
        Check::OnlyRun => "only run".to_owned(),
        Check::NeverRun => "never run".to_owned(),
    }
}

/// Such as "`Store::free` runs for 8 implementors, and is checked for 1".
pub fn runs_and_checks(grid: &CheckGrid, row: &CheckRow) -> String {
    let checked = row.count(|check| matches!(check, Check::Checked(_)));
    let contexts = count(checked + row.only_run_count(), grid.kind.name());
    let preposition = context_preposition(grid.kind).trim_end_matches(" state");
    format!("`{}` runs {preposition} {contexts}, and is checked {preposition} {checked}", row.function)
}

/// Such as "for `Disk`".
pub fn in_one_context(verdict: &ContextVerdict) -> String {
    format!("{} `{}`", context_preposition(verdict.kind), verdict.context)
}

/// A whole sentence about a mutant that tests detect, but not in each context.
pub fn undetected_in_contexts(mutant: &Mutant) -> String {
    let clause = |status, start: &str| {
        let verdicts = mutant.by_context.iter().filter(|each| each.verdict.status == status).collect_vec();
        let names = some_names(verdicts.iter().map(|each| each.context.as_str()), "and");
        Some(format!("{start} {} {names}", context_preposition(verdicts.first()?.kind)))
    };
    let clauses = [clause(MutantStatus::Survived, "survives"), clause(MutantStatus::Uncovered, "is never reached")];
    format!("a mutant that tests detect elsewhere {}: {}", clauses.iter().flatten().join(", and "), mutant.describe())
}
