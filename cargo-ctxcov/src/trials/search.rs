//! Decides which of a mutant's tests are still to run, and its verdict. It starts no process.

use super::batch::{Cause, Failure};
use super::{MutantStatus, MutantVerdict};
use crate::testing::Remark;
use std::collections::BTreeMap;

/// Each test that runs away costs a process, and in a large suite thousands may.
const MOST_QUICK_LOOKS: usize = 50;

/// How far a mutant is tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    FirstKiller,
    EveryKiller,
}

/// Tests, by their indices, that run in one process.
pub type Batch = Vec<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Run any of the pending batches, and confirm a failure.
    Try,
    /// Run any of them briefly. A test that fails outright outranks one that ran away, whichever went first.
    QuickLook,
    Done,
}

pub struct Search<'a> {
    depth: Depth,
    /// For each test of the run.
    remarks: &'a [Option<Remark>],
    reaching: &'a [usize],
    pub pending: Vec<Batch>,
    kills: BTreeMap<usize, MutantStatus>,
    has_flaky_failure: bool,
    quick_looks_left: Option<usize>,
}

/// Whether some tests share a process only to save time.
pub fn is_gathered(batch: &[usize], remarks: &[Option<Remark>]) -> bool {
    batch.len() > 1 && batch.iter().all(|test| remarks[*test] != Some(Remark::SharesProcess))
}

impl<'a> Search<'a> {
    pub fn new(depth: Depth, remarks: &'a [Option<Remark>], reaching: &'a [usize], pending: Vec<Batch>) -> Self {
        Self {
            depth,
            remarks,
            reaching,
            pending,
            kills: BTreeMap::new(),
            has_flaky_failure: false,
            quick_looks_left: None,
        }
    }

    pub fn next_step(&self) -> Step {
        match self.quick_looks_left {
            _ if self.pending.is_empty() => Step::Done,
            None => Step::Try,
            Some(0) => Step::Done,
            Some(_) => Step::QuickLook,
        }
    }

    pub fn has_timed_out(&self) -> bool {
        self.kills.values().any(|status| *status == MutantStatus::Timeout)
    }

    /// The rest of the batch is tried without the test that fails by itself.
    pub fn add_flaky(&mut self, mut batch: Batch, test: usize) {
        self.has_flaky_failure = true;
        batch.retain(|other| *other != test);
        self.add_pending(batch);
    }

    /// Takes in a failure that was confirmed. Tells whether it counts as a kill.
    pub fn add_failure(&mut self, batch: &[usize], failure: Failure) -> bool {
        // By itself a test has a higher limit on turns.
        if is_gathered(batch, self.remarks) && (failure.cause == Cause::RanAway || !failure.is_named) {
            let open = std::iter::once(failure.test).chain(failure.unfinished);
            self.pending.splice(..0, open.map(|test| vec![test]));
            return false;
        }
        self.kills.insert(failure.test, failure.status());
        match self.depth {
            Depth::FirstKiller if failure.cause == Cause::RanAway && self.kills.len() == 1 => {
                self.pending.retain(|batch| batch.iter().all(|test| self.remarks[*test] != Some(Remark::RunsAlone)));
                self.quick_looks_left = Some(MOST_QUICK_LOOKS);
            }
            Depth::FirstKiller => self.pending.clear(),
            Depth::EveryKiller => {
                let reaches = |test: &usize| self.reaching.contains(test);
                self.kills
                    .extend(failure.failed_later.into_iter().filter(reaches).map(|test| (test, MutantStatus::Killed)));
                // A test that needs its whole binary cannot be asked again by itself.
                let can_run = |test: &usize| self.remarks[*test] != Some(Remark::SharesProcess);
                self.add_pending(failure.unfinished.into_iter().filter(reaches).filter(can_run).collect());
            }
        }
        true
    }

    pub fn add_quick_look(&mut self, batch: Batch, failure: Option<Failure>) {
        self.quick_looks_left = self.quick_looks_left.map(|left| left - 1);
        let Some(failure) = failure else { return };
        match failure.cause {
            Cause::Failed => {
                self.pending = vec![batch];
                self.quick_looks_left = None;
            }
            Cause::Blocked | Cause::OutOfMemory => self.pending.clear(),
            Cause::RanAway if is_gathered(&batch, self.remarks) => self.add_pending(failure.unfinished),
            Cause::RanAway => {}
        }
    }

    fn add_pending(&mut self, batch: Batch) {
        if !batch.is_empty() {
            self.pending.push(batch);
        }
    }

