//! Writes what the attribute on one declaration tells the macro.

use super::corrections::{Corrections, Fallback, ImplKey};
use super::guesses::{Guess, Guesses};
use super::own_names::OwnNames;
use super::state_types::StateType;
use crate::source::{DeclarationId, Item, Name, Sources};
use ctxcov_protocol::directive::{
    Declaration, Directive, FunctionDirective, ImplDirective, StateGuess, TraitGuess, TypeDirective,
};
use ctxcov_protocol::environment::Features;
use std::collections::HashMap;

/// Attribute macros that generate code for each method of an item. An item that has one is woven last, so that the
/// macro does not see ctxcov's hidden methods.
const READS_METHODS: &[&str] = &["auto_impl", "automock", "delegatable_trait", "enum_dispatch", "mocked", "unimock"];

pub struct DirectiveWriter<'a> {
    pub sources: &'a Sources,
    pub guesses: &'a Guesses<'a>,
    pub own_names: OwnNames<'a>,
    pub corrections: &'a Corrections,
    pub features: Features,
    /// For each method of a type with states, that type. There are several if namesakes are equally near.
    pub followed_methods: HashMap<DeclarationId, Vec<&'a StateType>>,
}

impl DirectiveWriter<'_> {
    /// `None` if the declaration needs no attribute.
    pub fn directive(&self, id: DeclarationId) -> Option<Directive> {
        let declaration = &self.sources[id];
        let mut directive = Directive::default();
        match &declaration.item {
            Item::Function(_) => {
                directive.is_in_macro = declaration.is_in_macro();
                directive.for_function.disabled =
                    self.fallback(id).map(|fallback| fallback.disabled).unwrap_or_default();
                self.add_use_of_state(id, &mut directive.for_function);
            }
            Item::Impl { implemented, is_standard_trait } => {
                directive.for_impl = self.for_impl(id, implemented.as_ref().filter(|_| !is_standard_trait));
                directive.weave_last = self.is_woven_last(id);
            }
            Item::Trait { may_provide: false } => return None,
            Item::Trait { may_provide: true } => {
                directive.for_trait.bound_checks = self.bound_checks(id);
                directive.weave_last = self.is_woven_last(id);
            }
            Item::Type { is_enum, states } => {
                let for_type =
                    TypeDirective { variants_are_states: *is_enum && self.features.auto_states, ..self.for_type(id) };
                let has_states = !states.is_empty() || for_type.variants_are_states || for_type.is_inferred;
                if !has_states && !self.guesses.state_enums.contains(&id) {
                    return None;
                }
                directive.for_type = for_type;
            }
        }
        directive.without_hunt = self.fallback(id).map(|fallback| fallback.without_hunt).unwrap_or_default();
        let is_named_by_macro = declaration.name == Name::Variable;
        directive.declaration = self.guesses.ids.get(&id).map(|id| Declaration { id: *id, is_named_by_macro });
        directive.imports = self.sources[id.file].outline.annotation_imports.clone();
        Some(directive)
    }

    /// Only a method that the analysis has followed is spared a probe, or is given one though it is private.
    fn add_use_of_state(&self, id: DeclarationId, directive: &mut FunctionDirective) {
        let some_reader_may_wait = self.guesses.state_types.iter().any(|each| !each.is_stable());
        directive.may_return_lock = some_reader_may_wait && self.guesses.types.may_return_lock(id);
        let Some(state_types) = self.followed_methods.get(&id) else { return };
        directive.keeps_state = state_types.iter().all(|each| each.all_say(id, |method| !method.may_change_state));
        directive.reads_state_though_private = state_types.iter().all(|each| each.reads_state_in_private(id));
    }

    fn for_impl(&self, id: DeclarationId, implemented: Option<&Name>) -> ImplDirective {
        let traits = implemented.map(|name| self.guesses.traits_named(name, id)).unwrap_or_default();
        let trait_guesses = traits.into_iter().map(|Guess { written_name, meaning }| {
            let checked_trait = meaning.declaration.filter(|_| !self.skips_bound_checks(id));
            let bound_checks = checked_trait.map_or(0, |declaration| self.bound_checks(declaration));
            TraitGuess { written_name, id: meaning.id, bound_checks }
        });
        let state_types = self.guesses.state_types_named(&self.sources[id].name, id);
        let state_guesses = state_types.into_iter().map(|Guess { written_name, meaning }| StateGuess {
            written_name,
            id: meaning.candidate.id,
            sets: meaning.protocol_sets(),
            may_wait: !meaning.is_stable(),
            is_inferred: meaning.is_inferred,
            counts_private_methods: meaning.counts_private_methods,
        });
        ImplDirective {
            trait_guesses: trait_guesses.collect(),
            state_guesses: state_guesses.collect(),
            rejected_traits: rejected_for(id, &self.corrections.rejected.traits),
            rejected_claims: rejected_for(id, &self.corrections.rejected.claims),
            has_own_trait: implemented
                .and_then(Name::known)
                .is_some_and(|name| self.own_names.is_namesake_of_standard_trait(name)),
            has_own_type: self.own_names.is_type_of_own_package(id),
        }
    }

    fn for_type(&self, id: DeclarationId) -> TypeDirective {
        let item = self.guesses.ids.get(&id);
        // `struct $name` declares a type for each call of its macro.
        let is_declared_here = |each: &&StateType| {
            item.is_some_and(|item| [*item, item.with_name(&each.candidate.name)].contains(&each.candidate.id))
        };
        let mut state_types = self.guesses.state_types.iter().filter(is_declared_here);
        TypeDirective {
            sets: state_types.clone().flat_map(StateType::protocol_sets).collect(),
            is_inferred: state_types.any(|state_type| state_type.is_inferred),
            skips_variant_checks: self.skips_bound_checks(id),
            ..TypeDirective::default()
        }
    }

    /// An upper bound on the trait's provided methods that have bounds: the number of `where`s directly in its body.
    fn bound_checks(&self, id: DeclarationId) -> usize {
        let declaration = &self.sources[id];
        if self.skips_bound_checks(id) || declaration.name == Name::Variable {
            return 0;
        }
        let tokens = &self.sources[id.file].tokens;
        let opening_brace = tokens.before_group(tokens.index_at(declaration.bytes.end));
        tokens.siblings(opening_brace + 1).filter(|index| tokens.at(*index) == "where").count()
    }

    fn is_woven_last(&self, id: DeclarationId) -> bool {
        self.sources.attribute_macros(id).any(|name| READS_METHODS.contains(&name))
            || self.fallback(id).is_some_and(|fallback| fallback.is_woven_last)
    }

    fn skips_bound_checks(&self, id: DeclarationId) -> bool {
        self.fallback(id).is_some_and(|fallback| fallback.skips_bound_checks)
    }

    fn fallback(&self, id: DeclarationId) -> Option<&Fallback> {
        self.corrections.fallback(self.sources, id)
    }
}

fn rejected_for<'a, T: Clone + 'a>(id: DeclarationId, all: impl IntoIterator<Item = &'a (ImplKey, T)>) -> Vec<T> {
    let of_this_impl = all.into_iter().filter(|(position, _)| *position == id.into());
    of_this_impl.map(|(_, guess)| guess.clone()).collect()
}
