//! Which trait or annotated type a name may mean. rustc confirms or rejects each guess.

use super::lessons::Lessons;
use crate::source::{DeclarationId, Item, Name, Sources};
use ctxcov_protocol::ids::ItemId;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub struct Guesses<'a> {
    sources: &'a Sources,
    /// The ids of the traits and types that are marked.
    pub ids: BTreeMap<DeclarationId, ItemId>,
    pub traits: Vec<Candidate>,
    pub types: Vec<StateType>,
    /// The enums whose variants are some type's states.
    pub state_enums: BTreeSet<DeclarationId>,
    aliases: HashMap<&'a str, Vec<&'a str>>,
}

#[derive(Clone)]
pub struct Candidate {
    pub id: ItemId,
    pub name: String,
    /// Nothing for one that only the build showed.
    pub declaration: Option<DeclarationId>,
}

pub struct StateType {
    pub candidate: Candidate,
    pub method: Option<String>,
    /// The id of the enum that the method seems to return.
    pub returns: ItemId,
    /// The state functions that the source shows. Without one, the type's own attribute reads the state.
    pub functions: Vec<DeclarationId>,
    pub counts_private_methods: bool,
}

impl<'a> Guesses<'a> {
    /// `marked` holds the declarations that get an attribute if they need one.
    pub fn new(sources: &'a Sources, marked: &BTreeSet<DeclarationId>, lessons: &Lessons, auto_states: bool) -> Self {
        let aliases = sources
            .files
            .iter()
            .flat_map(|file| &file.outline.aliases)
            .map(|(alias, name)| (alias.as_str(), name.as_str()));
        let mut guesses = Self {
            sources,
            ids: declared_ids(sources, marked),
            traits: Vec::new(),
            types: Vec::new(),
            state_enums: BTreeSet::new(),
            aliases: aliases.unique().into_group_map(),
        };
        let mut annotated = Vec::new();
        for (&declaration, &id) in &guesses.ids {
            let Some(name) = sources[declaration].name.known() else { continue };
            let candidate = Candidate { id, name: name.to_owned(), declaration: Some(declaration) };
            match &sources[declaration].item {
                Item::Trait { .. } => guesses.traits.push(candidate),
                Item::Type { state: Some(state), .. }
                    if state.method.as_ref().is_none_or(|method| method.known().is_some()) =>
                {
                    annotated.push((
                        candidate,
                        state.method.as_ref().and_then(Name::known).map(str::to_owned),
                        state.has_values,
                    ));
                }
                Item::Type { is_enum: true, state: None } if auto_states => annotated.push((candidate, None, false)),
                _ => {}
            }
        }
        let learnt = |id: &ItemId, name: &String| Candidate { id: *id, name: name.clone(), declaration: None };
        guesses.traits.extend(lessons.names.traits.iter().map(|(id, name)| learnt(id, name)));
        annotated.extend(
            lessons
                .names
                .types
                .iter()
                .map(|(id, known)| (learnt(id, &known.name), known.method.clone(), known.has_values)),
        );

        let methods = if annotated.is_empty() { HashMap::new() } else { guesses.methods_by_type() };
        for (candidate, method, has_values) in annotated {
            let state_type = guesses.state_type(candidate, method, has_values, &methods, lessons);
            guesses.types.push(state_type);
        }
        guesses
    }

