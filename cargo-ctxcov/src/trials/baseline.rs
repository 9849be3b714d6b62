//! The tests of a mutation run, and what they showed when they ran with no mutant.

use crate::testing::{Outcome, PassCondition, SideEffects, Test, TestResult};
use ctxcov_runtime::map::SWITCHES_IN_A_ROW;
use itertools::Itertools;
use std::collections::HashMap;

/// Starting a process is assumed to take as long as the median test, but no longer than this.
const MAX_STARTUP_SECONDS: f64 = 0.003;
/// A test that sleeps for less is not worth a thread of its own.
const MIN_SECONDS_ASLEEP: f64 = 0.05;

/// `tests`, `results` and `pass_conditions` have the same indices.
pub struct Baseline<'a> {
    pub tests: &'a [Test],
    pub results: &'a [TestResult],
    pub pass_conditions: Vec<Option<PassCondition>>,
    tests_by_switch: HashMap<u64, Vec<usize>>,
    /// What a process costs before any test runs in it.
    startup_seconds: f64,
}

impl<'a> Baseline<'a> {
    pub fn new(tests: &'a [Test], results: &'a [TestResult]) -> Self {
        let mut tests_by_switch: HashMap<u64, Vec<usize>> = HashMap::new();
        let mut times = Vec::new();
        for (test, result) in results.iter().enumerate().filter(|(_, result)| result.outcome == Outcome::Passed) {
            for (row, slot) in result.hits.slots() {
                // In a build for `--by-context` a row's key is a hash, and names no switch.
                let switch = row.saturating_mul(SWITCHES_IN_A_ROW.into()).saturating_add(slot.into());
                tests_by_switch.entry(switch).or_default().push(test);
            }
            if result.seconds > 0.0 {
                times.push(result.seconds);
            }
        }
        times.sort_by(f64::total_cmp);
        let median_seconds = times.get(times.len() / 2).copied().unwrap_or(0.0);
        Self {
            tests,
            results,
            pass_conditions: results.iter().map(|result| result.pass_condition).collect(),
            tests_by_switch,
            startup_seconds: median_seconds.min(MAX_STARTUP_SECONDS),
        }
    }

    /// The passing tests that reach a switch. With no switch, all passing tests.
    pub fn reaching(&self, switch: Option<u32>) -> Vec<usize> {
        match switch {
            Some(switch) => self.tests_by_switch.get(&switch.into()).cloned().unwrap_or_default(),
            None => (0..self.tests.len()).filter(|test| self.has_passed(*test)).collect(),
        }
    }

    pub fn has_passed(&self, test: usize) -> bool {
        self.results[test].outcome == Outcome::Passed
    }

    /// Whether the test spends most of its time asleep, and can run beside any other.
    pub fn is_sleeper(&self, test: usize) -> bool {
        let TestResult { seconds, seconds_asleep, side_effects, pass_condition, .. } = self.results[test];
        let is_independent = side_effects == SideEffects::None && pass_condition.is_none();
        is_independent && seconds_asleep >= MIN_SECONDS_ASLEEP.max(seconds / 2.0)
    }

    /// Whether the test passes only in one process with the rest of its binary.
    pub fn needs_whole_binary(&self, test: usize) -> bool {
        self.pass_conditions[test] == Some(PassCondition::SharesProcess)
    }

    /// All tests in the same binary as `test`, and `test` itself.
    pub fn tests_in_binary_of(&self, test: usize) -> impl Iterator<Item = usize> {
        self.tests.iter().positions(move |other| other.is_in_suite_of(&self.tests[test]))
    }

    /// The test's time, less the cost of starting a process.
    pub fn own_seconds(&self, test: usize) -> f64 {
        (self.results[test].seconds - self.startup_seconds).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{self, passed_in, with_hits};

    #[test]
    fn only_passing_tests_reach_a_switch() {
        let tests = fixtures::tests_in("one", &["a", "b", "c"]);
        let failed = TestResult { outcome: Outcome::Failed, ..with_hits(0, &[1]) };
        let results = [with_hits(0, &[1, 2]), failed, with_hits(1, &[2])];
        let baseline = Baseline::new(&tests, &results);
        assert_eq!(baseline.reaching(Some(1)), [0]);
        assert_eq!(baseline.reaching(Some(SWITCHES_IN_A_ROW + 2)), [2]);
        assert!(baseline.reaching(Some(3)).is_empty());
        assert_eq!(baseline.reaching(None), [0, 2]);
    }

    #[test]
    fn the_median_test_is_taken_for_the_cost_of_starting_a_process() {
        let tests = fixtures::tests_in("one", &["a", "b", "c"]);
        let results = [0.001, 0.002, 1.0].map(passed_in);
        let baseline = Baseline::new(&tests, &results);
        assert_eq!([0, 1, 2].map(|test| baseline.own_seconds(test)), [0.0, 0.0, 1.0 - 0.002]);

        let results = [1.0; 3].map(passed_in);
        assert_eq!(Baseline::new(&tests, &results).own_seconds(0), 1.0 - MAX_STARTUP_SECONDS);
    }
}
