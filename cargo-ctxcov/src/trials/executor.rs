//! Runs the processes of all trials, keeps them from disturbing each other, and restores the scratch copy.

use super::baseline::Baseline;
use super::batch::{self, BatchResult, Member, Selection};
use super::decision::{Event, Interference, Isolation, Observation, Request};
use crate::build::scratch::Scratch;
use crate::process::{self, seccomp};
use crate::testing::{Bounds, Cores, ForkServers, HarnessArguments, Outcome, Policy, Scheduling, SideEffects};
use anyhow::Result;
use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockWriteGuard};
use std::time::{Duration, Instant};

/// If checking the scratch copy takes no longer than this, the next check is not put off.
const MAX_CHEAP_CHECK: Duration = Duration::from_micros(200);
/// After a slower check that found no change, the next is put off by the check's duration times this factor.
const CHECK_INTERVAL_FACTOR: u32 = 20;

/// What trials need of the scratch copy. Unit tests use a fake, since a real scratch copy needs cargo.
pub trait Restorable: Sync {
    fn has_changed(&self) -> bool;
    /// Undoes the tests' changes. Call it only while no test is running.
    fn restore(&self) -> Result<()>;
}

impl Restorable for Scratch<'_> {
    fn has_changed(&self) -> bool {
        Scratch::has_changed(self)
    }

    fn restore(&self) -> Result<()> {
        Scratch::restore(self)
    }
}

/// A process, ready to start.
pub struct Job<'a> {
    pub request: &'a Request,
    /// The request's tests, from the mutant's build or, for a control, from the baseline's.
    pub members: Vec<Member<'a>>,
    pub selection: Selection,
    /// Once this is set, the process is stopped.
    pub is_cancelled: &'a AtomicBool,
    /// Gains the entry bits of the functions that run.
    pub entered: &'a Mutex<BTreeSet<u16>>,
}

pub struct Executor<'a> {
    arguments: &'a HarnessArguments,
    scratch: &'a dyn Restorable,
    cores: Cores,
    fork_servers: ForkServers,
    /// Held for reading by each concurrent process, and for writing to run alone or to restore the scratch copy.
    exclusion: RwLock<()>,
    interference: Mutex<Interference>,
    /// [`Self::restore_scratch_if_changed`] does nothing before this time.
    next_check: Mutex<Option<Instant>>,
}

impl<'a> Executor<'a> {
    pub fn new(baseline: &Baseline, policy: &'a Policy, scratch: &'a dyn Restorable) -> Self {
        let mut interference = Interference::default();
        for (index, (test, result)) in baseline.tests.iter().zip(baseline.results).enumerate() {
            // It is the runtime that installs the filter.
            if !test.takes_filter() || !result.hits.was_opened || result.side_effects == SideEffects::Some {
                interference.add_unfiltered(index);
            }
        }
        Self {
            arguments: &policy.arguments,
            scratch,
            cores: Cores::new(policy),
            fork_servers: ForkServers::new(policy),
            exclusion: RwLock::new(()),
            interference: Mutex::new(interference),
            next_check: Mutex::new(None),
        }
    }

    /// Runs the job's process. Before a process that runs alone, the scratch copy is restored.
    ///
    /// `bounds` is called just before the process starts, because any wait until then uses up the time budget.
    pub fn run(&self, job: &Job, bounds: impl FnOnce() -> Bounds) -> Result<Event> {
        let core = self.cores.acquire();
        let scheduling = Scheduling { fork_servers: None, core: Some(&core), is_cancelled: Some(job.is_cancelled) };
        match job.request.isolation {
            Isolation::Concurrent => {
                let _shared = self.exclusion.read().unwrap_or_else(PoisonError::into_inner);
                self.run_now(job, bounds(), Scheduling { fork_servers: Some(&self.fork_servers), ..scheduling })
            }
            Isolation::Alone => {
                let _exclusive = self.exclude_others();
                self.scratch.restore()?;
                self.run_now(job, bounds(), scheduling)
            }
        }
    }

