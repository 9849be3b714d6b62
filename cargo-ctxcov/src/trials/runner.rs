//! Tries mutants, by taking each step that the [`Judge`] asks for. All workers share one [`TrialRunner`].

mod sleepers;

use super::baseline::Baseline;
use super::batch::Member;
use super::batching::Batcher;
use super::decision::{
    Depth, Event, Judge, Limits, MutantVerdict, Purpose, Request, Search, Step, TestRecords, TimeBudget,
};
use super::executor::{self, Executor, Job, Restorable};
use super::queue::Queue;
use crate::process;
use crate::source::SharedState;
use crate::testing::{Bounds, Policy, SideEffects, Test, TestResult};
use anyhow::Result;
use ctxcov_runtime::map::ContextFilter;
use itertools::Itertools;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// A control runs with this mutant on. With none on, the switches would record their hits, which is slower.
const NO_SUCH_MUTANT: u32 = u32::MAX - 1;

/// Maps a test's index to that test in the mutant's build.
pub type MutatedTests<'a, 't> = &'a (dyn Fn(usize) -> &'t Test + Sync);

pub struct TrialRunner<'a> {
    /// When the user's time budget is spent.
    pub deadline: Option<Instant>,
    pub depth: Depth,
    /// Which binaries have shared state, so that their tests get a process each. Set only for the kill matrix, where
    /// one test must not affect another's result.
    pub shared_state: Option<SharedState>,
    baseline: Baseline<'a>,
    limits: Limits,
    /// Whether a process that sleeps lets another start.
    lends_cores: bool,
    queue: Queue<'a>,
    executor: Executor<'a>,
    records: Mutex<TestRecords>,
}

/// A mutant to try.
#[derive(Default)]
pub struct Trial<'a> {
    /// The number that switches the mutant on. `None` in a build with its real patch.
    pub number: Option<u32>,
    /// The name of the item that has the mutant.
    pub item: &'a str,
    /// The test that killed the mutant in an earlier run.
    pub old_killer: Option<usize>,
    /// The reaching tests that the mutant leaves as they are, in order. Only the kill matrix runs them.
    pub unaffected: Vec<usize>,
    /// The reaching tests in which the mutant had the original's value, in order. They run last.
    pub unlikely: Vec<usize>,
    /// Limits the mutant to the calls in one context.
    pub context: Option<ContextFilter>,
    /// The entry bits of the functions that have run with the mutant on. The runner fills it.
    pub entered: Mutex<BTreeSet<u16>>,
}

/// What the processes that run one after another for a mutant have in common. A trial may have several lanes.
#[derive(Clone, Copy)]
struct Lane<'a, 't> {
    trial: &'a Trial<'a>,
    tests: MutatedTests<'a, 't>,
    is_cancelled: &'a AtomicBool,
}

impl<'a> TrialRunner<'a> {
    /// `baseline` has each test's result with no mutant.
    pub fn new(
        tests: &'a [Test],
        baseline: &'a [TestResult],
        policy: &'a Policy,
        limits: Limits,
        scratch: &'a dyn Restorable,
    ) -> Self {
        let baseline = Baseline::new(tests, baseline);
        Self {
            deadline: None,
            depth: Depth::FirstKiller,
            shared_state: None,
            limits,
            lends_cores: policy.max_sleeping > 0,
            queue: Queue::new(tests, policy),
            executor: Executor::new(&baseline, policy, scratch),
            baseline,
            records: Mutex::default(),
        }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.time_budget().is_spent()
    }

    /// The passing tests that reach a switch. With no switch, all passing tests.
    pub fn reaching(&self, switch: Option<u32>) -> Vec<usize> {
        self.baseline.reaching(switch)
    }

    /// Whether some trial has found that the test also fails without a mutant.
    pub fn is_flaky(&self, test: usize) -> bool {
        self.records().is_flaky(test)
    }

