//! Decides whether the failure of one batch is the mutant's doing.
//!
//! A test may also fail because another process got in its way, because the machine is busy, or because it is flaky.
//! Running it again alone rules out the first two. A control, which is a run without the mutant, rules out the third.

use super::failure::Cause;
use super::limits::TimeBudget;

/// Whether other tests may run at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    Concurrent,
    Alone,
}

/// What is known about a process in which a test failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub cause: Cause,
    /// Whether a process that may change files or hold a port ran at the same time, or the scratch copy was changed.
    pub was_disturbed: bool,
    /// Whether the test needed a retry to pass its baseline.
    pub is_known_flaky: bool,
    /// Whether this failure is picked for a control. Only a sample of each test's failures is.
    pub is_control_due: bool,
    /// Whether the mutant has already timed out in another test, which makes a busy machine an unlikely cause.
    pub has_timed_out_before: bool,
}

/// What came of a [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Passed,
    Failed(Evidence),
    ControlPassed,
    ControlFailed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Run the batch with the mutant again.
    Rerun,
    Control,
    Conclude(Conclusion),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Passed,
    /// The latest failure is blamed on the mutant. Once the time budget is spent, that happens without a control.
    Detected,
    /// The failing test also fails without the mutant.
    Flaky,
    /// The time budget stopped the process, so nothing is known.
    OutOfTime,
}

/// What has happened so far to one batch with one mutant.
pub struct Confirmation {
    /// How the batch's next process is to run.
    pub isolation: Isolation,
    has_failed_a_control: bool,
    has_been_rerun: bool,
}

impl Confirmation {
    pub fn new(isolation: Isolation) -> Self {
        Self { isolation, has_failed_a_control: false, has_been_rerun: false }
    }

    pub fn next_step(&mut self, event: Event, budget: TimeBudget) -> Step {
        let step = match event {
            Event::Passed => Step::Conclude(Conclusion::Passed),
            Event::Failed(Evidence { cause: Cause::Blocked, .. }) if budget.is_spent() => {
                Step::Conclude(Conclusion::OutOfTime)
            }
            Event::Failed(evidence) => self.after_failure(evidence),
            Event::ControlPassed => Step::Conclude(Conclusion::Detected),
            Event::ControlFailed => self.after_failed_control(),
        };
        match step {
            // A batch that has failed without the mutant may be flaky, so its failure is not believed unchecked.
            Step::Control if budget.is_spent() && self.has_failed_a_control => Step::Conclude(Conclusion::OutOfTime),
            // With no time left for a control, any other failure is believed.
            Step::Control if budget.is_spent() => Step::Conclude(Conclusion::Detected),
            step => step,
        }
    }

    fn after_failure(&mut self, evidence: Evidence) -> Step {
        let may_be_slow = evidence.cause == Cause::Blocked && !evidence.has_timed_out_before;
        let is_repeated_timeout = evidence.cause == Cause::Blocked && evidence.has_timed_out_before;
        let has_other_explanation = evidence.was_disturbed || evidence.is_known_flaky || may_be_slow;
        if self.isolation == Isolation::Concurrent && has_other_explanation {
            self.rerun_alone()
        } else if evidence.is_known_flaky {
            Step::Conclude(Conclusion::Flaky)
        } else if may_be_slow {
            Step::Control
        } else if evidence.cause == Cause::Stalled && !self.has_been_rerun {
            // Nothing disturbed the test and it needed no core, so running it alone would tell no more than this.
            self.rerun()
        } else if matches!(evidence.cause, Cause::RanAway | Cause::OutOfMemory) || is_repeated_timeout {
            // Turns and memory do not depend on how busy the machine is.
            Step::Conclude(Conclusion::Detected)
        } else if evidence.is_control_due || self.has_failed_a_control {
            Step::Control
        } else {
            Step::Conclude(Conclusion::Detected)
        }
    }

    fn after_failed_control(&mut self) -> Step {
        self.has_failed_a_control = true;
        match self.isolation {
            Isolation::Concurrent => self.rerun_alone(),
            Isolation::Alone => Step::Conclude(Conclusion::Flaky),
        }
    }

    fn rerun_alone(&mut self) -> Step {
        self.isolation = Isolation::Alone;
        self.rerun()
    }

    fn rerun(&mut self) -> Step {
        self.has_been_rerun = true;
        Step::Rerun
    }
}

#[cfg(test)]
mod tests {
    use super::Conclusion::{Detected, Flaky, OutOfTime, Passed};
    use super::Event::{ControlFailed, ControlPassed, Failed};
    use super::Isolation::{Alone, Concurrent};
    use super::Step::{Conclude, Control, Rerun};
    use super::*;
    use std::time::Duration;

