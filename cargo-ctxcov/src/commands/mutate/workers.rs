//! The threads that try mutants side by side, and the verdicts that they share.

use crate::console;
use crate::testing;
use crate::trials::{MutantVerdict, TrialRunner};
use anyhow::Result;
use indicatif::ProgressBar;
use itertools::Itertools;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// There are more workers than jobs, since a worker may wait for a test that sleeps, or that another is running.
/// The [`TrialRunner`] still has no more processes awake than there are jobs.
const WORKERS_PER_JOB: usize = 8;

/// Tries the mutant with this index. Gives `None` if the time budget ran out.
pub type Judge<'a> = dyn Fn(usize) -> Result<Option<MutantVerdict>> + Sync + 'a;

/// One pass over some mutants that have no verdict.
pub struct Workers<'a> {
    runner: &'a TrialRunner<'a>,
    verdicts: Mutex<&'a mut [Option<MutantVerdict>]>,
    pub progress: ProgressBar,
    /// Whether any thread has met an error.
    has_failed: AtomicBool,
}

impl<'a> Workers<'a> {
    pub fn new(
        verdicts: &'a mut [Option<MutantVerdict>],
        runner: &'a TrialRunner,
        mutant_count: usize,
    ) -> Result<Self> {
        let progress = console::progress_bar("Mutating", mutant_count, ", about {eta} left")?;
        Ok(Self { runner, verdicts: Mutex::new(verdicts), progress, has_failed: AtomicBool::new(false) })
    }

    /// Judges each of the `queued` mutants. This thread does `own_work` first, and then works like the others.
    pub fn run(
        &self,
        queued: Vec<usize>,
        jobs: usize,
        judge: &Judge,
        own_work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let worker_count = worker_count(jobs, queued.len());
        let queue = Mutex::new(queued.into_iter());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|_| !self.should_stop());
        let stop_all_on_error =
            |result: Result<()>| result.inspect_err(|_| self.has_failed.store(true, Ordering::Relaxed));
        let try_one = |index| judge(index).map(|verdict| self.record(index, verdict));
        let work = || stop_all_on_error(std::iter::from_fn(next).try_for_each(try_one));
        let result = std::thread::scope(|scope| {
            let workers = (0..worker_count).map(|_| scope.spawn(work)).collect_vec();
            let mut result = stop_all_on_error(own_work()).and_then(|()| work());
            for worker in workers {
                result = result.and(worker.join().expect("no worker panics"));
            }
            result
        });
        self.progress.finish_and_clear();
        result
    }

    pub fn should_stop(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed) || self.runner.is_out_of_time()
    }

    pub fn record(&self, index: usize, verdict: Option<MutantVerdict>) {
        self.progress.inc(1);
        self.verdicts()[index] = verdict;
    }

    pub fn verdict(&self, index: usize) -> Option<MutantVerdict> {
        self.verdicts()[index].clone()
    }

    fn verdicts(&self) -> MutexGuard<'_, &'a mut [Option<MutantVerdict>]> {
        self.verdicts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Calls `fill_in` for the missing verdicts, and again for each that then turns out to rest on a flaky test.
pub fn until_no_killer_is_flaky(
    verdicts: &mut [Option<MutantVerdict>],
    runner: &TrialRunner,
    fill_in: impl Fn(&mut [Option<MutantVerdict>]) -> Result<()>,
) -> Result<()> {
    loop {
        fill_in(verdicts)?;
        if forget_kills_by(verdicts, |test| runner.is_flaky(test)) == 0 {
            return Ok(());
        }
    }
}

/// Removes each verdict that has a flaky killer, since that test may have failed by chance. Returns how many.
fn forget_kills_by(verdicts: &mut [Option<MutantVerdict>], is_flaky: impl Fn(usize) -> bool) -> usize {
    let mut forgotten = 0;
    for verdict in verdicts {
        if verdict.as_ref().is_some_and(|verdict| verdict.killed_by.iter().any(|test| is_flaky(*test as usize))) {
            *verdict = None;
            forgotten += 1;
        }
    }
    forgotten
}

/// How many threads to start beside the main one, which takes one of the jobs.
fn worker_count(jobs: usize, switched_mutants: usize) -> usize {
    ((jobs - 1) * WORKERS_PER_JOB).min(switched_mutants).min(testing::MAX_JOBS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::test_data::verdict;
    use crate::trials::MutantStatus::Killed;

    #[test]
    fn only_verdicts_that_rest_on_a_flaky_test_are_forgotten() {
        let mut verdicts = [Some(verdict(Killed, &[0])), Some(verdict(Killed, &[0, 1])), None];
        assert_eq!(forget_kills_by(&mut verdicts, |test| test == 1), 1);
        assert_eq!(verdicts, [Some(verdict(Killed, &[0])), None, None]);
    }

    #[test]
    fn one_job_needs_no_worker_and_no_worker_is_idle() {
        assert_eq!(worker_count(1, 100), 0);
        assert_eq!(worker_count(3, 100), 16);
        assert_eq!(worker_count(3, 5), 5);
    }
}
