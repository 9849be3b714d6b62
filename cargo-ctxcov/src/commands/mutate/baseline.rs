//! Runs the tests with no mutant, to learn whether they pass, which switches they reach, and what they cost.

use super::switched_build::SwitchedBuild;
use crate::commands::scratch_copy;
use crate::commands::session::Session;
use crate::console::{self, count};
use crate::testing::{self, Outcome, Test, TestResult};
use anyhow::Result;
use std::collections::HashMap;
use std::sync::Arc;

/// Returns each test's result. If a test fails, retries after adding the folders that the scratch copy left out.
pub fn run(session: &Session, build: &mut SwitchedBuild) -> Result<Vec<TestResult>> {
    console::status("Running", format_args!("{} without any mutant", count(build.tests.len(), "test")));
    let mut history = session.load_history();
    let run_all = || testing::run_all(&build.tests, &session.policy, &HashMap::new(), &mut history);
    let results = scratch_copy::run_tests(&mut build.scratch, run_all)?;
    session.save_history(&history)?;
    Ok(results)
}

/// Runs the tests a second time, and returns the tests whose hits differ from `baseline`.
pub fn find_varying_tests<'a>(
    session: &Session,
    build: &'a SwitchedBuild,
    baseline: &mut [TestResult],
) -> Result<Vec<&'a Test>> {
    build.scratch.restore()?;
    let second = testing::run_again(&build.tests, baseline, &session.policy, &session.load_history())?;
    Ok(merge_second_run(&build.tests, baseline, &second))
}

/// Returns the tests that pass the `second` run with different hits, and adds those hits to `baseline`.
fn merge_second_run<'a>(tests: &'a [Test], baseline: &mut [TestResult], second: &[TestResult]) -> Vec<&'a Test> {
    let mut varying = Vec::new();
    for (test, first, second) in itertools::izip!(tests, baseline, second) {
        let differs = first.hits.slots() != second.hits.slots() || first.hits.turns != second.hits.turns;
        if second.outcome == Outcome::Passed && differs {
            varying.push(test);
            first.hits = Arc::new(first.hits.joined_with(&second.hits));
        }
    }
    varying
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::test_data;
    use crate::testing::Hits;
    use itertools::Itertools;

    fn result(outcome: Outcome, turns: u64) -> TestResult {
        TestResult { hits: Arc::new(Hits { turns, ..Hits::default() }), ..test_data::result(outcome) }
    }

    #[test]
    fn a_test_that_passes_with_other_hits_keeps_those_of_both_runs() {
        let tests = ["steady", "varies", "fails"].map(test_data::test);
        let mut baseline = [1, 1, 1].map(|turns| result(Outcome::Passed, turns));
        let second = [result(Outcome::Passed, 1), result(Outcome::Passed, 9), result(Outcome::Failed, 9)];

        let varying = merge_second_run(&tests, &mut baseline, &second);
        assert_eq!(varying.iter().map(|test| &test.name).collect_vec(), ["varies"]);
        assert_eq!(baseline.map(|result| result.hits.turns), [1, 9, 1]);
    }
}
