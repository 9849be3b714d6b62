//! Guesses which trait or annotated type a name means. rustc confirms or rejects each guess.
//!
//! Only the compiler can resolve a name. So for `impl Store for Disk`, every trait that is called `Store`, or is
//! imported under that name, is a candidate, and the one in the nearest module is tried first.

use super::corrections::{AnnotatedType, Corrections};
use crate::source::{DeclarationId, Item, Name, Sources};
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::ids::ItemId;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub struct Guesses<'a> {
    sources: &'a Sources,
    /// The ids of the traits and types that can take an attribute.
    pub ids: BTreeMap<DeclarationId, ItemId>,
    /// The traits that may have provided methods.
    pub traits: Vec<Candidate>,
    pub state_types: Vec<StateType>,
    /// The enums that some state function seems to return.
    pub state_enums: BTreeSet<DeclarationId>,
    /// For each name that `use .. as` or `type` introduces, the names that it may stand for.
    aliases: HashMap<&'a str, Vec<&'a str>>,
}

/// A trait or type that a name may mean.
#[derive(Clone)]
pub struct Candidate {
    pub id: ItemId,
    pub name: String,
    /// `None` if the item was discovered by a build, and not found in the source.
    pub declaration: Option<DeclarationId>,
}

/// A type that has states.
pub struct StateType {
    pub candidate: Candidate,
    /// The name of the state function. An enum that is its own state has none.
    pub method: Option<String>,
    /// The enum whose variants seem to be the states.
    pub state_enum: ItemId,
    /// The methods in the source that may be the state function. If there is none, a macro writes it.
    pub state_functions: Vec<DeclarationId>,
    /// Whether inherent methods without `pub` have state goals. They do if the type has no public methods.
    pub counts_private_methods: bool,
}

/// If the name is written as `written_name`, it may mean `meaning`.
pub struct Guess<'a, T> {
    pub written_name: String,
    pub meaning: &'a T,
}

/// How far apart two declarations are. Nearer ones compare as less.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    crosses_crates: bool,
    /// The number of steps from one module to the other, in the tree of modules.
    steps: usize,
}

/// The methods of all impls.
#[derive(Default)]
struct Methods<'a> {
    /// The methods by the name of their impl's type, and by each name for which that name may be an alias.
    by_type: HashMap<&'a str, Vec<DeclarationId>>,
    /// The methods of each `impl $type` in a macro, which may be for any type.
    of_any_type: Vec<DeclarationId>,
}

impl<'a> Guesses<'a> {
    /// `markable` holds the declarations that can take an attribute.
    pub fn new(
        sources: &'a Sources,
        markable: &BTreeSet<DeclarationId>,
        corrections: &Corrections,
        features: Features,
    ) -> Self {
        let aliases = sources.files.iter().flat_map(|file| &file.outline.aliases);
        let aliases = aliases.map(|(alias, name)| (alias.as_str(), name.as_str()));
        let mut guesses = Self {
            sources,
            ids: item_ids(sources, markable),
            traits: Vec::new(),
            state_types: Vec::new(),
            state_enums: BTreeSet::new(),
            aliases: aliases.unique().into_group_map(),
        };

        let mut annotated_types = Vec::new();
        for (&declaration, &id) in &guesses.ids {
            let Some(name) = sources[declaration].name.known() else { continue };
            let candidate = Candidate { id, name: name.to_owned(), declaration: Some(declaration) };
            let by_own_variants = || AnnotatedType { name: name.to_owned(), method: None, has_values: false };
            match &sources[declaration].item {
                Item::Trait { .. } => guesses.traits.push(candidate),
                Item::Type { state: Some(state), .. } => {
                    let method = state.method.as_ref().map(Name::known);
                    // In `#[ctxcov::state($method)]`, only a build can show the name.
                    if method != Some(None) {
                        let method = method.flatten().map(str::to_owned);
                        let annotated = AnnotatedType { name: name.to_owned(), method, has_values: state.has_values };
                        annotated_types.push((candidate, annotated));
                    }
                }
                Item::Type { is_enum: true, state: None } if features.auto_states => {
                    annotated_types.push((candidate, by_own_variants()));
                }
                _ => {}
            }
        }
        let discovered = |id: &ItemId, name: &str| Candidate { id: *id, name: name.to_owned(), declaration: None };
        for (id, name) in &corrections.discovered.trait_names {
            guesses.traits.push(discovered(id, name));
        }
        for (id, annotated) in &corrections.discovered.state_types {
            annotated_types.push((discovered(id, &annotated.name), annotated.clone()));
        }

        let methods = if annotated_types.is_empty() { Methods::default() } else { guesses.methods() };
        for (candidate, annotated) in annotated_types {
            guesses.add_state_type(candidate, annotated, &methods, corrections);
        }
        guesses
    }

