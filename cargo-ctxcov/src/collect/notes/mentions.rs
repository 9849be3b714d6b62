//! Where one crate's source mentions each name: in a declaration, or in a macro call that may write one.

use crate::build::Unit;
use crate::source::{DeclarationId, Location, MacroCall, SourceFile, SourceId, Sources, Tokens};
use itertools::Itertools;
use std::collections::HashMap;
use std::ops::Range;

#[derive(Default)]
pub struct Mentions<'a> {
    declarations: HashMap<&'a str, Vec<DeclarationId>>,
    calls: HashMap<&'a str, Vec<ItemCall<'a>>>,
}

/// A macro call in the position of an item.
#[derive(Clone, Copy)]
pub struct ItemCall<'a> {
    pub call: &'a MacroCall,
    /// The bracket that opens its arguments.
    pub location: Location,
}

impl<'a> Mentions<'a> {
    pub fn new(unit: &Unit, sources: &'a Sources) -> Self {
        let names_by_macro = item_names_by_macro(sources);
        let mut mentions = Self::default();
        for file in unit.report.inputs.iter().filter_map(|path| sources.find(path)).unique() {
            mentions.add_declarations(file, &sources[file]);
            for call in sources[file].outline.macro_calls.iter().filter(|call| call.is_item) {
                let location = Location { file, offset: sources[file].tokens.start(call.arguments.start - 1) };
                let in_definition = names_by_macro.get(call.name.as_str()).into_iter().flatten().copied();
                for name in names_in_arguments(call, &sources[file]).chain(in_definition).unique() {
                    mentions.calls.entry(name).or_default().push(ItemCall { call, location });
                }
            }
        }
        mentions
    }

    fn add_declarations(&mut self, file: SourceId, source: &'a SourceFile) {
        for (index, declaration) in source.outline.declarations.iter().enumerate() {
            if let Some(name) = declaration.name.known() {
                self.declarations.entry(name).or_default().push(DeclarationId { file, index });
            }
        }
    }

    /// The declarations with this name. An impl is listed under the name of its type.
    pub fn declarations(&self, name: &str) -> &[DeclarationId] {
        self.declarations.get(name).map_or(&[], Vec::as_slice)
    }

    /// The calls that have the name in their arguments, or in the definition of their macro.
    pub fn calls(&self, name: &str) -> &[ItemCall<'a>] {
        self.calls.get(name).map_or(&[], Vec::as_slice)
    }
}

/// For each `macro_rules!` by name, the words in its body that may name an item missing from the outline. An example is
/// `helper` in `$keyword helper() {}`.
fn item_names_by_macro(sources: &Sources) -> HashMap<&str, Vec<&str>> {
    let mut by_macro: HashMap<_, Vec<_>> = HashMap::new();
    for SourceFile { tokens, outline, .. } in &sources.files {
        let is_in_outline = |index: usize| outline.declarations.iter().any(|known| known.keyword + 1 == index);
        for definition in &outline.macro_definitions {
            let body = tokens.index_at(definition.bytes.start)..tokens.index_at(definition.bytes.end);
            let names = possible_names(tokens, body).filter(|index| may_name_item(tokens, *index));
            let names = names.filter(|index| !is_in_outline(*index)).map(|index| tokens.at(index));
            by_macro.entry(definition.name.as_str()).or_default().extend(names);
        }
    }
    by_macro
}

/// The names in a call's arguments, except those inside a complete item that is passed as an argument.
fn names_in_arguments<'a>(call: &'a MacroCall, file: &'a SourceFile) -> impl Iterator<Item = &'a str> {
    let SourceFile { tokens, outline, .. } = file;
    let is_outside_items = |index: &usize| {
        let innermost = outline.declarations_at(tokens.start(*index)).next();
        innermost.is_none_or(|innermost| !call.arguments.contains(&outline.declarations[innermost].keyword))
    };
    possible_names(tokens, call.arguments.clone()).filter(is_outside_items).map(|index| tokens.at(index))
}

/// The words that could name a function or trait. These cannot: `.word`, `$word`, `word =`, `word:` and `word!`.
fn possible_names(tokens: &Tokens, range: Range<usize>) -> impl Iterator<Item = usize> {
    range.filter(|index| {
        let is_key_or_macro = matches!(tokens.at(index + 1), "=" | ":" | "!") && !tokens.spells(index + 1, "=>");
        tokens.word(*index).is_some() && !matches!(tokens.before(*index), "." | "$") && !is_key_or_macro
    })
}

/// Whether a word in a macro's definition is used as in `fn word`, `impl word`, `$keyword word` or `word for`.
fn may_name_item(tokens: &Tokens, index: usize) -> bool {
    matches!(tokens.before(index), "fn" | "impl")
        || tokens.at(index.wrapping_sub(2)) == "$"
        || tokens.at(index + 1) == "for"
}
