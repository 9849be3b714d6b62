//! The exit code of a command that reports on a run.

use crate::console::count;
use crate::criteria::Coverage;
use crate::exit::Exit;
use crate::gates::Verdict;
use crate::run::Run;

/// `verdicts` says whether each gate passed.
pub fn of(coverage: &Coverage, verdicts: &[Verdict]) -> Exit {
    let run = coverage.run;
    if run.interrupted {
        Exit::CouldNotFinish
    } else if run.counted_tests().any(|test| test.outcome.is_failure()) {
        Exit::TestFailed
    } else if !run.counted_tests().any(|test| test.outcome.has_run()) && !is_narrowed_to_nothing(coverage) {
        Exit::NoTestRan
    } else if verdicts.iter().any(|verdict| !verdict.passed) {
        Exit::GateMissed
    } else {
        Exit::Done
    }
}

/// Whether the run is narrowed to a diff that touches no goal and no mutant, and so needs no test.
fn is_narrowed_to_nothing(coverage: &Coverage) -> bool {
    let mutants_are_narrowed = coverage.run.mutation.as_ref().is_some_and(|mutation| mutation.is_narrowed);
    let is_narrowed = coverage.scope.changes.is_some() || mutants_are_narrowed;
    is_narrowed && coverage.goals.is_empty() && coverage.mutants().next().is_none()
}

/// Whether the run finished and no test that counts failed, whatever the gates say.
pub fn tests_passed(exit: Exit) -> bool {
    matches!(exit, Exit::Done | Exit::GateMissed)
}

/// The last line of a command that fails because of its tests.
pub fn error_message(exit: Exit, run: &Run) -> Option<String> {
    let failed = run.tests.iter().filter(|test| test.outcome.is_failure()).count();
    let not_run = run.tests.iter().filter(|test| !test.outcome.has_run()).count();
    match exit {
        Exit::TestFailed => {
            Some(format!("{} failed; --skip-failing goes on without the tests that do", count(failed, "test")))
        }
        Exit::NoTestRan => Some(format!(
            "no test ran ({not_run} ignored or excluded, {failed} left out for failing); \
             check the filters and the selected targets"
        )),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::test_data::saved_tests;
    use crate::criteria::Scope;
    use crate::gates::{self, Area, Gate};
    use crate::run::Outcome::{self, Failed, Ignored, Passed, TimedOut};

    fn run_with(outcomes: &[Outcome]) -> Run {
        Run { tests: saved_tests(outcomes), ..crate::run::tests::saved() }
    }

    fn exit_for(run: &Run, scope: &Scope, gate: &str) -> Exit {
        let coverage = Coverage::new(run, scope);
        let verdicts = gates::judge(&[Gate::parse(Area::Whole, gate).unwrap()], &coverage);
        of(&coverage, &verdicts)
    }

    #[test]
    fn trouble_with_the_tests_comes_before_a_missed_gate() {
        let skipping_failures = |outcomes| Run { skip_failing: true, ..run_with(outcomes) };
        for (run, gate, expected) in [
            (run_with(&[Passed, Ignored]), "function=0", Exit::Done),
            (run_with(&[Passed]), "function=100", Exit::GateMissed),
            (run_with(&[Ignored]), "function=100", Exit::NoTestRan),
            (run_with(&[Passed, TimedOut]), "function=100", Exit::TestFailed),
            (Run { interrupted: true, ..run_with(&[Failed]) }, "function=100", Exit::CouldNotFinish),
            (skipping_failures(&[Passed, Failed]), "function=0", Exit::Done),
            (skipping_failures(&[Failed]), "function=0", Exit::NoTestRan),
        ] {
            assert_eq!(exit_for(&run, &Scope::default(), gate), expected);
        }
    }

    #[test]
    fn a_diff_that_touches_no_goal_needs_no_test() {
        let empty_diff = Scope { changes: Some(Default::default()), ..Scope::default() };
        assert_eq!(exit_for(&run_with(&[]), &empty_diff, "function=100"), Exit::Done);
    }

    #[test]
    fn the_error_counts_the_tests_behind_it() {
        let run = run_with(&[Failed, Ignored, Ignored]);
        assert!(error_message(Exit::TestFailed, &run).unwrap().starts_with("1 test failed;"));
        assert!(error_message(Exit::NoTestRan, &run).unwrap().contains("(2 ignored or excluded, 1 left out for"));
        assert_eq!(error_message(Exit::GateMissed, &run), None);
    }
}
