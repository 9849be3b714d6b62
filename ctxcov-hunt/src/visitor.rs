//! Is told all that can be tried on one object, and does with each thing what its mode asks.
//!
//! The order of the visits depends only on the code, so their count names an experiment from one run to the next.

use crate::arguments::Arguments;
use crate::detect;
use crate::inputs::Inputs;
use crate::isolation::Forks;
use crate::laws::{self, Experiment};
use crate::marker::{Markers, Written};
use crate::repeat;
use crate::search::{Callable, Search};
use crate::trial::{Invoke, Subject};
use ctxcov_protocol::hunt::{Obstacle, Orders, Pairing, Report, TrialId, Untried};
use ctxcov_protocol::ids::{FunctionKey, ImplId};
use ctxcov_protocol::wire::Wire;
use ctxcov_runtime::hunting;
use std::any::type_name;

pub struct Visitor<'a> {
    mode: Mode<'a>,
    /// The id of the object's state, or zero.
    state: u64,
    experiment_count: usize,
}

pub enum Mode<'a> {
    /// Lists the targets. This must not allocate, since it is part of the run whose outcomes are reported.
    Survey(&'a mut dyn FnMut(Target)),
    Try {
        orders: &'a Orders,
        type_name: &'static str,
        offer: u64,
        /// Whether another thread uses the type, and so may have left the object halfway through a change.
        is_shared: bool,
    },
}

/// Something that `hunt` can try.
#[derive(Clone, Copy)]
pub enum Target {
    Impl(ImplId),
    Pairing(Pairing),
}

impl Target {
    pub fn is_in(self, orders: &Orders) -> bool {
        match self {
            Self::Impl(id) => orders.impls.contains(&id),
            Self::Pairing(pairing) => orders.pairings.contains(&pairing),
        }
    }
}

/// What woven code calls. `argument_count` leaves the receiver out.
impl Visitor<'_> {
    /// A method whose result has laws of its own if it is an iterator or a stream, as that of `iter` is.
    pub fn source<T: ?Sized, R>(
        &mut self,
        object: &T,
        name: &'static str,
        argument_count: usize,
        call: impl Fn(&Inputs<T>) -> R,
    ) {
        for arguments in Arguments::choices(argument_count, [].iter()) {
            let make = || call(&Inputs::new(object, &arguments));
            laws::visit_consuming(&make, &mut |type_name, written, experiment| {
                let show_offered = &|| detect::shown(object);
                self.check_laws(&Subject {
                    type_name,
                    written,
                    experiment,
                    show_offered,
                    source: Some((name, &arguments)),
                });
            });
        }
    }

    /// A method that has a goal for each state of the object.
    pub fn in_state<T: ?Sized, R>(
        &mut self,
        object: &T,
        key: u64,
        argument_count: usize,
        call: impl Fn(&Inputs<T>) -> R,
    ) {
        let pairing = Pairing { method: FunctionKey(key), context: self.state };
        self.call(pairing, argument_count, &invoker(object, call), None, &|| detect::shown(object));
    }

    /// A provided method. `provided` runs a copy of the trait's own body.
    pub fn for_implementor<T: ?Sized, R, P>(
        &mut self,
        object: &T,
        [key, implementor]: [u64; 2],
        argument_count: usize,
        call: impl Fn(&Inputs<T>) -> R,
        provided: impl Fn(&Inputs<T>) -> P,
    ) {
        let pairing = Pairing { method: FunctionKey(key), context: implementor };
        let provided = invoker(object, provided);
        self.call(pairing, argument_count, &invoker(object, call), Some(&provided), &|| detect::shown(object));
    }
}

impl<'a> Visitor<'a> {
    pub(crate) fn new(mode: Mode<'a>, state: u64) -> Self {
        Self { mode, state, experiment_count: 0 }
    }