    /// `name`, and all that it may stand for.
    fn meanings<'name>(&self, name: &'name str) -> Vec<&'name str>
    where
        'a: 'name,
    {
        let mut names = vec![name];
        let mut next = 0;
        while let Some(name) = names.get(next) {
            let new: Vec<_> =
                self.aliases.get(name).into_iter().flatten().filter(|meaning| !names.contains(meaning)).collect();
            names.extend(new);
            next += 1;
        }
        names
    }

    /// The candidates that `name` may mean in the declaration `at`, nearest first, each with the name as it would be written.
    pub fn matching<'c, T>(
        &self,
        name: &Name,
        at: DeclarationId,
        all: &'c [T],
        candidate: impl Fn(&T) -> &Candidate,
    ) -> Vec<(String, &'c T)> {
        let mut found = Vec::new();
        let mut add = |written: &str, meanings: Vec<&str>| {
            found.extend(
                all.iter()
                    .filter(|each| meanings.contains(&candidate(each).name.as_str()))
                    .map(|each| (written.to_owned(), each)),
            );
        };
        match name {
            Name::Known(name) => add(name, self.meanings(name)),
            Name::Variable => {
                let names = all.iter().map(|each| candidate(each).name.as_str()).chain(self.aliases.keys().copied());
                names.sorted().dedup().for_each(|name| add(name, self.meanings(name)));
            }
            Name::Nameless => {}
        }
        found.sort_by_cached_key(|(written, each)| {
            (candidate(each).name != *written, self.distance(candidate(each).declaration, Some(at)))
        });
        found
    }

    fn distance(&self, one: Option<DeclarationId>, other: Option<DeclarationId>) -> (bool, usize) {
        let Some((one, other)) = one.zip(other) else { return (true, usize::MAX) };
        let [one_path, other_path] = [one, other].map(|id| self.sources.module_at(self.sources.keyword(id)));
        let shared = one_path.iter().zip(&other_path).take_while(|(one, other)| one == other).count();
        (shared == 0, one_path.len() + other_path.len() - 2 * shared)
    }

    /// The methods of impls, by each name that their type may have. A macro's `$type` is under nothing.
    fn methods_by_type(&self) -> HashMap<Option<&'a str>, Vec<DeclarationId>> {
        let mut methods: HashMap<_, Vec<_>> = HashMap::new();
        for (id, declaration) in self.sources.product_declarations() {
            let Some(parent) = declaration.parent.map(|index| &self.sources[DeclarationId { index, ..id }]) else {
                continue;
            };
            match (&declaration.item, &parent.item, &parent.name) {
                (Item::Function(_), Item::Impl { .. }, Name::Known(name)) => {
                    self.meanings(name).into_iter().for_each(|name| methods.entry(Some(name)).or_default().push(id));
                }
                (Item::Function(_), Item::Impl { .. }, Name::Variable) => methods.entry(None).or_default().push(id),
                _ => {}
            }
        }
        methods
    }

    fn state_type(
        &mut self,
        candidate: Candidate,
        method: Option<String>,
        has_values: bool,
        methods: &HashMap<Option<&str>, Vec<DeclarationId>>,
        lessons: &Lessons,
    ) -> StateType {
        let sources = self.sources;
        let function = |id: &DeclarationId| match &sources[*id].item {
            Item::Function(function) => Some(function),
            _ => None,
        };
        let is_state_function = |id: &DeclarationId| method.is_some() && sources[*id].name.known() == method.as_deref();
        let own = methods.get(&Some(&candidate.name)).map_or(&[][..], Vec::as_slice);
        let functions: Vec<_> =
            own.iter().chain(methods.get(&None).into_iter().flatten()).copied().filter(is_state_function).collect();
        let is_public_method =
            |id: &DeclarationId| function(id).is_some_and(|function| function.has_receiver && function.has_visibility);
        let counts_private_methods = lessons.names.private_types.contains(&candidate.id)
            || !own.iter().any(|id| is_public_method(id) && !is_state_function(id));

        let written = functions.iter().filter_map(function).flat_map(|function| &function.returns);
        let reported = lessons.names.returned_names.iter().filter(|(id, _)| *id == candidate.id).map(|(_, name)| name);
        let returns = match &method {
            None => candidate.id,
            Some(_) if has_values => ItemId::STRING_STATES,
            Some(_) => self.returned_enum(&candidate, written.collect(), reported.collect(), lessons),
        };
        StateType { candidate, method, returns, functions, counts_private_methods }
    }

    fn returned_enum(
        &mut self,
        owner: &Candidate,
        written: Vec<&String>,
        reported: Vec<&String>,
        lessons: &Lessons,
    ) -> ItemId {
        let names: Vec<_> = written.iter().chain(&reported).flat_map(|name| self.meanings(name)).collect();
        let enums = self
            .ids
            .iter()
            .filter(|(declaration, _)| matches!(self.sources[**declaration].item, Item::Type { is_enum: true, .. }));
        let candidates = enums.flat_map(|(&declaration, &id)| match &self.sources[declaration].name {
            Name::Known(name) if names.contains(&name.as_str()) => vec![(declaration, id)],
            Name::Variable => reported.iter().map(|name| (declaration, id.with_name(name))).collect(),
            _ => Vec::new(),
        });
        let untried = candidates.filter(|(_, id)| !lessons.names.wrong_enums.contains(&(owner.id, *id)));
        let Some((declaration, id)) =
            untried.min_by_key(|(declaration, _)| self.distance(Some(*declaration), owner.declaration))
        else {
            return ItemId::NO_ENUM;
        };
        self.state_enums.insert(declaration);
        id
    }
}

/// Ids come from names and not from positions, so that an edit elsewhere changes no woven code.
fn declared_ids(sources: &Sources, marked: &BTreeSet<DeclarationId>) -> BTreeMap<DeclarationId, ItemId> {
    let mut namesakes = HashMap::new();
    let declared =
        marked.iter().filter(|id| matches!(sources[**id].item, Item::Trait { may_provide: true } | Item::Type { .. }));
    let ids = declared.map(|&id| {
        let path = (sources[id.file].package(), sources.module_at(sources.keyword(id)), sources[id].name.known());
        let count = namesakes.entry(path.clone()).and_modify(|count| *count += 1).or_insert(0_u32);
        (id, ItemId::of((path, *count)))
    });
    ids.collect()
}