    /// Runs the job under the seccomp filter and, if the filter stops it, again without.
    fn run_now(&self, job: &Job, mut bounds: Bounds, scheduling: Scheduling) -> Result<Event> {
        loop {
            let running = self.interference().start(&job.request.tests);
            bounds.filter = if running.is_unfiltered { &[] } else { seccomp::filter().unwrap_or_default() };
            let result = batch::run(&job.members, job.selection, self.arguments, &bounds, scheduling);
            let had_company = self.interference().end(running);
            if process::is_interrupted() {
                return Ok(Event::Interrupted);
            }
            let (result, entered) = result?;
            job.entered.lock().unwrap_or_else(PoisonError::into_inner).extend(entered);
            let failure = match result {
                BatchResult::Cancelled => return Ok(Event::Interrupted),
                BatchResult::Passed => None,
                BatchResult::Failed(failure) => Some(failure),
                BatchResult::StoppedByFilter(test) => {
                    self.interference().add_unfiltered(test);
                    continue;
                }
            };
            // Check now: once this process lets go of `exclusion`, another worker may restore the copy.
            let was_disturbed = had_company || (failure.is_some() && self.has_scratch_changed());
            return Ok(Event::Ran(job.request.purpose, Observation { failure, was_disturbed }));
        }
    }

    /// Whether the test cannot run under the filter, as far as is known.
    pub fn is_unfiltered(&self, test: usize) -> bool {
        self.interference().is_unfiltered(test)
    }

    fn has_scratch_changed(&self) -> bool {
        let may_have_changed = self.interference().may_have_changed_scratch();
        may_have_changed && self.scratch.has_changed()
    }

    /// Undoes what tests have done to the scratch copy. A large copy is slow to check, and so is checked less often.
    pub fn restore_scratch_if_changed(&self) -> Result<()> {
        let start = Instant::now();
        let is_too_soon = self.next_check().is_some_and(|next| start < next);
        if is_too_soon || !self.interference().may_have_changed_scratch() {
            return Ok(());
        }
        let checked_at = self.interference().now();
        let has_changed = self.scratch.has_changed();
        let check_time = start.elapsed();
        if has_changed {
            let _exclusive = self.exclude_others();
            self.scratch.restore()?;
        }
        let should_pause = !has_changed && check_time > MAX_CHEAP_CHECK;
        *self.next_check() = should_pause.then(|| start + check_time * CHECK_INTERVAL_FACTOR);
        self.interference().mark_scratch_clean(checked_at);
        Ok(())
    }

    fn exclude_others(&self) -> RwLockWriteGuard<'_, ()> {
        self.exclusion.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn interference(&self) -> MutexGuard<'_, Interference> {
        self.interference.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_check(&self) -> MutexGuard<'_, Option<Instant>> {
        self.next_check.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How to tell a batch's process which tests to run. Their names are left out only if a test needs its whole binary,
/// and the batch holds every test of that binary that is not ignored.
pub fn selection(baseline: &Baseline, batch: &[usize]) -> Selection {
    let is_accounted_for = |test: usize| batch.contains(&test) || baseline.results[test].outcome == Outcome::Ignored;
    let needs_whole_binary = batch.iter().any(|test| baseline.needs_whole_binary(*test));
    if needs_whole_binary && baseline.tests_in_binary_of(batch[0]).all(is_accounted_for) {
        Selection::WholeBinary
    } else {
        Selection::ByName
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::PassCondition;
    use crate::testing::fixtures::{passed_in, tests_in};

    #[test]
    fn a_binary_runs_whole_only_if_that_is_needed_and_runs_no_other_test() {
        let tests = tests_in("one", &["a", "b", "c"]);
        let table = [
            (Some(PassCondition::SharesProcess), Outcome::Ignored, Selection::WholeBinary),
            (Some(PassCondition::SharesProcess), Outcome::Failed, Selection::ByName),
            (None, Outcome::Ignored, Selection::ByName),
        ];
        for (pass_condition, outcome_of_third, expected) in table {
            let mut results = [0.0; 3].map(passed_in);
            results[1].pass_condition = pass_condition;
            results[2].outcome = outcome_of_third;
            assert_eq!(selection(&Baseline::new(&tests, &results), &[0, 1]), expected);
        }
    }
}