    const PLAIN: Evidence = Evidence {
        cause: Cause::Failed,
        was_disturbed: false,
        is_known_flaky: false,
        is_control_due: false,
        has_timed_out_before: false,
    };
    const DUE: Evidence = Evidence { is_control_due: true, ..PLAIN };
    const DISTURBED: Evidence = Evidence { was_disturbed: true, ..PLAIN };
    const KNOWN_FLAKY: Evidence = Evidence { is_known_flaky: true, ..PLAIN };
    const BLOCKED: Evidence = Evidence { cause: Cause::Blocked, ..PLAIN };
    const BLOCKED_AGAIN: Evidence = Evidence { has_timed_out_before: true, ..BLOCKED };
    const STALLED: Evidence = Evidence { cause: Cause::Stalled, ..PLAIN };
    const RAN_AWAY: Evidence = Evidence { cause: Cause::RanAway, ..DUE };
    const OUT_OF_MEMORY: Evidence = Evidence { cause: Cause::OutOfMemory, ..DUE };

    /// Each row has the events so far, the step that follows the last of them, and the isolation from then on.
    fn check(budget: TimeBudget, table: &[(&[Event], Step, Isolation)]) {
        for (events, step, isolation) in table {
            let mut confirmation = Confirmation::new(Concurrent);
            let steps: Vec<_> = events.iter().map(|event| confirmation.next_step(*event, budget)).collect();
            assert_eq!(steps.last(), Some(step), "{events:?}");
            assert_eq!(confirmation.isolation, *isolation, "{events:?}");
        }
    }

    #[test]
    fn a_failure_is_believed_when_nothing_else_explains_it() {
        let table: &[(&[Event], _, _)] = &[
            (&[Event::Passed], Conclude(Passed), Concurrent),
            (&[Failed(PLAIN)], Conclude(Detected), Concurrent),
            (&[Failed(DISTURBED)], Rerun, Alone),
            (&[Failed(DISTURBED), Event::Passed], Conclude(Passed), Alone),
            (&[Failed(DISTURBED), Failed(DISTURBED)], Conclude(Detected), Alone),
            (&[Failed(DUE)], Control, Concurrent),
            (&[Failed(DUE), ControlPassed], Conclude(Detected), Concurrent),
            (&[Failed(DUE), ControlFailed], Rerun, Alone),
            (&[Failed(DUE), ControlFailed, Failed(PLAIN)], Control, Alone),
            (&[Failed(DUE), ControlFailed, Failed(PLAIN), ControlFailed], Conclude(Flaky), Alone),
            (&[Failed(KNOWN_FLAKY)], Rerun, Alone),
            (&[Failed(KNOWN_FLAKY), Failed(KNOWN_FLAKY)], Conclude(Flaky), Alone),
            (&[Failed(RAN_AWAY)], Conclude(Detected), Concurrent),
            (&[Failed(OUT_OF_MEMORY)], Conclude(Detected), Concurrent),
            (&[Failed(STALLED)], Rerun, Concurrent),
            (&[Failed(STALLED), Event::Passed], Conclude(Passed), Concurrent),
            (&[Failed(STALLED), Failed(STALLED)], Conclude(Detected), Concurrent),
            (&[Failed(STALLED), Failed(Evidence { is_control_due: true, ..STALLED })], Control, Concurrent),
            (&[Failed(BLOCKED)], Rerun, Alone),
            (&[Failed(BLOCKED), Failed(BLOCKED)], Control, Alone),
            (&[Failed(BLOCKED_AGAIN)], Conclude(Detected), Concurrent),
        ];
        check(TimeBudget::Unlimited, table);
    }

    #[test]
    fn once_the_time_budget_is_spent_there_are_no_controls() {
        let table: &[(&[Event], _, _)] = &[
            (&[Event::Passed], Conclude(Passed), Concurrent),
            (&[Failed(PLAIN)], Conclude(Detected), Concurrent),
            (&[Failed(DUE)], Conclude(Detected), Concurrent),
            (&[Failed(DISTURBED)], Rerun, Alone),
            (&[Failed(BLOCKED)], Conclude(OutOfTime), Concurrent),
            (&[Failed(BLOCKED_AGAIN)], Conclude(OutOfTime), Concurrent),
            (&[ControlFailed, Failed(PLAIN)], Conclude(OutOfTime), Alone),
        ];
        check(TimeBudget::Left(Duration::ZERO), table);
    }
}