    /// The laws of the offered object itself. `other` is the value that the test compares it with.
    pub(crate) fn object<T: ?Sized>(&mut self, object: &T, other: Option<&T>) {
        let show_offered = &|| detect::shown(object);
        let mut check = self.checker(show_offered);
        laws::visit_taken(object, &mut check);
        laws::comparison::visit(object, other, &mut |experiment| {
            check(type_name::<T>(), &Markers::<T>::WRITTEN, experiment)
        });
    }

    /// The laws of comparing a value of the workspace's type with one of another type.
    pub(crate) fn mixed_pair<T: ?Sized, U: ?Sized>(&mut self, own: &T, other: &U) {
        laws::comparison::mixed::visit(own, other, &mut self.checker(&|| detect::shown(own)));
    }

    /// Checks each experiment that it is given on the offered object.
    fn checker(
        &mut self,
        show_offered: &dyn Fn() -> Option<String>,
    ) -> impl FnMut(&'static str, &Written, &dyn Experiment) {
        move |type_name, written, experiment| {
            self.check_laws(&Subject { type_name, written, experiment, show_offered, source: None });
        }
    }

    fn check_laws(&mut self, subject: &Subject) {
        let mut targets = subject.written.ids(subject.experiment.traits()).map(Target::Impl);
        let Some((orders, trial)) = self.next_experiment(&mut targets) else { return };
        match &orders.repeat {
            Some(repeat) => repeat::check_laws(orders, repeat, subject),
            None if matches!(self.mode, Mode::Try { is_shared: true, .. }) => {
                let untried = Untried { impls: subject.impls(), obstacle: Obstacle::UsesSystem };
                hunting::send(&Report::Untried(untried).encode());
            }
            None => search(trial, |search| search.check_laws(subject)),
        }
    }

    fn call(
        &mut self,
        pairing: Pairing,
        argument_count: usize,
        invoke: &Invoke,
        invoke_provided: Option<&Invoke>,
        show_offered: &dyn Fn() -> Option<String>,
    ) {
        let mut target = (pairing.context != 0).then_some(Target::Pairing(pairing)).into_iter();
        let Some((orders, trial)) = self.next_experiment(&mut target) else { return };
        let invoke_provided = invoke_provided.filter(|_| orders.overridden.contains(&pairing));
        let callable = Callable {
            pairing,
            argument_count,
            passed: &orders.passed_arguments,
            invoke,
            invoke_provided,
            show_offered,
        };
        match &orders.repeat {
            Some(repeat) => repeat::call(orders, repeat, &callable),
            None => search(trial, |search| search.call(&callable)),
        }
    }

    /// Counts an experiment on these targets. `None` if it is not to be made.
    fn next_experiment(&mut self, targets: &mut dyn Iterator<Item = Target>) -> Option<(&'a Orders, TrialId)> {
        let experiment = self.experiment_count;
        self.experiment_count += 1;
        match &mut self.mode {
            Mode::Survey(found) => {
                targets.for_each(found);
                None
            }
            Mode::Try { orders, type_name, offer, .. } => {
                let is_wanted = match &orders.repeat {
                    Some(repeat) => repeat.trial.experiment == experiment,
                    None => targets.filter(|target| target.is_in(orders)).count() > 0,
                };
                let trial =
                    || TrialId { type_name: (*type_name).to_owned(), offer: *offer, experiment, ..TrialId::default() };
                is_wanted.then(|| (*orders, trial()))
            }
        }
    }
}

/// Hides the types of a call. The result is not dropped, since that is no part of the call.
fn invoker<T: ?Sized, R>(object: &T, call: impl Fn(&Inputs<T>) -> R) -> impl Fn(&Arguments) -> Option<String> {
    move |arguments| detect::shown::<R>(&std::mem::ManuallyDrop::new(call(&Inputs::new(object, arguments))))
}

fn search(trial: TrialId, run: impl FnOnce(&Search) -> Vec<Report>) {
    let Some(forks) = Forks::new() else { return };
    for report in run(&Search { isolation: &forks, trial }) {
        hunting::send(&report.encode());
    }
}
