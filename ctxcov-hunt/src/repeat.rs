//! Makes one trial again in the test's own process, to confirm a finding or to show it to the user.
//!
//! The trial uses up an object that the test still owns. So the process ends here, and does not unwind into the test.

use crate::guarded;
use crate::isolation::{self, _exit};
use crate::search::Callable;
use crate::trial::{self, Subject};
use ctxcov_protocol::hunt::{Breach, Ending, Fatal, Obstacle, Orders, Repeat, Report};
use ctxcov_protocol::wire::Wire;
use ctxcov_runtime::hunting;

/// What libtest exits with when a test fails.
const TEST_FAILED: i32 = 101;

pub fn check_laws(orders: &Orders, repeat: &Repeat, subject: &Subject) -> ! {
    start(orders, repeat);
    let untried = |obstacle| Report::Ended(Ending::Untried(obstacle));
    let Some(reference) = &repeat.reference else {
        finish(repeat, &subject.drain().map_or_else(untried, |(reference, _)| Report::Reference(reference)));
    };
    let scripts = subject.experiment.scripts(reference);
    let reports = match scripts.get(repeat.trial.script) {
        Some(script) => subject.run(script, &repeat.trial, None),
        None => Err(Obstacle::Unsteady),
    };
    let is_same_law = |report: &Report| matches!(report, Report::Breached(again) if again.breach.law == repeat.law);
    let report = reports.map_or_else(untried, |reports| {
        reports.into_iter().find(is_same_law).unwrap_or(Report::Ended(Ending::Returned(None)))
    });
    finish(repeat, &report)
}

pub fn call(orders: &Orders, repeat: &Repeat, callable: &Callable) -> ! {
    start(orders, repeat);
    let arguments = callable.argument_choices().nth(repeat.trial.script).unwrap_or_default();
    finish(repeat, &Report::Ended(trial::call(callable.invoke, &arguments)))
}

fn start(orders: &Orders, repeat: &Repeat) {
    hunting::send(&Report::Started(repeat.trial.clone()).encode());
    // A backtrace has to read the program's file and be printed, so a run for the user stays unconfined.
    if !repeat.fails_test {
        isolation::confine_for_one_trial(&orders.filter);
    }
}

fn finish(repeat: &Repeat, report: &Report) -> ! {
    hunting::send(&report.encode());
    if !repeat.fails_test {
        _exit(0);
    }
    match report {
        Report::Breached(breached) => fail(&message(&breached.breach)),
        Report::Ended(Ending::Fatal(Fatal::RanAway)) => fail("the call runs away"),
        // The panic has been printed already, with its own backtrace.
        Report::Ended(Ending::Panicked(_)) => _exit(TEST_FAILED),
        _ => _exit(0),
    }
}

fn message(breach: &Breach) -> String {
    let values: String = breach.values.iter().map(|value| format!("\n    with: {value}")).collect();
    let calls = breach.calls.join(", ");
    format!("{}{values}\n   calls: {calls}\nexpected: {}\n     got: {}", breach.rule, breach.expected, breach.got)
}

fn fail(message: &str) -> ! {
    guarded::run(&mut || panic!("{message}")).ok();
    _exit(TEST_FAILED)
}
