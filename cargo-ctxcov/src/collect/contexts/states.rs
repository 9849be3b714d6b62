//! Makes a context of each state of a type.

use crate::build::weaving::{SetGuess, StateType};
use crate::collect::builder::RunBuilder;
use crate::collect::compiled::{Compiled, UnitRecord};
use crate::collect::functions::MeasuredCopy;
use crate::collect::names::{self, Naming};
use crate::run::{Context, ContextId, ContextKind};
use crate::source::Location;
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::manifest::{self, Measured, Record, StateAnnotation, Variant};
use ctxcov_protocol::states::{FILL_STATES, StateSet, StateSource};
use ctxcov_runtime::map::{ContextFilter, NO_STATE};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// A set with more states than this has no goals. Only a tuple comes near it.
const MAX_STATES: usize = 10_000;

/// The states of one type.
pub struct States {
    pub type_name: String,
    /// The type's full path.
    pub path: String,
    /// Of the type's name.
    pub location: Location,
    pub has_public_methods: bool,
    /// In the order in which a probe reads them.
    pub sets: Vec<Set>,
}

pub struct Set {
    pub set: StateSet,
    /// Only the states that have goals.
    pub states: Vec<State>,
    /// The variants that rustc says cannot be built.
    impossible_variants: HashSet<String>,
}

pub struct State {
    /// One, unless the state is a tuple.
    pub components: Vec<String>,
    pub context: ContextId,
}

/// What a probe read for one set of states.
pub enum Reading<'a> {
    State(&'a State),
    /// The state function gave `None`, or a variant that is skipped.
    Nothing,
    /// A string that `values` does not list.
    Unlisted(&'a str),
    /// A variant that was thought to have no values.
    Impossible(&'a str),
}

impl States {
    /// How many texts a probe records for one object.
    pub fn component_count(&self) -> usize {
        self.sets.iter().map(|set| set.set.enums.len()).sum()
    }

    /// What the `texts` that a probe recorded say for each set. Empty if the probe could not read all sets.
    pub fn readings<'a>(&'a self, mut texts: &[&'a str]) -> Vec<(&'a Set, Reading<'a>)> {
        if texts.len() != self.component_count() {
            return Vec::new();
        }
        let mut readings = Vec::new();
        for set in &self.sets {
            let (own, rest) = texts.split_at(set.set.enums.len());
            readings.push((set, set.reading(own)));
            texts = rest;
        }
        readings
    }

    pub fn filters(&self) -> Vec<(ContextId, ContextFilter)> {
        let mut later_texts = self.component_count();
        let mut filters = Vec::new();
        for set in &self.sets {
            later_texts -= set.set.enums.len();
            let filter = |state: &State| (state.context, ContextFilter::state(&state.components, later_texts));
            filters.extend(set.states.iter().map(filter));
        }
        filters
    }

    /// The state function's name, as `Type::method`.
    pub fn function_path(&self, set: &Set) -> String {
        format!("{}::{}", self.type_name, set.set.name)
    }
}

impl Set {
    pub fn state(&self, components: &[impl AsRef<str>]) -> Option<&State> {
        self.states
            .iter()
            .find(|state| state.components.iter().map(String::as_str).eq(components.iter().map(AsRef::as_ref)))
    }

    fn reading<'a>(&'a self, components: &[&'a str]) -> Reading<'a> {
        let impossible = components.iter().find(|name| self.impossible_variants.contains(**name));
        match (self.state(components), impossible) {
            (Some(state), _) => Reading::State(state),
            (None, Some(name)) => Reading::Impossible(name),
            (None, None) if self.set.enums == [ItemId::STRING_STATES] && components != [NO_STATE] => {
                Reading::Unlisted(components[0])
            }
            (None, None) => Reading::Nothing,
        }
    }
}

/// `Idle`, or `(Idle, true)` for a tuple.
pub fn state_value(components: &[String]) -> String {
    match components {
        [only] => only.clone(),
        _ => format!("({})", components.join(", ")),
    }
}

/// One value of one component, as the source has it: a variant, or a string in the annotation's `values`.
#[derive(Clone, Copy)]
struct DeclaredValue<'a> {
    name: &'a str,
    location: Location,
}

struct CompiledType<'a> {
    record: &'a manifest::StateType,
    guess: &'a StateType,
    location: Location,
}

/// The variants of each enum, once for each unit.
#[derive(Default)]
struct Variants<'a> {
    possible: HashMap<ItemId, Vec<&'a Variant>>,
    /// Such as `Gone(Infallible)`.
    impossible: HashMap<ItemId, Vec<&'a Variant>>,
}

