//! A coverage build that rustc accepted, and what its manifests add to the guesses.

use super::blame::Misuse;
use super::corrections::{AnnotatedSet, AnnotatedType, Discovered};
use super::guesses::Guesses;
use super::plan::Plan;
use crate::build::{Built, Overlay};
use crate::source::{self, Location, Position};
use anyhow::{Context, Result};
use ctxcov_protocol::manifest::{self, Place, Record, StateAnnotation, StateType};
use ctxcov_protocol::states::StateSet;
use itertools::Itertools;
use std::collections::HashSet;

pub struct Woven<'a> {
    pub plan: Plan<'a>,
    pub overlay: Overlay<'a>,
    pub built: Built,
    /// The manifest of each of `built.units`.
    pub records: Vec<Vec<Record>>,
}

pub fn read_manifest(text: &str) -> Result<Vec<Record>> {
    manifest::decode(text).context("cannot read what the macro wrote; run `cargo ctxcov clean`")
}

impl<'a> Woven<'a> {
    pub fn new(plan: Plan<'a>, overlay: Overlay<'a>, built: Built) -> Result<Self> {
        let records = built.units.iter().map(|unit| read_manifest(&unit.report.manifest)).try_collect()?;
        Ok(Self { plan, overlay, built, records })
    }

    /// Where a place of the overlay is in the user's source. `None` for one outside the workspace.
    pub fn location(&self, place: &Place) -> Option<Location> {
        let file = self.overlay.file(&place.file)?;
        Some(self.overlay.location(file, Position { line: place.line, column: place.column }))
    }

    /// Adds to `discovered` what the manifests show and the guesses lack. Any addition calls for another round.
    pub(super) fn discover(&self, discovered: &mut Discovered) {
        let records = self.product_manifests().flatten().collect_vec();
        discover(&self.plan.guesses, &records, discovered);
        for (state_type, annotation) in self.product_manifests().flat_map(unreadable_sets) {
            let id = StateSet::id_for(state_type.id, annotation.name.as_deref());
            let mut sets = self.plan.guesses.state_type(state_type.id).into_iter().flat_map(|known| &known.sets);
            if sets.any(|guess| guess.set.id == id && !guess.state_functions.is_empty()) {
                discovered.sets_without_method.insert(id);
            }
        }
    }

    /// The `state` attributes that name a method which was not compiled.
    pub(super) fn missing_state_functions(&self) -> Vec<Misuse> {
        let misuse = |(state_type, annotation): (&StateType, &StateAnnotation)| {
            let message = format!(
                "no method named `{}` was compiled for `{}`; \
                 write the state function out in one of its impls, with no `cfg` but `cfg(ctxcov)`",
                annotation.name.as_ref()?,
                state_type.name
            );
            Some(Misuse { location: self.location(&annotation.place)?, message })
        };
        self.product_manifests().flat_map(unreadable_sets).filter_map(misuse).unique().collect()
    }

    /// The manifests of libraries and binaries.
    fn product_manifests(&self) -> impl Iterator<Item = &[Record]> {
        let units = self.built.units.iter().zip(&self.records);
        units.filter(|(unit, _)| source::is_product(&unit.target)).map(|(_, records)| records.as_slice())
    }
}

fn discover(guesses: &Guesses, records: &[&Record], discovered: &mut Discovered) {
    let types_of_public_methods = records.iter().filter_map(|record| match record {
        Record::Function(function) if function.has_visibility => function.state_type,
        _ => None,
    });
    let with_public_methods: HashSet<_> = types_of_public_methods.collect();
    for record in records {
        match record {
            Record::Trait(compiled) if guesses.traits.iter().all(|known| known.id != compiled.id) => {
                discovered.trait_names.insert(compiled.id, compiled.name.clone());
            }
            Record::StateType(StateType { id, name, annotations, .. }) => match guesses.state_type(*id) {
                None => {
                    let set_of = |each: &StateAnnotation| AnnotatedSet {
                        name: each.name.clone(),
                        has_values: each.values.is_some(),
                    };
                    let sets = annotations.iter().map(set_of).collect();
                    discovered.state_types.insert(*id, AnnotatedType { name: name.clone(), sets });
                }
                Some(known) if !known.counts_private_methods && !with_public_methods.contains(id) => {
                    discovered.without_public_methods.insert(*id);
                }
                Some(_) => {}
            },
            _ => {}
        }
    }
}

fn unreadable_sets(manifest: &[Record]) -> Vec<(&StateType, &StateAnnotation)> {
    let mut unreadable = Vec::new();
    for record in manifest {
        let Record::StateType(state_type) = record else { continue };
        let lacks_reader = |annotation: &&StateAnnotation| {
            !manifest.contains(&Record::StateReader(StateSet::id_for(state_type.id, annotation.name.as_deref())))
        };
        unreadable
            .extend(state_type.annotations.iter().filter(lacks_reader).map(|annotation| (state_type, annotation)));
    }
    unreadable
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::weaving::Corrections;
    use crate::source::tests::sources;
    use ctxcov_protocol::environment::Features;
    use ctxcov_protocol::ids::ItemId;

    fn state_type(id: ItemId, name: &str) -> String {
        format!(
            "StateType:(id={} name='{name}' place=(file='lib.rs') annotations=[(name='fill' place=(file='lib.rs'))])\n",
            id.0
        )
    }

    #[test]
    fn items_that_a_macro_names_are_guessed_in_the_next_round() {
        let sources = sources(&[("lib.rs", "impl Store for Stack {}")]);
        let manifest = state_type(ItemId(6), "Stack") + "Trait:(id=7 name='Store' place=(file='lib.rs'))";
        let records = read_manifest(&manifest).unwrap();
        let mut corrections = Corrections::default();
        let first = Plan::new(&sources, &corrections, Features::default());
        discover(&first.guesses, &records.iter().collect_vec(), &mut corrections.discovered);

        let second = Plan::new(&sources, &corrections, Features::default());
        let directive = &second.directives.values().exactly_one().ok().unwrap().for_impl;
        assert_eq!(directive.state_guesses[0].id, ItemId(6));
        assert_eq!(directive.trait_guesses[0].id, ItemId(7));
        let mut again = Discovered::default();
        discover(&second.guesses, &records.iter().collect_vec(), &mut again);
        assert_eq!(again, Discovered::default());
    }

    #[test]
    fn private_methods_count_if_no_public_one_was_compiled() {
        let source = "#[ctxcov::state(fill)] struct Stack; impl Stack { #[cfg(windows)] pub fn pop(&self) {} }";
        let sources = sources(&[("lib.rs", source)]);
        let mut corrections = Corrections::default();
        let first = Plan::new(&sources, &corrections, Features::default());
        assert!(!first.guesses.state_types[0].counts_private_methods);
        let records = read_manifest(&state_type(first.guesses.state_types[0].candidate.id, "Stack")).unwrap();
        discover(&first.guesses, &records.iter().collect_vec(), &mut corrections.discovered);
        let second = Plan::new(&sources, &corrections, Features::default());
        assert!(second.guesses.state_types[0].counts_private_methods);
    }

    #[test]
    fn a_type_whose_state_function_was_not_compiled_is_found() {
        let reader = format!("StateReader:{}", StateSet::id_for(ItemId(6), Some("fill")).0);
        let manifest = state_type(ItemId(6), "Whole") + &state_type(ItemId(7), "Lacking") + &reader;
        let records = read_manifest(&manifest).unwrap();
        assert_eq!(unreadable_sets(&records).iter().map(|(found, _)| &found.name).collect_vec(), ["Lacking"]);
    }
}
