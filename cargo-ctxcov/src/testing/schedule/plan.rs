//! Decides which tests run next, which are retried, and which run alone. Starts no process.
//!
//! A run goes through each [`Phase`] in order. Tests are named by their indices.

use crate::testing::history::History;
use crate::testing::model::{Method, Outcome, PassCondition, Test, TestResult};
use crate::testing::policy::Policy;
use itertools::Itertools;
use std::cmp::Reverse;
use std::time::Duration;

/// A whole binary's time limit is this factor times the total time of its tests, plus the extra seconds below.
const WHOLE_BINARY_TIME_FACTOR: f64 = 5.0;
const WHOLE_BINARY_EXTRA_SECONDS: f64 = 10.0;

/// Tests that one worker runs one after another.
pub type Lane = Vec<usize>;

#[derive(Clone, Copy, Debug)]
pub enum Phase {
    /// Most tests run side by side.
    Concurrent,
    /// The tests that collided with others in an earlier run each run alone.
    KnownCollisions,
    /// Each test that failed beside others runs again alone, in case it collided with one.
    RerunAlone,
    /// Each binary that still has failures runs in one process, as under cargo,
    /// in case a test depends on an earlier test.
    WholeBinaries,
}

impl Phase {
    pub const ALL: [Self; 4] = [Self::Concurrent, Self::KnownCollisions, Self::RerunAlone, Self::WholeBinaries];
}

#[derive(Debug, PartialEq)]
pub enum Step {
    /// Run these lanes side by side, each test with its retries.
    Concurrently(Vec<Lane>),
    /// Run this test, with its retries, while no other runs.
    Alone(usize),
    /// Run this failed test once more while no other runs.
    RerunAlone(usize),
    /// Run, in one process, the binary that has these failed tests.
    WholeBinary { failed: Vec<usize>, time_limit: Duration },
}

/// What to do after one attempt at a test.
#[derive(Debug, PartialEq)]
pub enum AfterAttempt {
    Retry,
    /// Keep this attempt's result, with this pass condition.
    Keep(Option<PassCondition>),
}

pub fn after_attempt(outcome: Outcome, retries_used: u32, retries_allowed: u32) -> AfterAttempt {
    if !outcome.is_failure() {
        AfterAttempt::Keep((retries_used > 0).then_some(PassCondition::Flaky))
    } else if retries_used < retries_allowed {
        AfterAttempt::Retry
    } else {
        AfterAttempt::Keep(None)
    }
}

/// A test's result before anything has run. The outcome is [`Outcome::NotRun`] exactly if the test is to be run.
pub fn initial_result(test: &Test, policy: &Policy) -> TestResult {
    if policy.excludes(test) {
        return TestResult::without_running(Outcome::Excluded);
    }
    match &test.method {
        Method::Settled { outcome, output } => {
            TestResult { output: output.clone(), ..TestResult::without_running(*outcome) }
        }
        _ => TestResult::without_running(Outcome::NotRun),
    }
}

/// Whether a second run could show that the test's hits vary: it passed with no pass condition, and hit a probe.
pub fn is_worth_repeating(result: &TestResult) -> bool {
    result.outcome == Outcome::Passed && result.pass_condition.is_none() && !result.hits.rows.is_empty()
}

pub struct Plan<'a> {
    tests: &'a [Test],
    policy: &'a Policy,
    history: &'a History,
    concurrent: Vec<usize>,
    alone: Vec<usize>,
}

impl<'a> Plan<'a> {
    /// `results` has the [`initial_result`] of each test.
    pub fn new(tests: &'a [Test], results: &[TestResult], policy: &'a Policy, history: &'a History) -> Self {
        let to_run = results.iter().positions(|result| result.outcome == Outcome::NotRun);
        let (alone, concurrent) = to_run.partition(|test| history.must_run_alone(&tests[*test]));
        Self { tests, policy, history, concurrent, alone }
    }

    pub fn test_count(&self) -> usize {
        self.concurrent.len() + self.alone.len()
    }

