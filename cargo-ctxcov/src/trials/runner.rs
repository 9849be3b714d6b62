//! Starts the processes that [`search`] and [`confirmation`] ask for, and keeps them out of each other's way.

use super::batch::{self, Ended, Failure, Naming};
use super::confirmation::{self, Circumstances, Company, Conclusion, Event, Evidence};
use super::limits::{Limits, TurnBudget};
use super::search::{self, Depth, Search};
use super::{MutantVerdict, Scratch};
use crate::process::{self, seccomp};
use crate::source::SharedState;
use crate::testing::{Outcome, Policy, Remark, Test, TestResult};
use anyhow::{Result, bail};
use ctxcov_runtime::map::SWITCHES_IN_A_ROW;
use itertools::Itertools;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::{Duration, Instant};

/// A test has a control after each of its first kills, and then after one in so many.
/// If it ever fails there, all its kills are tried again.
const KILLS_FOR_A_CONTROL: u32 = 5;

/// Gives a test as the mutant's build has it.
pub type Mutated<'a, 't> = &'a (dyn Fn(usize) -> &'t Test + Sync);

pub struct TrialRunner<'a> {
    pub(super) tests: &'a [Test],
    /// How each test did without any mutant.
    pub(super) baseline: &'a [TestResult],
    pub(super) remarks: Vec<Option<Remark>>,
    pub(super) policy: &'a Policy,
    limits: Limits,
    scratch: &'a Scratch<'a>,
    pub deadline: Option<Instant>,
    pub depth: Depth,
    /// For the full matrix, in which no test may pass or fail for what another did.
    pub shared_state: Option<SharedState>,
    /// By switch, the tests that reach it.
    reach: HashMap<u32, Vec<usize>>,
    /// What a process costs before any test runs in it.
    pub(super) startup_seconds: f64,
    /// Held for reading by each process, and for writing to run alone or to restore the scratch copy.
    exclusion: RwLock<()>,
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
    failures: HashMap<usize, u32>,
    flaky: HashSet<usize>,
    /// The tests that cannot run under the filter, and so may affect other processes.
    unfiltered: HashSet<usize>,
    /// How many processes of such tests have started, and how many have ended.
    unfiltered_starts: u64,
    unfiltered_ends: u64,
    /// `unfiltered_ends` when the scratch copy was last known to be as it should.
    tidy_at: u64,
    next_look: Option<Instant>,
}

/// One mutant.
pub struct Trial<'a> {
    /// Turns it on. A build with its real patch needs none.
    pub number: Option<u32>,
    pub item: &'a str,
    /// The test that killed it last time.
    pub old_killer: Option<usize>,
}

/// What came of one process.
struct Observation {
    failure: Option<Failure>,
    /// Whether a process without the filter ran at the same time.
    was_disturbed: bool,
}

impl<'a> TrialRunner<'a> {
    pub fn new(
        tests: &'a [Test],
        baseline: &'a [TestResult],
        policy: &'a Policy,
        limits: Limits,
        scratch: &'a Scratch,
    ) -> Self {
        let passed = baseline.iter().enumerate().filter(|(_, result)| result.outcome == Outcome::Passed);
        let reached = passed.clone().flat_map(|(test, result)| {
            result.hits.slots().into_iter().map(move |(row, slot)| (row as u32 * SWITCHES_IN_A_ROW + slot, test))
        });
        let times = passed.map(|(_, result)| result.seconds).filter(|seconds| *seconds > 0.0);
        let times = times.sorted_by(f64::total_cmp).collect_vec();
        // The runtime installs the filter, and a runner would hide how the test ended.
        let takes_filter = |test: &usize| baseline[*test].hits.was_opened && tests[*test].suite.runner.is_empty();
        let unfiltered = (0..tests.len()).filter(|test| seccomp::filter().is_none() || !takes_filter(test));
        Self {
            tests,
            baseline,
            remarks: baseline.iter().map(|result| result.remark).collect(),
            policy,
            limits,
            scratch,
            deadline: None,
            depth: Depth::FirstKiller,
            shared_state: None,
            reach: reached.into_group_map(),
            startup_seconds: times.get(times.len() / 2).map_or(0.0, |median| median.min(0.003)),
            exclusion: RwLock::new(()),
            state: Mutex::new(State { unfiltered: unfiltered.collect(), ..State::default() }),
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
            None => self.baseline.iter().positions(|result| result.outcome == Outcome::Passed).collect(),
        }
    }

