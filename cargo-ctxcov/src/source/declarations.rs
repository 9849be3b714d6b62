//! Recognises functions, impls, traits and types among tokens, a macro's `$variables` included.

use super::macros::{self, Fragments};
use super::outline::{Function, Item, Name, Outline, StateAnnotation};
use super::tokens::{Kind, Tokens};
use super::{attributes, extent};
use std::ops::Range;

pub struct Found {
    pub item: Item,
    pub name: Name,
    pub tokens: Range<usize>,
}

/// The declaration whose keyword is there, if it is one.
pub fn read(tokens: &Tokens, keyword: usize, fragments: &Fragments, outline: &Outline) -> Option<Found> {
    if !matches!(tokens.at(keyword), "fn" | "impl" | "trait" | "enum" | "struct" | "union") {
        return None;
    }
    let start = extent::item_start(tokens, keyword, fragments);
    let last = last_token(tokens, keyword, fragments)?;
    let range = start..tokens.after(last);
    let has_body = tokens.at(last) != ";";
    let (item, name) = match tokens.at(keyword) {
        "fn" if has_body => (Item::Function(function(tokens, start, keyword, last)), name_at(tokens, keyword + 1)?),
        // Anywhere else `impl` starts a type.
        "impl" if has_body && starts_item(tokens, start) => impl_header(tokens, keyword, last, outline),
        "trait" if has_body => (Item::Trait { may_provide: may_provide(tokens, last) }, name_at(tokens, keyword + 1)?),
        "enum" | "struct" | "union" if starts_item(tokens, start) => {
            let item =
                Item::Type { is_enum: tokens.at(keyword) == "enum", state: state_annotation(tokens, start, outline) };
            (item, name_at(tokens, keyword + 1)?)
        }
        _ => return None,
    };
    Some(Found { item, name, tokens: range })
}

fn starts_item(tokens: &Tokens, start: usize) -> bool {
    let before = start.wrapping_sub(1);
    match (tokens.kind(before), tokens.at(before)) {
        (None | Some(Kind::Doc), _) | (_, ";" | "{" | "}" | "]") => true,
        (_, "(" | "[") => matches!(tokens.before(before), "$" | "!" | ">"),
        (_, "*" | "?" | "+") => tokens.before(before) == ")",
        _ => tokens.before(before) == "$",
    }
}

/// The body's opening brace, the name of a `$body`, the end of a `$($rest)*`, or the final `;`.
fn last_token(tokens: &Tokens, keyword: usize, fragments: &Fragments) -> Option<usize> {
    let starts_next_item = |index: usize| {
        matches!(tokens.at(index), "fn" | "pub" | "#") && [tokens.at(index), tokens.at(index + 1)] != ["fn", "("]
    };
    let is_last = |index: usize| tokens.siblings(index + 1).next().is_none_or(starts_next_item);
    let fragment =
        |name: usize| fragments.get(tokens.at(name)).filter(|_| tokens.before(name) == "$").map(String::as_str);
    tokens.outside_angles(keyword + 1).take_while(|index| !starts_next_item(*index)).find(|&index| {
        match tokens.at(index) {
            ";" | "{" => true,
            "*" | "+" => tokens.before(index) == ")" && fragment(index - 2) == Some("tt") && is_last(index),
            _ => fragment(index) == Some("block") || fragment(index) == Some("tt") && is_last(index),
        }
    })
}

/// `[<a $b>]` is a name that the `paste` macro makes.
fn name_at(tokens: &Tokens, index: usize) -> Option<Name> {
    match tokens.at(index) {
        "$" | "[" => Some(Name::Variable),
        _ => tokens.word(index).map(|name| Name::Known(name.to_owned())),
    }
}

fn function(tokens: &Tokens, start: usize, keyword: usize, body: usize) -> Function {
    let is_parameter_list = |index: &usize| tokens.at(*index) == "(" && tokens.before(*index) != "$";
    let parameters = tokens.outside_angles(keyword + 1).take_while(|index| *index < body).find(is_parameter_list);
    let parameters = parameters.and_then(|index| tokens.inside(index)).unwrap_or(body..body);
    let mut first_pattern = parameters.clone().take_while(|index| !matches!(tokens.at(*index), ":" | ","));
    let return_type = (parameters.end..body).take_while(|index| tokens.at(*index) != "where");
    Function {
        landmarks: [tokens.start(keyword + 1), tokens.start(body)],
        has_receiver: first_pattern.any(|index| tokens.at(index) == "self"),
        has_parameters: !parameters.is_empty(),
        has_visibility: tokens
            .siblings(start)
            .take_while(|index| *index < keyword)
            .any(|index| tokens.at(index) == "pub"),
        returns: return_type.filter_map(|index| tokens.word(index)).map(str::to_owned).collect(),
    }
}

fn impl_header(tokens: &Tokens, keyword: usize, body: usize, outline: &Outline) -> (Item, Name) {
    let header = tokens.outside_angles(keyword + 1).take_while(|index| *index < body && tokens.at(*index) != "where");
    let header: Vec<_> = header.collect();
    let divide = header.iter().position(|index| tokens.at(*index) == "for" && tokens.at(index + 1) != "<");
    let (trait_path, self_type) = header.split_at(divide.unwrap_or(0));
    let root = trait_path.iter().find_map(|index| tokens.word(*index)).unwrap_or_default();
    let is_standard_trait =
        ["std", "core", "alloc"].contains(&root) || outline.standard_imports.iter().any(|name| name == root);
    // In `impl $($header)* {}`, the `for` is out of sight too.
    let is_repetition = |index: &usize| tokens.before(*index) == "$" && tokens.at(*index) == "(";
    let is_open = header.iter().rfind(|index| !matches!(tokens.at(**index), "*" | "+")).is_some_and(is_repetition);
    let implemented = divide.map(|_| last_name(tokens, trait_path)).or(is_open.then_some(Name::Variable));
    (Item::Impl { implemented, is_standard_trait }, last_name(tokens, &self_type[usize::from(divide.is_some())..]))
}

/// The last segment of a path, whose generic arguments are left out already.
fn last_name(tokens: &Tokens, path: &[usize]) -> Name {
    match path.iter().rev().find(|index| !matches!(tokens.at(**index), "*" | "?" | "+" | ":")) {
        Some(&last) if tokens.before(last) == "$" || tokens.at(last + 1) == "<" && tokens.at(last) == "[" => {
            Name::Variable
        }
        Some(&last) => tokens.word(last).map_or(Name::Nameless, |name| Name::Known(name.to_owned())),
        None => Name::Nameless,
    }
}

fn may_provide(tokens: &Tokens, body: usize) -> bool {
    tokens.inside(body).is_none()
        || tokens
            .siblings(body + 1)
            .any(|index| matches!(tokens.at(index), "{" | "$") || macros::call_at(tokens, index).is_some())
}

fn state_annotation(tokens: &Tokens, start: usize, outline: &Outline) -> Option<StateAnnotation> {
    let attributes = attributes::starting_at(tokens, start);
    let state =
        attributes.iter().find(|attribute| attribute.annotation(&outline.annotation_imports) == Some("state"))?;
    Some(StateAnnotation {
        method: (!state.arguments.is_empty()).then(|| name_at(tokens, state.arguments.start).unwrap_or(Name::Nameless)),
        has_values: tokens.list(state.arguments.clone()).len() > 1,
    })
}