    /// The steps of a phase, given the `results` of the phases before it.
    pub fn steps(&self, phase: Phase, results: &[TestResult]) -> Vec<Step> {
        match phase {
            Phase::Concurrent => {
                vec![Step::Concurrently(lanes(&self.concurrent, self.tests, self.policy, self.history))]
            }
            Phase::KnownCollisions => self.alone.iter().copied().map(Step::Alone).collect(),
            // With one job or one test, each test has run alone already.
            Phase::RerunAlone if self.policy.jobs <= 1 || self.concurrent.len() <= 1 => Vec::new(),
            Phase::RerunAlone => {
                let failed = self.concurrent.iter().copied().filter(|test| results[*test].outcome.is_failure());
                failed.map(Step::RerunAlone).collect()
            }
            Phase::WholeBinaries => {
                let failed = results.iter().positions(|result| result.outcome == Outcome::Failed).collect_vec();
                let by_binary = failed.chunk_by(|one, other| self.tests[*one].is_in_suite_of(&self.tests[*other]));
                by_binary.filter_map(|failed| self.whole_binary(failed, results)).collect()
            }
        }
    }

    /// The step that runs the binary of the `failed` tests.
    /// `None` if the binary has a test that is excluded or timed out.
    fn whole_binary(&self, failed: &[usize], results: &[TestResult]) -> Option<Step> {
        let first = &self.tests[failed[0]];
        let in_binary = self.tests.iter().positions(|test| test.is_in_suite_of(first));
        let results = in_binary.map(|test| &results[test]).collect_vec();
        if results.iter().any(|result| matches!(result.outcome, Outcome::Excluded | Outcome::TimedOut)) {
            return None;
        }
        let seconds: f64 = results.iter().map(|result| result.seconds).sum();
        let time_limit = Duration::from_secs_f64(WHOLE_BINARY_TIME_FACTOR * seconds + WHOLE_BINARY_EXTRA_SECONDS);
        Some(Step::WholeBinary { failed: failed.to_vec(), time_limit })
    }
}

/// Divides the `chosen` tests into lanes: one for each serial group, and one for each other test.
/// With several jobs, the slowest lane comes first.
pub fn lanes(chosen: &[usize], tests: &[Test], policy: &Policy, history: &History) -> Vec<Lane> {
    let groups_of = |test: usize| policy.serial_groups.iter().positions(move |group| group.matches(&tests[test]));

    // Two groups that share a test must share a lane.
    let mut lane_of_group = (0..policy.serial_groups.len()).collect_vec();
    for (group, other_group) in chosen.iter().flat_map(|test| groups_of(*test).tuple_windows()) {
        let kept = lane_of_group[group];
        let merged = lane_of_group[other_group];
        for lane in lane_of_group.iter_mut().filter(|lane| **lane == merged) {
            *lane = kept;
        }
    }

    let mut lanes = vec![Lane::new(); lane_of_group.len()];
    for &test in chosen {
        match groups_of(test).next() {
            Some(group) => lanes[lane_of_group[group]].push(test),
            None => lanes.push(vec![test]),
        }
    }
    lanes.retain(|lane| !lane.is_empty());

    // A single worker keeps cargo's order, which some suites rely on.
    if policy.jobs > 1 {
        let milliseconds = |test: &usize| history.expected_milliseconds(&tests[*test]);
        lanes.sort_by_cached_key(|lane| Reverse(lane.iter().map(milliseconds).sum::<u64>()));
    }
    lanes
}

#[cfg(test)]
mod tests {
    use super::Outcome::{Excluded, Exited, Failed, Ignored, NotRun, Passed, TimedOut};
    use super::*;
    use crate::testing::fixtures::{self, named, passed_in, tests_in, with_hits};

    fn with_jobs(jobs: usize) -> Policy {
        Policy { jobs, ..Policy::default() }
    }

    /// The steps of `phase` for tests 0 and 1 of one binary and test 2 of another, which took a second each.
    fn steps(phase: Phase, jobs: usize, outcomes: [Outcome; 3]) -> Vec<Step> {
        let mut tests = tests_in("one", &["a", "b"]);
        tests.extend(tests_in("two", &["c"]));
        let initial = [NotRun; 3].map(TestResult::without_running);
        let results = outcomes.map(|outcome| TestResult { outcome, ..passed_in(1.0) });
        Plan::new(&tests, &initial, &with_jobs(jobs), &History::default()).steps(phase, &results)
    }

    #[test]
    fn a_failure_is_retried_while_retries_are_left_and_a_later_pass_is_flaky() {
        let table = [
            (Passed, 0, 2, AfterAttempt::Keep(None)),
            (Exited, 0, 2, AfterAttempt::Keep(None)),
            (Failed, 0, 0, AfterAttempt::Keep(None)),
            (Failed, 0, 2, AfterAttempt::Retry),
            (TimedOut, 1, 2, AfterAttempt::Retry),
            (Failed, 2, 2, AfterAttempt::Keep(None)),
            (Passed, 1, 2, AfterAttempt::Keep(Some(PassCondition::Flaky))),
        ];
        for (outcome, used, allowed, expected) in table {
            assert_eq!(after_attempt(outcome, used, allowed), expected, "{outcome:?}, {used} of {allowed}");
        }
    }