    pub fn is_flaky(&self, test: usize) -> bool {
        self.state().flaky.contains(&test)
    }

    /// Runs the `reaching` tests, as far as the depth asks. Gives nothing if the time budget ran out first.
    pub fn judge(&self, trial: &Trial, reaching: &[usize], mutated: Mutated) -> Result<Option<MutantVerdict>> {
        let mut search = Search::new(self.depth, &self.remarks, reaching, self.batches(trial, reaching));
        loop {
            match search.next_step() {
                search::Step::Done => return Ok(Some(search.verdict())),
                search::Step::QuickLook if self.is_out_of_time() => return Ok(Some(search.verdict())),
                search::Step::Try if self.is_out_of_time() => return Ok(None),
                search::Step::QuickLook => {
                    let claim = self.claim(&mut search.pending);
                    let look = || self.run(&claim.batch, trial.number, mutated, TurnBudget::QuickLook);
                    let failure = self.in_company(Company::Others, look)?.failure;
                    search.add_quick_look(claim.release(), failure);
                }
                search::Step::Try => {
                    let claim = self.claim(&mut search.pending);
                    let (conclusion, failure) = self.confirm(trial, &claim.batch, mutated, search.has_timed_out())?;
                    if conclusion == Conclusion::OutOfTime {
                        return Ok(None);
                    }
                    let batch = claim.release();
                    failure
                        .into_iter()
                        .for_each(|failure| self.add_failure(&mut search, trial, batch.clone(), failure));
                }
            }
            self.tidy()?;
        }
    }

    fn add_failure(&self, search: &mut Search, trial: &Trial, batch: Vec<usize>, mut failure: Failure) {
        let test = failure.test;
        failure.failed_later.retain(|later| !self.is_flaky(*later));
        if self.is_flaky(test) {
            search.add_flaky(batch, test);
        } else if search.add_failure(&batch, failure) {
            *self.state().kills_in.entry((trial.item.to_owned(), test)).or_default() += 1;
        }
    }

    /// Takes each step that [`confirmation::next_step`] names. Also gives the failure that its conclusion is about.
    fn confirm(
        &self,
        trial: &Trial,
        batch: &[usize],
        mutated: Mutated,
        has_timed_out: bool,
    ) -> Result<(Conclusion, Option<Failure>)> {
        let must_run_alone = batch.iter().any(|test| self.remarks[*test] == Some(Remark::RunsAlone));
        let mut history = Vec::new();
        let mut latest: Option<Failure> = None;
        loop {
            let circumstances = Circumstances { must_run_alone, has_timed_out, is_out_of_time: self.is_out_of_time() };
            let suspect = latest.as_ref().map_or(batch[0], |failure| failure.test);
            let event = match confirmation::next_step(&history, circumstances) {
                confirmation::Step::Run(company) => {
                    let observation =
                        self.in_company(company, || self.run(batch, trial.number, mutated, self.budget(batch)))?;
                    let event = self.event_for(company, &observation, &history);
                    latest = observation.failure;
                    event
                }
                confirmation::Step::Control(company) => {
                    // A test that shares its process needs the others also without the mutant.
                    let tests = if self.remarks[suspect] == Some(Remark::SharesProcess) { batch } else { &[suspect] };
                    let control = || self.run(tests, None, &|test| &self.tests[test], self.budget(tests));
                    match self.in_company(company, control)?.failure {
                        Some(_) => Event::ControlFailed(company),
                        None => Event::ControlPassed,
                    }
                }
                confirmation::Step::Conclude(conclusion) => {
                    if conclusion == Conclusion::Flaky {
                        self.state().flaky.insert(suspect);
                    }
                    return Ok((conclusion, latest));
                }
            };
            history.push(event);
        }
    }

    fn event_for(&self, company: Company, observation: &Observation, history: &[Event]) -> Event {
        let Some(failure) = &observation.failure else { return Event::Passed };
        let failures = *self.state().failures.entry(failure.test).and_modify(|count| *count += 1).or_insert(1);
        // The matrix gives each test many times as many kills, and so no fewer controls.
        let interval = if self.depth == Depth::EveryKiller { KILLS_FOR_A_CONTROL.pow(2) } else { KILLS_FOR_A_CONTROL };
        let has_failed_a_control = history.iter().any(|event| matches!(event, Event::ControlFailed(_)));
        let is_its_turn = failures <= KILLS_FOR_A_CONTROL || failures.is_multiple_of(interval);
        let evidence = Evidence {
            cause: failure.cause,
            was_disturbed: observation.was_disturbed,
            is_known_flaky: self.remarks[failure.test] == Some(Remark::Flaky),
            is_due_a_control: is_its_turn || has_failed_a_control || self.may_be_untidy() && self.scratch.has_changed(),
        };
        Event::Failed(company, evidence)
    }

