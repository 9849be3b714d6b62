//! Makes a context of each impl of a trait that has provided methods.

use super::impls::{CompiledImpl, Impls, UnexpandedImpl};
use super::skips;
use crate::collect::builder::RunBuilder;
use crate::collect::compiled::Compiled;
use crate::collect::names::{self, Naming};
use crate::run::{Context, ContextId, ContextKind, Place, Status};
use ctxcov_protocol::ids::{ImplId, ItemId};
use ctxcov_protocol::manifest::{Measured, Record};
use ctxcov_runtime::map::ContextFilter;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap, HashSet};

#[derive(Default)]
pub struct Implementors {
    contexts: HashMap<ImplId, ContextId>,
    /// The implementors of each trait, except each impl whose `skip` names the impl's own type.
    by_trait: HashMap<ItemId, Vec<Implementor>>,
}

struct Implementor {
    context: ContextId,
    overridden_methods: BTreeSet<String>,
    uncallable_methods: BTreeSet<String>,
}

struct NamedTrait {
    id: ItemId,
    name: String,
    path: String,
}

impl Implementors {
    pub(super) fn add(compiled: &Compiled, builder: &mut RunBuilder) -> Self {
        let impls = Impls::find(compiled);
        for UnexpandedImpl { record, location } in impls.unexpanded {
            let reason = format!(
                "`{}` is no implementor of `{}` here: rustc did not show which methods its macro calls override",
                record.owner, record.implemented_trait
            );
            builder.note(location, Measured::NotAtAll, reason);
        }
        let mut impls_by_trait = impls.compiled.into_iter().into_group_map_by(|found| found.record.trait_id);
        let mut implementors = Self::default();
        for named_trait in traits(compiled) {
            let impls = impls_by_trait.remove(&named_trait.id).unwrap_or_default();
            implementors.add_trait(&named_trait, impls, compiled, builder);
        }
        implementors
    }

    fn add_trait(
        &mut self,
        named_trait: &NamedTrait,
        impls: Vec<CompiledImpl>,
        compiled: &Compiled,
        builder: &mut RunBuilder,
    ) {
        let namings = impls.iter().map(|found| naming_of(found, compiled)).collect_vec();
        let shortest_names = names::shortest(&namings);
        // Two impls may be written alike, under different `cfg`s for example. A number keeps their paths apart.
        let mut counts_by_path = HashMap::new();
        for (index, found) in impls.into_iter().enumerate() {
            let impl_path = namings[index].path();
            let number = counts_by_path.entry(impl_path.clone()).and_modify(|count| *count += 1).or_insert(0);
            let place = place_of(&found, compiled, builder);
            let context = builder.assembler.context(Context {
                kind: ContextKind::Implementor,
                name: shortest_names[index].clone(),
                path: format!("{} for {impl_path} {number}", named_trait.path),
                owner: Some(named_trait.name.clone()),
                place: Some(place),
                ends: None,
            });
            self.contexts.insert(found.record.id, context);
            let is_skipped =
                found.record.skipped.iter().any(|name| skips::names(name, &builder.assembler.run[context]));
            if !is_skipped {
                let CompiledImpl { overridden_methods, uncallable_methods, .. } = found;
                let implementor = Implementor { context, overridden_methods, uncallable_methods };
                self.by_trait.entry(named_trait.id).or_default().push(implementor);
            }
        }
    }

    /// `None` for an impl that has no goals, such as a mock in test code.
    pub fn context_of(&self, id: ImplId) -> Option<ContextId> {
        self.contexts.get(&id).copied()
    }

    pub fn filters(&self) -> impl Iterator<Item = (ContextId, ContextFilter)> {
        self.contexts.iter().map(|(id, context)| (*context, ContextFilter::Implementor(id.0)))
    }

    /// The contexts of all implementors, in no particular order.
    pub fn contexts(&self) -> impl Iterator<Item = ContextId> {
        self.contexts.values().copied()
    }

    /// The implementors that a provided method is paired with.
    pub(super) fn of_method(&self, trait_id: ItemId, method: &str) -> Vec<(ContextId, Status)> {
        let mut pairings = Vec::new();
        for implementor in self.by_trait.get(&trait_id).into_iter().flatten() {
            if implementor.overridden_methods.contains(method) {
                pairings.push((implementor.context, Status::Overridden));
            } else if implementor.uncallable_methods.contains(method) {
                pairings.push((implementor.context, Status::Impossible));
            } else {
                pairings.push((implementor.context, Status::Required));
            }
        }
        pairings
    }
}

/// The traits that have provided methods, each once.
fn traits(compiled: &Compiled) -> Vec<NamedTrait> {
    let mut seen = HashSet::new();
    let mut ids = Vec::new();
    let mut namings = Vec::new();
    for unit_record in &compiled.records {
        if let Record::Trait(declared) = unit_record.record
            && let Some(location) = compiled.location(&declared.place)
            && seen.insert(declared.id)
        {
            ids.push(declared.id);
            namings.push(Naming::simple(compiled.module_at(location), &declared.name));
        }
    }
    let shortest_names = names::shortest(&namings).into_iter().enumerate();
    shortest_names.map(|(index, name)| NamedTrait { id: ids[index], name, path: namings[index].path() }).collect()
}

fn naming_of(found: &CompiledImpl, compiled: &Compiled) -> Naming {
    Naming {
        module: compiled.module_at(found.type_location),
        plain: found.record.owner.clone(),
        qualified: format!("{} as {}", found.record.owner, found.record.implemented_trait),
    }
}

/// An implementor's place: the whole impl or, if a macro writes the impl, the type in the macro's call.
fn place_of(found: &CompiledImpl, compiled: &Compiled, builder: &mut RunBuilder) -> Place {
    match compiled.declaration_at(found.location) {
        Some(id) if compiled.declaration_at(found.type_location) == Some(id) => {
            builder.place(found.location, compiled.sources[id].bytes.end)
        }
        _ => builder.one_line_place(found.type_location),
    }
}
