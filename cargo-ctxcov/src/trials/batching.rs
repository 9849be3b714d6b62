//! Which of a mutant's tests share a process, and in what order they run.

use super::baseline::Baseline;
use super::decision::Batch;
use crate::source::SharedState;
use crate::testing::Method;
use itertools::Itertools;
use std::collections::HashMap;

/// Tests share a process while their total time is below this, since starting a process takes about as long.
const MAX_BATCH_SECONDS: f64 = 0.02;
const MAX_BATCH_TESTS: usize = 200;
/// A test's weight in [`Batcher::priority`] is 1, plus this for each mutant of the same item that it has killed.
const KILL_WEIGHT: u32 = 4;

/// Makes the batches of one mutant.
pub struct Batcher<'a> {
    pub baseline: &'a Baseline<'a>,
    /// For each test, how many mutants it has killed in this mutant's item.
    pub kills: HashMap<usize, u32>,
    /// The test that killed this mutant in an earlier run.
    pub old_killer: Option<usize>,
    /// If given, the tests of a binary that has shared state each get a process of their own.
    pub shared_state: Option<&'a SharedState>,
}

struct PlannedBatch {
    tests: Batch,
    seconds: f64,
    /// Whether further tests may join.
    is_open: bool,
}

impl Batcher<'_> {
    /// The batches of the `reaching` tests, highest priority first. If the first test has killed this mutant or another
    /// in its item, that test gets a batch to itself.
    pub fn batches(&self, reaching: &[usize]) -> Vec<Batch> {
        let mut batches: Vec<PlannedBatch> = Vec::new();
        for (rank, test) in self.by_priority(reaching).enumerate() {
            let seconds = self.baseline.own_seconds(test);
            if self.baseline.needs_whole_binary(test) {
                let passing = self.baseline.tests_in_binary_of(test).filter(|other| self.baseline.has_passed(*other));
                batches.push(PlannedBatch { tests: passing.collect(), seconds, is_open: false });
            } else if let Some(batch) = self.batch_with_room(&mut batches, test) {
                batch.tests.push(test);
                batch.seconds += seconds;
            } else {
                let is_likeliest_killer = rank == 0 && (self.kills_of(test) > 0 || self.old_killer == Some(test));
                batches.push(PlannedBatch { tests: vec![test], seconds, is_open: !is_likeliest_killer });
            }
        }
        // A whole binary was added once for each test that needs it, so drop the duplicates.
        batches.into_iter().map(|batch| batch.tests).unique().collect()
    }

    fn kills_of(&self, test: usize) -> u32 {
        self.kills.get(&test).copied().unwrap_or(0)
    }

    fn by_priority(&self, tests: &[usize]) -> impl Iterator<Item = usize> {
        let mut prioritised = tests.iter().map(|test| (*test, self.priority(*test))).collect_vec();
        prioritised.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        prioritised.into_iter().map(|(test, _)| test)
    }

    /// The chance of a kill for each second spent, roughly.
    fn priority(&self, test: usize) -> f64 {
        if self.old_killer == Some(test) {
            return f64::MAX;
        }
        f64::from(1 + KILL_WEIGHT * self.kills_of(test)) / (self.baseline.own_seconds(test) + MAX_BATCH_SECONDS)
    }

    fn batch_with_room<'b>(&self, batches: &'b mut [PlannedBatch], index: usize) -> Option<&'b mut PlannedBatch> {
        let test = &self.baseline.tests[index];
        let has_shared_state = self.shared_state.is_some_and(|state| state.is_in(&test.suite.name));
        if has_shared_state || !matches!(test.method, Method::ByName(_)) {
            return None;
        }
        let seconds = self.baseline.own_seconds(index);
        batches.iter_mut().find(|batch| {
            batch.is_open
                && self.baseline.tests[batch.tests[0]].is_in_suite_of(test)
                && batch.tests.len() < MAX_BATCH_TESTS
                && batch.seconds + seconds < MAX_BATCH_SECONDS
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{passed_in, tests_in};
    use crate::testing::{Outcome, PassCondition};

    fn batcher<'a>(baseline: &'a Baseline) -> Batcher<'a> {
        Batcher { baseline, kills: HashMap::new(), old_killer: None, shared_state: None }
    }

    #[test]
    fn quick_tests_of_one_binary_share_a_process_and_run_before_slow_ones() {
        let mut tests = tests_in("one", &["slow", "a", "b"]);
        tests.extend(tests_in("two", &["c"]));
        let results = [1.0, 0.001, 0.001, 0.001].map(passed_in);
        let baseline = Baseline::new(&tests, &results);
        assert_eq!(batcher(&baseline).batches(&[0, 1, 2, 3]), [vec![1, 2], vec![3], vec![0]]);
    }

    #[test]
    fn the_likeliest_killer_runs_first_and_by_itself() {
        let tests = tests_in("one", &["a", "b", "c"]);
        let results = [0.001; 3].map(passed_in);
        let baseline = Baseline::new(&tests, &results);
        let with_kills = Batcher { kills: HashMap::from([(1, 1), (2, 3)]), ..batcher(&baseline) };
        assert_eq!(with_kills.batches(&[0, 1, 2]), [vec![2], vec![1, 0]]);
        let with_old_killer = Batcher { old_killer: Some(0), ..with_kills };
        assert_eq!(with_old_killer.batches(&[0, 1, 2]), [vec![0], vec![2, 1]]);
    }

    #[test]
    fn a_batch_has_only_so_many_tests() {
        let tests = tests_in("one", &["a"; MAX_BATCH_TESTS + 1]);
        let results = [0.001; MAX_BATCH_TESTS + 1].map(passed_in);
        let baseline = Baseline::new(&tests, &results);
        let batches = batcher(&baseline).batches(&baseline.reaching(None));
        assert_eq!(batches.iter().map(Vec::len).collect_vec(), [MAX_BATCH_TESTS, 1]);
    }

    #[test]
    fn tests_that_need_their_whole_binary_run_once_with_all_its_passing_tests() {
        let mut tests = tests_in("one", &["a", "b", "c", "failed"]);
        tests.extend(tests_in("two", &["d"]));
        let mut results = [0.001; 5].map(passed_in);
        results[1].pass_condition = Some(PassCondition::SharesProcess);
        results[2].pass_condition = Some(PassCondition::SharesProcess);
        results[3].outcome = Outcome::Failed;
        let baseline = Baseline::new(&tests, &results);
        assert_eq!(batcher(&baseline).batches(&[1, 2]), [[0, 1, 2]]);
    }
}