    /// The traits that `name` may mean in the impl `at`, likeliest first.
    pub fn traits_named(&self, name: &Name, at: DeclarationId) -> Vec<Guess<'_, Candidate>> {
        self.guess(name, at, &self.traits, |candidate| candidate)
    }

    /// The types with states that `name` may mean in the impl `at`, likeliest first.
    pub fn state_types_named(&self, name: &Name, at: DeclarationId) -> Vec<Guess<'_, StateType>> {
        self.guess(name, at, &self.state_types, |state_type| &state_type.candidate)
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
                own_names.chain(self.aliases.keys().copied()).sorted().dedup().collect()
            }
            Name::Nameless => Vec::new(),
        };
        let mut guesses = Vec::new();
        for written_name in written_names {
            let names = self.with_alias_targets(written_name);
            let fitting = meanings.iter().filter(|meaning| names.contains(&candidate_of(meaning).name.as_str()));
            guesses.extend(fitting.map(|meaning| Guess { written_name: written_name.to_owned(), meaning }));
        }
        guesses.sort_by_cached_key(|guess| {
            let candidate = candidate_of(guess.meaning);
            let is_through_alias = candidate.name != guess.written_name;
            (is_through_alias, self.distance(candidate.declaration, Some(at)))
        });
        guesses
    }

    /// `name`, and every name that it may stand for through a chain of aliases.
    fn with_alias_targets<'name>(&self, name: &'name str) -> Vec<&'name str>
    where
        'a: 'name,
    {
        let mut names = vec![name];
        let mut next = 0;
        while let Some(name) = names.get(next) {
            for target in self.aliases.get(name).into_iter().flatten() {
                if !names.contains(target) {
                    names.push(target);
                }
            }
            next += 1;
        }
        names
    }

    /// An item without a declaration is farthest from everything.
    fn distance(&self, one: Option<DeclarationId>, other: Option<DeclarationId>) -> Distance {
        let Some((one, other)) = one.zip(other) else { return Distance { crosses_crates: true, steps: usize::MAX } };
        let one_path = self.sources.module_at(self.sources.keyword(one));
        let other_path = self.sources.module_at(self.sources.keyword(other));
        let shared = one_path.iter().zip(&other_path).take_while(|(one, other)| one == other).count();
        Distance { crosses_crates: shared == 0, steps: one_path.len() + other_path.len() - 2 * shared }
    }

    fn methods(&self) -> Methods<'a> {
        let mut methods = Methods::default();
        for (id, declaration) in self.sources.product_declarations() {
            let Some(index) = declaration.parent else { continue };
            let parent = &self.sources[DeclarationId { index, ..id }];
            if !matches!((&declaration.item, &parent.item), (Item::Function(_), Item::Impl { .. })) {
                continue;
            }
            match &parent.name {
                Name::Known(name) => {
                    for name in self.with_alias_targets(name) {
                        methods.by_type.entry(name).or_default().push(id);
                    }
                }
                Name::Variable => methods.of_any_type.push(id),
                Name::Nameless => {}
            }
        }
        methods
    }

    fn add_state_type(
        &mut self,
        candidate: Candidate,
        annotated: AnnotatedType,
        methods: &Methods,
        corrections: &Corrections,
    ) {
        let sources = self.sources;
        let AnnotatedType { method, has_values, .. } = annotated;
        let is_state_function = |id: &DeclarationId| method.is_some() && sources[*id].name.known() == method.as_deref();
        let own_methods = methods.by_type.get(candidate.name.as_str()).map_or(&[][..], Vec::as_slice);
        let state_functions =
            own_methods.iter().chain(&methods.of_any_type).copied().filter(is_state_function).collect_vec();

        let is_public = |id: &DeclarationId| match &sources[*id].item {
            Item::Function(function) => function.has_receiver && function.has_visibility,
            _ => false,
        };
        let has_public_methods = own_methods.iter().any(|id| is_public(id) && !is_state_function(id))
            && !corrections.discovered.without_public_methods.contains(&candidate.id);

        let state_enum = if method.is_none() {
            candidate.id
        } else if has_values {
            ItemId::STRING_STATES
        } else if let Some((declaration, id)) = self.returned_enum(&candidate, &state_functions, corrections) {
            self.state_enums.insert(declaration);
            id
        } else {
            ItemId::NO_ENUM
        };
        let counts_private_methods = !has_public_methods;
        self.state_types.push(StateType { candidate, method, state_enum, state_functions, counts_private_methods });
    }

    /// The enum that the type's state function most likely returns: the nearest candidate that rustc has not rejected.
    fn returned_enum(
        &self,
        state_type: &Candidate,
        state_functions: &[DeclarationId],
        corrections: &Corrections,
    ) -> Option<(DeclarationId, ItemId)> {
        let rejected = corrections.rejected.enums.iter().filter(|rejected| rejected.state_type == state_type.id);
        let names_in_errors: BTreeSet<_> = rejected.clone().map(|rejected| &rejected.returned_name).collect();
        let names_in_signatures = state_functions.iter().flat_map(|id| match &self.sources[*id].item {
            Item::Function(function) => function.returns.as_slice(),
            _ => &[],
        });
        let names = names_in_signatures.chain(names_in_errors.iter().copied());
        let names = names.flat_map(|name| self.with_alias_targets(name)).collect_vec();

        let mut candidates = Vec::new();
        for (&declaration, &id) in &self.ids {
            if !matches!(self.sources[declaration].item, Item::Type { is_enum: true, .. }) {
                continue;
            }
            match &self.sources[declaration].name {
                Name::Known(name) if names.contains(&name.as_str()) => candidates.push((declaration, id)),
                Name::Variable => {
                    candidates.extend(names_in_errors.iter().map(|name| (declaration, id.with_name(name))))
                }
                _ => {}
            }
        }
        candidates.retain(|(_, id)| rejected.clone().all(|rejected| rejected.guessed != *id));
        candidates.into_iter().min_by_key(|(declaration, _)| self.distance(Some(*declaration), state_type.declaration))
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
