//! The arguments that make a test's harness run it, and how to read the outcome from what the harness prints.

use super::arguments::HarnessArguments;
use super::attempt::{Attempt, Ending};
use super::model::{Method, Outcome, Test};
use crate::process::Launch;

impl Test {
    /// The launch that runs only this test. `None` if the test is settled without running.
    pub fn launch(&self, arguments: &HarnessArguments) -> Option<Launch> {
        match &self.method {
            Method::ByName(launch) => {
                let options = arguments.ignored.iter().chain(&arguments.passed_on).map(String::as_str);
                Some(self.with_arguments(launch, ["--exact", &self.name].into_iter().chain(options)))
            }
            Method::WholeBinary(launch) => Some(self.with_arguments(launch, arguments.all.iter().map(String::as_str))),
            Method::Doctest { launch, .. } => Some(self.with_arguments(launch, [])),
            Method::Settled { .. } => None,
        }
    }

    /// The launch that runs all selected tests of this test's binary, as cargo would.
    /// `None` unless the test is run by name.
    pub fn launch_whole_binary(&self, arguments: &HarnessArguments) -> Option<Launch> {
        let Method::ByName(launch) = &self.method else { return None };
        Some(self.with_arguments(launch, arguments.for_libtest().map(String::as_str)))
    }

    fn with_arguments<'a>(&self, launch: &Launch, arguments: impl IntoIterator<Item = &'a str>) -> Launch {
        let mut launch = launch.clone();
        launch.arguments.extend(arguments.into_iter().map(Into::into));
        launch.through(&self.suite.runner)
    }

    /// The outcome of a process that [`Self::launch`] started.
    pub fn outcome(&self, attempt: &Attempt) -> Outcome {
        let Ending::Exited(status) = attempt.ending else { return Outcome::TimedOut };
        let should_panic = matches!(self.method, Method::Doctest { should_panic: true, .. });
        if status.success() == should_panic {
            Outcome::Failed
        } else if matches!(self.method, Method::ByName(_)) {
            outcome_after_success(&attempt.output)
        } else {
            Outcome::Passed
        }
    }
}

/// The outcome of a test whose process exited with success. The test may also have been ignored, or called `exit(0)`.
fn outcome_after_success(output: &str) -> Outcome {
    match output.rsplit_once("test result: ") {
        Some((_, summary)) if summary.contains(". 0 passed") => Outcome::Ignored,
        None if output.contains("running 1 test") => Outcome::Exited,
        _ => Outcome::Passed,
    }
}

/// Whether the output of a whole binary reports that the test passed.
pub fn reports_pass(output: &str, test_name: &str) -> bool {
    ["", " - should panic"].iter().any(|mode| output.contains(&format!("\ntest {test_name}{mode} ... ok\n")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{self, attempt, exit_code};
    use std::sync::Arc;

    fn by_name() -> Method {
        Method::ByName(Arc::new(fixtures::launch("binary")))
    }

    fn whole_binary() -> Method {
        Method::WholeBinary(Arc::new(fixtures::launch("binary")))
    }

    fn doctest_that_panics() -> Method {
        Method::Doctest { launch: fixtures::launch("binary"), should_panic: true }
    }

    #[test]
    fn each_method_gets_the_arguments_that_its_harness_takes() {
        let arguments = HarnessArguments::parse(&["word", "-q", "--ignored", "--nocapture"].map(String::from)).unwrap();
        let launch = |method| fixtures::test("a", method).launch(&arguments).unwrap().arguments;
        assert_eq!(launch(by_name()), ["--exact", "a", "--ignored", "--nocapture"]);
        assert_eq!(launch(whole_binary()), ["word", "-q", "--ignored", "--nocapture"]);
        assert!(launch(doctest_that_panics()).is_empty());

        let whole = fixtures::test("a", by_name()).launch_whole_binary(&arguments).unwrap();
        assert_eq!(whole.arguments, ["word", "--ignored", "--nocapture"]);
    }

    #[test]
    fn the_outcome_follows_the_exit_status_and_the_summary() {
        let table = [
            (by_name(), exit_code(0), "running 1 test\ntest result: ok. 1 passed", Outcome::Passed),
            (by_name(), exit_code(0), "running 1 test\ntest result: ok. 0 passed", Outcome::Ignored),
            (by_name(), exit_code(0), "running 1 test\n", Outcome::Exited),
            (by_name(), exit_code(0), "a custom harness", Outcome::Passed),
            (by_name(), exit_code(101), "", Outcome::Failed),
            (by_name(), Ending::OutOfMemory, "", Outcome::TimedOut),
            (whole_binary(), exit_code(0), "running 1 test\n", Outcome::Passed),
            (doctest_that_panics(), exit_code(0), "", Outcome::Failed),
            (doctest_that_panics(), exit_code(101), "", Outcome::Passed),
        ];
        for (method, ending, output, outcome) in table {
            assert_eq!(fixtures::test("a", method).outcome(&attempt(ending, output)), outcome, "{ending:?} {output}");
        }
    }

    #[test]
    fn a_pass_is_reported_under_the_tests_whole_name() {
        let output = "\ntest ab ... ok\ntest b - should panic ... ok\ntest c ... FAILED\n";
        assert_eq!(["a", "ab", "b", "c"].map(|name| reports_pass(output, name)), [false, true, true, false]);
    }
}