    #[test]
    fn each_phase_has_its_steps() {
        use Phase::{Concurrent, RerunAlone, WholeBinaries};
        let whole = |failed: &[usize], seconds| Step::WholeBinary {
            failed: failed.to_vec(),
            time_limit: Duration::from_secs(seconds),
        };
        let table = [
            (Concurrent, 2, [NotRun; 3], vec![Step::Concurrently(vec![vec![0], vec![1], vec![2]])]),
            (RerunAlone, 2, [Passed; 3], vec![]),
            (RerunAlone, 2, [Failed, Passed, TimedOut], vec![Step::RerunAlone(0), Step::RerunAlone(2)]),
            (RerunAlone, 1, [Failed, Passed, TimedOut], vec![]),
            (WholeBinaries, 2, [Passed; 3], vec![]),
            (WholeBinaries, 1, [Failed; 3], vec![whole(&[0, 1], 20), whole(&[2], 15)]),
            (WholeBinaries, 2, [Passed, Failed, Excluded], vec![whole(&[1], 20)]),
            (WholeBinaries, 2, [Excluded, Failed, Passed], vec![]),
            (WholeBinaries, 2, [TimedOut, Failed, Passed], vec![]),
        ];
        for (phase, jobs, outcomes, expected) in table {
            assert_eq!(steps(phase, jobs, outcomes), expected, "{phase:?}, {jobs} jobs, {outcomes:?}");
        }
    }

    #[test]
    fn a_test_that_collided_before_runs_alone_and_excluded_or_settled_ones_not_at_all() {
        let mut tests = tests_in("one", &["collides", "plain", "excluded"]);
        tests.push(fixtures::test("ignored", Method::Settled { outcome: Ignored, output: String::new() }));
        let policy = Policy { excluded: vec![named("excluded")], ..with_jobs(2) };
        let mut history = History::default();
        history.add_results(&tests, &[TestResult { pass_condition: Some(PassCondition::RunsAlone), ..passed_in(0.0) }]);
        let mut results = tests.iter().map(|test| initial_result(test, &policy)).collect_vec();
        assert_eq!(results.iter().map(|result| result.outcome).collect_vec(), [NotRun, NotRun, Excluded, Ignored]);

        let plan = Plan::new(&tests, &results, &policy, &history);
        assert_eq!(plan.test_count(), 2);
        assert_eq!(plan.steps(Phase::Concurrent, &results), [Step::Concurrently(vec![vec![1]])]);
        assert_eq!(plan.steps(Phase::KnownCollisions, &results), [Step::Alone(0)]);
        results[0].outcome = Failed;
        results[1].outcome = Failed;
        assert_eq!(plan.steps(Phase::RerunAlone, &results), []);
    }

    #[test]
    fn serial_groups_that_share_a_test_share_a_lane() {
        let tests = tests_in("one", &["free", "db", "net", "db_net", "disk", "disk_too"]);
        let policy = Policy { serial_groups: ["db", "net", "disk"].map(named).into(), ..with_jobs(2) };
        let lanes = lanes(&[0, 1, 2, 3, 4, 5], &tests, &policy, &History::default());
        assert_eq!(lanes, [vec![1, 2, 3], vec![4, 5], vec![0]]);
    }

    #[test]
    fn slow_tests_start_first_unless_there_is_one_worker() {
        let tests = tests_in("one", &["quick", "slow"]);
        let mut history = History::default();
        history.add_results(&tests, &[0.0, 1.0].map(passed_in));
        assert_eq!(lanes(&[0, 1], &tests, &with_jobs(2), &history), [[1], [0]]);
        assert_eq!(lanes(&[0, 1], &tests, &with_jobs(1), &history), [[0], [1]]);
    }

    #[test]
    fn only_a_plain_pass_with_hits_is_worth_repeating() {
        let hit = || with_hits(0, &[0]);
        let flaky = TestResult { pass_condition: Some(PassCondition::Flaky), ..hit() };
        let results = [hit(), passed_in(0.0), flaky, TestResult { outcome: Failed, ..hit() }];
        assert_eq!(results.each_ref().map(is_worth_repeating), [true, false, false, false]);
    }
}
