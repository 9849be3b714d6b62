//! Which `const fn`s the compiler may call. A switch does nothing there.
//!
//! It goes by names. A wrong yes costs only time, and the build finds out a wrong no.

use crate::source::{self, DeclarationId, Name, SourceId, Sources, Tokens};
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

/// `known` are functions that the compiler was seen to run.
pub fn evaluated_functions(sources: &Sources, known: Vec<DeclarationId>) -> BTreeSet<DeclarationId> {
    let is_const = |id: &DeclarationId| sources.is_const_fn(*id);
    let by_name = sources
        .product_declarations()
        .map(|(id, _)| id)
        .filter(is_const)
        .into_group_map_by(|id| sources[*id].name.known());
    if by_name.is_empty() {
        return known.into_iter().collect();
    }
    let definitions = sources.ids().flat_map(|file| {
        sources[file]
            .outline
            .macro_definitions
            .iter()
            .map(move |definition| (definition.name.as_str(), (file, &definition.bytes)))
    });
    let mut macros: HashMap<_, _> = definitions.into_group_map();
    let aliases: HashMap<_, _> = sources
        .files
        .iter()
        .flat_map(|file| &file.outline.aliases)
        .map(|(alias, name)| (alias.as_str(), name.as_str()))
        .collect();

    let mut pending: Vec<_> = sources
        .ids()
        .flat_map(|file| constant_contexts(&sources[file].tokens).into_iter().map(move |range| (file, range)))
        .collect();
    let mut evaluated = BTreeSet::new();
    let token_range = |file: SourceId, bytes: &Range<usize>| {
        (file, sources[file].tokens.index_at(bytes.start)..sources[file].tokens.index_at(bytes.end))
    };
    // A macro supplies the names of these, so any call may be theirs.
    let mut called: Vec<_> = by_name
        .get(&None)
        .into_iter()
        .flatten()
        .chain(in_doctests(sources).iter().filter_map(|word| by_name.get(&Some(word))).flatten())
        .copied()
        .chain(known)
        .collect();
    loop {
        pending.extend(
            called
                .drain(..)
                .filter(|id| evaluated.insert(*id))
                .map(|id| token_range(id.file, &(sources.keyword(id).offset..sources[id].bytes.end))),
        );
        let Some((file, range)) = pending.pop() else { return evaluated };
        let tokens = &sources[file].tokens;
        for (index, word) in range.filter_map(|index| Some((index, tokens.word(index)?))) {
            if tokens.at(index + 1) == "!" {
                pending.extend(macros.remove(word).into_iter().flatten().map(|(file, bytes)| token_range(file, bytes)));
            } else if (tokens.at(index + 1) == "(" || tokens.spells(index + 1, "::<")) && tokens.before(index) != "fn" {
                let qualifier = (tokens.before(index) == ":")
                    .then(|| tokens.word(index.wrapping_sub(3)))
                    .flatten()
                    .filter(|_| tokens.at(index.wrapping_sub(4)) != "$");
                let namesakes = [Some(&word), aliases.get(word)]
                    .into_iter()
                    .flatten()
                    .filter_map(|name| by_name.get(&Some(name)))
                    .flatten();
                called.extend(namesakes.filter(|id| {
                    qualifier
                        .is_none_or(|qualifier| aliases.contains_key(qualifier) || may_own(sources, **id, qualifier))
                }));
            }
        }
    }
}

/// Whether `qualifier::function` may be this function.
fn may_own(sources: &Sources, function: DeclarationId, qualifier: &str) -> bool {
    let owner = sources[function].parent.map(|index| &sources[DeclarationId { index, ..function }].name);
    qualifier == "Self"
        || !qualifier.starts_with(char::is_uppercase)
        || owner.is_some_and(|owner| *owner == Name::Variable || owner.known() == Some(qualifier))
}

/// The ranges of tokens that the compiler evaluates, in tests too.
fn constant_contexts(tokens: &Tokens) -> Vec<Range<usize>> {
    let contexts = (0..tokens.len()).filter_map(|index| match tokens.at(index) {
        "const" if tokens.at(index + 1) == "{" => tokens.inside(index + 1),
        "const" | "static"
            if !["'", "*"].contains(&tokens.before(index))
                && (2..=3).any(|ahead| tokens.at(index + ahead) == ":")
                && tokens.at(index + 1) != "fn" =>
        {
            Some(index..tokens.siblings(index).find(|index| tokens.at(*index) == ";").unwrap_or(index))
        }
        "enum" => Some(index..source::end_of(tokens, index)),
        // The length of an array, and a const argument.
        "[" if tokens.at(index.wrapping_sub(2)) != "vec" => tokens
            .siblings(index + 1)
            .find(|index| tokens.at(*index) == ";")
            .map(|semicolon| semicolon..tokens.after(index)),
        "{" if tokens.before(index) == "<"
            || tokens.before(index) == "," && [",", ">"].contains(&tokens.at(tokens.after(index))) =>
        {
            tokens.inside(index)
        }
        _ => None,
    });
    contexts.collect()
}

/// The words on the lines of doc comments that declare a constant.
fn in_doctests(sources: &Sources) -> HashSet<&str> {
    let lines = sources
        .files
        .iter()
        .flat_map(|file| file.tokens.text.as_str().lines())
        .filter_map(|line| line.trim_start().strip_prefix("///").or_else(|| line.strip_prefix("//!")));
    let constants = lines.filter(|line| (line.contains("const ") || line.contains("static ")) && line.contains('='));
    constants.flat_map(|line| line.split(|character: char| !character.is_alphanumeric() && character != '_')).collect()
}
