//! The trial of one mutant, as a state machine: each [`Event`] is answered with the next [`Step`].

use super::confirmation::{self, Conclusion, Confirmation, Evidence, Isolation};
use super::failure::{Cause, Failure};
use super::limits::{TimeBudget, TurnBudget};
use super::records::TestRecords;
use super::search::{Batch, Counted, Search};
use super::verdict::MutantVerdict;
use crate::testing::PassCondition;

/// What the caller is to do next.
#[derive(Debug, PartialEq)]
pub enum Step {
    /// Reserve any one of [`Judge::pending`], and answer with [`Event::Claimed`].
    Claim,
    /// Run a process, and answer with [`Event::Ran`] or [`Event::Interrupted`].
    Run(Request),
    /// Give up the claimed batch, and answer with [`Event::Ready`].
    Release,
    Verdict(MutantVerdict),
    /// Stop with no verdict, since the time budget is spent.
    OutOfTime,
    /// Stop with no verdict, since the run is interrupted or the trial is cancelled.
    Interrupted,
}

/// A process to run.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub purpose: Purpose,
    pub tests: Batch,
    pub isolation: Isolation,
    pub turns: TurnBudget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// With the mutant on.
    FullRun,
    /// With the mutant on, but only to see whether a test fails soon.
    QuickRun,
    /// With no mutant.
    Control,
}

/// What came of a [`Step`].
#[derive(Clone, Debug)]
pub enum Event {
    /// No batch is claimed. Each trial starts with this event.
    Ready,
    /// The batch at this position in [`Judge::pending`] may run.
    Claimed(usize),
    Ran(Purpose, Observation),
    /// The process was interrupted or cancelled, so its failure says nothing about the mutant.
    Interrupted,
}

impl Event {
    pub fn has_stalled(&self) -> bool {
        matches!(self, Self::Ran(_, Observation { failure: Some(Failure { cause: Cause::Stalled, .. }), .. }))
    }
}

/// What came of one process.
#[derive(Clone, Debug)]
pub struct Observation {
    /// `None` if all its tests passed.
    pub failure: Option<Failure>,
    /// Whether a process that may change files or hold a port ran at the same time, or the scratch copy was changed.
    pub was_disturbed: bool,
}

pub struct Judge<'a> {
    /// The name of the item that has the mutant.
    item: &'a str,
    search: Search<'a>,
    /// The batch that was claimed last. The two fields below are about this batch.
    batch: Batch,
    confirmation: Confirmation,
    /// The failure in the batch's latest full run.
    failure: Option<Failure>,
}

impl<'a> Judge<'a> {
    pub fn new(item: &'a str, search: Search<'a>) -> Self {
        Self {
            item,
            search,
            batch: Batch::new(),
            confirmation: Confirmation::new(Isolation::Concurrent),
            failure: None,
        }
    }

    /// The batches that are still to run, the most promising first.
    pub fn pending(&self) -> &[Batch] {
        &self.search.pending
    }

    /// `records` is shared with the trials of all other mutants.
    pub fn next_step(&mut self, event: Event, budget: TimeBudget, records: &mut TestRecords) -> Step {
        let event = match event {
            Event::Ready => return self.between_batches(budget),
            Event::Claimed(position) => return self.start_batch(position),
            Event::Interrupted => return Step::Interrupted,
            Event::Ran(Purpose::QuickRun, observation) => {
                self.search.add_quick_run(&self.batch, observation.failure);
                return Step::Release;
            }
            Event::Ran(Purpose::FullRun, observation) => self.add_full_run(observation, records),
            Event::Ran(Purpose::Control, Observation { failure: None, .. }) => confirmation::Event::ControlPassed,
            Event::Ran(Purpose::Control, _) => confirmation::Event::ControlFailed,
        };
        match self.confirmation.next_step(event, budget) {
            confirmation::Step::Rerun => self.run(Purpose::FullRun, self.batch.clone()),
            confirmation::Step::Control => self.run(Purpose::Control, self.control_tests()),
            confirmation::Step::Conclude(Conclusion::OutOfTime) => Step::OutOfTime,
            confirmation::Step::Conclude(conclusion) => {
                self.conclude_batch(conclusion, records);
                Step::Release
            }
        }
    }

    fn between_batches(&self, budget: TimeBudget) -> Step {
        if self.search.is_done() {
            Step::Verdict(self.search.verdict())
        } else if !budget.is_spent() {
            Step::Claim
        } else if self.search.wants_quick_runs() {
            // The mutant is detected already. Quick runs could only have turned its timeout into a kill.
            Step::Verdict(self.search.verdict())
        } else {
            Step::OutOfTime
        }
    }

    fn start_batch(&mut self, position: usize) -> Step {
        self.batch = self.search.pending.remove(position);
        if self.search.wants_quick_runs() {
            return Step::Run(Request {
                purpose: Purpose::QuickRun,
                tests: self.batch.clone(),
                isolation: Isolation::Concurrent,
                turns: TurnBudget::QuickRun,
            });
        }
        let must_run_alone = self.search.any_has(&self.batch, PassCondition::RunsAlone);
        self.confirmation = Confirmation::new(if must_run_alone { Isolation::Alone } else { Isolation::Concurrent });
        self.run(Purpose::FullRun, self.batch.clone())
    }

    fn run(&self, purpose: Purpose, tests: Batch) -> Step {
        let turns = if self.search.is_splittable(&tests) { TurnBudget::Batch } else { TurnBudget::Full };
        Step::Run(Request { purpose, tests, isolation: self.confirmation.isolation, turns })
    }

    /// The failing test by itself, or its whole batch if the test cannot pass without the others.
    fn control_tests(&self) -> Batch {
        match &self.failure {
            Some(Failure { test, .. }) if !self.search.any_has(&[*test], PassCondition::SharesProcess) => vec![*test],
            _ => self.batch.clone(),
        }
    }

    fn add_full_run(&mut self, observation: Observation, records: &mut TestRecords) -> confirmation::Event {
        self.failure = observation.failure;
        let Some(failure) = &self.failure else { return confirmation::Event::Passed };
        records.add_failure(failure.test);
        confirmation::Event::Failed(Evidence {
            cause: failure.cause,
            was_disturbed: observation.was_disturbed,
            is_known_flaky: self.search.any_has(&[failure.test], PassCondition::Flaky),
            is_control_due: records.is_control_due(failure.test, self.search.depth),
            has_timed_out_before: self.search.has_timed_out(),
        })
    }

    fn conclude_batch(&mut self, conclusion: Conclusion, records: &mut TestRecords) {
        let Some(mut failure) = self.failure.take() else { return };
        let test = failure.test;
        if conclusion == Conclusion::Flaky {
            records.add_flaky(test);
        }
        // The trial of another mutant may also have found a test to be flaky.
        failure.failed_later.retain(|later| !records.is_flaky(*later));
        if records.is_flaky(test) {
            self.search.add_flaky(&self.batch, test);
        } else if self.search.add_failure(&self.batch, failure) == Counted::Kill {
            records.add_kill(self.item, test);
        }
    }
}
