//! Holds a verdict against what plain `cargo test` makes of the real patch. It starts no process.

use super::MutantStatus;
use crate::testing::doctests::stable_name;
use itertools::Itertools;
use std::collections::BTreeSet;

/// rustc's errors for a type that it cannot infer.
const TYPE_UNDECIDED: &[&str] = &["E0282", "E0283", "E0284", "E0689", "E0790"];
/// Its errors for a type that does not suit its use.
const TYPE_UNSUITED: &[&str] = &["E0271", "E0277", "E0308", "E0599"];

/// What plain cargo made of a patch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlainResult {
    /// With the first complaint.
    DoesNotBuild(String),
    /// It does not build, and each error may come from a type that the removed code decided.
    LosesAType(String),
    Passes,
    /// With the names of the tests that failed, where it gave any.
    Fails(Vec<String>),
    DoesNotEnd,
    OutOfMemory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Agrees,
    /// The two differ by a rule of the manual, which this names.
    Allowed(&'static str),
    Differs,
}

/// What libtest printed in one `cargo test`.
#[derive(Debug, PartialEq, Eq)]
pub struct Transcript {
    /// How many binaries got to their summary. A test that exits early leaves its own without one.
    pub summaries: usize,
    pub failed: Vec<String>,
    pub succeeded: bool,
}

impl Transcript {
    pub fn read(stdout: &str, succeeded: bool) -> Self {
        // The list before each summary has whole names, whatever the tests wrote between the lines above it.
        let lists = stdout.split("\nfailures:\n").skip(1).filter_map(|rest| rest.split_once("\ntest result: FAILED"));
        let failed = lists.flat_map(|(list, _)| list.lines()).filter_map(|line| line.strip_prefix("    "));
        let summaries = stdout.lines().filter(|line| line.starts_with("test result: ")).count();
        Self { summaries, failed: failed.map(stable_name).collect(), succeeded }
    }

    /// `summaries` is how many there are without a patch. The failures of the `uncounted` tests are passed over.
    pub fn result(&self, summaries: usize, uncounted: &BTreeSet<&str>) -> PlainResult {
        let uncounted: BTreeSet<_> = uncounted.iter().map(|name| without_line(name)).collect();
        let counted = self.failed.iter().filter(|name| !uncounted.contains(without_line(name))).cloned().collect_vec();
        let is_explained = self.succeeded || !self.failed.is_empty();
        if counted.is_empty() && is_explained && self.summaries == summaries {
            PlainResult::Passes
        } else {
            PlainResult::Fails(counted)
        }
    }
}

/// A doctest's name has its line, which a patch above it may move.
pub fn without_line(name: &str) -> &str {
    name.rsplit_once(" (line ").map_or(name, |(name, _)| name)
}

impl PlainResult {
    /// For a patch that rustc refuses with errors of these `codes`.
    pub fn of_errors(complaint: String, codes: &[String], replacement: &str) -> Self {
        // Without `name = Some(text);` rustc may infer another type for `name`, and only then find that it does not suit.
        let is_deletion = replacement.trim().is_empty();
        let is_about_a_type =
            |code: &str| TYPE_UNDECIDED.contains(&code) || is_deletion && TYPE_UNSUITED.contains(&code);
        if !codes.is_empty() && codes.iter().all(|code| is_about_a_type(code)) {
            Self::LosesAType(complaint)
        } else {
            Self::DoesNotBuild(complaint)
        }
    }

    pub fn status(&self) -> MutantStatus {
        match self {
            Self::DoesNotBuild(_) | Self::LosesAType(_) => MutantStatus::Unviable,
            Self::Passes => MutantStatus::Survived,
            Self::Fails(_) => MutantStatus::Killed,
            Self::DoesNotEnd => MutantStatus::Timeout,
            Self::OutOfMemory => MutantStatus::OutOfMemory,
        }
    }
}

