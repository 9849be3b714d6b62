//! Adds the impls of standard traits to a run, and makes the catalog of what `hunt` could try.

mod intent;
mod origins;

use super::builder::RunBuilder;
use super::compiled::{Compiled, UnitRecord};
use super::contexts::{KnownContexts, Reading};
use super::functions::{Copies, FunctionCopy, MeasuredCopy};
use crate::hunting::{Catalog, KnownImpl, Origins, RunPairing, Target};
use crate::run::StandardImpl;
use crate::source::{DeclarationId, Location, Sources};
use crate::testing::Hits;
use ctxcov_protocol::hunt::{PLAIN_PREFIX, Pairing};
use ctxcov_protocol::ids::{FunctionKey, ImplId};
use ctxcov_protocol::manifest::Record;
use ctxcov_protocol::standard_traits::StandardTrait;
use ctxcov_runtime::map::Fact;
use itertools::Itertools;

/// The catalog, without what only the tests can show.
pub fn start_catalog(compiled: &Compiled, measured: &[MeasuredCopy], builder: &mut RunBuilder) -> Catalog {
    let mut catalog = Catalog::default();
    add_impls(compiled, builder, &mut catalog);
    if !compiled.woven.plan.features.hunt {
        return catalog;
    }
    for copy in measured.iter().filter(|copy| copy.record.records_state || copy.record.records_implementor) {
        catalog.uncallable.extend(copy.record.uncallable.map(|reason| (copy.function, reason)));
        let implemented_trait = copy.record.implemented_trait.as_deref();
        catalog
            .intents
            .entry(copy.function)
            .or_insert_with(|| intent::of(compiled.sources, copy.declaration, implemented_trait));
    }
    for file in compiled.sources.ids() {
        catalog.test_lines.insert(builder.path_of(file).into_string(), intent::test_lines(compiled.sources, file));
        // A file without a place in the run has nothing to accept.
        if builder.file_id(file).is_some() {
            let accepted = compiled.sources[file].accepted_code();
            catalog
                .accepted
                .extend(accepted.map(|bytes| builder.place(Location { file, offset: bytes.start }, bytes.end)));
        }
    }
    catalog
}

fn add_impls(compiled: &Compiled, builder: &mut RunBuilder, catalog: &mut Catalog) {
    let mut found = Vec::new();
    for &UnitRecord { unit, record, .. } in compiled.product_records() {
        let Record::StandardImpl(record) = record else { continue };
        let Some(location) = compiled.location(&record.place) else { continue };
        let type_location = compiled.location(&record.owner_place).unwrap_or(location);
        if compiled.has_goals(location, unit) && compiled.has_goals(type_location, unit) {
            found.push((type_location, location, record));
        }
    }
    found.sort_by_key(|(type_location, location, record)| (*type_location, *location, record.id));

    for (type_location, location, record) in found.into_iter().unique_by(|(.., record)| record.id) {
        let end = compiled.declaration_at(location).map_or(location.offset, |id| compiled.sources[id].bytes.end);
        let place = builder.place(location, end);
        let type_place = builder.one_line_place(type_location);
        let standard_impl = StandardImpl {
            implemented: record.written_trait.clone(),
            owner: record.owner.clone(),
            subject: record.subject.clone(),
            place,
            type_place,
        };
        let index = builder.assembler.run.standard_impls.len();
        catalog.impls.insert(record.id, KnownImpl { index, has_marker: record.has_marker });
        if compiled.woven.plan.features.hunt {
            let package = compiled.sources[type_location.file].package();
            let found = find_origins(compiled.sources, package, standard_impl.type_name(), record.implemented, builder);
            catalog.origins.insert(index, found);
        }
        builder.assembler.run.standard_impls.push(standard_impl);
    }
}

fn find_origins(
    sources: &Sources,
    package: &str,
    type_name: &str,
    implemented: StandardTrait,
    builder: &mut RunBuilder,
) -> Origins {
    let mut places = |mut ids: Vec<DeclarationId>| {
        // A place in another file would add that file to the reports of coverage.
        ids.retain(|id| builder.file_id(id.file).is_some());
        let place = |id: DeclarationId| {
            builder.place(Location { file: id.file, offset: sources[id].bytes.start }, sources[id].bytes.end)
        };
        ids.into_iter().map(place).collect()
    };
    // Nearly every function of a crate may name a type that is compared, and few of them decide how it compares.
    let makers = if implemented.is_used_up() { origins::makers(sources, package, type_name) } else { Vec::new() };
    Origins { declarations: places(origins::declarations(sources, package, type_name)), makers: places(makers) }
}

/// Adds the targets that the test with the index `test` has an object for.
pub fn add_targets(catalog: &mut Catalog, test: usize, hits: &Hits, copies: &Copies, contexts: &KnownContexts) {
    for (fact, [id, second_id]) in &hits.facts {
        let target = match fact {
            Fact::HuntableImpl if catalog.impls.contains_key(&ImplId(*id)) => Target::Impl(ImplId(*id)),
            Fact::HuntablePairing => {
                let pairing = Pairing { method: FunctionKey(*id), context: *second_id };
                let in_run = pairings_in_run(pairing, hits, copies, contexts);
                let Some(first) = in_run.first() else { continue };
                catalog.pairings.insert(pairing, *first);
                if in_run.len() > 1 {
                    catalog.alternatives.insert(pairing, in_run);
                }
                Target::Pairing(pairing)
            }
            Fact::Arguments => {
                add_arguments(catalog, copies.get(FunctionKey(*id)), hits.list_of_texts(*second_id));
                continue;
            }
            _ => continue,
        };
        catalog.tests.entry(target).or_default().push(test);
    }
}

fn add_arguments(catalog: &mut Catalog, method: Option<&FunctionCopy>, texts: Vec<&str>) {
    let values = texts.iter().map(|text| text.strip_prefix(PLAIN_PREFIX).map(str::to_owned)).collect_vec();
    if let Some(method) = method.filter(|_| values.iter().any(Option::is_some)) {
        catalog.passed_arguments.entry(method.function).or_default().insert(values);
    }
}

/// An object with several sets of states is in a state of each.
fn pairings_in_run(pairing: Pairing, hits: &Hits, copies: &Copies, contexts: &KnownContexts) -> Vec<RunPairing> {
    let Some(copy) = copies.get(pairing.method) else { return Vec::new() };
    let Some(states) = copy.state_type.and_then(|id| contexts.states.get(&id)) else {
        return contexts
            .implementors
            .context_of(ImplId(pairing.context))
            .map(|context| (copy.function, context))
            .into_iter()
            .collect();
    };
    let texts = hits.list_of_texts(pairing.context);
    let in_state = |(_, reading)| match reading {
        Reading::State(state) => Some((copy.function, state.context)),
        _ => None,
    };
    states.readings(&texts).into_iter().filter_map(in_state).collect()
}
