//! Compares a verdict with what plain `cargo test` makes of the mutant's real patch. Starts no process.

use super::decision::MutantStatus;
use crate::testing::doctests::without_line;
use crate::testing::doctests::{stable_name, with_whole_names};
use itertools::Itertools;
use std::collections::BTreeSet;
use std::process::ExitStatus;

/// rustc's errors for a type that it cannot infer.
const TYPE_INFERENCE_ERRORS: &[&str] = &["E0282", "E0283", "E0284", "E0689", "E0790"];
/// rustc's errors for a type that does not suit its use.
const TYPE_MISMATCH_ERRORS: &[&str] = &["E0271", "E0277", "E0308", "E0599"];

/// What plain cargo made of a patch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlainResult {
    /// Holds the compiler's first error.
    DoesNotBuild(String),
    /// The patch does not build, but perhaps only because rustc inferred a type from the code that it removes.
    LosesAType(String),
    Passes,
    /// Holds the names of the failed tests, if libtest printed any.
    Fails(Vec<String>),
    DoesNotEnd,
    OutOfMemory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Agrees,
    /// The two differ in a way that the manual allows. Holds the reason.
    Allowed(&'static str),
    Differs,
}

/// What libtest printed in one `cargo test`.
#[derive(Debug, PartialEq, Eq)]
pub struct Transcript {
    /// How many binaries printed a `test result:` summary. A binary prints none if one of its tests exits early.
    pub summaries: usize,
    /// The names of the tests that failed.
    pub failed: Vec<String>,
    /// Whether cargo exited with success.
    pub succeeded: bool,
}

impl Transcript {
    pub fn read(stdout: &str, status: ExitStatus) -> Self {
        // A test's own output can break up its `test NAME ... FAILED` line, so the names are taken from the list
        // of failures just before each summary.
        let sections = stdout.split("\nfailures:\n").skip(1);
        let lists = sections.filter_map(|section| section.split_once("\ntest result: FAILED"));
        let lines = with_whole_names(lists.flat_map(|(list, _)| list.lines()).map(str::to_owned));
        let failed = lines.filter_map(|line| line.strip_prefix("    ").map(stable_name));
        let summaries = stdout.lines().filter(|line| line.starts_with("test result: ")).count();
        Self { summaries, failed: failed.collect(), succeeded: status.success() }
    }

    /// `summaries` is how many summaries the unpatched code prints. Failures of the `uncounted` tests are ignored.
    pub fn result(&self, summaries: usize, uncounted: &BTreeSet<&str>) -> PlainResult {
        let uncounted: BTreeSet<_> = uncounted.iter().map(|name| without_line(name)).collect();
        let counted = self.failed.iter().filter(|name| !uncounted.contains(without_line(name))).cloned().collect_vec();
        // If cargo failed and no test did, a binary crashed.
        let is_exit_explained = self.succeeded || !self.failed.is_empty();
        if counted.is_empty() && is_exit_explained && self.summaries == summaries {
            PlainResult::Passes
        } else {
            PlainResult::Fails(counted)
        }
    }
}

impl PlainResult {
    /// The result for a patch that rustc refuses with these error `codes`. `replacement` is the patch's new text.
    pub fn of_errors(error_text: String, codes: &[String], replacement: &str) -> Self {
        // With `name = Some(text);` deleted, rustc may infer another type for `name`, and then report a mismatch.
        let is_deletion = replacement.trim().is_empty();
        let is_about_a_type =
            |code: &str| TYPE_INFERENCE_ERRORS.contains(&code) || is_deletion && TYPE_MISMATCH_ERRORS.contains(&code);
        if !codes.is_empty() && codes.iter().all(|code| is_about_a_type(code)) {
            Self::LosesAType(error_text)
        } else {
            Self::DoesNotBuild(error_text)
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

/// Compares our status with plain cargo's result. Any two detections agree, such as a timeout and a kill.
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

/// Picks up to `count` mutants to verify, one of each status in turn.
/// `mutants` gives each mutant's index and status, in a random order.
pub fn spread(mutants: impl Iterator<Item = (usize, MutantStatus)>, count: usize) -> Vec<usize> {
    let has_verdict = |status: MutantStatus| !matches!(status, MutantStatus::Skipped | MutantStatus::Flaky);
    let by_status = mutants.filter(|(_, status)| has_verdict(*status)).into_group_map_by(|(_, status)| *status);
    // A mutant's rank is its position among those of its status.
    let ranked = by_status.into_values().flat_map(|mutants| mutants.into_iter().enumerate());
    let in_turns = ranked.sorted_by_key(|(rank, (_, status))| (*rank, *status));
    in_turns.take(count).map(|(_, (index, _))| index).collect()
}

#[cfg(test)]
mod tests {
    use super::MutantStatus::*;
    use super::*;
    use std::os::unix::process::ExitStatusExt;

    #[test]
    fn verdicts_agree_if_both_are_detected_undetected_or_unviable() {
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
        let stdout = "\nfailures:\n\n---- a.rs - f (line 9) stdout ----\n    noise\n\n\
                      failures:\n    a.rs - f (line 9)\n\ntest result: FAILED.\n";
        let transcript = Transcript::read(stdout, ExitStatus::from_raw(101 << 8));
        assert_eq!(transcript.result(1, &BTreeSet::new()), PlainResult::Fails(vec!["a.rs - f (line 9)".to_owned()]));
        assert_eq!(transcript.result(1, &BTreeSet::from(["a.rs - f (line 12)"])), PlainResult::Passes);
        assert_eq!(
            Transcript::read("running 1 test\n", ExitStatus::default()).result(1, &BTreeSet::new()),
            PlainResult::Fails(Vec::new())
        );
    }

    #[test]
    fn each_status_gets_its_turn() {
        let statuses = [Killed, Killed, Skipped, Killed, Unviable, Survived, Survived];
        assert_eq!(spread(statuses.into_iter().enumerate(), 5), [0, 5, 4, 1, 6]);
    }
}
