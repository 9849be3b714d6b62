//! Gives one mutant its verdict, and believes a kill only when nothing else explains it.

use super::batch::{self, Failure};
use super::{MutantStatus, MutantVerdict, Scratch};
use crate::process;
use crate::source::SharedState;
use crate::testing::{Bounds, Outcome, Policy, Remark, Test, TestResult};
use anyhow::{Result, bail};
use ctxcov_runtime::map::SWITCHES_IN_A_ROW;
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::{Duration, Instant};

/// A batch is stopped at this many times its usual turns, and its tests are then run one by one.
const TURNS_OF_A_BATCH: u64 = 2;
/// A test is run again without the mutant after each of its first kills, and then after one in so many.
/// If it ever fails there, all its kills are tried again.
const KILLS_FOR_A_CONTROL: u32 = 5;

/// When a test counts as having run away, blocked, or taken too much memory.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub turns_factor: u64,
    pub time_factor: f64,
    pub extra_time: Duration,
    /// In bytes, beyond what the test usually takes.
    pub memory: u64,
}

const EXTRA_TURNS: u64 = 1_000_000;
/// A glance only asks whether a test fails soon: it has a batch's turns, but within this range.
const TURNS_OF_A_GLANCE: RangeInclusive<u64> = 1_000..=100_000;
/// Each test that runs away costs a process, and in a large suite thousands may.
const GLANCES: usize = 50;

/// How many turns some tests may take.
#[derive(Clone, Copy)]
enum Patience {
    Full,
    Glance,
}

/// How far a mutant is tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    FirstKiller,
    EveryKiller,
}

/// The tests, and how they did without any mutant.
pub struct Bench<'a> {
    pub(super) tests: &'a [Test],
    pub(super) usual: &'a [TestResult],
    pub(super) policy: &'a Policy,
    limits: Limits,
    scratch: &'a Scratch,
    pub deadline: Option<Instant>,
    pub depth: Depth,
    /// For the full matrix, in which no test may pass or fail for what another did.
    pub shared_state: Option<SharedState>,
    /// By switch, the tests that reach it.
    reach: HashMap<u32, Vec<usize>>,
    /// What a process costs before any test runs in it.
    pub(super) startup_seconds: f64,
    /// Held for writing to run alone, or to restore the scratch copy.
    floor: RwLock<()>,
    state: Mutex<State>,
    pub(super) released: Condvar,
}

#[derive(Default)]
pub(super) struct State {
    /// The tests, and after them the serial groups, that are running.
    pub(super) busy: HashSet<usize>,
    pub(super) processes: usize,
    /// By the name of an item, how often each test has killed a mutant in it.
    pub(super) kills_in: HashMap<(String, usize), u32>,
    kills: HashMap<usize, u32>,
    flaky: HashSet<usize>,
    next_look: Option<Instant>,
}

/// One mutant before the bench.
pub struct Trial<'a> {
    /// Turns it on. A build with its real patch needs none.
    pub number: Option<u32>,
    pub item: &'a str,
    /// The test that killed it last time.
    pub old_killer: Option<usize>,
}

