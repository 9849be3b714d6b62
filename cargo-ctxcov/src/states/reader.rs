//! What a set of states is read from, and what is known of an object in one of them.

use super::interpreter::{Knowledge, Value};
use super::shape::Shape;
use super::types::{Field, Types};
use super::uses::{Callee, FieldPath, UseFinder, Uses, members_after};
use crate::source::{DeclarationId, Tokens};
use ctxcov_protocol::states::{FILL_STATES, StateSource};
use itertools::Itertools;
use std::collections::BTreeSet;
use std::ops::Range;

/// Methods that only look at a standard collection or an `Option`.
pub const INSPECTING_METHODS: [&str; 5] = ["capacity", "is_empty", "is_none", "is_some", "len"];
/// The types whose [`INSPECTING_METHODS`] give the same answer until someone changes the value. `[` is an array.
const PLAIN_COLLECTIONS: [&str; 10] =
    ["[", "BTreeMap", "BTreeSet", "BinaryHeap", "HashMap", "HashSet", "LinkedList", "String", "Vec", "VecDeque"];

/// One set of a type's states, as the build has guessed it.
pub struct SetDefinition {
    pub owner: DeclarationId,
    pub source: StateSource,
    /// Of the method or field.
    pub name: String,
    /// One for each component.
    pub domains: Vec<Domain>,
}

/// The values of one component of a state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Enum(DeclarationId),
    Bool,
    /// Strings, or a type that the source does not show.
    Other,
}

pub struct Reader<'a> {
    types: &'a Types<'a>,
    definition: &'a SetDefinition,
    /// The parts of the object that the state is read from.
    pub places: BTreeSet<FieldPath>,
    /// Whether the state is read from plain data. It then changes only through a mutable borrow of those parts, and
    /// reading it never waits for a lock.
    pub is_stable: bool,
}

impl<'a> Reader<'a> {
    pub fn new(finder: &UseFinder<'a>, definition: &'a SetDefinition) -> Self {
        let types = finder.types;
        let stable = |place| Self { types, definition, places: [place].into(), is_stable: true };
        let names = match definition.source {
            StateSource::OwnVariant => return stable(FieldPath::new()),
            StateSource::Field => return stable(vec![definition.name.clone()]),
            StateSource::Method | StateSource::GeneratedMethod => vec![definition.name.as_str()],
            StateSource::Fill => vec!["is_empty", "is_full"],
        };
        let getters = names.into_iter().flat_map(|name| types.getters_named(definition.owner, name));
        let direct = Uses { callees: getters.map(Callee::method).collect(), ..Uses::default() };
        let Uses { mut places, callees } = finder.with_callees(direct);
        // A state function that is not found, or mentions no field, may depend on anything.
        if places.is_empty() {
            places.insert(FieldPath::new());
        }
        let is_followed = types.is_enum(definition.owner) || !places.contains(&FieldPath::new());
        let is_followed = is_followed && !callees.is_empty();
        let is_stable = is_followed
            && callees.iter().all(|callee| only_inspects(finder, callee))
            && !reads_through_mutable_reference(types, definition.owner, &places);

        Self { types, definition, places, is_stable }
    }

    /// Each state, as the names of its components. Empty if the source does not show them all.
    pub fn states(&self) -> impl Iterator<Item = Vec<String>> + use<> {
        let names_in = |domain: &Domain| match domain {
            _ if self.definition.source == StateSource::Fill => FILL_STATES.to_vec(),
            Domain::Enum(id) => self.types.variants(*id).iter().map(|variant| variant.name).collect(),
            Domain::Bool => vec!["false", "true"],
            Domain::Other => Vec::new(),
        };
        let names =
            self.definition.domains.iter().map(|domain| names_in(domain).into_iter().map(str::to_owned).collect_vec());
        names.collect_vec().into_iter().multi_cartesian_product()
    }

    /// What holds of an object in `state`, until something changes [`Self::places`].
    pub fn knowledge(&self, state: &[String]) -> Knowledge {
        let SetDefinition { owner, source, name, .. } = self.definition;
        let mut knowledge = Knowledge::default();
        match source {
            _ if !self.is_stable => {}
            StateSource::OwnVariant => knowledge.places.push((FieldPath::new(), self.component(0, &state[0]))),
            StateSource::Field => {
                let field = self.types.fields(*owner).into_iter().filter(|field| field.name == *name).exactly_one();
                let value = field.ok().and_then(|field| self.value(*owner, field.type_tokens, state));
                knowledge.places.extend(value.map(|value| (vec![name.clone()], value)));
            }
            StateSource::Method => self.add_state_function(state, &mut knowledge),
            StateSource::GeneratedMethod => {}
            StateSource::Fill => {
                let [empty, _, full] = FILL_STATES;
                knowledge.results.push(("is_empty".to_owned(), Value::Bool(state[0] == empty)));
                // A container without room is both empty and full.
                if state[0] != empty {
                    knowledge.results.push(("is_full".to_owned(), Value::Bool(state[0] == full)));
                }
            }
        }
        knowledge
    }