/// Adds the states of every type to the run, and returns them by type.
pub fn add(compiled: &Compiled, measured: &[MeasuredCopy], builder: &mut RunBuilder) -> HashMap<ItemId, States> {
    let public_methods = measured.iter().filter(|copy| copy.record.has_visibility);
    let types_with_public_methods: HashSet<_> = public_methods.filter_map(|copy| copy.record.state_type).collect();
    let variants = Variants::of(compiled);

    let types = compiled_types(compiled);
    let namings = types.iter().map(|found| Naming::simple(compiled.module_at(found.location), &found.record.name));
    let namings = namings.collect_vec();
    let mut by_type = HashMap::new();
    for ((found, naming), type_name) in types.iter().zip(&namings).zip(names::shortest(&namings)) {
        let has_public_methods = types_with_public_methods.contains(&found.record.id);
        let mut states =
            States { type_name, path: naming.path(), location: found.location, has_public_methods, sets: Vec::new() };
        let domains = found.guess.sets.iter().map(|guess| found.domains(guess, &variants, compiled)).collect_vec();
        let name_counts = domains
            .iter()
            .filter(|domains| domains.len() == 1)
            .flat_map(|domains| &domains[0])
            .counts_by(|value| value.name);
        for (SetGuess { set, .. }, domains) in found.guess.sets.iter().zip(&domains) {
            let is_ambiguous = |value: &DeclaredValue| name_counts.get(value.name).is_some_and(|count| *count > 1);
            let is_tuple_of_several = domains.len() > 1 && found.guess.sets.len() > 1;
            let shows_set_name =
                set.enums == [ItemId::BOOL_STATES] || is_tuple_of_several || domains.iter().flatten().any(is_ambiguous);
            let contexts = add_contexts(&states, set, domains, shows_set_name && !set.name.is_empty(), builder);
            let impossible = set.enums.iter().filter_map(|id| variants.impossible.get(id)).flatten();
            let impossible_variants = impossible.map(|variant| variant.name.clone()).collect();
            states.sets.push(Set { set: set.clone(), states: contexts, impossible_variants });
        }
        by_type.insert(found.record.id, states);
    }
    by_type
}

/// Adds a context for each combination of the `domains`' values. `states` has the type's earlier sets.
fn add_contexts(
    states: &States,
    set: &StateSet,
    domains: &[Vec<DeclaredValue>],
    shows_set_name: bool,
    builder: &mut RunBuilder,
) -> Vec<State> {
    let count = domains.iter().fold(1_usize, |count, values| count.saturating_mul(values.len()));
    if count > MAX_STATES {
        let reason =
            format!("`{}` has no states from `{}`: they would be more than {MAX_STATES}", states.type_name, set.name);
        builder.note(states.location, Measured::Partly, reason);
        return Vec::new();
    }
    // The ids of the first set's goals have no set's name, so they stay as they are when a second set is added.
    let path = if states.sets.is_empty() { states.path.clone() } else { format!("{}::{}", states.path, set.name) };
    let combinations = domains.iter().map(|values| values.iter()).multi_cartesian_product();
    let added = combinations.map(|values| {
        let components = values.iter().map(|value| value.name.to_owned()).collect_vec();
        let value = state_value(&components);
        let place = builder.one_line_place(values[0].location);
        let context = builder.assembler.context(Context {
            kind: ContextKind::State,
            name: if shows_set_name { format!("{} = {value}", set.name) } else { value.clone() },
            path: format!("{path}::{value}"),
            owner: Some(states.type_name.clone()),
            place: Some(place),
            ends: None,
        });
        State { components, context }
    });
    added.collect()
}

