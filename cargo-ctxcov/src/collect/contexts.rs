//! The contexts that each function must run in. They come from what was compiled, never from what ran.

use super::functions::Measured;
use super::names::{self, Naming};
use super::{Collector, Sighted};
use crate::run::{Context, ContextId, ContextKind, Status};
use crate::source::Spot;
use ctxcov_protocol::annotation::SkippedPairing;
use ctxcov_protocol::ids::{ImplId, ItemId};
use ctxcov_protocol::manifest::{self, Record};
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// An annotated type's states.
pub struct States {
    /// `Type::method`.
    pub reader: String,
    pub listed: Vec<(String, ContextId)>,
}

/// An impl, over all the builds that have it.
struct Implementor<'a> {
    record: &'a manifest::Impl,
    spot: Spot,
    owner_spot: Spot,
    /// The methods that it has in every one of them.
    overrides: BTreeSet<&'a str>,
    /// The provided methods whose bounds it meets in none of them.
    unmet: BTreeSet<&'a str>,
}

impl<'a> Collector<'a> {
    pub(super) fn add_contexts(&mut self, all: &[Sighted<'a>], measured: &[Measured]) {
        let implementors = self.add_implementors(all);
        self.add_states(all);
        let with_public_methods: HashSet<_> = measured
            .iter()
            .filter(|copy| copy.record.has_visibility)
            .filter_map(|copy| copy.record.state_type)
            .collect();
        // Each kind and name in a `skip`, and whether it names a context of any function that it is on.
        let mut skips: BTreeMap<_, (bool, String)> = BTreeMap::new();

        for Measured { record, function, sites, .. } in measured.iter().filter(|copy| copy.is_product) {
            let mut contexts = Vec::new();
            let provided_by = record.provided_by.filter(|_| record.records_implementor);
            for (context, implementor) in provided_by.and_then(|id| implementors.get(&id)).into_iter().flatten() {
                if implementor.overrides.contains(record.name.as_str()) {
                    contexts.push((*context, Status::Overridden));
                } else if !implementor.unmet.contains(record.name.as_str()) {
                    contexts.push((*context, Status::Required));
                }
            }
            let counts = |id: &ItemId| {
                record.records_state
                    && (record.implemented_trait.is_some()
                        || record.has_visibility
                        || !with_public_methods.contains(id))
            };
            let states = record.state_type.filter(counts).and_then(|id| self.states.get(&id));
            contexts.extend(
                states.into_iter().flat_map(|states| &states.listed).map(|(_, context)| (*context, Status::Required)),
            );
            self.declared_roles.extend(record.roles.iter().flatten().cloned());
            let roles = record.roles.iter().flatten().map(|role| (ContextKind::Thread, role));
            let values = record
                .context
                .iter()
                .flat_map(|context| context.values.iter().flatten())
                .map(|value| (ContextKind::User, value));
            contexts.extend(
                roles.chain(values).map(|(kind, name)| (self.assembler.named_context(kind, name), Status::Required)),
            );

            for SkippedPairing { kind, name } in &record.skipped_pairings {
                let kind = ContextKind::from(*kind);
                let run = &self.assembler.run;
                let of_kind = contexts
                    .iter()
                    .map(|(context, _)| *context)
                    .filter(|context| run[*context].kind == kind)
                    .collect_vec();
                let mut named =
                    of_kind.iter().copied().filter(|context| answers_to(&run[*context], name)).collect_vec();
                let place = run.location(run[*function].place);
                // Contexts that are only seen have no list to check against.
                if of_kind.is_empty() && matches!(kind, ContextKind::Thread | ContextKind::User) {
                    named.push(self.assembler.named_context(kind, name));
                }
                if !of_kind.is_empty() {
                    skips.entry((kind.name(), name)).or_insert((false, place)).0 |= !named.is_empty();
                }
                contexts.extend(named.into_iter().map(|context| (context, Status::Skipped)));
            }
            for (context, status) in contexts {
                self.assembler.pair(*function, context, status, sites.iter().copied());
            }
        }
        let idle = skips.into_iter().filter(|(_, (is_used, _))| !is_used);
        self.assembler.run.warnings.extend(idle.map(|((kind, name), (_, place))| {
            format!("{place}: `skip({kind} = {name:?})` names no {kind} of this function")
        }));
    }

    /// By trait id, each implementor.
    fn add_implementors(&mut self, all: &[Sighted<'a>]) -> HashMap<ItemId, Vec<(ContextId, Implementor<'a>)>> {
        let traits = all.iter().filter_map(|sighted| match sighted.record {
            Record::Trait(declared) => {
                Some((declared.id, Naming::simple(self.module_at(self.woven.spot(&declared.place)?), &declared.name)))
            }
            _ => None,
        });
        let (trait_ids, trait_namings): (Vec<_>, Vec<_>) = traits.unique_by(|(id, _)| *id).unzip();
        let mut by_trait =
            self.compiled_impls(all).into_iter().into_group_map_by(|implementor| implementor.record.trait_id);

        let mut found = HashMap::new();
        for ((trait_id, naming), trait_name) in
            trait_ids.into_iter().zip(&trait_namings).zip(names::shortest(&trait_namings))
        {
            let impls = by_trait.remove(&trait_id).unwrap_or_default();
            let namings = impls.iter().map(|Implementor { record, owner_spot, .. }| Naming {
                module: self.module_at(*owner_spot),
                plain: record.owner.clone(),
                qualified: format!("{} as {}", record.owner, record.implemented_trait),
            });
            let namings = namings.collect_vec();
            let mut paths = HashMap::new();
            for ((implementor, own), name) in impls.into_iter().zip(&namings).zip(names::shortest(&namings)) {
                let namesakes = paths.entry(own.path()).and_modify(|count| *count += 1).or_insert(0);
                let path = format!("{} for {} {namesakes}", naming.path(), own.path());
                let place = Some(self.impl_place(&implementor));
                let context = self.assembler.context(Context {
                    kind: ContextKind::Implementor,
                    name,
                    path,
                    owner: Some(trait_name.clone()),
                    place,
                });
                self.implementors.insert(implementor.record.id, context);
                if !implementor.record.skipped.iter().any(|name| answers_to(&self.assembler.run[context], name)) {
                    found.entry(trait_id).or_insert_with(Vec::new).push((context, implementor));
                }
            }
        }
        found
    }

    /// The whole impl or, for one that a macro wrote, the type in the call.
    fn impl_place(&mut self, implementor: &Implementor) -> crate::run::Place {
        let declaration = self.declaration_at(implementor.spot);
        match declaration.filter(|_| self.declaration_at(implementor.owner_spot) == declaration) {
            Some(id) => self.place(implementor.spot, self.sources[id].bytes.end),
            None => self.place(implementor.owner_spot, 0),
        }
    }

    fn compiled_impls(&mut self, all: &[Sighted<'a>]) -> Vec<Implementor<'a>> {
        let traits = all.iter().filter_map(|sighted| match sighted.record {
            Record::Trait(declared) if sighted.is_product => Some((declared.id, &declared.bounded_methods)),
            _ => None,
        });
        let bounded_methods: HashMap<_, _> = traits.collect();
        let mut impls: HashMap<ImplId, Implementor> = HashMap::new();
        for &Sighted { unit, record, is_product } in all {
            let Record::Impl(record) = record else { continue };
            let Some(spot) = self.woven.spot(&record.place) else { continue };
            let owner_spot = self.woven.spot(&record.owner_place).unwrap_or(spot);
            if !is_product || !self.has_goals(spot, unit) || !self.has_goals(owner_spot, unit) {
                continue;
            }
            let expanded = unit.report.expanded.as_ref().and_then(|expanded| expanded.impl_methods.get(&record.id));
            let Some(methods) = (if record.calls_macros { expanded } else { Some(&record.methods) }) else {
                let reason = format!(
                    "`{}` is no implementor of `{}` here: rustc did not show which methods its macro calls override",
                    record.owner, record.implemented_trait
                );
                self.note(spot, false, reason);
                continue;
            };
            let overrides: BTreeSet<_> = methods.iter().map(String::as_str).collect();
            let bounded = bounded_methods.get(&record.trait_id).into_iter().copied().flatten().enumerate();
            let unmet = bounded.filter(|(index, _)| unit.report.impossible.contains(&(record.id.0, *index)));
            let unmet: BTreeSet<_> = unmet.map(|(_, name)| name.as_str()).collect();
            let known = impls.entry(record.id).or_insert_with(|| Implementor {
                record,
                spot,
                owner_spot,
                overrides: overrides.clone(),
                unmet: unmet.clone(),
            });
            known.overrides.retain(|method| overrides.contains(method));
            known.unmet.retain(|method| unmet.contains(method));
        }
        impls
            .into_values()
            .sorted_by_key(|implementor| (implementor.owner_spot, implementor.spot, implementor.record.id))
            .collect()
    }

    fn add_states(&mut self, all: &[Sighted<'a>]) {
        let mut variants: HashMap<ItemId, Vec<&manifest::Variant>> = HashMap::new();
        let mut types = Vec::new();
        for sighted in all.iter().filter(|sighted| sighted.is_product) {
            match sighted.record {
                Record::Enum(declared) => {
                    let can_be_built =
                        |(index, _): &(usize, _)| !sighted.unit.report.impossible.contains(&(declared.id.0, *index));
                    let possible = declared.variants.iter().enumerate().filter(can_be_built);
                    variants.entry(declared.id).or_default().extend(possible.map(|(_, variant)| variant));
                }
                Record::StateType(declared) => {
                    types.extend(self.woven.spot(&declared.place).map(|spot| (declared, spot)))
                }
                _ => {}
            }
        }
        let types = types.into_iter().unique_by(|(declared, _)| declared.id).collect_vec();
        let namings =
            types.iter().map(|(declared, spot)| Naming::simple(self.module_at(*spot), &declared.name)).collect_vec();
        for (((declared, spot), naming), owner) in types.into_iter().zip(&namings).zip(names::shortest(&namings)) {
            let guess = self.woven.plan.guesses.state_type(declared.id);
            let annotation = declared.method_place.as_ref().and_then(|place| self.woven.spot(place)).unwrap_or(spot);
            let states = match &declared.values {
                Some(values) => values.iter().map(|value| (value, self.literal_after(annotation, value))).collect_vec(),
                None => {
                    let variants = guess.and_then(|guess| variants.get(&guess.state_enum)).into_iter().flatten();
                    variants
                        .map(|manifest::Variant { name, place }| (name, self.woven.spot(place).unwrap_or(spot)))
                        .unique_by(|(name, _)| *name)
                        .collect()
                }
            };
            let skipped_variants = |(_, spot): &(&String, Spot)| !self.sources[spot.file].has_goals(spot.offset, None);
            let states = states.into_iter().filter(|state| !skipped_variants(state)).collect_vec();
            let listed = states.into_iter().map(|(name, spot)| {
                let (path, place) = (format!("{}::{name}", naming.path()), Some(self.place(spot, 0)));
                (
                    name.clone(),
                    self.assembler.context(Context {
                        kind: ContextKind::State,
                        name: name.clone(),
                        path,
                        owner: Some(owner.clone()),
                        place,
                    }),
                )
            });
            let listed = listed.collect();
            let reader = format!("{owner}::{}", declared.method.as_deref().unwrap_or_default());
            self.reader_names.insert(declared.id.0, format!("the state function `{reader}`"));
            self.states.insert(declared.id, States { reader, listed });
        }
    }

    /// Where an annotation lists a value, so that a diff which adds one brings in only its goals.
    fn literal_after(&self, annotation: Spot, value: &str) -> Spot {
        let tokens = &self.sources[annotation.file].tokens;
        let mut list =
            tokens.siblings(tokens.index_at(annotation.offset)).filter_map(|index| tokens.inside(index)).flatten();
        let literal = list.find(|index| tokens.string(*index).is_some_and(|string| string == value));
        literal.map_or(annotation, |index| Spot { offset: tokens.start(index), ..annotation })
    }
}

/// Whether a `skip` means this context. A type may be named with or without its path and its arguments.
fn answers_to(context: &Context, name: &str) -> bool {
    let squeezed = |text: &str| text.replace(' ', "");
    let (own, name) = (squeezed(context.name.split(" as ").next().unwrap_or_default()), squeezed(name));
    let is_type_named =
        |own: &str| own == name || own.ends_with(&format!("::{name}")) || name.ends_with(&format!("::{own}"));
    match context.kind {
        ContextKind::Implementor => is_type_named(&own) || own.split('<').next().is_some_and(is_type_named),
        ContextKind::State => is_type_named(&own),
        _ => squeezed(&context.name) == name,
    }
}
