//! The laws of iterators. What `next` alone gives is the reference, and every other way through must agree with it.

mod double_ended;
mod erased;
mod exact_size;
mod fused;
mod iterator;
mod scripts;
mod walk;

use super::{Experiment, Script, Visit};
use crate::marker::{Markers, Written};
use ctxcov_protocol::hunt::Reference;
use ctxcov_protocol::standard_traits::StandardTrait;
use erased::{AnyIterator, Erased, Traits};
use std::any::type_name;
use walk::Walk;

/// An iterator with more items than this counts as endless. It is just above 1,024, a common size of tables.
const MAX_ITEMS: usize = 1100;
/// How often `next` is called after its first `None`, to see whether the iterator starts again.
const CALLS_AFTER_THE_END: usize = 3;

pub struct Iteration<'a, 'i> {
    /// The iterator is never dropped, since its destructor is under no law and might close a file.
    make: &'a dyn Fn() -> &'i mut dyn AnyIterator,
    traits: Traits,
    written: &'a Written,
}

optional! {
    pub fn visit<I, F>(make: &F, visit: &mut Visit) -> () where [I: Iterator, F: Fn() -> I] {
        visit_as(make, &Markers::<I>::WRITTEN, visit)
    }
}

pub fn visit_as<I: Iterator>(make: &impl Fn() -> I, written: &Written, visit: &mut Visit) {
    let make = &|| -> &mut dyn AnyIterator { Box::leak(Box::new(Erased::new(make()))) };
    visit(type_name::<I>(), written, &Iteration { make, traits: Traits::of::<I>(), written });
}

impl Experiment for Iteration<'_, '_> {
    fn traits(&self) -> &'static [StandardTrait] {
        use StandardTrait::{DoubleEndedIterator, ExactSizeIterator, FusedIterator, Iterator};
        &[Iterator, DoubleEndedIterator, ExactSizeIterator, FusedIterator]
    }

    fn drain(&self, reference: &mut Reference) {
        let iterator = (self.make)();
        while let Some(item) = iterator.next() {
            reference.items.push(item);
            if reference.items.len() == MAX_ITEMS {
                return;
            }
        }
        reference.is_complete = true;
        reference.stays_ended = (0..CALLS_AFTER_THE_END).all(|_| iterator.next().is_none());
    }

    fn scripts<'a>(&'a self, reference: &'a Reference) -> Vec<Script<'a>> {
        let scripts = scripts::all(self.traits, self.written, reference).into_iter().map(|steps| Script {
            methods: steps.iter().filter_map(|step| step.method()).chain(["next"]).collect(),
            run: Box::new(move |log| scripts::run(&steps, &mut Walk::new((self.make)(), self.traits, reference, log))),
        });
        scripts.collect()
    }
}