    /// Runs the `reaching` tests against a mutant. `None` if the time budget ran out before there was a verdict.
    pub fn judge(&self, trial: &Trial, reaching: &[usize], mutated: MutatedTests) -> Result<Option<MutantVerdict>> {
        let (sleepers, others): (Vec<_>, Vec<_>) = reaching.iter().copied().partition(|test| self.is_sleeper(*test));
        let lane = Lane { trial, tests: mutated, is_cancelled: &AtomicBool::new(false) };
        let Some(mut verdict) = self.judge_in_turn(lane, &others)? else { return Ok(None) };
        if !sleepers.is_empty() && !self.is_settled(&verdict) {
            let of_lanes = self.judge_side_by_side(lane, &sleepers)?;
            let is_complete = of_lanes.iter().all(Option::is_some);
            of_lanes.into_iter().flatten().for_each(|of_lane| verdict.add(of_lane));
            if !is_complete && !self.is_settled(&verdict) {
                return Ok(None);
            }
        }
        verdict.killed_by.sort_unstable();
        verdict.reached_by = reaching.iter().map(|test| *test as u32).collect();
        Ok(Some(verdict))
    }

    /// Whether no further test needs to run.
    pub fn is_settled(&self, verdict: &MutantVerdict) -> bool {
        self.depth == Depth::FirstKiller && verdict.status.is_detected()
    }

    /// Runs one process at a time. `None` if the time budget ran out, or the trial was cancelled.
    fn judge_in_turn(&self, lane: Lane, reaching: &[usize]) -> Result<Option<MutantVerdict>> {
        let mut judge = Judge::new(lane.trial.item, self.search(lane.trial, reaching));
        let mut claim = None;
        let mut early_runs = Vec::new();
        let mut event = Event::Ready;
        loop {
            let step = judge.next_step(event, self.time_budget(), &mut self.records());
            event = match step {
                Step::Claim | Step::Run(_) if lane.is_cancelled.load(Ordering::Relaxed) => return Ok(None),
                Step::Claim => {
                    let claim =
                        claim.insert(self.queue.claim(judge.pending(), |test| self.may_have_side_effects(test)));
                    Event::Claimed(claim.position)
                }
                Step::Run(request) => self.run_or_take_early(request, lane, &mut early_runs)?,
                Step::Release => {
                    drop(claim.take());
                    self.executor.restore_scratch_if_changed()?;
                    Event::Ready
                }
                Step::Verdict(verdict) => return Ok(Some(verdict)),
                Step::OutOfTime => return Ok(None),
                Step::Interrupted => return process::fail_if_interrupted().map(|()| None),
            };
        }
    }

    fn may_have_side_effects(&self, test: usize) -> bool {
        self.baseline.results[test].side_effects != SideEffects::None || self.executor.is_unfiltered(test)
    }

    fn search<'s>(&'s self, trial: &Trial, reaching: &'s [usize]) -> Search<'s> {
        let kills = self.records().kills_in(trial.item);
        let shared_state = self.shared_state.as_ref();
        let batcher = Batcher { baseline: &self.baseline, kills, old_killer: trial.old_killer, shared_state };
        let batches = match self.depth {
            Depth::EveryKiller => batcher.batches(reaching),
            Depth::FirstKiller => {
                let affected = reaching.iter().filter(|test| trial.unaffected.binary_search(test).is_err());
                let (unlikely, likely): (Vec<_>, Vec<_>) =
                    affected.partition(|test| trial.unlikely.binary_search(test).is_ok());
                batcher.batches(&likely).into_iter().chain(batcher.batches(&unlikely)).unique().collect()
            }
        };
        Search::new(self.depth, &self.baseline.pass_conditions, reaching, batches)
    }

    fn run(&self, request: &Request, lane: Lane) -> Result<Event> {
        if request.purpose != Purpose::Control {
            return self.run_in(request, lane);
        }
        let control = Trial { number: Some(NO_SUCH_MUTANT), ..Trial::default() };
        let tests = &|test| &self.baseline.tests[test];
        self.run_in(request, Lane { trial: &control, tests, is_cancelled: lane.is_cancelled })
    }

