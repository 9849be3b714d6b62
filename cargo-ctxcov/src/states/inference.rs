//! `--infer-states`: chooses states for the structs that have no `state` attribute.

use super::shape::Shape;
use super::types::{Field, Types};
use super::uses::members_after;
use crate::source::{DeclarationId, Item, Tokens};
use ctxcov_protocol::states::StateSource;
use itertools::Itertools;
use std::cmp::Reverse;

/// A field whose name or type ends in one of these is preferred to the other enum fields of its struct.
const STATE_NAMES: [&str; 5] = ["state", "phase", "status", "stage", "mode"];

const LOCKING_METHODS: [&str; 3] = ["lock", "read", "write"];

pub struct Inferred {
    /// A field, or `is_empty` and `is_full`.
    pub source: StateSource,
    /// The field. For `is_empty` and `is_full`, the one whose impl has the stricter bounds.
    pub name: String,
}

/// `None` if the declaration is no struct, has an attribute, or has nothing to infer states from.
pub fn infer(types: &Types, id: DeclarationId) -> Option<Inferred> {
    let declaration = &types.sources[id];
    let has_no_attribute = matches!(&declaration.item, Item::Type { states, .. } if states.is_empty());
    if !has_no_attribute || !types.is_struct(id) || types.methods(id).is_empty() || is_packed(types, id) {
        return None;
    }
    from_enum_field(types, id).or_else(|| from_fill(types, id).filter(|_| !calls_itself_under_lock(types, id)))
}

/// Whether the type would have the states of `is_empty` and `is_full`, but for the danger of a deadlock.
pub fn fill_could_deadlock(types: &Types, id: DeclarationId) -> bool {
    from_fill(types, id).is_some() && calls_itself_under_lock(types, id)
}

/// Whether a method takes a lock and later calls a public one, whose entry would read the state under that lock.
fn calls_itself_under_lock(types: &Types, id: DeclarationId) -> bool {
    let is_public = |method: &DeclarationId| types.sources.function(*method).is_some_and(|each| each.has_visibility);
    types.methods(id).iter().any(|method| {
        let tokens = types.tokens(*method);
        // `read` and `write` with an argument are those of I/O.
        let takes_lock = |index: &usize| {
            LOCKING_METHODS.contains(&tokens.at(*index))
                && tokens.inside(index + 1).is_some_and(|inside| inside.is_empty())
        };
        let mut after_lock = types.sources.body(*method).skip_while(|index| !takes_lock(index));
        after_lock.any(|index| match (tokens.at(index), members_after(tokens, index)) {
            ("self", (path, Some(name))) => path.is_empty() && types.methods_named(id, name).iter().any(is_public),
            _ => false,
        })
    })
}

/// No reference to a field of such a struct may be made.
fn is_packed(types: &Types, id: DeclarationId) -> bool {
    types.sources.tokens_before_keyword(id).any(|index| types.tokens(id).at(index) == "packed")
}

/// Of several enum fields that are assigned, the likeliest state machine is the one that most methods mention.
fn from_enum_field(types: &Types, id: DeclarationId) -> Option<Inferred> {
    let methods = product_methods(types, id);
    let mut candidates = Vec::new();
    for field in types.fields(id).into_iter().filter(|field| is_enum_field(types, id, field)) {
        let mentions = methods.iter().map(|method| (types.tokens(*method), mentions(types, *method, &field.name)));
        let mentions = mentions.filter(|(_, indices)| !indices.is_empty()).collect_vec();
        if mentions.iter().any(|(tokens, indices)| indices.iter().any(|index| is_assigned(tokens, *index))) {
            candidates.push(((name_rank(types, id, &field), Reverse(mentions.len())), field.name));
        }
    }
    let (_, name) = candidates.into_iter().min_by_key(|(rank, _)| *rank)?;
    Some(Inferred { source: StateSource::Field, name })
}

/// Lower for a field that is more clearly named as a state. The name of its type counts too, as in `st: State`.
fn name_rank(types: &Types, owner: DeclarationId, field: &Field) -> [usize; 2] {
    let type_name = Shape::of(types.tokens(owner), field.type_tokens.clone()).components[0].name.to_lowercase();
    let position = |name: &str| STATE_NAMES.iter().position(|word| name.ends_with(word)).unwrap_or(STATE_NAMES.len());
    let of_field = position(&field.name);
    [of_field.min(position(&type_name)), of_field]
}

fn product_methods(types: &Types, id: DeclarationId) -> Vec<DeclarationId> {
    types.methods(id).iter().copied().filter(|method| !types.sources.is_test_function(*method)).collect()
}

fn is_enum_field(types: &Types, owner: DeclarationId, field: &Field) -> bool {
    let shape = Shape::of(types.tokens(owner), field.type_tokens.clone());
    let [component] = shape.components.as_slice() else { return false };
    let has_variants = |id: &DeclarationId| types.variants(*id).len() > 1;
    !shape.is_optional && types.named(component.name, owner).iter().any(has_variants)
}

/// The index of the `self` of each `self.field` in a method.
fn mentions(types: &Types, method: DeclarationId, field: &str) -> Vec<usize> {
    let tokens = types.tokens(method);
    let is_mention = |index: &usize| tokens.at(*index) == "self" && members_after(tokens, *index).0 == [field];
    types.sources.body(method).filter(is_mention).collect()
}

/// `self.field = ..`, or `mem::replace(&mut self.field, ..)` and its like.
fn is_assigned(tokens: &Tokens, object: usize) -> bool {
    let after_field = object + 3;
    let has_equals =
        tokens.at(after_field) == "=" && !tokens.spells(after_field, "==") && !tokens.spells(after_field, "=>");
    let callee = tokens.at(object.wrapping_sub(4));
    has_equals || (tokens.before(object) == "mut" && matches!(callee, "replace" | "take" | "swap"))
}

fn from_fill(types: &Types, id: DeclarationId) -> Option<Inferred> {
    let methods = [own_predicate(types, id, "is_empty")?, own_predicate(types, id, "is_full")?];
    let header_length = |method: &DeclarationId| {
        let tokens = types.tokens(*method);
        let keyword = types.sources.parent(*method).map_or(0, |parent| types.sources[parent].keyword);
        tokens.siblings(keyword).take_while(|index| tokens.at(*index) != "{").count()
    };
    let in_stricter_impl = methods.into_iter().max_by_key(header_length)?;
    Some(Inferred { source: StateSource::Fill, name: types.sources[in_stricter_impl].name.known()?.to_owned() })
}

/// The type's only inherent `fn name(&self) -> bool`.
fn own_predicate(types: &Types, id: DeclarationId, name: &str) -> Option<DeclarationId> {
    let sources = types.sources;
    let is_predicate = |method: &DeclarationId| {
        let parent = sources.parent(*method).map(|parent| &sources[parent].item);
        let returned = sources.function(*method).map(|function| types.tokens(*method).at(function.return_type.start));
        let is_plain = ["async", "unsafe"].iter().all(|word| sources.qualifier(*method, word).is_none());
        matches!(parent, Some(Item::Impl { implemented: None, .. })) && returned == Some("bool") && is_plain
    };
    let candidates = types.getters_named(id, name).into_iter().filter(is_predicate);
    candidates.filter(|method| !sources.is_test_function(*method)).exactly_one().ok()
}
