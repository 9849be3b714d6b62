//! The laws of equality, order, hashing and cloning. They are checked on a table of how some values of a type compare.

mod borrow;
mod clone;
mod eq;
mod hash;
mod judge;
mod kept;
pub mod mixed;
mod ord;
mod partial_eq;
mod partial_ord;
mod table;

pub use table::Table;

use super::{Experiment, Script};
use crate::detect;
use crate::log::Log;
use crate::marker::Markers;
use ctxcov_protocol::hunt::Reference;
use ctxcov_protocol::standard_traits::StandardTrait;
use judge::Judge;

pub const TRAITS: &[StandardTrait] = {
    use StandardTrait::{Borrow, Clone, Eq, Hash, Ord, PartialEq, PartialOrd};
    &[PartialEq, Eq, PartialOrd, Ord, Hash, Borrow, Clone]
};

/// Makes the tables, and has them judged.
struct Comparison<'a> {
    judge: &'a dyn Fn(&mut Log),
    /// False if the type can only be cloned, so that there is no table to make.
    has_laws: bool,
}

optional! {
    fn if_comparable<T: ?Sized>() -> () where [T: PartialEq] {}
    fn if_hashable<T: ?Sized>() -> () where [T: std::hash::Hash] {}
}

/// Visits the experiment on `object`, the value that the test compares it with, and the values that were kept earlier.
pub fn visit<T: ?Sized>(object: &T, other: Option<&T>, visit: &mut dyn FnMut(&dyn Experiment)) {
    // Being constant, this keeps the rest from being compiled for the many types whose impls are all derived.
    if const { Markers::<T>::WRITTEN.has_any(TRAITS) } {
        let judge = &|log: &mut Log| {
            let mut values = vec![object];
            values.extend(other);
            kept::add_to(&mut values);
            judge_values(&values, log);
        };
        visit(&Comparison { judge, has_laws: if_comparable::<T>().or(if_hashable::<T>()).is_some() });
    }
}

/// Keeps clones of the values, to compare later ones with.
pub fn keep_clones<T: ?Sized>(object: &T, other: Option<&T>) {
    if const { Markers::<T>::WRITTEN.has_any(TRAITS) } && if_comparable::<T>().is_some() {
        for value in std::iter::once(object).chain(other) {
            kept::keep_clone(value);
        }
    }
}

pub fn judge_values<T: ?Sized>(values: &[&T], log: &mut Log) {
    let markers = Markers::<T>::ALL.0.into_iter().flatten();
    let borrowed = markers.filter_map(|marker| Some((marker.standard.first()?.id, (marker.borrowed)(values))));
    judge_tables(&Table::of(values), &borrowed.collect::<Vec<_>>(), &|index| detect::shown(values[index]), log);
}

fn judge_tables(table: &Table, borrowed: &[(u64, Table)], show: &dyn Fn(usize) -> Option<String>, log: &mut Log) {
    let judge = &mut Judge { table, show, log };
    partial_eq::check(judge);
    eq::check(judge);
    partial_ord::check(judge);
    ord::check(judge);
    hash::check(judge);
    clone::check(judge);
    for (impl_id, borrowed) in borrowed.iter().filter(|(_, borrowed)| !borrowed.values.is_empty()) {
        borrow::check(judge, *impl_id, borrowed);
    }
}

impl Experiment for Comparison<'_> {
    fn traits(&self) -> &'static [StandardTrait] {
        TRAITS
    }

    fn has_reference(&self) -> bool {
        false
    }

    fn drain(&self, _: &mut Reference) {}

    /// Comparing uses nothing up, so one script has all the laws.
    fn scripts<'a>(&'a self, _: &'a Reference) -> Vec<Script<'a>> {
        let run = Box::new(|log: &mut Log| {
            (self.judge)(log);
            Ok(())
        });
        Vec::from_iter(self.has_laws.then_some(Script { methods: Vec::new(), run }))
    }
}
