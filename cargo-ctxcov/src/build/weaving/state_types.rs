//! Guesses how each type's states are read, and which enums they are of.

use super::corrections::{AnnotatedSet, Corrections};
use super::guesses::Candidate;
use crate::source::{DeclarationId, Item, Name, Sources};
use crate::states::{self, Domain, Inferred, SetAnalysis, SetDefinition, Shape, Types};
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::states::{StateSet, StateSource};
use itertools::Itertools;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A type that has states.
pub struct StateType {
    pub candidate: Candidate,
    /// Never empty.
    pub sets: Vec<SetGuess>,
    pub is_inferred: bool,
    /// Whether inherent methods without `pub` have state goals. They do if the type has no public methods.
    pub counts_private_methods: bool,
}

pub struct SetGuess {
    pub set: StateSet,
    /// One for each of the set's enums.
    pub domains: Vec<Domain>,
    /// The methods in the source that may be the state function.
    pub state_functions: Vec<DeclarationId>,
    pub analysis: SetAnalysis,
}

impl StateType {
    /// The declarations of the enums that its states seem to be of.
    pub fn enums(&self) -> impl Iterator<Item = DeclarationId> {
        self.sets.iter().flat_map(|guess| &guess.domains).filter_map(|domain| match domain {
            Domain::Enum(declaration) => Some(*declaration),
            Domain::Bool | Domain::Other => None,
        })
    }

    pub fn protocol_sets(&self) -> Vec<StateSet> {
        self.sets.iter().map(|guess| guess.set.clone()).collect()
    }

    /// Whether `holds` for what each set's analysis says of a method. False if one says nothing.
    pub fn all_say(&self, method: DeclarationId, holds: fn(&states::MethodAnalysis) -> bool) -> bool {
        self.sets.iter().all(|guess| guess.analysis.methods.get(&method).is_some_and(holds))
    }

    /// Whether a private method branches on a state, and can read all of them without waiting for a lock.
    pub fn reads_state_in_private(&self, method: DeclarationId) -> bool {
        self.is_stable() && !self.all_say(method, |analysis| !analysis.branches_on_state)
    }

    /// Whether reading its states is known never to wait for a lock.
    pub fn is_stable(&self) -> bool {
        self.sets.iter().all(|guess| guess.analysis.is_stable)
    }
}

/// The methods of all impls, by name alone. Unlike [`Types`], this gives a type the methods of all its namesakes.
#[derive(Default)]
struct Methods<'a> {
    /// The methods by the name of their impl's type, and by each name for which that name may be an alias.
    by_type: HashMap<&'a str, Vec<DeclarationId>>,
    /// The methods of each `impl $type` in a macro, which may be for any type.
    of_any_type: Vec<DeclarationId>,
}

pub struct StateTypeFinder<'a> {
    types: &'a Types<'a>,
    sources: &'a Sources,
    /// Of the types that can take an attribute.
    ids: &'a BTreeMap<DeclarationId, ItemId>,
    corrections: &'a Corrections,
}

impl<'a> StateTypeFinder<'a> {
    pub fn new(types: &'a Types<'a>, ids: &'a BTreeMap<DeclarationId, ItemId>, corrections: &'a Corrections) -> Self {
        Self { types, sources: types.sources, ids, corrections }
    }

    pub fn find(&self, features: Features) -> Vec<StateType> {
        let methods = OnceCell::new();
        let annotated =
            |candidate, sets: &[AnnotatedSet]| self.annotated(candidate, sets, methods.get_or_init(|| self.methods()));
        let mut found = Vec::new();
        for (&declaration, &id) in self.ids {
            let Some(name) = self.sources[declaration].name.known() else { continue };
            let candidate = Candidate { id, name: name.to_owned(), declaration: Some(declaration) };
            if let Some(sets) = self.annotated_sets(declaration, features) {
                found.push(annotated(candidate, &sets));
            } else if let Some(inferred) = self.inference(declaration, id, features) {
                found.extend(self.inferred(candidate, inferred, methods.get_or_init(|| self.methods())));
            }
        }
        for (id, discovered) in &self.corrections.discovered.state_types {
            found.push(annotated(
                Candidate { id: *id, name: discovered.name.clone(), declaration: None },
                &discovered.sets,
            ));
        }
        self.add_analyses(&mut found);
        found
    }

    /// `None` if the type has no states of its own, or if only a build can show them, as for `state($method)`.
    fn annotated_sets(&self, declaration: DeclarationId, features: Features) -> Option<Vec<AnnotatedSet>> {
        let Item::Type { is_enum, states } = &self.sources[declaration].item else { return None };
        if states.is_empty() {
            return (*is_enum && features.auto_states).then(|| vec![AnnotatedSet { name: None, has_values: false }]);
        }
        let mut sets = Vec::new();
        for annotation in states {
            let name = match &annotation.member {
                Some(name) => Some(name.known()?.to_owned()),
                None => None,
            };
            sets.push(AnnotatedSet { name, has_values: annotation.has_values });
        }
        Some(sets.into_iter().unique_by(|set| set.name.clone()).collect())
    }

