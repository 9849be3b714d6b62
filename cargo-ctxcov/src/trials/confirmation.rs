//! Decides whether a failure is the mutant's doing. It starts no process: it only names the next one.
//!
//! A *control* is a run of the failing test without the mutant.

use super::batch::Cause;

/// Whether other tests may run at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Company {
    Others,
    Alone,
}

/// What was seen of a process in which a test failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub cause: Cause,
    /// Whether a process that may change files or hold a port ran at the same time.
    pub was_disturbed: bool,
    /// Whether the test needed a retry to pass without any mutant.
    pub is_known_flaky: bool,
    /// Whether it is this test's turn for a control, or the scratch copy has changed.
    pub is_due_a_control: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Passed,
    Failed(Company, Evidence),
    ControlPassed,
    ControlFailed(Company),
}

/// What holds whichever way the processes end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Circumstances {
    /// Some test of the batch passes only with no other running.
    pub must_run_alone: bool,
    /// The mutant has timed out in another test, so the clock is believed.
    pub has_timed_out: bool,
    pub is_out_of_time: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Run(Company),
    Control(Company),
    Conclude(Conclusion),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Passed,
    /// The latest failure is the mutant's doing.
    Detected,
    /// Its test fails without the mutant too.
    Flaky,
    /// The time budget stopped it, so nothing is known.
    OutOfTime,
}

/// `history` has what came of each step so far, for one batch of tests and one mutant.
pub fn next_step(history: &[Event], circumstances: Circumstances) -> Step {
    use Company::{Alone, Others};
    match history.last() {
        None if circumstances.must_run_alone => Step::Run(Alone),
        None => Step::Run(Others),
        Some(Event::Passed) => Step::Conclude(Conclusion::Passed),
        Some(Event::Failed(company, evidence)) => after_failure(*company, *evidence, circumstances),
        Some(Event::ControlPassed) => Step::Conclude(Conclusion::Detected),
        Some(Event::ControlFailed(Others)) => Step::Run(Alone),
        Some(Event::ControlFailed(Alone)) => Step::Conclude(Conclusion::Flaky),
    }
}

fn after_failure(company: Company, evidence: Evidence, circumstances: Circumstances) -> Step {
    let is_blocked = evidence.cause == Cause::Blocked;
    if is_blocked && circumstances.is_out_of_time {
        return Step::Conclude(Conclusion::OutOfTime);
    }
    let may_be_slow = is_blocked && !circumstances.has_timed_out;
    let needs_control = may_be_slow || evidence.cause == Cause::Failed && evidence.is_due_a_control;
    match company {
        Company::Others if evidence.was_disturbed || evidence.is_known_flaky || may_be_slow => {
            Step::Run(Company::Alone)
        }
        Company::Alone if evidence.is_known_flaky => Step::Conclude(Conclusion::Flaky),
        _ if needs_control && !circumstances.is_out_of_time => Step::Control(company),
        _ => Step::Conclude(Conclusion::Detected),
    }
}

#[cfg(test)]
mod tests {
    use super::Company::{Alone, Others};
    use super::Conclusion::{Detected, Flaky, OutOfTime, Passed};
    use super::Step::{Conclude, Control, Run};
    use super::*;

    const PLAIN: Evidence =
        Evidence { cause: Cause::Failed, was_disturbed: false, is_known_flaky: false, is_due_a_control: false };
    const DUE: Evidence = Evidence { is_due_a_control: true, ..PLAIN };
    const DISTURBED: Evidence = Evidence { was_disturbed: true, ..PLAIN };
    const KNOWN_FLAKY: Evidence = Evidence { is_known_flaky: true, ..PLAIN };
    const BLOCKED: Evidence = Evidence { cause: Cause::Blocked, ..PLAIN };
    const RAN_AWAY: Evidence = Evidence { cause: Cause::RanAway, ..DUE };

    const USUAL: Circumstances = Circumstances { must_run_alone: false, has_timed_out: false, is_out_of_time: false };
    const LATE: Circumstances = Circumstances { is_out_of_time: true, ..USUAL };

    #[test]
    fn each_history_has_its_next_step() {
        use Event::{ControlFailed, ControlPassed, Failed};
        let table: [(&str, &[Event], Circumstances, Step); 19] = [
            ("the start", &[], USUAL, Run(Others)),
            ("a test that collides", &[], Circumstances { must_run_alone: true, ..USUAL }, Run(Alone)),
            ("a pass", &[Event::Passed], USUAL, Conclude(Passed)),
            ("a failure that nothing else explains", &[Failed(Others, PLAIN)], USUAL, Conclude(Detected)),
            ("beside a writer", &[Failed(Others, DISTURBED)], USUAL, Run(Alone)),
            ("and then a pass", &[Failed(Others, DISTURBED), Event::Passed], USUAL, Conclude(Passed)),
            ("or a failure", &[Failed(Others, DISTURBED), Failed(Alone, PLAIN)], USUAL, Conclude(Detected)),
            ("beside a writer, however late", &[Failed(Others, DISTURBED)], LATE, Run(Alone)),
            ("due a control", &[Failed(Others, DUE)], USUAL, Control(Others)),
            ("which passes", &[Failed(Others, DUE), ControlPassed], USUAL, Conclude(Detected)),
            ("or fails", &[Failed(Others, DUE), ControlFailed(Others)], USUAL, Run(Alone)),
            ("also alone", &[Failed(Alone, DUE), ControlFailed(Alone)], USUAL, Conclude(Flaky)),
            ("no control once time is up", &[Failed(Others, DUE)], LATE, Conclude(Detected)),
            ("known to be flaky", &[Failed(Others, KNOWN_FLAKY)], USUAL, Run(Alone)),
            ("and failing alone", &[Failed(Alone, KNOWN_FLAKY)], USUAL, Conclude(Flaky)),
            ("turns do not depend on the machine", &[Failed(Others, RAN_AWAY)], USUAL, Conclude(Detected)),
            ("the clock does", &[Failed(Others, BLOCKED)], USUAL, Run(Alone)),
            ("even alone", &[Failed(Alone, BLOCKED)], USUAL, Control(Alone)),
            ("stopped by the budget", &[Failed(Others, BLOCKED)], LATE, Conclude(OutOfTime)),
        ];
        for (name, history, circumstances, step) in table {
            assert_eq!(next_step(history, circumstances), step, "{name}");
        }
    }

    #[test]
    fn the_clock_is_believed_once_the_mutant_has_timed_out() {
        let circumstances = Circumstances { has_timed_out: true, ..USUAL };
        assert_eq!(next_step(&[Event::Failed(Others, BLOCKED)], circumstances), Conclude(Detected));
    }
}
