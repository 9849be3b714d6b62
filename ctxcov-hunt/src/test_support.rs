//! Runs the laws on a value in a unit test, without `fork`, and gives the breaches as text.

use crate::isolation::{Died, Isolation};
use crate::laws::{self, Experiment};
use crate::log::Log;
use crate::marker::{Methods, StandardImpl, Written};
use crate::search::Search;
use crate::trial::Subject;
use ctxcov_protocol::hunt::{Breach, Report, TrialId};
use ctxcov_protocol::standard_traits::StandardTrait;
use std::sync::atomic::AtomicU8;

/// Serves an experiment that makes a new object for each trial.
pub struct InProcess(Vec<AtomicU8>);

impl InProcess {
    pub fn new() -> Self {
        Self(std::iter::repeat_with(AtomicU8::default).take(1 << 16).collect())
    }
}

impl Isolation for InProcess {
    fn run(&self, trial: &dyn Fn() -> Vec<Report>) -> Result<Vec<Report>, Died> {
        Ok(trial())
    }

    fn post(&self, _: Vec<Report>) {}

    fn tally(&self, key: u64) -> &AtomicU8 {
        &self.0[key as usize % self.0.len()]
    }
}

/// As if a type had its own version of every method of every trait.
pub fn everything_written() -> Written {
    let impls = (2..).zip(StandardTrait::ALL).map(|(id, implemented)| StandardImpl {
        id,
        implemented: *implemented,
        methods: Methods::Unknown,
    });
    let mut written = Written::NONE;
    written.0[0] = Vec::from_iter(impls).leak();
    written
}

pub fn search(
    isolation: &InProcess,
    type_name: &'static str,
    written: &Written,
    experiment: &dyn Experiment,
) -> Vec<Report> {
    let subject = Subject { type_name, written, experiment, show_offered: &|| None, source: None };
    Search { isolation, trial: TrialId::default() }.check_laws(&subject)
}

pub fn check_iterator<I: Iterator>(make: impl Fn() -> I) -> String {
    check(|visit| laws::iteration::visit_as(&make, &everything_written(), visit))
}

pub fn check_stream<S>(make: impl Fn() -> S) -> String {
    check(|visit| laws::io::visit_as(&make, &everything_written(), visit))
}

pub fn check_values<T>(values: &[T]) -> String {
    check_with(|log| laws::comparison::judge_values(&Vec::from_iter(values), log))
}

pub fn check_with(judge: impl FnOnce(&mut Log)) -> String {
    let written = everything_written();
    let mut log = Log::new(&written, &[]);
    judge(&mut log);
    summary(log.breaches.iter().map(describe).collect(), !log.tried.is_empty())
}

fn check(visit: impl FnOnce(&mut laws::Visit)) -> String {
    let mut reports = Vec::new();
    visit(&mut |type_name, written, experiment| reports = search(&InProcess::new(), type_name, written, experiment));
    let lines = reports.iter().filter_map(|report| match report {
        Report::Breached(breached) => Some(describe(&breached.breach)),
        Report::Tried(_) => None,
        other => Some(format!("{other:?}")),
    });
    summary(lines.collect(), reports.iter().any(|report| matches!(report, Report::Tried(impls) if !impls.is_empty())))
}

fn summary(lines: Vec<String>, was_tried: bool) -> String {
    if lines.is_empty() && was_tried { "sound".to_owned() } else { lines.join("\n") }
}

fn describe(breach: &Breach) -> String {
    let Breach { law, culprit, values, calls, expected, got, .. } = breach;
    let calls = [values.as_slice(), calls].concat().join(", ");
    format!("{law}, by {culprit}: {calls} gives {got}, not {expected}")
}