impl<'a> Bench<'a> {
    pub fn new(
        tests: &'a [Test],
        usual: &'a [TestResult],
        policy: &'a Policy,
        limits: Limits,
        scratch: &'a Scratch,
    ) -> Self {
        let passed = usual.iter().enumerate().filter(|(_, result)| result.outcome == Outcome::Passed);
        let reached = passed.clone().flat_map(|(test, result)| {
            result.hits.rows.iter().flat_map(move |row| {
                row.slots.iter().map(move |slot| (row.function as u32 * SWITCHES_IN_A_ROW + slot, test))
            })
        });
        let times = passed
            .map(|(_, result)| result.seconds)
            .filter(|seconds| *seconds > 0.0)
            .sorted_by(f64::total_cmp)
            .collect_vec();
        let startup_seconds = times.get(times.len() / 2).map_or(0.0, |median| median.min(0.003));
        Self {
            tests,
            usual,
            policy,
            limits,
            scratch,
            deadline: None,
            depth: Depth::FirstKiller,
            shared_state: None,
            reach: reached.into_group_map(),
            startup_seconds,
            floor: RwLock::new(()),
            state: Mutex::default(),
            released: Condvar::new(),
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The tests that reach a switch. Without one, all that passed.
    pub fn reaching(&self, switch: Option<u32>) -> Vec<usize> {
        match switch {
            Some(switch) => self.reach.get(&switch).cloned().unwrap_or_default(),
            None => self.usual.iter().positions(|result| result.outcome == Outcome::Passed).collect(),
        }
    }

    pub fn is_flaky(&self, test: usize) -> bool {
        self.state().flaky.contains(&test)
    }

    /// Runs the `reaching` tests, as far as the depth asks. `mutated` gives each as the mutant's build has it.
    ///
    /// Gives nothing if the time budget ran out first.
    pub fn judge<'t>(
        &self,
        trial: &Trial,
        reaching: &[usize],
        mutated: &(dyn Fn(usize) -> &'t Test + Sync),
    ) -> Result<Option<MutantVerdict>> {
        let mut batches = self.batches(trial, reaching);
        let (mut kills, mut has_flaky_failure) = (BTreeMap::new(), false);
        while !batches.is_empty() {
            let mut batch = self.claim(&mut batches);
            let has_timed_out = kills.values().any(|status| *status == MutantStatus::Timeout);
            let outcome = self.try_batch(trial, &batch, mutated, has_timed_out);
            self.release(&batch);
            let failure = outcome?;
            self.tidy()?;
            match failure {
                Some(failure) if failure.by_the_clock && self.is_out_of_time() => return Ok(None),
                Some(failure) if self.is_flaky(batch[failure.test]) => {
                    has_flaky_failure = true;
                    batch.remove(failure.test);
                    batches.extend((!batch.is_empty()).then_some(batch));
                }
                Some(failure) if failure.is_unclear() && self.is_gathered(&batch) => {
                    let open = failure.unfinished.iter().rev().chain([&failure.test]);
                    open.for_each(|test| batches.insert(0, vec![batch[*test]]));
                }
                Some(failure) => {
                    let ran_away = failure.ran_away();
                    let Failure { test, status, failed_later, unfinished, .. } = failure;
                    *self.state().kills_in.entry((trial.item.to_owned(), batch[test])).or_default() += 1;
                    kills.insert(batch[test], status);
                    if self.depth == Depth::FirstKiller {
                        if !ran_away || kills.len() > 1 {
                            break;
                        }
                        batches = self.glance_for_failure(trial, batches, mutated)?.into_iter().collect();
                        continue;
                    }
                    let [failed_later, unfinished] = [failed_later, unfinished]
                        .map(|tests| tests.into_iter().map(|test| batch[test]).filter(|test| reaching.contains(test)));
                    kills.extend(
                        failed_later.filter(|test| !self.is_flaky(*test)).map(|test| (test, MutantStatus::Killed)),
                    );
                    // A test that needs its whole binary cannot be asked again by itself.
                    let rest =
                        unfinished.filter(|test| self.usual[*test].remark != Some(Remark::SharesProcess)).collect_vec();
                    batches.extend((!rest.is_empty()).then_some(rest));
                }
                None => {}
            }
            if self.is_out_of_time() && !batches.is_empty() {
                return Ok(None);
            }
        }
        let status = kills.values().min().copied().unwrap_or(match (has_flaky_failure, reaching) {
            (true, _) => MutantStatus::Flaky,
            (false, []) => MutantStatus::Uncovered,
            (false, _) => MutantStatus::Survived,
        });
        Ok(Some(MutantVerdict {
            status,
            reason: (status == MutantStatus::Flaky).then(|| "the tests that fail also fail without it".to_owned()),
            killed_by: kills.into_keys().map(|test| test as u32).collect(),
            reached_by: reaching.iter().map(|test| *test as u32).collect(),
        }))
    }

    /// Finds a test that seems to fail outright. That outranks running away, whichever test happened to go first.
    fn glance_for_failure<'t>(
        &self,
        trial: &Trial,
        mut batches: Vec<Vec<usize>>,
        mutated: &(dyn Fn(usize) -> &'t Test + Sync),
    ) -> Result<Option<Vec<usize>>> {
        let runs_alone = |test: &usize| self.usual[*test].remark == Some(Remark::RunsAlone);
        batches.retain(|batch| !batch.iter().any(runs_alone));
        for _ in 0..GLANCES {
            if batches.is_empty() || self.is_out_of_time() {
                break;
            }
            let batch = self.claim(&mut batches);
            let outcome = {
                let _shared = self.floor.read().unwrap_or_else(PoisonError::into_inner);
                self.run(&batch, trial.number, mutated, Patience::Glance)
            };
            self.release(&batch);
            let failure = outcome?;
            self.tidy()?;
            match failure {
                Some(failure) if failure.status == MutantStatus::Killed => return Ok(Some(batch)),
                Some(failure) if !failure.ran_away() => break,
                Some(failure) if self.is_gathered(&batch) && !failure.unfinished.is_empty() => {
                    batches.push(failure.unfinished.iter().map(|test| batch[*test]).collect());
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Once the mutant `has_timed_out` in another test, the clock is believed.
    fn try_batch<'t>(
        &self,
        trial: &Trial,
        batch: &[usize],
        mutated: &(dyn Fn(usize) -> &'t Test + Sync),
        has_timed_out: bool,
    ) -> Result<Option<Failure>> {
        let with_mutant = || self.run(batch, trial.number, mutated, Patience::Full);
        // A test that shares its process needs the others also without the mutant.
        let without = |test: usize| {
            let tests =
                if self.usual[batch[test]].remark == Some(Remark::SharesProcess) { batch } else { &batch[test..=test] };
            self.run(tests, None, &|test| &self.tests[test], Patience::Full)
        };
        if !batch.iter().any(|test| self.usual[*test].remark == Some(Remark::RunsAlone)) {
            let _shared = self.floor.read().unwrap_or_else(PoisonError::into_inner);
            let Some(failure) = with_mutant()? else { return Ok(None) };
            let test = batch[failure.test];
            let kills = *self.state().kills.entry(test).and_modify(|kills| *kills += 1).or_insert(1);
            // The matrix gives each test many times as many kills, and so no fewer controls.
            let interval =
                if self.depth == Depth::EveryKiller { KILLS_FOR_A_CONTROL.pow(2) } else { KILLS_FOR_A_CONTROL };
            let needs_control =
                kills <= KILLS_FOR_A_CONTROL || kills.is_multiple_of(interval) || self.scratch.has_changed();
            let is_doubtful = failure.by_the_clock && !has_timed_out
                || failure.may_have_collided
                || self.usual[test].remark == Some(Remark::Flaky)
                || batch.len() > 1 && self.has_colliding_tests();
            let is_plain = failure.status != MutantStatus::Killed || !needs_control;
            if self.is_out_of_time() && failure.by_the_clock
                || !is_doubtful && (is_plain || without(failure.test)?.is_none())
            {
                return Ok(Some(failure));
            }
        }
        let _alone = self.floor.write().unwrap_or_else(PoisonError::into_inner);
        self.scratch.restore()?;
        let Some(failure) = with_mutant()? else { return Ok(None) };
        self.scratch.restore()?;
        if self.usual[batch[failure.test]].remark == Some(Remark::Flaky)
            || !self.is_out_of_time() && without(failure.test)?.is_some()
        {
            self.state().flaky.insert(batch[failure.test]);
        }
        Ok(Some(failure))
    }

    fn has_colliding_tests(&self) -> bool {
        self.usual.iter().any(|result| result.remark == Some(Remark::RunsAlone))
    }

    fn run<'t>(
        &self,
        batch: &[usize],
        mutant: Option<u32>,
        tests: &dyn Fn(usize) -> &'t Test,
        patience: Patience,
    ) -> Result<Option<Failure>> {
        let usual = batch.iter().map(|test| &self.usual[*test]);
        let time =
            Duration::from_secs_f64(self.limits.time_factor * usual.clone().map(|result| result.seconds).sum::<f64>())
                + self.limits.extra_time;
        let usual_turns = usual.clone().map(|result| result.hits.turns).sum::<u64>();
        let times = |factor: u64| usual_turns.saturating_mul(factor.min(self.limits.turns_factor));
        let turns = match patience {
            Patience::Glance => times(TURNS_OF_A_BATCH).clamp(*TURNS_OF_A_GLANCE.start(), *TURNS_OF_A_GLANCE.end()),
            Patience::Full if self.is_gathered(batch) => times(TURNS_OF_A_BATCH).saturating_add(EXTRA_TURNS),
            Patience::Full => times(u64::MAX).saturating_add(EXTRA_TURNS),
        };
        let bounds = Bounds {
            guides_exploration: false,
            mutant,
            time: Some(
                self.deadline.map_or(time, |deadline| time.min(deadline.saturating_duration_since(Instant::now()))),
            ),
            turns: Some(turns),
            memory: Some(usual.map(|result| result.peak_memory).max().unwrap_or(0).saturating_add(self.limits.memory)),
        };
        let failure =
            batch::run(&batch.iter().map(|test| tests(*test)).collect_vec(), &self.policy.arguments, &bounds)?;
        if process::is_interrupted() {
            bail!("interrupted");
        }
        Ok(failure)
    }

    /// Restores the copy if a test has left something in it. In a large one it looks less often.
    fn tidy(&self) -> Result<()> {
        let start = Instant::now();
        if self.state().next_look.is_some_and(|next| start < next) {
            return Ok(());
        }
        let has_changed = self.scratch.has_changed();
        let spent = start.elapsed();
        self.state().next_look = (!has_changed && spent > Duration::from_micros(200)).then(|| start + spent * 20);
        if has_changed {
            let _alone = self.floor.write().unwrap_or_else(PoisonError::into_inner);
            self.scratch.restore()?;
        }
        Ok(())
    }
}
