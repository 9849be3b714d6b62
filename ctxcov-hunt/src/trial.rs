//! The three kinds of trial: a plain drain, a script, and the call of a pairing. Each uses up its object.

use crate::arguments::Arguments;
use crate::laws::{Experiment, Script};
use crate::log::{Log, MAX_TURNS_IN_A_CALL};
use crate::marker::Written;
use crate::{activity, guarded};
use ctxcov_protocol::hunt::{Breach, Breached, Ending, Fatal, Obstacle, Reference, Report, TrialId};
use ctxcov_protocol::ids::ImplId;
use ctxcov_runtime::hunting;

const MAX_TURNS_IN_A_DRAIN: u64 = MAX_TURNS_IN_A_CALL / 100;

/// An object whose laws are to be checked.
pub struct Subject<'a> {
    pub type_name: &'static str,
    pub written: &'a Written,
    pub experiment: &'a dyn Experiment,
    /// The offered object, by `Debug`.
    pub show_offered: &'a dyn Fn() -> Option<String>,
    /// The method that makes the subject from the offered object, with its arguments. `None` if they are the same.
    pub source: Option<(&'static str, &'a Arguments<'a>)>,
}

/// Calls one of the user's methods, and gives its result by `Debug`.
pub type Invoke<'a> = dyn Fn(&Arguments) -> Option<String> + 'a;

impl Subject<'_> {
    pub fn impls(&self) -> Vec<ImplId> {
        self.written.ids(self.experiment.traits()).collect()
    }

    /// Gives the reference, and the number of probes that making it hit.
    pub fn drain(&self) -> Result<(Reference, u64), Obstacle> {
        let mut reference = Reference::default();
        activity::start_trial();
        hunting::limit_turns(MAX_TURNS_IN_A_DRAIN);
        let ending = guarded::run(&mut || self.experiment.drain(&mut reference));
        let turns = MAX_TURNS_IN_A_DRAIN - hunting::limit_turns(0);
        // The caller's closure may count its calls, and so give other items if it is called in another order.
        if self.type_name.contains("{{closure}}") {
            reference.forget_items();
        }
        match ending {
            Err(Ending::Untried(obstacle)) => Err(obstacle),
            Err(_) if reference == Reference::default() => Err(Obstacle::FailsPlainly),
            // What came before a panic still holds, as for a sequence of numbers that ends by overflowing.
            _ => Ok((reference, turns)),
        }
    }

    /// Gives the impls that were tried and each breach, or else why the script says nothing.
    pub fn run(
        &self,
        script: &Script,
        trial: &TrialId,
        before_call: Option<&dyn Fn(Report)>,
    ) -> Result<Vec<Report>, Obstacle> {
        let post_breach = |breach| {
            if let Some(before_call) = before_call.filter(|_| !self.involves_test_impl()) {
                before_call(self.report(breach, trial));
            }
        };
        let mut log = Log::new(self.written, &trial.blamed_methods);
        log.before_call = before_call.map(|_| &post_breach as _);
        activity::start_trial();
        hunting::limit_turns(MAX_TURNS_IN_A_CALL);
        let ending = guarded::run(&mut || _ = (script.run)(&mut log));
        hunting::limit_turns(0);
        match ending {
            Err(Ending::Untried(obstacle)) => return Err(obstacle),
            Err(Ending::Panicked(panic)) => log.finish_with_panic(panic),
            Err(Ending::Fatal(Fatal::RanAway)) => _ = log.finish(Some("no answer: the call runs away".to_owned())),
            _ => {}
        }

        if !log.breaches.is_empty() && self.involves_test_impl() {
            return Err(Obstacle::TestImpl);
        }
        let breaches = log.breaches.into_iter().map(|breach| self.report(breach, trial));
        Ok(breaches.chain([Report::Tried(log.tried)]).collect())
    }

    /// A doctest's own impls have no probe, so they are known by the name that rustdoc gives its crate.
    fn involves_test_impl(&self) -> bool {
        let is_from_doctest = ["rust_out::", "doctest_bundle"].iter().any(|name| self.type_name.contains(name));
        is_from_doctest || activity::seen().has_test_impl
    }

    fn report(&self, mut breach: Breach, trial: &TrialId) -> Report {
        if let Some((method, arguments)) = self.source {
            breach.calls.insert(0, format!("{method}({})", arguments.shown().join(", ")));
        }
        let type_name = self.type_name.to_owned();
        Report::Breached(Box::new(Breached {
            trial: trial.clone(),
            breach,
            type_name,
            reference: Reference::default(),
            was_wrong_at_once: false,
        }))
    }
}

pub fn call(invoke: &Invoke, arguments: &Arguments) -> Ending {
    let mut result = None;
    hunting::limit_turns(MAX_TURNS_IN_A_CALL);
    let ending = guarded::run(&mut || result = invoke(arguments));
    hunting::limit_turns(0);
    ending.err().unwrap_or(Ending::Returned(result))
}