    pub fn verdict(self) -> MutantVerdict {
        let status = match self.kills.values().min() {
            Some(status) => *status,
            None if self.has_flaky_failure => MutantStatus::Flaky,
            None if self.reaching.is_empty() => MutantStatus::Uncovered,
            None => MutantStatus::Survived,
        };
        MutantVerdict {
            status,
            reason: (status == MutantStatus::Flaky).then(|| "the tests that fail also fail without it".to_owned()),
            killed_by: self.kills.into_keys().map(|test| test as u32).collect(),
            reached_by: self.reaching.iter().map(|test| *test as u32).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Test 4 must run alone, and test 5 needs its whole binary.
    const REMARKS: &[Option<Remark>] =
        &[None, None, None, None, Some(Remark::RunsAlone), Some(Remark::SharesProcess), None];

    fn search(depth: Depth, pending: &[&[usize]]) -> Search<'static> {
        Search::new(depth, REMARKS, &[0, 1, 2, 3, 4, 5], pending.iter().map(|batch| batch.to_vec()).collect())
    }

    fn failure(test: usize, cause: Cause) -> Failure {
        Failure { test, cause, is_named: true, failed_later: Vec::new(), unfinished: Vec::new() }
    }

    fn outcome(search: Search) -> (Step, MutantStatus, Vec<u32>) {
        let step = search.next_step();
        let verdict = search.verdict();
        (step, verdict.status, verdict.killed_by)
    }

    #[test]
    fn without_a_failure_a_mutant_survives_or_is_uncovered() {
        assert_eq!(outcome(search(Depth::FirstKiller, &[])), (Step::Done, MutantStatus::Survived, vec![]));
        let unreached = Search::new(Depth::FirstKiller, REMARKS, &[], Vec::new()).verdict();
        assert_eq!((unreached.status, unreached.reason), (MutantStatus::Uncovered, None));
    }

    #[test]
    fn the_first_kill_ends_the_search() {
        for (cause, status) in [
            (Cause::Failed, MutantStatus::Killed),
            (Cause::Blocked, MutantStatus::Timeout),
            (Cause::OutOfMemory, MutantStatus::OutOfMemory),
        ] {
            let mut search = search(Depth::FirstKiller, &[&[2]]);
            assert!(search.add_failure(&[0, 1], failure(1, cause)));
            assert_eq!(search.has_timed_out(), cause == Cause::Blocked);
            assert_eq!(outcome(search), (Step::Done, status, vec![1]));
        }
    }

    #[test]
    fn a_flaky_test_kills_nothing_and_hides_no_other() {
        let mut search = search(Depth::FirstKiller, &[]);
        search.add_flaky(vec![0, 1], 0);
        assert_eq!((search.next_step(), search.pending.remove(0)), (Step::Try, vec![1]));
        search.add_flaky(vec![1], 1);
        assert!(search.pending.is_empty());
        let verdict = search.verdict();
        assert_eq!((verdict.status, verdict.reason.is_some()), (MutantStatus::Flaky, true));
    }

    #[test]
    fn a_batch_that_runs_away_or_names_no_test_is_taken_apart() {
        for unclear in [failure(1, Cause::RanAway), Failure { is_named: false, ..failure(1, Cause::Failed) }] {
            let mut search = search(Depth::FirstKiller, &[&[3]]);
            assert!(!search.add_failure(&[0, 1, 2], Failure { unfinished: vec![2], ..unclear }));
            assert_eq!(search.pending, [[1], [2], [3]]);
        }
    }

    #[test]
    fn a_failure_outranks_running_away() {
        let mut search = search(Depth::FirstKiller, &[&[4], &[6]]);
        search.add_failure(&[0], failure(0, Cause::RanAway));
        assert_eq!((search.next_step(), search.pending.clone()), (Step::QuickLook, vec![vec![6]]));
        search.add_quick_look(vec![3], Some(Failure { unfinished: vec![2], ..failure(3, Cause::RanAway) }));
        search.add_quick_look(vec![1, 2], Some(Failure { unfinished: vec![2], ..failure(1, Cause::RanAway) }));
        assert_eq!(search.pending, [[6], [2]]);
        search.add_quick_look(vec![2], Some(failure(2, Cause::Failed)));
        assert_eq!((search.next_step(), search.pending.remove(0)), (Step::Try, vec![2]));
        search.add_failure(&[2], failure(2, Cause::Failed));
        assert_eq!(outcome(search), (Step::Done, MutantStatus::Killed, vec![0, 2]));
    }

    #[test]
    fn quick_looks_end_after_so_many_or_at_one_that_blocks() {
        let after_running_away = || {
            let mut search = search(Depth::FirstKiller, &[&[2]]);
            search.add_failure(&[0], failure(0, Cause::RanAway));
            search
        };
        let mut search = after_running_away();
        for _ in 0..MOST_QUICK_LOOKS {
            assert_eq!(search.next_step(), Step::QuickLook);
            search.add_quick_look(vec![1], None);
        }
        assert_eq!(outcome(search), (Step::Done, MutantStatus::Timeout, vec![0]));

        let mut search = after_running_away();
        search.add_quick_look(vec![1], Some(failure(1, Cause::Blocked)));
        assert_eq!(search.next_step(), Step::Done);

        let mut search = after_running_away();
        search.add_failure(&[1], failure(1, Cause::RanAway));
        assert_eq!(search.next_step(), Step::Done);
    }

    #[test]
    fn the_matrix_has_every_killer_that_reaches_the_mutant() {
        let mut search = search(Depth::EveryKiller, &[]);
        let failure = Failure { failed_later: vec![1, 6], unfinished: vec![2, 5, 6], ..failure(0, Cause::Failed) };
        search.add_failure(&[0, 1, 2, 5, 6], failure);
        assert_eq!(search.pending, [[2]]);
        assert_eq!(outcome(search), (Step::Try, MutantStatus::Killed, vec![0, 1]));
    }
}