    fn budget(&self, batch: &[usize]) -> TurnBudget {
        if search::is_gathered(batch, &self.remarks) { TurnBudget::Batch } else { TurnBudget::Full }
    }

    fn naming(&self, batch: &[usize]) -> Naming {
        if !batch.iter().any(|test| self.remarks[*test] == Some(Remark::SharesProcess)) {
            return Naming::EachTest;
        }
        let suite = &self.tests[batch[0]].suite;
        let mut in_its_binary = self.tests.iter().positions(|test| Arc::ptr_eq(&test.suite, suite));
        let is_whole =
            in_its_binary.all(|test| batch.contains(&test) || self.baseline[test].outcome == Outcome::Ignored);
        if is_whole { Naming::None } else { Naming::EachTest }
    }

    /// Alone, a test also starts in a scratch copy that no other has touched.
    fn in_company(&self, company: Company, run: impl FnOnce() -> Result<Observation>) -> Result<Observation> {
        match company {
            Company::Others => {
                let _shared = self.exclusion.read().unwrap_or_else(PoisonError::into_inner);
                run()
            }
            Company::Alone => {
                let _alone = self.exclusion.write().unwrap_or_else(PoisonError::into_inner);
                self.scratch.restore()?;
                run()
            }
        }
    }

    /// Runs one process: under the filter, unless that stops it.
    fn run(&self, batch: &[usize], mutant: Option<u32>, tests: Mutated, budget: TurnBudget) -> Result<Observation> {
        let mut bounds = self.limits.bounds(&batch.iter().map(|test| &self.baseline[*test]).collect_vec(), budget);
        bounds.mutant = mutant;
        if let Some(deadline) = self.deadline {
            bounds.time = bounds.time.min(Some(deadline.saturating_duration_since(Instant::now())));
        }
        let tests = batch.iter().map(|index| (*index, tests(*index))).collect_vec();
        loop {
            let mut state = self.state();
            let is_unfiltered = batch.iter().any(|test| state.unfiltered.contains(test));
            let ended_before = state.unfiltered_ends;
            state.unfiltered_starts += u64::from(is_unfiltered);
            drop(state);

            bounds.filter = seccomp::filter().filter(|_| !is_unfiltered).unwrap_or_default();
            let ended = batch::run(&tests, self.naming(batch), &self.policy.arguments, &bounds);

            let mut state = self.state();
            let was_disturbed = state.unfiltered_starts - u64::from(is_unfiltered) > ended_before;
            state.unfiltered_ends += u64::from(is_unfiltered);
            if process::is_interrupted() {
                bail!("interrupted");
            }
            match ended? {
                Ended::Passed => return Ok(Observation { failure: None, was_disturbed }),
                Ended::Failed(failure) => return Ok(Observation { failure: Some(failure), was_disturbed }),
                Ended::Filtered(test) => state.unfiltered.insert(test),
            };
        }
    }

    /// Only a process without the filter can change the scratch copy.
    fn may_be_untidy(&self) -> bool {
        let state = self.state();
        state.unfiltered_starts > state.tidy_at
    }

    /// Restores the copy if a test has left something in it. In a large one it looks less often.
    fn tidy(&self) -> Result<()> {
        let start = Instant::now();
        if !self.may_be_untidy() || self.state().next_look.is_some_and(|next| start < next) {
            return Ok(());
        }
        let ended_before = self.state().unfiltered_ends;
        let has_changed = self.scratch.has_changed();
        let spent = start.elapsed();
        if has_changed {
            let _alone = self.exclusion.write().unwrap_or_else(PoisonError::into_inner);
            self.scratch.restore()?;
        }
        let mut state = self.state();
        state.next_look = (!has_changed && spent > Duration::from_micros(200)).then(|| start + spent * 20);
        state.tidy_at = ended_before;
        Ok(())
    }
}