pub fn compare(ours: MutantStatus, plain: &PlainResult) -> Comparison {
    use MutantStatus::{NotBuilt, OutOfMemory, Timeout, Unviable};
    match (ours, plain) {
        (Unviable, PlainResult::DoesNotBuild(_) | PlainResult::LosesAType(_)) => Comparison::Agrees,
        (_, PlainResult::LosesAType(_)) if ours.is_scored() => {
            Comparison::Allowed("the code that the patch removes decided a type")
        }
        (Timeout | OutOfMemory, PlainResult::Passes) => Comparison::Allowed("a test passes, but past its limit"),
        (_, PlainResult::Passes) if ours.is_undetected() || ours == NotBuilt => Comparison::Agrees,
        _ if ours.is_detected() && plain.status().is_detected() => Comparison::Agrees,
        _ => Comparison::Differs,
    }
}

/// Takes up to `count` of the mutants, which come in a random order: one of each status in turn.
pub fn spread(mutants: impl Iterator<Item = (usize, MutantStatus)>, count: usize) -> Vec<usize> {
    let has_verdict = |status: MutantStatus| !matches!(status, MutantStatus::Skipped | MutantStatus::Flaky);
    let by_status = mutants.filter(|(_, status)| has_verdict(*status)).into_group_map_by(|(_, status)| *status);
    let ranked = by_status.into_values().flat_map(|mutants| mutants.into_iter().enumerate());
    ranked.sorted_by_key(|(rank, (_, status))| (*rank, *status)).take(count).map(|(_, (index, _))| index).collect()
}

#[cfg(test)]
mod tests {
    use super::MutantStatus::*;
    use super::*;

    #[test]
    fn only_the_three_kinds_of_verdict_are_compared() {
        let broken = |code: &str| PlainResult::of_errors(String::new(), &[code.to_owned()], "0");
        let plain = [
            broken("E0308"),
            broken("E0282"),
            PlainResult::Passes,
            PlainResult::Fails(Vec::new()),
            PlainResult::DoesNotEnd,
        ];
        let row = |ours| {
            let signs = plain.iter().map(|plain| match compare(ours, plain) {
                Comparison::Agrees => '=',
                Comparison::Allowed(_) => '~',
                Comparison::Differs => 'x',
            });
            String::from_iter(signs)
        };
        let rows = [Killed, Timeout, Survived, Uncovered, Unviable, NotBuilt].map(row);
        assert_eq!(rows, ["x~x==", "x~~==", "x~=xx", "x~=xx", "==xxx", "xx=xx"]);
    }

    #[test]
    fn a_deletion_may_lead_rustc_to_a_type_that_does_not_suit() {
        let result = |code: &str, replacement| PlainResult::of_errors(String::new(), &[code.to_owned()], replacement);
        assert_eq!(result("E0277", ""), PlainResult::LosesAType(String::new()));
        assert_eq!(result("E0277", "0"), PlainResult::DoesNotBuild(String::new()));
        assert_eq!(result("E0381", ""), PlainResult::DoesNotBuild(String::new()));
    }

    #[test]
    fn an_early_exit_fails_and_a_test_that_is_left_out_does_not() {
        let stdout = "\nfailures:\n\n---- a.rs - f (line 9) stdout ----\n    noise\n\nfailures:\n    a.rs - f (line 9)\n\ntest result: FAILED.\n";
        let transcript = Transcript::read(stdout, false);
        assert_eq!(transcript.result(1, &BTreeSet::new()), PlainResult::Fails(vec!["a.rs - f (line 9)".to_owned()]));
        assert_eq!(transcript.result(1, &BTreeSet::from(["a.rs - f (line 12)"])), PlainResult::Passes);
        assert_eq!(
            Transcript::read("running 1 test\n", true).result(1, &BTreeSet::new()),
            PlainResult::Fails(Vec::new())
        );
    }

    #[test]
    fn each_status_gets_its_turn() {
        let statuses = [Killed, Killed, Skipped, Killed, Unviable, Survived, Survived];
        assert_eq!(spread(statuses.into_iter().enumerate(), 5), [0, 5, 4, 1, 6]);
    }
}