    /// The state function's result is known. If it only returns fields, as `self.phase` does, so are those.
    fn add_state_function(&self, state: &[String], knowledge: &mut Knowledge) {
        let SetDefinition { owner, name, .. } = self.definition;
        let [method] = self.types.methods_named(*owner, name)[..] else { return };
        let return_type = self.types.sources.function(method).map(|function| function.return_type.clone());
        let Some(value) = self.value(method, return_type.unwrap_or_default(), state) else { return };
        knowledge.results.push((name.clone(), value.clone()));

        let tokens = self.types.tokens(method);
        let body = self.types.sources.body(method);
        let tail = body.start + 1..body.end - 1;
        let is_tuple = tokens.at(tail.start) == "(" && tokens.after(tail.start) == tail.end;
        let parts = match value {
            Value::Tuple(values) if is_tuple => {
                tokens.list(tail.start + 1..tail.end - 1).into_iter().zip(values).collect()
            }
            value => vec![(tail, value)],
        };
        let returned_places = parts.into_iter().filter_map(|(part, value)| Some((as_place(tokens, part)?, value)));
        knowledge.places.extend(returned_places);
    }

    /// `state`, as a value of the type that is written in `at`. `None` if an alias could hide an `Option` in that type.
    fn value(&self, at: DeclarationId, type_tokens: Range<usize>, state: &[String]) -> Option<Value> {
        let shape = Shape::of(self.types.tokens(at), type_tokens);
        let mut values = Vec::new();
        for (index, (component, domain)) in shape.components.iter().zip(&self.definition.domains).enumerate() {
            let declared_name = match domain {
                Domain::Enum(id) => self.types.sources[*id].name.known()?,
                Domain::Bool | Domain::Other => "bool",
            };
            let value = (component.name == declared_name).then(|| self.component(index, &state[index]))?;
            values.push(if component.is_optional { Value::some(value) } else { value });
        }
        let value = values.into_iter().exactly_one().unwrap_or_else(|values| Value::Tuple(values.collect()));
        Some(if shape.is_optional { Value::some(value) } else { value })
    }

    fn component(&self, index: usize, name: &str) -> Value {
        match self.definition.domains[index] {
            Domain::Enum(id) => Value::variant(id, name),
            Domain::Bool => Value::Bool(name == "true"),
            Domain::Other => Value::Unknown,
        }
    }
}

/// The place, if the expression is just `self.a.b`, a reference to it, or a copy of it.
fn as_place(tokens: &Tokens, expression: Range<usize>) -> Option<FieldPath> {
    let text = expression.clone().map(|index| tokens.at(index)).join("");
    let object = expression.clone().find(|index| !matches!(tokens.at(*index), "&" | "*"))?;
    let (path, _) = members_after(tokens, object);
    let place = std::iter::once("self").chain(path.iter().map(String::as_str)).join(".");
    let rest = text.trim_start_matches(['&', '*']).strip_prefix(&place)?;
    matches!(rest, "" | ".clone()" | ".as_ref()").then_some(path)
}

/// Whether a function calls nothing but constructors, its object's other methods, and methods that inspect a field.
fn only_inspects(finder: &UseFinder, callee: &Callee) -> bool {
    let types = finder.types;
    let tokens = types.tokens(callee.function);
    let fields = types.fields(finder.owner);
    let field_before = |name: usize| {
        let is_of_object = tokens.at(name.wrapping_sub(4)) == callee.object && tokens.before(name) == ".";
        fields.iter().find(|field| is_of_object && field.name == tokens.at(name - 2))
    };
    let is_harmless_call = |name: usize| match tokens.at(name) {
        "if" | "match" | "return" | "in" | "let" => true,
        word if word.starts_with(char::is_uppercase) => true,
        word if tokens.at(name.wrapping_sub(2)) == callee.object => !types.getters_named(finder.owner, word).is_empty(),
        "clone" | "as_ref" => field_before(name).is_some_and(|field| is_plain_enum(types, finder.owner, field)),
        word => {
            INSPECTING_METHODS.contains(&word)
                && field_before(name).is_some_and(|field| is_plain_collection(types, finder.owner, field))
        }
    };
    !types.sources[callee.function].is_in_macro()
        && types.sources.body(callee.function).all(|index| match (tokens.word(index), tokens.at(index + 1)) {
            (Some("unsafe"), _) => false,
            (Some(_), "(") => is_harmless_call(index),
            (Some(word), "!") if tokens.inside(index + 2).is_some() => matches!(word, "matches" | "if" | "return"),
            // The `>` of `f::<T>()`.
            (None, "(") => tokens.at(index) != ">" || tokens.spells(index - 1, "=>"),
            _ => true,
        })
}

fn is_plain_collection(types: &Types, owner: DeclarationId, field: &Field) -> bool {
    let shape = Shape::of(types.tokens(owner), field.type_tokens.clone());
    let name = shape.components[0].name;
    shape.is_optional || (PLAIN_COLLECTIONS.contains(&name) && types.named(name, owner).is_empty())
}

fn is_plain_enum(types: &Types, owner: DeclarationId, field: &Field) -> bool {
    let shape = Shape::of(types.tokens(owner), field.type_tokens.clone());
    types.named(shape.components[0].name, owner).iter().any(|id| types.is_enum(*id))
}

/// Merely passing such a field on lets the callee change what it points to.
fn reads_through_mutable_reference(types: &Types, owner: DeclarationId, places: &BTreeSet<FieldPath>) -> bool {
    let is_read = |field: &&Field| places.iter().any(|place| place.first() == Some(&field.name));
    let fields = types.fields(owner);
    fields
        .iter()
        .filter(is_read)
        .any(|field| field.type_tokens.clone().any(|index| types.tokens(owner).at(index) == "mut"))
}
