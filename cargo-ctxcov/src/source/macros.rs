//! What `macro_rules!` definitions do with their input, to judge where an attribute is safe.
//!
//! An attribute in the input of a macro that matches on `fn` breaks the call. In
//! the input of one that stringifies it changes a result, with no error at all.

use super::tokens::Tokens;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// The kinds of a rule's metavariables, by name.
pub type Fragments = HashMap<String, String>;

const ITEM_KEYWORDS: &[&str] = &["fn", "impl", "trait", "enum", "struct", "union"];
/// Macros from elsewhere whose input is text or tokens, not code of this crate.
const QUOTING: &[&str] = &["parse_quote", "parse_quote_spanned", "quote", "quote_spanned", "stringify"];
/// Macros from elsewhere that put their input, unchanged, where an expression stands.
const TRANSPARENT: &[&str] = &["assert_eq", "assert_ne", "cfg_if", "cfg_select", "select", "thread_local", "vec"];

#[derive(Debug)]
pub struct MacroDefinition {
    pub name: String,
    pub bytes: Range<usize>,
    pub is_exported: bool,
    /// Whether it writes `mod $name;`.
    pub declares_modules: bool,
    matched_keywords: BTreeSet<String>,
    /// The macros that it hands code to, and whether as loose tokens, which they can match on.
    handed_to: BTreeSet<(String, bool)>,
}

#[derive(Debug)]
pub struct MacroCall {
    pub name: String,
    pub arguments: Range<usize>,
    /// Whether it stands among items, and not in a function.
    pub is_item: bool,
}

/// The name and the arguments of the macro call whose name is there.
pub fn call_at(tokens: &Tokens, index: usize) -> Option<(&str, Range<usize>)> {
    const KEYWORDS: &[&str] = &["if", "while", "match", "return", "in", "break", "mut"];
    (tokens.at(index + 1) == "!" && !KEYWORDS.contains(&tokens.at(index)))
        .then(|| tokens.word(index).zip(tokens.inside(index + 2)))?
}

/// The matcher and the transcriber of each rule in a definition's body.
pub fn rules(tokens: &Tokens, body: &Range<usize>) -> Vec<(Range<usize>, Range<usize>)> {
    let groups: Vec<_> = tokens.siblings(body.start).filter_map(|index| tokens.inside(index)).collect();
    groups.chunks_exact(2).map(|rule| (rule[0].clone(), rule[1].clone())).collect()
}

pub fn fragments(tokens: &Tokens, matcher: Range<usize>) -> Fragments {
    let declarations = matcher.filter(|index| tokens.at(*index) == "$" && tokens.at(index + 2) == ":");
    declarations.map(|index| (tokens.at(index + 1).to_owned(), tokens.at(index + 3).to_owned())).collect()
}

impl MacroDefinition {
    pub fn read(tokens: &Tokens, name: &str, body: &Range<usize>, is_exported: bool) -> Self {
        let mut definition = Self {
            name: name.to_owned(),
            bytes: tokens.bytes(body),
            is_exported,
            declares_modules: body
                .clone()
                .any(|index| [tokens.at(index), tokens.at(index + 1), tokens.at(index + 3)] == ["mod", "$", ";"]),
            matched_keywords: BTreeSet::new(),
            handed_to: BTreeSet::new(),
        };
        for (matcher, transcriber) in rules(tokens, body) {
            let fragments = fragments(tokens, matcher.clone());
            let keywords = matcher.map(|index| tokens.at(index)).filter(|word| ITEM_KEYWORDS.contains(word));
            definition.matched_keywords.extend(keywords.map(str::to_owned));
            for (callee, arguments) in transcriber.filter_map(|index| call_at(tokens, index)) {
                let kinds = arguments
                    .filter(|index| tokens.before(*index) == "$")
                    .filter_map(|index| fragments.get(tokens.at(index)));
                let code = kinds.filter(|kind| ["block", "expr", "item", "stmt", "tt"].contains(&kind.as_str()));
                definition.handed_to.extend(code.map(|kind| (callee.to_owned(), kind == "tt")));
            }
        }
        definition
    }
}

/// All definitions in the workspace, by name. Namesakes are judged together.
pub struct Macros<'a>(HashMap<&'a str, Vec<&'a MacroDefinition>>);

/// What a call makes of an attribute on an item in its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tolerance {
    Accepts,
    Refuses,
    /// The item is not code at all.
    Quotes,
}

impl<'a> Macros<'a> {
    pub fn new(definitions: impl Iterator<Item = &'a MacroDefinition>) -> Self {
        Self(itertools::Itertools::into_group_map_by(definitions, |definition| definition.name.as_str()))
    }

    pub fn declares_modules(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|definitions| definitions.iter().any(|definition| definition.declares_modules))
    }

    pub fn tolerance(&self, call: &MacroCall, keyword: &str) -> Tolerance {
        let name = call.name.as_str();
        if !self.0.contains_key(name) {
            // Among items a strange macro nearly always passes its input on, and rustc says when it does not.
            return match name {
                _ if QUOTING.contains(&name) => Tolerance::Quotes,
                _ if call.is_item || TRANSPARENT.contains(&name) => Tolerance::Accepts,
                _ => Tolerance::Refuses,
            };
        }
        if self.refuses(name, keyword) { Tolerance::Refuses } else { Tolerance::Accepts }
    }

    /// Whether a macro of the workspace, or one that it hands its input to, turns that into text.
    pub fn stringifies(&self, name: &str) -> bool {
        self.0.contains_key(name) && self.refuses(name, "")
    }

    fn refuses(&self, name: &str, keyword: &str) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![(name, true)]);
        while let Some((name, as_tokens)) = pending.pop() {
            if name == "stringify" {
                return true;
            }
            if !seen.insert((name, as_tokens)) {
                continue;
            }
            for definition in self.0.get(name).into_iter().flatten() {
                if as_tokens && definition.matched_keywords.contains(keyword) {
                    return true;
                }
                pending
                    .extend(definition.handed_to.iter().map(|(callee, loose)| (callee.as_str(), as_tokens && *loose)));
            }
        }
        false
    }
}
