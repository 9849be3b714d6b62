//! Runs the tests with no mutant, to learn whether they pass, which switches they reach, and what they cost.

use super::switched_build::SwitchedBuild;
use crate::build::switching::Fate;
use crate::commands::session::Session;
use crate::commands::{scratch_copy, source_watch};
use crate::console::{self, count};
use crate::mutants::{Found, SwitchSite};
use crate::reuse::ResultStore;
use crate::source::Sources;
use crate::testing::{self, Outcome, Policy, Test, TestResult};
use crate::why::{FIRST_RUN_EVALUATIONS, Recording, SECOND_RUN_EVALUATIONS, TestRuns};
use anyhow::Result;
use camino::Utf8PathBuf;
use ctxcov_runtime::map::entry_bit;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// The earlier results of the tests that no edit can affect, and that reach none of the mutants to try.
pub fn reusable(
    store: &ResultStore,
    build: &SwitchedBuild,
    found: &Found,
    sources: &Sources,
) -> HashMap<usize, TestResult> {
    let fates = &build.switched.fates;
    let mut mutated_functions = HashSet::new();
    for (mutant, fate, numbers) in itertools::izip!(&found.mutants, &fates.of, &build.switched.numbers) {
        let is_constant = matches!(mutant.switch_site, SwitchSite::Constant { .. });
        if numbers.reached_at.is_none() || is_constant || *fate == Fate::LeftOut {
            continue;
        }
        match mutant.function.filter(|function| found.records_calls_of(*function)) {
            Some(function) => mutated_functions.insert(entry_bit(sources.body_id(function))),
            None => return HashMap::new(),
        };
    }
    let mut reusable = store.reusable(&build.tests);
    reusable.retain(|_, result| !result.hits.entered.iter().any(|bit| mutated_functions.contains(bit)));
    reusable
}

/// Returns each test's result. If a test fails, retries after adding the folders that the scratch copy left out.
pub fn run(
    session: &Session,
    build: &mut SwitchedBuild,
    reused: &HashMap<usize, TestResult>,
    watched: &[Utf8PathBuf],
) -> Result<Vec<TestResult>> {
    console::status("Running", format_args!("{} without any mutant", count(build.tests.len() - reused.len(), "test")));
    let mut history = session.load_history();
    let policy = Policy { max_evaluations: FIRST_RUN_EVALUATIONS, finds_side_effects: true, ..session.policy.clone() };
    let mut run_all = || testing::run_all(&build.tests, reused, &policy, &HashMap::new(), &mut history);
    let results = scratch_copy::run_tests(&mut build.scratch, || source_watch::run_tests(watched, &mut run_all))?;
    session.save_history(&history)?;
    Ok(results)
}

/// Runs the tests a second time, and records far more of their formulas' values.
pub fn run_again(session: &Session, build: &SwitchedBuild, baseline: &[TestResult]) -> Result<Vec<TestResult>> {
    build.scratch.restore()?;
    let policy = Policy { max_evaluations: SECOND_RUN_EVALUATIONS, finds_side_effects: true, ..session.policy.clone() };
    testing::run_again(&build.tests, baseline, &policy, &session.load_history())
}

/// `second` is empty if the tests ran only once.
pub fn recording(first: &[TestResult], second: &[TestResult]) -> Recording {
    let runs = first.iter().enumerate().map(|(index, result)| TestRuns {
        first: Arc::clone(&result.hits),
        second: second.get(index).filter(|again| again.outcome == Outcome::Passed).map(|again| Arc::clone(&again.hits)),
    });
    Recording(runs.collect())
}

/// Returns the tests whose second run had other hits than their first, and adds those hits to `baseline`.
pub fn merge_second_run<'a>(tests: &'a [Test], baseline: &mut [TestResult], recording: &Recording) -> Vec<&'a Test> {
    let mut varying = Vec::new();
    for (test, result, runs) in itertools::izip!(tests, baseline, &recording.0) {
        if let Some(second) = runs.second.as_ref().filter(|_| runs.vary()) {
            varying.push(test);
            result.hits = Arc::new(result.hits.joined_with(second));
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
        TestResult { hits: Arc::new(Hits { turns, ..Hits::default() }), ..TestResult::without_running(outcome) }
    }

    #[test]
    fn a_test_that_passes_with_other_hits_keeps_those_of_both_runs() {
        let tests = ["steady", "varies", "fails"].map(test_data::test);
        let mut baseline = [1, 1, 1].map(|turns| result(Outcome::Passed, turns));
        let second = [result(Outcome::Passed, 1), result(Outcome::Passed, 9), result(Outcome::Failed, 9)];

        let recording = recording(&baseline, &second);
        let varying = merge_second_run(&tests, &mut baseline, &recording);
        assert_eq!(varying.iter().map(|test| &test.name).collect_vec(), ["varies"]);
        assert_eq!(baseline.map(|result| result.hits.turns), [1, 9, 1]);
    }
}