    fn inference(&self, declaration: DeclarationId, id: ItemId, features: Features) -> Option<Inferred> {
        let is_wanted = features.infer_states && !self.corrections.rejected.inferences.contains_key(&id);
        is_wanted.then(|| states::infer(self.types, declaration))?
    }

    fn annotated(&self, candidate: Candidate, sets: &[AnnotatedSet], methods: &Methods) -> StateType {
        let sets = sets.iter().map(|set| self.annotated_set(&candidate, set, methods)).collect_vec();
        let counts_private_methods = !self.has_public_methods(&candidate, &sets, methods);
        StateType { candidate, sets, is_inferred: false, counts_private_methods }
    }

    /// `None` if rustc has rejected every enum that the field could be of.
    fn inferred(&self, candidate: Candidate, inferred: Inferred, methods: &Methods) -> Option<StateType> {
        let Inferred { source, name } = inferred;
        let shapes = self.field_shape(&candidate, &name).into_iter().collect_vec();
        let has_strings = source == StateSource::Fill;
        let sets = vec![self.set_guess(&candidate, source, &name, (!has_strings).then_some(&shapes))];
        let counts_private_methods = !self.has_public_methods(&candidate, &sets, methods);
        let has_enum = sets[0].set.enums != [ItemId::NO_ENUM];
        has_enum.then_some(StateType { candidate, sets, is_inferred: true, counts_private_methods })
    }

    fn annotated_set(&self, candidate: &Candidate, annotated: &AnnotatedSet, methods: &Methods) -> SetGuess {
        let Some(name) = &annotated.name else {
            let set = StateSet {
                id: candidate.id,
                source: StateSource::OwnVariant,
                name: String::new(),
                enums: vec![candidate.id],
            };
            let domains = vec![candidate.declaration.map_or(Domain::Other, Domain::Enum)];
            return SetGuess { set, domains, state_functions: Vec::new(), analysis: SetAnalysis::default() };
        };
        let of_namesakes = methods.by_type.get(candidate.name.as_str()).into_iter().flatten();
        let functions = of_namesakes.chain(&methods.of_any_type).copied();
        let mut state_functions = functions.filter(|id| self.sources[*id].name.known() == Some(name)).collect_vec();

        let set_id = StateSet::id_for(candidate.id, Some(name));
        let macro_may_write_getter = state_functions.iter().any(|id| methods.of_any_type.contains(id))
            && !self.corrections.discovered.sets_without_method.contains(&set_id);
        let has_getter = macro_may_write_getter
            || candidate.declaration.is_some_and(|owner| !self.types.getters_named(owner, name).is_empty());
        let field =
            self.field_shape(candidate, name).filter(|shape| !has_getter && self.can_be_state(candidate, shape));
        let (source, shapes) = match field {
            Some(shape) => {
                state_functions.clear();
                (StateSource::Field, vec![shape])
            }
            None if state_functions.is_empty() => (StateSource::GeneratedMethod, Vec::new()),
            None => (StateSource::Method, state_functions.iter().filter_map(|id| self.returned_shape(*id)).collect()),
        };
        let shapes = (!annotated.has_values).then_some(shapes.as_slice());
        SetGuess { state_functions, ..self.set_guess(candidate, source, name, shapes) }
    }

    /// `shapes` are the types that the state may have. `None` stands for strings.
    fn set_guess(&self, candidate: &Candidate, source: StateSource, name: &str, shapes: Option<&[Shape]>) -> SetGuess {
        let id = StateSet::id_for(candidate.id, Some(name));
        let (enums, domains) = match shapes {
            None => (vec![ItemId::STRING_STATES], vec![Domain::Other]),
            Some(shapes) => {
                let count = shapes.iter().map(|shape| shape.components.len()).max().unwrap_or(1);
                let words_of = |index: usize| {
                    let components = shapes.iter().filter_map(|shape| shape.components.get(index));
                    components.flat_map(|component| component.words.clone()).collect_vec()
                };
                (0..count)
                    .map(|index| self.domain(candidate, StateSet::component_id(id, index), words_of(index)))
                    .unzip()
            }
        };
        let set = StateSet { id, source, name: name.to_owned(), enums };
        SetGuess { set, domains, state_functions: Vec::new(), analysis: SetAnalysis::default() }
    }

    /// For a type that a macro names, this is its `struct $name`.
    fn declaration_of(&self, candidate: &Candidate) -> Option<DeclarationId> {
        let in_macro = || self.ids.iter().find(|(_, id)| id.with_name(&candidate.name) == candidate.id);
        candidate.declaration.or_else(|| in_macro().map(|(declaration, _)| *declaration))
    }