fn compiled_types<'a>(compiled: &Compiled<'a>) -> Vec<CompiledType<'a>> {
    let types = compiled.product_records().filter_map(|unit_record| {
        let Record::StateType(record) = unit_record.record else { return None };
        let guess = compiled.woven.plan.guesses.state_type(record.id)?;
        Some(CompiledType { record, guess, location: compiled.location(&record.place)? })
    });
    types.unique_by(|found| found.record.id).collect()
}

impl<'a> Variants<'a> {
    fn of(compiled: &Compiled<'a>) -> Self {
        let mut variants = Self::default();
        for &UnitRecord { unit, record, .. } in compiled.product_records() {
            let Record::Enum(declared) = record else { continue };
            for (index, variant) in declared.variants.iter().enumerate() {
                let is_impossible = unit.report.impossible.contains(&(declared.id.0, index));
                let by_enum = if is_impossible { &mut variants.impossible } else { &mut variants.possible };
                by_enum.entry(declared.id).or_default().push(variant);
            }
        }
        variants
    }
}

impl<'a> CompiledType<'a> {
    /// For each component of a set, its values that have goals.
    fn domains(&self, guess: &SetGuess, variants: &Variants<'a>, compiled: &Compiled) -> Vec<Vec<DeclaredValue<'a>>> {
        let is_of_set =
            |annotation: &&StateAnnotation| annotation.name.as_deref().unwrap_or_default() == guess.set.name;
        let annotation = self.record.annotations.iter().find(is_of_set);
        // A `cfg_attr` has left the set's attribute out of this build.
        if annotation.is_none() && !self.guess.is_inferred {
            return vec![Vec::new()];
        }
        let location_or_type = |place: &manifest::Place| compiled.location(place).unwrap_or(self.location);
        let at_annotation = annotation.map_or(self.location, |annotation| location_or_type(&annotation.place));
        let fixed =
            |names: &[&'static str]| names.iter().map(|name| DeclaredValue { name, location: at_annotation }).collect();
        let values_of = |id: &ItemId| -> Vec<DeclaredValue> {
            match *id {
                ItemId::BOOL_STATES => fixed(&["false", "true"]),
                ItemId::STRING_STATES if guess.set.source == StateSource::Fill => fixed(&FILL_STATES),
                ItemId::STRING_STATES => {
                    let names = annotation.into_iter().flat_map(|annotation| annotation.values.iter().flatten());
                    names
                        .map(|name| DeclaredValue { name, location: location_of_value(name, at_annotation, compiled) })
                        .collect()
                }
                _ => {
                    let variants = variants.possible.get(id).into_iter().flatten().unique_by(|variant| &variant.name);
                    variants
                        .map(|variant| DeclaredValue {
                            name: &variant.name,
                            location: location_or_type(&variant.place),
                        })
                        .collect()
                }
            }
        };
        let has_goals =
            |value: &DeclaredValue| compiled.sources[value.location.file].has_goals(value.location.offset, None);
        guess.set.enums.iter().map(|id| values_of(id).into_iter().filter(has_goals).collect()).collect()
    }
}

/// Finds the literal for `value` in `values = [..]`. Each value has its own place, so that a diff which adds a value
/// selects only that value's goals.
fn location_of_value(value: &str, annotation: Location, compiled: &Compiled) -> Location {
    let tokens = &compiled.sources[annotation.file].tokens;
    let arguments = tokens.siblings(tokens.index_at(annotation.offset));
    let mut in_brackets = arguments.filter_map(|index| tokens.inside(index)).flatten();
    let literal = in_brackets.find(|index| tokens.string(*index).is_some_and(|string| string == value));
    literal.map_or(annotation, |index| Location { offset: tokens.start(index), ..annotation })
}
