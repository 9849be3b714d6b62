//! Guesses which trait or annotated type a name means. rustc confirms or rejects each guess.
//!
//! Only the compiler can resolve a name. So for `impl Store for Disk`, every trait that is called `Store`, or is
//! imported under that name, is a candidate, and the one in the nearest module is tried first.

use super::corrections::Corrections;
use super::state_types::{StateType, StateTypeFinder};
use crate::source::{DeclarationId, Item, Name, Sources};
use crate::states::Types;
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::ids::ItemId;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub struct Guesses<'a> {
    pub types: Types<'a>,
    /// The ids of the traits and types that can take an attribute.
    pub ids: BTreeMap<DeclarationId, ItemId>,
    /// The traits that may have provided methods.
    pub traits: Vec<Candidate>,
    pub state_types: Vec<StateType>,
    /// The enums that some state seems to be of.
    pub state_enums: BTreeSet<DeclarationId>,
}

/// A trait or type that a name may mean.
#[derive(Clone)]
pub struct Candidate {
    pub id: ItemId,
    pub name: String,
    /// `None` if the item was discovered by a build, and not found in the source.
    pub declaration: Option<DeclarationId>,
}

/// If the name is written as `written_name`, it may mean `meaning`.
pub struct Guess<'a, T> {
    pub written_name: String,
    pub meaning: &'a T,
}

impl<'a> Guesses<'a> {
    /// `markable` holds the declarations that can take an attribute.
    pub fn new(
        sources: &'a Sources,
        markable: &BTreeSet<DeclarationId>,
        corrections: &Corrections,
        features: Features,
    ) -> Self {
        let types = Types::new(sources);
        let ids = item_ids(sources, markable);
        let mut traits = Vec::new();
        for (&declaration, &id) in &ids {
            if let (Item::Trait { .. }, Some(name)) = (&sources[declaration].item, sources[declaration].name.known()) {
                traits.push(Candidate { id, name: name.to_owned(), declaration: Some(declaration) });
            }
        }
        for (id, name) in &corrections.discovered.trait_names {
            traits.push(Candidate { id: *id, name: name.clone(), declaration: None });
        }
        let state_types = StateTypeFinder::new(&types, &ids, corrections).find(features);
        let state_enums = state_types.iter().flat_map(StateType::enums).collect();
        Self { types, ids, traits, state_types, state_enums }
    }

    /// The traits that `name` may mean in the impl `at`, likeliest first.
    pub fn traits_named(&self, name: &Name, at: DeclarationId) -> Vec<Guess<'_, Candidate>> {
        self.guess(name, at, &self.traits, |candidate| candidate)
    }

    /// The types with states that `name` may mean in the impl `at`, likeliest first.
    pub fn state_types_named(&self, name: &Name, at: DeclarationId) -> Vec<Guess<'_, StateType>> {
        self.guess(name, at, &self.state_types, |state_type| &state_type.candidate)
    }

    /// For each method that the analysis of states has followed, the types that it may be a method of.
    pub fn followed_methods(&self) -> HashMap<DeclarationId, Vec<&StateType>> {
        let methods_of = |each: &StateType| each.candidate.declaration.map_or(&[][..], |id| self.types.methods(id));
        self.state_types.iter().flat_map(|each| methods_of(each).iter().map(move |id| (*id, each))).into_group_map()
    }

    pub fn state_type(&self, id: ItemId) -> Option<&StateType> {
        self.state_types.iter().find(|state_type| state_type.candidate.id == id)
    }

    fn guess<'m, T>(
        &self,
        name: &Name,
        at: DeclarationId,
        meanings: &'m [T],
        candidate_of: fn(&T) -> &Candidate,
    ) -> Vec<Guess<'m, T>> {
        let written_names = match name {
            Name::Known(name) => vec![name.as_str()],
            // A `$name` may be any name, so guess for all. ctxcov's macro sees the real name, and picks those guesses.
            Name::Variable => {
                let own_names = meanings.iter().map(|meaning| candidate_of(meaning).name.as_str());
                own_names.chain(self.types.names.aliases()).sorted().dedup().collect()
            }
            Name::Nameless => Vec::new(),
        };
        let mut guesses = Vec::new();
        for written_name in written_names {
            let names = self.types.names.with_alias_targets(written_name);
            let fitting = meanings.iter().filter(|meaning| names.contains(&candidate_of(meaning).name.as_str()));
            guesses.extend(fitting.map(|meaning| Guess { written_name: written_name.to_owned(), meaning }));
        }
        guesses.sort_by_cached_key(|guess| {
            let candidate = candidate_of(guess.meaning);
            let is_through_alias = candidate.name != guess.written_name;
            (is_through_alias, self.types.names.distance(candidate.declaration, Some(at)))
        });
        guesses
    }
}

/// An id for each trait and type. Ids come from names, not positions, so that an edit elsewhere changes no woven code.
fn item_ids(sources: &Sources, markable: &BTreeSet<DeclarationId>) -> BTreeMap<DeclarationId, ItemId> {
    let mut ids = BTreeMap::new();
    let mut namesake_counts: HashMap<_, u32> = HashMap::new();
    for &declaration in markable {
        if matches!(sources[declaration].item, Item::Trait { may_provide: true } | Item::Type { .. }) {
            let package = sources[declaration.file].package();
            let path = (package, sources.module_at(sources.keyword(declaration)), sources[declaration].name.known());
            let namesakes = namesake_counts.entry(path.clone()).or_default();
            ids.insert(declaration, ItemId::of((path, *namesakes)));
            *namesakes += 1;
        }
    }
    ids
}
