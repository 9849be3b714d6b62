//! Tracks which of a mutant's tests are still to run, and gives the verdict once none are left.
//!
//! A test that fails outright outranks one that ran away, whichever ran first. So after a test has run away, the
//! remaining batches get a *quick run*, with few turns, to see whether one of them fails.

use super::failure::{Cause, Failure};
use super::verdict::{MutantStatus, MutantVerdict};
use crate::testing::PassCondition;
use std::collections::BTreeMap;

/// The most quick runs for one mutant. Each test that runs away costs a process, and thousands of tests may run away.
const MAX_QUICK_RUNS: usize = 50;

/// How far a mutant is tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    FirstKiller,
    /// For the kill matrix.
    EveryKiller,
}

/// The tests that run in one process.
pub type Batch = Vec<usize>;

/// What a confirmed failure counts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    Kill,
    /// The batch is taken apart, and its tests run again one by one.
    Inconclusive,
}

pub struct Search<'a> {
    pub(super) depth: Depth,
    /// By test index, the condition under which the test passed its baseline. `None` if it passed at the first try.
    pass_conditions: &'a [Option<PassCondition>],
    /// The tests that reach the mutant.
    reaching: &'a [usize],
    pub(super) pending: Vec<Batch>,
    /// Each test that detected the mutant, and how: `Killed`, `Timeout` or `OutOfMemory`.
    kills: BTreeMap<usize, MutantStatus>,
    has_flaky_failure: bool,
    /// How many more quick runs are allowed. `None` while batches get full runs instead.
    quick_runs_left: Option<usize>,
}

impl<'a> Search<'a> {
    pub fn new(
        depth: Depth,
        pass_conditions: &'a [Option<PassCondition>],
        reaching: &'a [usize],
        pending: Vec<Batch>,
    ) -> Self {
        Self {
            depth,
            pass_conditions,
            reaching,
            pending,
            kills: BTreeMap::new(),
            has_flaky_failure: false,
            quick_runs_left: None,
        }
    }

    pub(super) fn is_done(&self) -> bool {
        self.pending.is_empty() || self.quick_runs_left == Some(0)
    }

    pub(super) fn wants_quick_runs(&self) -> bool {
        self.quick_runs_left.is_some()
    }

    pub(super) fn has_timed_out(&self) -> bool {
        self.kills.values().any(|status| *status == MutantStatus::Timeout)
    }

    /// Whether any of `tests` has the pass condition.
    pub(super) fn any_has(&self, tests: &[usize], pass_condition: PassCondition) -> bool {
        tests.iter().any(|test| self.pass_conditions[*test] == Some(pass_condition))
    }

    /// Whether the batch has several tests that could also run one by one.
    pub(super) fn is_splittable(&self, batch: &[usize]) -> bool {
        batch.len() > 1 && !self.any_has(batch, PassCondition::SharesProcess)
    }

    /// Records the failure of a flaky test, which counts as no kill, and queues the rest of its batch.
    pub(super) fn add_flaky(&mut self, batch: &[usize], test: usize) {
        self.has_flaky_failure = true;
        self.add_pending(batch.iter().copied().filter(|other| *other != test).collect());
    }

    /// Records a failure that is blamed on the mutant.
    pub(super) fn add_failure(&mut self, batch: &[usize], failure: Failure) -> Counted {
        // A test that ran away in a batch may pass by itself, where its limit on turns is higher.
        let is_inconclusive = failure.cause == Cause::RanAway || !failure.is_named;
        if is_inconclusive && self.is_splittable(batch) {
            let undecided = std::iter::once(failure.test).chain(failure.unfinished);
            self.pending.splice(..0, undecided.map(|test| vec![test]));
            return Counted::Inconclusive;
        }
        self.kills.insert(failure.test, failure.cause.status());
        match self.depth {
            Depth::FirstKiller if failure.cause == Cause::RanAway && self.kills.len() == 1 => self.start_quick_runs(),
            Depth::FirstKiller => self.pending.clear(),
            Depth::EveryKiller => self.add_rest_of_batch(failure),
        }
        Counted::Kill
    }

    fn start_quick_runs(&mut self) {
        // Quick runs are concurrent, so a test that must run alone gets none.
        let mut pending = std::mem::take(&mut self.pending);
        pending.retain(|batch| !self.any_has(batch, PassCondition::RunsAlone));
        self.pending = pending;
        self.quick_runs_left = Some(MAX_QUICK_RUNS);
    }

    /// Counts the batch's other failures as kills, and queues its unfinished tests.
    fn add_rest_of_batch(&mut self, failure: Failure) {
        // A batch that is a whole binary also has tests that do not reach the mutant.
        for test in failure.failed_later {
            if self.reaching.contains(&test) {
                self.kills.insert(test, MutantStatus::Killed);
            }
        }
        let mut unfinished = failure.unfinished;
        unfinished.retain(|test| self.reaching.contains(test));
        // A test that needs its whole binary cannot run again without the test that ended the process.
        unfinished.retain(|test| !self.any_has(&[*test], PassCondition::SharesProcess));
        self.add_pending(unfinished);
    }

    pub(super) fn add_quick_run(&mut self, batch: &[usize], failure: Option<Failure>) {
        self.quick_runs_left = self.quick_runs_left.map(|left| left - 1);
        let Some(failure) = failure else { return };
        match failure.cause {
            // The failure still has to be confirmed, in a full run.
            Cause::Failed => {
                self.pending = vec![batch.to_vec()];
                self.quick_runs_left = None;
            }
            // This run was slow and the next ones may be too, so stop the quick runs.
            Cause::Blocked | Cause::Stalled | Cause::OutOfMemory => self.pending.clear(),
            Cause::RanAway if self.is_splittable(batch) => self.add_pending(failure.unfinished),
            Cause::RanAway => {}
        }
    }

