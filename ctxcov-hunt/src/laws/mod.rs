//! The laws of the standard library's traits. Each trait has a file, in the folder of the traits that it works with.

pub mod comparison;
pub mod io;
pub mod iteration;

use crate::detect;
use crate::log::{Checked, Log};
use crate::marker::Written;
use ctxcov_protocol::hunt::Reference;
use ctxcov_protocol::standard_traits::StandardTrait;

/// The laws of some traits, on one object.
pub trait Experiment {
    fn traits(&self) -> &'static [StandardTrait];

    /// Whether the scripts are held to what [`Self::drain`] gives.
    fn has_reference(&self) -> bool {
        true
    }

    /// Uses up the object by its one required method. It fills in the reference as it goes, in case a call panics.
    fn drain(&self, reference: &mut Reference);

    /// The shortest come first. The same reference always gives the same scripts.
    fn scripts<'a>(&'a self, reference: &'a Reference) -> Vec<Script<'a>>;
}

/// A sequence of calls, which uses up the object.
pub struct Script<'a> {
    /// The script is left out once one of these has been found wrong.
    pub methods: Vec<&'static str>,
    pub run: Box<dyn Fn(&mut Log) -> Checked + 'a>,
}

/// Is given the name of a type, its impls, and an experiment on a value of it.
pub type Visit<'a> = dyn FnMut(&'static str, &Written, &dyn Experiment) + 'a;

/// Visits the experiments that use up a value, if its type has any. `make` is called only inside their trials.
pub fn visit_consuming<R, F: Fn() -> R>(make: &F, visit: &mut Visit) {
    iteration::visit::<R, F>(make, visit);
    // Any one of these visits all the stream's traits.
    if io::visit_reader::<R, F>(make, visit).is_none() && io::visit_writer::<R, F>(make, visit).is_none() {
        io::visit_seeker::<R, F>(make, visit);
    }
}

optional! {
    /// As [`visit_consuming`], for an object that the test owns.
    pub fn visit_taken<T: ?Sized>(object: &T, visit: &mut Visit) -> () where [T: Sized] {
        visit_consuming(&|| detect::take(object), visit)
    }
}
