//! Makes a context of each state of an annotated type.

use crate::collect::builder::RunBuilder;
use crate::collect::compiled::{Compiled, UnitRecord};
use crate::collect::functions::MeasuredCopy;
use crate::collect::names::{self, Naming};
use crate::run::{Context, ContextId, ContextKind};
use crate::source::Location;
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::manifest::{self, Record, StateType, Variant};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// The states of one type.
pub struct States {
    type_name: String,
    /// The name of the state function. An enum that is its own state has none.
    method: Option<String>,
    has_public_methods: bool,
    /// Only the states that have goals.
    states: Vec<State>,
}

struct State {
    name: String,
    context: ContextId,
}

impl States {
    /// The context for a value that a test recorded. `None` if the value has no goals.
    pub fn context_of(&self, value: &str) -> Option<ContextId> {
        self.states.iter().find(|state| state.name == value).map(|state| state.context)
    }

    pub fn has_state_function(&self) -> bool {
        self.method.is_some()
    }

    /// The state function's name, as `Type::method`.
    pub fn function_path(&self) -> String {
        format!("{}::{}", self.type_name, self.method.as_deref().unwrap_or_default())
    }

    /// The states that a method of the type must run in. A private method has none if the type has public methods.
    pub(super) fn of_method(&self, method: &manifest::Function) -> Vec<ContextId> {
        let is_public = method.has_visibility || method.implemented_trait.is_some();
        let has_state_goals = method.records_state && (is_public || !self.has_public_methods);
        if has_state_goals { self.states.iter().map(|state| state.context).collect() } else { Vec::new() }
    }
}

/// A state as the source has it: a variant, or a string in the annotation's `values`.
struct DeclaredState<'a> {
    name: &'a str,
    location: Location,
}

struct AnnotatedType<'a> {
    record: &'a StateType,
    location: Location,
}

type VariantsByEnum<'a> = HashMap<ItemId, Vec<&'a Variant>>;

/// Adds the states of every annotated type to the run, and returns them by type.
pub fn add(compiled: &Compiled, measured: &[MeasuredCopy], builder: &mut RunBuilder) -> HashMap<ItemId, States> {
    let public_methods = measured.iter().filter(|copy| copy.record.has_visibility);
    let types_with_public_methods: HashSet<_> = public_methods.filter_map(|copy| copy.record.state_type).collect();
    let variants = possible_variants(compiled);
    let types = annotated_types(compiled);
    let namings = types.iter().map(|found| Naming::simple(compiled.module_at(found.location), &found.record.name));
    let namings = namings.collect_vec();

    let mut by_type = HashMap::new();
    for (index, type_name) in names::shortest(&namings).into_iter().enumerate() {
        let mut states = Vec::new();
        for DeclaredState { name, location } in declared_states(&types[index], &variants, compiled) {
            if !compiled.sources[location.file].has_goals(location.offset, None) {
                continue;
            }
            let place = builder.one_line_place(location);
            let context = builder.assembler.context(Context {
                kind: ContextKind::State,
                name: name.to_owned(),
                path: format!("{}::{name}", namings[index].path()),
                owner: Some(type_name.clone()),
                place: Some(place),
            });
            states.push(State { name: name.to_owned(), context });
        }
        let record = types[index].record;
        let has_public_methods = types_with_public_methods.contains(&record.id);
        by_type.insert(record.id, States { type_name, method: record.method.clone(), has_public_methods, states });
    }
    by_type
}

fn annotated_types<'a>(compiled: &Compiled<'a>) -> Vec<AnnotatedType<'a>> {
    let types = compiled.product_records().filter_map(|unit_record| match unit_record.record {
        Record::StateType(record) => Some(AnnotatedType { record, location: compiled.location(&record.place)? }),
        _ => None,
    });
    types.unique_by(|found| found.record.id).collect()
}

/// Each enum's variants, except impossible ones such as `Gone(Infallible)`. A variant is listed once per unit.
fn possible_variants<'a>(compiled: &Compiled<'a>) -> VariantsByEnum<'a> {
    let mut variants = VariantsByEnum::new();
    for &UnitRecord { unit, record, .. } in compiled.product_records() {
        let Record::Enum(declared) = record else { continue };
        for (index, variant) in declared.variants.iter().enumerate() {
            if !unit.report.impossible.contains(&(declared.id.0, index)) {
                variants.entry(declared.id).or_default().push(variant);
            }
        }
    }
    variants
}

fn declared_states<'a>(
    annotated: &AnnotatedType<'a>,
    variants: &VariantsByEnum<'a>,
    compiled: &Compiled,
) -> Vec<DeclaredState<'a>> {
    let record = annotated.record;
    let location_or_type = |place: &manifest::Place| compiled.location(place).unwrap_or(annotated.location);
    if let Some(values) = &record.values {
        let annotation = record.method_place.as_ref().map_or(annotated.location, location_or_type);
        let state_of =
            |name: &'a String| DeclaredState { name, location: location_of_value(name, annotation, compiled) };
        return values.iter().map(state_of).collect();
    }
    let guess = compiled.woven.plan.guesses.state_type(record.id);
    let variants = guess.and_then(|guess| variants.get(&guess.state_enum)).into_iter().flatten().copied();
    let variants = variants.unique_by(|variant| &variant.name);
    variants.map(|variant| DeclaredState { name: &variant.name, location: location_or_type(&variant.place) }).collect()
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