    fn field_shape(&self, candidate: &Candidate, name: &str) -> Option<Shape<'a>> {
        let owner = self.declaration_of(candidate)?;
        let field = self.types.fields(owner).into_iter().find(|field| field.name == name)?;
        Some(Shape::of(self.types.tokens(owner), field.type_tokens))
    }

    fn returned_shape(&self, function: DeclarationId) -> Option<Shape<'a>> {
        Some(Shape::of(self.types.tokens(function), self.sources.function(function)?.return_type.clone()))
    }

    /// A field of another type, such as `Cell<Mode>`, may have a getter of the same name that a macro writes.
    fn can_be_state(&self, candidate: &Candidate, shape: &Shape) -> bool {
        let is_enum = |name, at| self.types.named(name, at).iter().any(|id| self.types.is_enum(*id));
        shape.components.iter().all(|component| {
            let is_primitive =
                self.types.names.with_alias_targets(component.name).iter().any(|name| matches!(*name, "bool" | "str"));
            is_primitive || self.declaration_of(candidate).is_some_and(|at| is_enum(component.name, at))
        })
    }

    /// The enum that one component is most likely of: the nearest that `words` name and rustc has not rejected.
    fn domain(&self, candidate: &Candidate, component: ItemId, words: Vec<&'a str>) -> (ItemId, Domain) {
        let rejected = self.corrections.rejected.enums.iter().filter(|rejected| rejected.component == component);
        let names_in_errors: BTreeSet<_> = rejected.clone().map(|rejected| rejected.returned_name.as_str()).collect();
        let names = words.into_iter().chain(names_in_errors.iter().copied());
        let names = names.flat_map(|name| self.types.names.with_alias_targets(name)).collect_vec();

        let mut enums = Vec::new();
        for (&declaration, &id) in self.ids.iter().filter(|(declaration, _)| self.types.is_enum(**declaration)) {
            match &self.sources[declaration].name {
                Name::Known(name) if names.contains(&name.as_str()) => enums.push((id, declaration)),
                Name::Variable => enums.extend(names_in_errors.iter().map(|name| (id.with_name(name), declaration))),
                _ => {}
            }
        }
        enums.sort_by_key(|(_, declaration)| self.types.names.distance(Some(*declaration), candidate.declaration));
        let boolean = names.contains(&"bool").then_some((ItemId::BOOL_STATES, Domain::Bool));
        let mut guesses = enums.into_iter().map(|(id, declaration)| (id, Domain::Enum(declaration))).chain(boolean);
        let unrejected = guesses.find(|(id, _)| rejected.clone().all(|rejected| rejected.guessed != *id));
        unrejected.unwrap_or((ItemId::NO_ENUM, Domain::Other))
    }

    fn has_public_methods(&self, candidate: &Candidate, sets: &[SetGuess], methods: &Methods) -> bool {
        let is_state_function = |id| sets.iter().any(|guess| guess.state_functions.contains(id));
        let is_public =
            |id| self.sources.function(id).is_some_and(|method| method.has_receiver && method.has_visibility);
        let mut of_namesakes = methods.by_type.get(candidate.name.as_str()).into_iter().flatten();
        of_namesakes.any(|id| is_public(*id) && !is_state_function(id))
            && !self.corrections.discovered.without_public_methods.contains(&candidate.id)
    }

    fn methods(&self) -> Methods<'a> {
        let mut methods = Methods::default();
        for (id, declaration) in self.sources.product_declarations() {
            let Some(parent) = self.sources.parent(id).map(|parent| &self.sources[parent]) else { continue };
            if !matches!((&declaration.item, &parent.item), (Item::Function(_), Item::Impl { .. })) {
                continue;
            }
            match &parent.name {
                Name::Known(name) => {
                    for name in self.types.names.with_alias_targets(name) {
                        methods.by_type.entry(name).or_default().push(id);
                    }
                }
                Name::Variable => methods.of_any_type.push(id),
                Name::Nameless => {}
            }
        }
        methods
    }

    /// A type that only a build has shown keeps the empty analysis, which leaves every method in doubt.
    fn add_analyses(&self, state_types: &mut [StateType]) {
        let mut guesses = Vec::new();
        let mut definitions = Vec::new();
        for StateType { candidate, sets, .. } in state_types {
            let Some(owner) = candidate.declaration else { continue };
            for guess in sets {
                let StateSet { source, name, .. } = guess.set.clone();
                definitions.push(SetDefinition { owner, source, name, domains: guess.domains.clone() });
                guesses.push(guess);
            }
        }
        for (guess, analysis) in guesses.into_iter().zip(states::analyze_all(self.types, &definitions)) {
            guess.analysis = analysis;
        }
    }
}
