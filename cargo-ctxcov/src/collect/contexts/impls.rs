//! The impls of traits that have provided methods, each merged over all the units that compiled it.

use crate::build::Unit;
use crate::collect::compiled::{Compiled, UnitRecord};
use crate::source::Location;
use ctxcov_protocol::ids::{ImplId, ItemId};
use ctxcov_protocol::manifest::{self, Record};
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

pub struct CompiledImpl<'a> {
    pub record: &'a manifest::Impl,
    pub location: Location,
    /// Where the impl's type is written. For an impl that a macro writes, this may be in the macro's call.
    pub type_location: Location,
    /// The methods that it overrides in every unit.
    pub overridden_methods: BTreeSet<String>,
    /// The provided methods that the impl cannot call in any unit, because it fails a bound such as
    /// `where Self: Clone`.
    pub uncallable_methods: BTreeSet<String>,
}

/// An impl whose methods are unknown in some unit: it calls macros, and rustc did not show their output.
pub struct UnexpandedImpl<'a> {
    pub record: &'a manifest::Impl,
    pub location: Location,
}

/// The impls that are neither skipped nor in test code.
pub struct Impls<'a> {
    /// In the order of the source.
    pub compiled: Vec<CompiledImpl<'a>>,
    pub unexpanded: Vec<UnexpandedImpl<'a>>,
}

impl<'a> Impls<'a> {
    pub fn find(compiled: &Compiled<'a>) -> Self {
        let bounded_methods = bounded_methods_by_trait(compiled);
        let mut by_id: HashMap<ImplId, CompiledImpl> = HashMap::new();
        let mut unexpanded = Vec::new();
        for &UnitRecord { unit, record, .. } in compiled.product_records() {
            let Record::Impl(record) = record else { continue };
            let Some(location) = compiled.location(&record.place) else { continue };
            let type_location = compiled.location(&record.owner_place).unwrap_or(location);
            if !compiled.has_goals(location, unit) || !compiled.has_goals(type_location, unit) {
                continue;
            }
            let Some(overridden_methods) = overridden_methods(record, unit) else {
                unexpanded.push(UnexpandedImpl { record, location });
                continue;
            };
            let bounded = bounded_methods.get(&record.trait_id).copied().unwrap_or_default();
            let uncallable_methods = uncallable_methods(record, unit, bounded);
            match by_id.entry(record.id) {
                Entry::Vacant(entry) => {
                    entry.insert(CompiledImpl {
                        record,
                        location,
                        type_location,
                        overridden_methods,
                        uncallable_methods,
                    });
                }
                Entry::Occupied(entry) => {
                    let known = entry.into_mut();
                    known.overridden_methods.retain(|method| overridden_methods.contains(method));
                    known.uncallable_methods.retain(|method| uncallable_methods.contains(method));
                }
            }
        }
        let mut impls: Vec<_> = by_id.into_values().collect();
        impls.sort_by_key(|found| (found.type_location, found.location, found.record.id));
        Self { compiled: impls, unexpanded }
    }
}

fn bounded_methods_by_trait<'a>(compiled: &Compiled<'a>) -> HashMap<ItemId, &'a [String]> {
    let traits = compiled.product_records().filter_map(|unit_record| match unit_record.record {
        Record::Trait(declared) => Some((declared.id, declared.bounded_methods.as_slice())),
        _ => None,
    });
    traits.collect()
}

/// The methods that an impl defines. `None` if the impl calls macros, and rustc did not show their output.
fn overridden_methods(record: &manifest::Impl, unit: &Unit) -> Option<BTreeSet<String>> {
    let methods = if record.calls_macros {
        unit.report.expanded.as_ref()?.impl_methods.get(&record.id)?
    } else {
        &record.methods
    };
    Some(methods.iter().cloned().collect())
}

fn uncallable_methods(record: &manifest::Impl, unit: &Unit, bounded_methods: &[String]) -> BTreeSet<String> {
    let is_uncallable = |index: usize| unit.report.impossible.contains(&(record.id.0, index));
    let methods = bounded_methods.iter().enumerate();
    methods.filter(|(index, _)| is_uncallable(*index)).map(|(_, name)| name.clone()).collect()
}