    fn run_in(&self, request: &Request, Lane { trial, tests, is_cancelled }: Lane) -> Result<Event> {
        let members = request.tests.iter().map(|&index| Member { index, test: tests(index) }).collect();
        let job = Job {
            request,
            members,
            selection: executor::selection(&self.baseline, &request.tests),
            is_cancelled,
            entered: &trial.entered,
        };
        let baseline = request.tests.iter().map(|test| &self.baseline.results[*test]).collect_vec();
        let bounds = || Bounds {
            mutant: trial.number,
            context: trial.context,
            ..self.limits.bounds(&baseline, request.turns, self.time_budget())
        };
        self.executor.run(&job, bounds)
    }

    fn time_budget(&self) -> TimeBudget {
        match self.deadline {
            Some(deadline) => TimeBudget::Left(deadline.saturating_duration_since(Instant::now())),
            None => TimeBudget::Unlimited,
        }
    }

    fn records(&self) -> MutexGuard<'_, TestRecords> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{passed_in, script};
    use crate::trials::MutantStatus;
    use std::path::PathBuf;
    use std::time::Duration;

    /// A fake scratch copy. It counts as changed while a file exists at this path.
    struct FakeScratch(PathBuf);

    impl Restorable for FakeScratch {
        fn has_changed(&self) -> bool {
            self.0.exists()
        }

        fn restore(&self) -> Result<()> {
            if self.has_changed() {
                std::fs::remove_file(&self.0)?;
            }
            Ok(())
        }
    }

    /// Gives `check` a runner with one test, which is the shell script `original`.
    fn with_runner(original: &str, check: impl FnOnce(TrialRunner, &FakeScratch)) {
        let folder = tempfile::tempdir().unwrap();
        let scratch = FakeScratch(folder.path().join("stray-file"));
        let tests = [script("test", original)];
        let baseline = [passed_in(0.0)];
        let policy = Policy { jobs: 1, ..Policy::default() };
        let limits =
            Limits { turns_factor: 1, time_factor: 1.0, extra_time: Duration::from_secs(600), memory: 1 << 40 };
        check(TrialRunner::new(&tests, &baseline, &policy, limits, &scratch), &scratch);
    }

    /// The status of a mutant that turns the test into the shell script `mutated`.
    fn status(runner: &TrialRunner, mutated: &str) -> Option<MutantStatus> {
        let mutated = script("test", mutated);
        let trial = Trial { item: "item", ..Trial::default() };
        let verdict = runner.judge(&trial, &runner.reaching(None), &|_| &mutated).unwrap();
        verdict.map(|verdict| verdict.status)
    }

    #[test]
    fn a_mutant_is_killed_if_only_its_own_build_fails() {
        with_runner("true", |runner, _| {
            assert_eq!(status(&runner, "true"), Some(MutantStatus::Survived));
            // The sixth failure is the first with no control.
            for _ in 0..6 {
                assert_eq!(status(&runner, "false"), Some(MutantStatus::Killed));
            }
            assert!(!runner.is_flaky(0));
        });
    }

    #[test]
    fn a_test_that_fails_in_both_builds_is_flaky() {
        with_runner("false", |runner, _| {
            assert_eq!(status(&runner, "false"), Some(MutantStatus::Flaky));
            assert!(runner.is_flaky(0));
        });
    }

    #[test]
    fn what_a_mutant_leaves_in_the_scratch_copy_is_removed() {
        with_runner("true", |runner, scratch| {
            let littering = format!("touch {}", crate::process::quoted(scratch.0.to_str().unwrap()));
            assert_eq!(status(&runner, &littering), Some(MutantStatus::Survived));
            assert!(!scratch.has_changed());
        });
    }

    #[test]
    fn a_failure_in_a_scratch_copy_that_an_earlier_test_changed_is_no_kill() {
        with_runner("true", |runner, scratch| {
            let stray_file = crate::process::quoted(scratch.0.to_str().unwrap());
            std::fs::write(&scratch.0, "").unwrap();
            assert_eq!(status(&runner, &format!("test ! -e {stray_file}")), Some(MutantStatus::Survived));
        });
    }

    #[test]
    fn past_the_deadline_a_mutant_gets_no_verdict() {
        with_runner("true", |mut runner, _| {
            assert!(!runner.is_out_of_time());
            runner.deadline = Some(Instant::now());
            assert!(runner.is_out_of_time());
            assert_eq!(status(&runner, "false"), None);
        });
    }
}
