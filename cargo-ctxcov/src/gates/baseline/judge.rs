//! Judges a run by a baseline.

use super::contents;
use super::entry::{self, EntryKind, digest_of};
use crate::console::count;
use crate::criteria::{Coverage, Criterion, Goal};
use crate::exit::BadUsage;
use crate::gates::verdict::Verdict;
use crate::run::{Kind, Run};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// A baseline file, as it is read.
pub struct Baseline {
    /// How many distinct ids there are of each kind and digest.
    known_counts: HashMap<(EntryKind, String), usize>,
    racy_digests: HashSet<String>,
    /// The criteria that it was written with, of those that came with format 5.
    later_criteria: HashSet<Criterion>,
}

impl Baseline {
    /// `file_name` is for messages.
    pub fn parse(text: &str, file_name: &str) -> Result<Self, BadUsage> {
        let entries = entry::parse_all(text, file_name)?;
        let distinct = entries.iter().unique_by(|entry| (entry.kind, entry.id));
        let racy = entries.iter().filter(|entry| entry.is_racy);
        let words = entry::criteria_lines(text).flat_map(str::split_whitespace);
        Ok(Self {
            later_criteria: words.filter_map(Criterion::parse).collect(),
            known_counts: distinct.counts_by(|entry| (entry.kind, digest_of(entry.id).to_owned())),
            racy_digests: racy.map(|entry| digest_of(entry.id).to_owned()).collect(),
        })
    }

    /// Passes if the run has no gap of `criteria`, and no survivor, beyond the known ones.
    pub fn judge<'a>(&self, coverage: &'a Coverage, criteria: &[Criterion]) -> Verdict<'a> {
        let run = coverage.run;
        let measured = self.known_counts.iter().filter(|((kind, _), _)| kind.is_measured_by(run));
        let mut unmatched = Unmatched(measured.map(|((_, digest), count)| (digest.as_str(), *count)).collect());

        let is_unknown =
            |goal: &&Goal| goal.criterion.came_with_format_5() && !self.later_criteria.contains(&goal.criterion);
        let (unjudged, mut gaps): (Vec<&Goal>, Vec<&Goal>) =
            contents::gaps(coverage, criteria).into_iter().partition(is_unknown);
        gaps.retain(|goal| !unmatched.take(&coverage.id(goal)));
        let mut survivors = contents::survivors(coverage);
        survivors.retain(|mutant| !unmatched.take(&mutant.id));
        let mut findings = contents::findings(coverage);
        findings.retain(|finding| !unmatched.take(&finding.id));
        let mut transitions = contents::forbidden_transitions(coverage, criteria);
        transitions.retain(|(id, _)| self.later_criteria.contains(&Criterion::Transition) && !unmatched.take(id));
        let new_count = gaps.len() + survivors.len() + findings.len() + transitions.len();

        // Unmatched entries count as gone, unless the run was partial and may have missed them, or they are racy.
        let lacks_mcdc = self.later_criteria.contains(&Criterion::Mcdc) && !run.mcdc;
        let is_whole = contents::is_whole(coverage) && !lacks_mcdc;
        let gone_count = if is_whole { unmatched.count_except(&self.racy_digests) } else { 0 };
        Verdict {
            passed: new_count == 0 && !run.interrupted,
            message: format!("baseline: {}{}", summary(run, new_count, gone_count), remark_on(&unjudged)),
            gaps,
            survivors,
            findings,
            transitions: transitions.into_iter().map(|(_, seen)| seen).collect(),
        }
    }
}

/// For each digest, how many entries no gap or survivor of the run has matched yet.
struct Unmatched<'a>(HashMap<&'a str, usize>);

impl Unmatched<'_> {
    /// Uses up an entry with the digest of `id`. Gives false if none is left.
    fn take(&mut self, id: &str) -> bool {
        match self.0.get_mut(digest_of(id)) {
            Some(remaining @ 1..) => {
                *remaining -= 1;
                true
            }
            _ => false,
        }
    }

    fn count_except(&self, digests: &HashSet<String>) -> usize {
        self.0.iter().filter(|(digest, _)| !digests.contains(**digest)).map(|(_, remaining)| remaining).sum()
    }
}

/// Names the criteria whose gaps the baseline says nothing about.
fn remark_on(unjudged: &[&Goal]) -> String {
    let criteria = unjudged.iter().map(|goal| goal.criterion).sorted().dedup().join(", ");
    if criteria.is_empty() {
        criteria
    } else {
        format!(" (it was written without {criteria}; --write-baseline adds those)")
    }
}

fn summary(run: &Run, new_count: usize, gone_count: usize) -> String {
    let noun = match run.kind() {
        Kind::Coverage => "gap",
        Kind::Mutation => "survivor",
        Kind::Analysis | Kind::Hunt => "finding",
    };
    if run.interrupted {
        "the run was interrupted".to_owned()
    } else if new_count > 0 {
        count(new_count, &format!("new {noun}"))
    } else if gone_count > 0 {
        let gone = count(gone_count, &format!("known {noun}"));
        format!("no new {noun}, and {gone} gone; --write-baseline keeps the gain")
    } else {
        format!("no new {noun}")
    }
}
