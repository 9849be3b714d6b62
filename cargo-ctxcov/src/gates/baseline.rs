//! The ratchet: a file of the gaps that are known, so that only new ones fail.

use super::Verdict;
use crate::console::count;
use crate::criteria::{Coverage, Criterion, Goal};
use crate::exit::BadUsage;
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

const HEADING: &str = "# ctxcov baseline, format 1. Each line is a known gap; its last word is what counts.";

/// How many known gaps each family of ids has.
pub struct Baseline(HashMap<String, usize>);

/// Sites that read alike differ only in a count at the end of their ids, which a new one among them shifts.
fn family(id: &str) -> &str {
    id.split('.').next().unwrap_or(id)
}

/// With no criteria named, all count.
fn counted<'a>(coverage: &'a Coverage, criteria: &[Criterion]) -> Vec<&'a Goal> {
    coverage.gaps().filter(|goal| criteria.is_empty() || criteria.contains(&goal.criterion)).collect()
}

/// One gap to a line, sorted and without line numbers, so that it reviews and merges well.
pub fn write(coverage: &Coverage, criteria: &[Criterion]) -> String {
    let run = coverage.run;
    let lines = counted(coverage, criteria).into_iter().map(|goal| {
        let site = &run[goal.site];
        let context = goal.context.map(|context| format!(" [{}]", run[context].name)).unwrap_or_default();
        let kind = Some(site.kind.name())
            .filter(|kind| !goal.criterion.to_string().ends_with(kind) && goal.criterion != Criterion::OnceFull);
        let what = std::iter::once(goal.criterion.to_string()).chain(kind).join(" ");
        let description = format!("{}  {}{context}  {what}", run[site.place.file].path, run[site.function].name);
        format!("{}  {}\n", description.replace(char::is_control, " "), coverage.id(goal))
    });
    format!("{HEADING}\n{}", lines.sorted().join(""))
}

impl Baseline {
    /// `name` is for messages.
    pub fn parse(text: &str, name: &str) -> Result<Self, BadUsage> {
        let mut ids = HashSet::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
            let id = line.rsplit(char::is_whitespace).next().unwrap_or_default();
            let complaint =
                if line.starts_with("# ctxcov baseline") && !line.starts_with("# ctxcov baseline, format 1.") {
                    "a later release wrote this baseline; update cargo-ctxcov"
                } else if line.is_empty() || line.starts_with('#') {
                    continue;
                } else if line.starts_with("<<<<<<<") {
                    "a merge conflict is still open here; keep the lines of both sides"
                } else if family(id).len() != 16 || !family(id).bytes().all(|byte| byte.is_ascii_hexdigit()) {
                    "this line does not end in a gap's id; --write-baseline writes the file anew"
                } else {
                    ids.insert(id);
                    continue;
                };
            return Err(BadUsage(format!("{name}:{number}: {complaint}")));
        }
        Ok(Self(ids.into_iter().counts_by(|id| family(id).to_owned())))
    }

    pub fn judge<'a>(&self, coverage: &'a Coverage, criteria: &[Criterion]) -> Verdict<'a> {
        let mut unclaimed = self.0.clone();
        let is_new = |goal: &&Goal| match unclaimed.get_mut(family(&coverage.id(goal))) {
            Some(left @ 1..) => {
                *left -= 1;
                false
            }
            _ => true,
        };
        let gaps = counted(coverage, criteria).into_iter().filter(is_new).collect_vec();
        let gone = unclaimed.values().sum();
        let message = match gaps.len() {
            _ if coverage.run.interrupted => "the run was interrupted".to_owned(),
            0 if gone > 0 && coverage.scope.changes.is_none() => {
                format!("no new gap, and {} gone; --write-baseline keeps the gain", count(gone, "known gap"))
            }
            0 => "no new gap".to_owned(),
            new => count(new, "new gap"),
        };
        Verdict { passed: gaps.is_empty() && !coverage.run.interrupted, message: format!("baseline: {message}"), gaps }
    }
}