    fn add_pending(&mut self, batch: Batch) {
        if !batch.is_empty() {
            self.pending.push(batch);
        }
    }

    pub(super) fn verdict(&self) -> MutantVerdict {
        let status = match self.kills.values().min() {
            Some(status) => *status,
            None if self.has_flaky_failure => MutantStatus::Flaky,
            None if self.reaching.is_empty() => MutantStatus::Uncovered,
            None => MutantStatus::Survived,
        };
        MutantVerdict {
            status,
            reason: (status == MutantStatus::Flaky).then(|| "the tests that fail also fail without it".to_owned()),
            killed_by: self.kills.keys().map(|test| *test as u32).collect(),
            reached_by: self.reaching.iter().map(|test| *test as u32).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RUNS_ALONE: usize = 4;
    const SHARES_PROCESS: usize = 5;
    const DOES_NOT_REACH: usize = 6;
    const PASS_CONDITIONS: &[Option<PassCondition>] =
        &[None, None, None, None, Some(PassCondition::RunsAlone), Some(PassCondition::SharesProcess), None];

    fn search(depth: Depth, pending: &[&[usize]]) -> Search<'static> {
        Search::new(depth, PASS_CONDITIONS, &[0, 1, 2, 3, 4, 5], pending.iter().map(|batch| batch.to_vec()).collect())
    }

    fn failure(test: usize, cause: Cause) -> Failure {
        Failure { test, cause, is_named: true, failed_later: Vec::new(), unfinished: Vec::new() }
    }

    fn after_running_away(pending: &[&[usize]]) -> Search<'static> {
        let mut search = search(Depth::FirstKiller, pending);
        search.add_failure(&[0], failure(0, Cause::RanAway));
        search
    }

    #[test]
    fn the_first_kill_ends_the_search() {
        let table = [
            (Cause::Failed, MutantStatus::Killed),
            (Cause::Blocked, MutantStatus::Timeout),
            (Cause::OutOfMemory, MutantStatus::OutOfMemory),
        ];
        for (cause, status) in table {
            let mut search = search(Depth::FirstKiller, &[&[2]]);
            assert_eq!(search.add_failure(&[0, 1], failure(1, cause)), Counted::Kill);
            assert_eq!(search.has_timed_out(), cause == Cause::Blocked);
            assert!(search.is_done());
            let reached_by = vec![0, 1, 2, 3, 4, 5];
            assert_eq!(search.verdict(), MutantVerdict { status, reason: None, killed_by: vec![1], reached_by });
        }
    }

    #[test]
    fn a_flaky_test_kills_nothing_and_hides_no_other() {
        let mut search = search(Depth::FirstKiller, &[]);
        search.add_flaky(&[0, 1], 0);
        search.add_flaky(&[2], 2);
        assert_eq!(search.pending, [[1]]);
        assert_eq!(search.verdict().status, MutantStatus::Flaky);
        assert_eq!(search.verdict().reason.unwrap(), "the tests that fail also fail without it");
    }

    #[test]
    fn a_batch_that_runs_away_or_names_no_test_is_taken_apart() {
        for unclear in [failure(1, Cause::RanAway), Failure { is_named: false, ..failure(1, Cause::Failed) }] {
            let mut search = search(Depth::FirstKiller, &[&[3]]);
            let failure = Failure { unfinished: vec![2], ..unclear };
            assert_eq!(search.add_failure(&[0, 1, 2], failure.clone()), Counted::Inconclusive);
            assert_eq!(search.pending, [[1], [2], [3]]);
            assert_eq!(search.add_failure(&[1, 2, SHARES_PROCESS], failure), Counted::Kill);
        }
    }

    #[test]
    fn a_quick_run_that_runs_away_leaves_the_rest_of_its_batch_to_try() {
        let mut search = after_running_away(&[&[3, RUNS_ALONE], &[3]]);
        let failure = Failure { unfinished: vec![2], ..failure(1, Cause::RanAway) };
        search.add_quick_run(&[1, 2, SHARES_PROCESS], Some(failure.clone()));
        assert_eq!(search.pending, [[3]]);
        search.add_quick_run(&[1, 2], Some(failure));
        assert_eq!(search.pending, [[3], [2]]);
    }

    #[test]
    fn there_are_only_so_many_quick_runs() {
        let mut search = after_running_away(&[&[2]]);
        for _ in 0..50 {
            assert!(search.wants_quick_runs() && !search.is_done());
            search.add_quick_run(&[1], None);
        }
        assert!(search.is_done());
    }

    #[test]
    fn quick_runs_end_at_one_that_is_slow_and_do_not_start_twice() {
        for cause in [Cause::Blocked, Cause::OutOfMemory] {
            let mut search = after_running_away(&[&[2]]);
            search.add_quick_run(&[1], Some(failure(1, cause)));
            assert!(search.is_done());
        }
        let mut search = after_running_away(&[&[2]]);
        search.add_failure(&[1], failure(1, Cause::RanAway));
        assert!(search.is_done());
    }

    #[test]
    fn the_matrix_has_every_killer_that_reaches_the_mutant() {
        let mut search = search(Depth::EveryKiller, &[]);
        let failure = Failure {
            failed_later: vec![1, DOES_NOT_REACH],
            unfinished: vec![2, SHARES_PROCESS, DOES_NOT_REACH],
            ..failure(0, Cause::Failed)
        };
        search.add_failure(&[0, 1, 2, SHARES_PROCESS, DOES_NOT_REACH], failure);
        assert_eq!(search.pending, [[2]]);
        assert_eq!(search.verdict().killed_by, [0, 1]);
    }
}
