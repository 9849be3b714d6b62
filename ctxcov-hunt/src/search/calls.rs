//! Calls a method of the user's with each choice of arguments.

use super::Search;
use crate::arguments::Arguments;
use crate::detect::hash_of;
use crate::trial::{self, Invoke};
use ctxcov_protocol::hunt::{Call, Ending, Obstacle, Pairing, PassedArguments, Report, TrialId};
use std::sync::atomic::Ordering::Relaxed;

/// In one process, a pairing is called on this many objects.
const MAX_OBJECTS_FOR_A_PAIRING: u8 = 2;

/// A method of the user's in one context, ready to be called on the offered object.
pub struct Callable<'a> {
    pub pairing: Pairing,
    pub argument_count: usize,
    /// Those of other methods too.
    pub passed: &'a [PassedArguments],
    pub invoke: &'a Invoke<'a>,
    /// Runs the body that the trait provides, whether or not the implementor has its own.
    pub invoke_provided: Option<&'a Invoke<'a>>,
    pub show_offered: &'a dyn Fn() -> Option<String>,
}

impl<'a> Callable<'a> {
    pub fn argument_choices(&self) -> impl Iterator<Item = Arguments<'a>> {
        Arguments::choices(
            self.argument_count,
            self.passed.iter().filter(|passed| passed.method == self.pairing.method),
        )
    }
}

impl Search<'_> {
    pub fn call(&self, callable: &Callable) -> Vec<Report> {
        let objects = self.isolation.tally(hash_of(&callable.pairing));
        if objects.load(Relaxed) >= MAX_OBJECTS_FOR_A_PAIRING {
            return Vec::new();
        }
        objects.fetch_add(1, Relaxed);

        let object = self.show(callable.show_offered);
        let mut reports = Vec::new();
        for choice in 0..callable.argument_choices().count() {
            let mut call = self.call_once(callable, callable.invoke, choice);
            call.object.clone_from(&object);
            call.provided = callable.invoke_provided.map(|invoke| self.call_once(callable, invoke, choice).ending);
            let is_untried = matches!(call.ending, Ending::Untried(_));
            reports.push(Report::Called(Box::new(call)));
            if is_untried {
                break;
            }
        }
        reports
    }

    fn call_once(&self, callable: &Callable, invoke: &Invoke, choice: usize) -> Call {
        let pairing = callable.pairing;
        let trial = TrialId { script: choice, ..self.trial.clone() };
        let call_with =
            |arguments, ending| Call { trial: trial.clone(), pairing, object: None, arguments, ending, provided: None };
        let reports = self.isolation.run(&|| {
            let arguments = callable.argument_choices().nth(choice).unwrap_or_default();
            let ending = trial::call(invoke, &arguments);
            vec![Report::Called(Box::new(call_with(arguments.shown(), ending)))]
        });
        match reports.map(|mut reports| reports.pop()) {
            Ok(Some(Report::Called(call))) => *call,
            Ok(_) => call_with(Vec::new(), Ending::Untried(Obstacle::FailsPlainly)),
            Err(died) => call_with(Vec::new(), died.ending),
        }
    }
}
