//! Chooses the trials for one object, has each run in isolation, and gives their reports.

use crate::arguments::Arguments;
use crate::detect::hash_of;
use crate::isolation::{Died, Isolation};
use crate::laws::Script;
use crate::trial::{self, Invoke, Subject};
use ctxcov_protocol::hunt::{
    Call, Ending, Fatal, Obstacle, Pairing, PassedArguments, Reference, Report, TrialId, Untried,
};
use std::hash::Hash;
use std::sync::atomic::Ordering::Relaxed;

/// In one process, an experiment gets its scripts for this many short objects that differ, and this many long ones.
const MAX_SHORT_OBJECTS: u8 = 8;
const MAX_LONG_OBJECTS: u8 = 2;
const SHORT_ITEMS: usize = 20;
/// An experiment that has met an obstacle so often is not tried again in the process.
const MAX_OBSTACLES: u8 = 3;
/// In one process, a pairing is called on this many objects.
const MAX_OBJECTS_FOR_A_PAIRING: u8 = 2;

/// One experiment on one offered object.
pub struct Search<'a> {
    pub isolation: &'a dyn Isolation,
    /// Its `script` and `blamed_methods` are filled in for each trial.
    pub trial: TrialId,
}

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
    pub fn check_laws(&self, subject: &Subject) -> Vec<Report> {
        let mut reports = Vec::new();
        if self.tally("obstacles") >= MAX_OBSTACLES {
            return reports;
        }
        if let Err(obstacle) = self.run_scripts(subject, &mut reports) {
            // Another object may well drain, and finding out is quick.
            if obstacle != Obstacle::FailsPlainly {
                self.count("obstacles");
            }
            reports.push(Report::Untried(Untried { impls: subject.impls(), obstacle }));
        }
        reports
    }

    fn run_scripts(&self, subject: &Subject, reports: &mut Vec<Report>) -> Result<(), Obstacle> {
        let Some(reference) = self.reference_if_new(subject)? else { return Ok(()) };
        let mut trial = self.trial.clone();
        let mut tried = Vec::new();
        for (index, script) in subject.experiment.scripts(&reference).iter().enumerate() {
            if script.methods.iter().any(|method| trial.blamed_methods.iter().any(|blamed| blamed == method)) {
                continue;
            }
            trial.script = index;
            let mut is_wrong_at_once = false;
            for report in self.run_script(subject, script, &trial)? {
                match report {
                    Report::Breached(mut breached) => {
                        let breach = &mut breached.breach;
                        is_wrong_at_once |= index == 0 && breach.calls.len() == 1;
                        trial.blamed_methods.push(breach.culprit.clone());
                        if breach.values.is_empty() {
                            breach.values.extend(self.show(subject.show_offered));
                        }
                        breached.reference = reference.clone();
                        reports.push(Report::Breached(breached));
                    }
                    Report::Tried(impls) => tried.extend(impls),
                    _ => {}
                }
            }
            // An earlier call of the test has broken the object, and later scripts would only show that again.
            if is_wrong_at_once {
                break;
            }
        }
        tried.sort();
        tried.dedup();
        let without_law = subject.impls().into_iter().filter(|id| !tried.contains(id)).collect::<Vec<_>>();
        if !without_law.is_empty() && !subject.experiment.has_reference() {
            reports.push(Report::Untried(Untried { impls: without_law, obstacle: Obstacle::NoLaw }));
        }
        reports.push(Report::Tried(tried));
        Ok(())
    }

    /// `None` if an object like this one has been tried already.
    fn reference_if_new(&self, subject: &Subject) -> Result<Option<Reference>, Obstacle> {
        if !subject.experiment.has_reference() {
            return Ok(Some(Reference::default()));
        }
        let Some(first) = self.drain(subject, &|reference, turns| self.is_new(reference, turns))? else {
            return Ok(None);
        };
        let second = self.drain(subject, &|_, _| true)?.unwrap_or_default();
        first.agreed_with(&second).map(Some).ok_or(Obstacle::Unsteady)
    }

    fn drain(
        &self,
        subject: &Subject,
        is_wanted: &dyn Fn(&Reference, u64) -> bool,
    ) -> Result<Option<Reference>, Obstacle> {
        let reports = self.isolation.run(&|| match subject.drain() {
            Ok((reference, turns)) if is_wanted(&reference, turns) => vec![Report::Reference(reference)],
            Ok(_) => Vec::new(),
            Err(obstacle) => vec![Report::Ended(Ending::Untried(obstacle))],
        });
        match reports.unwrap_or_else(|died| vec![Report::Ended(died.ending)]).pop() {
            None => Ok(None),
            Some(Report::Reference(reference)) => Ok(Some(reference)),
            Some(Report::Ended(Ending::Untried(obstacle))) => Err(obstacle),
            Some(_) => Err(Obstacle::FailsPlainly),
        }
    }

    /// Two objects count as alike if they are as long and their drains hit as many probes.
    fn is_new(&self, reference: &Reference, turns: u64) -> bool {
        let length = reference.items.len() + reference.bytes.len() / 8;
        let (class, max_objects) =
            if length <= SHORT_ITEMS { ("short", MAX_SHORT_OBJECTS) } else { ("long", MAX_LONG_OBJECTS) };
        self.count((reference.items.len(), reference.bytes.len(), turns)) == 1 && self.count(class) <= max_objects
    }

    fn run_script(&self, subject: &Subject, script: &Script, trial: &TrialId) -> Result<Vec<Report>, Obstacle> {
        let run = |before_call: Option<&dyn Fn(Report)>| {
            let untried = |obstacle| vec![Report::Ended(Ending::Untried(obstacle))];
            self.isolation.run(&|| subject.run(script, trial, before_call).unwrap_or_else(untried))
        };
        let reports = match run(None) {
            // Posting before each call is slow, so it is done only to find out which call crashes.
            Err(Died { ending: Ending::Fatal(Fatal::Crashed), .. }) => {
                run(Some(&|report| self.isolation.post(vec![report]))).unwrap_or_else(|died| died.posted)
            }
            Err(died) => vec![Report::Ended(died.ending)],
            Ok(reports) => reports,
        };
        match reports.first() {
            Some(Report::Ended(Ending::Untried(obstacle))) => Err(*obstacle),
            _ => Ok(reports),
        }
    }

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

    /// `Debug` is the user's code too, so it gets a trial of its own.
    fn show(&self, show: &dyn Fn() -> Option<String>) -> Option<String> {
        let reports = self.isolation.run(&|| vec![Report::Ended(trial::call(&|_| show(), &Arguments::default()))]);
        match reports.ok()?.pop()? {
            Report::Ended(Ending::Returned(text)) => text,
            _ => None,
        }
    }

    fn key(&self, what: impl Hash) -> u64 {
        hash_of(&(&self.trial.type_name, self.trial.experiment, what))
    }

    /// How often `what` has been counted for this experiment on this type.
    fn tally(&self, what: impl Hash) -> u8 {
        self.isolation.tally(self.key(what)).load(Relaxed)
    }

    /// Counts `what` once more, and gives the new count.
    fn count(&self, what: impl Hash) -> u8 {
        let tally = self.isolation.tally(self.key(what));
        let count = tally.load(Relaxed).saturating_add(1);
        tally.store(count, Relaxed);
        count
    }
}
