//! What `macro_rules!` definitions do with their input, to judge where it is safe to add an attribute.
//!
//! If a macro's pattern is `fn $name:ident ...`, an attribute before `fn` makes the call fail to match. If a macro
//! passes its input to `stringify!`, an attribute changes the string, and no error says so.

use super::tokens::Tokens;
use ctxcov_protocol::known_macros::{AddedTokens, Input, KnownMacro};
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// The fragment specifier of each metavariable in a rule: `$body:block` maps `body` to `block`.
pub type Fragments = HashMap<String, String>;

const ITEM_KEYWORDS: &[&str] = &["fn", "impl", "trait", "enum", "struct", "union"];
/// The fragment specifiers whose input can have an item in it.
const CODE_FRAGMENTS: &[&str] = &["block", "expr", "item", "stmt", "tt"];

/// A `macro_rules!` item.
#[derive(Debug)]
pub struct MacroDefinition {
    pub name: String,
    /// The bytes of the rules, without the brackets around them.
    pub bytes: Range<usize>,
    pub is_exported: bool,
    /// Whether the macro writes `mod $name;`.
    pub declares_modules: bool,
    /// The [`ITEM_KEYWORDS`] that stand in its patterns.
    matched_keywords: BTreeSet<String>,
    /// The macros to which this macro passes code from its input, and in what form.
    forwards_to: BTreeSet<(String, InputForm)>,
}

/// How code arrives at a macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum InputForm {
    /// As one parsed fragment, such as an `$item`. A pattern cannot match the tokens inside it.
    Fragment,
    /// As plain tokens, which a pattern can match.
    Tokens,
}

#[derive(Debug)]
pub struct MacroCall {
    /// The last segment of the macro's path.
    pub name: String,
    /// The token indices between the brackets.
    pub arguments: Range<usize>,
    /// Whether the call stands among items, and not in a function or an expression.
    pub is_item: bool,
}

/// `(matcher) => { transcriber }`, each as the token indices between its brackets.
pub struct Rule {
    pub matcher: Range<usize>,
    pub transcriber: Range<usize>,
}

/// The name and the arguments of the macro call whose name is at `index`.
pub fn call_at(tokens: &Tokens, index: usize) -> Option<(&str, Range<usize>)> {
    // `if !(a)` looks like a call of `if!`.
    const KEYWORDS: &[&str] = &["if", "while", "match", "return", "in", "break", "mut"];
    if tokens.at(index + 1) != "!" || KEYWORDS.contains(&tokens.at(index)) {
        return None;
    }
    let name = tokens.word(index)?;
    let arguments = tokens.inside(index + 2)?;
    Some((name, arguments))
}

/// The rules in a definition's body.
pub fn rules(tokens: &Tokens, body: &Range<usize>) -> impl Iterator<Item = Rule> {
    let groups = tokens.siblings(body.start).filter_map(|index| tokens.inside(index));
    groups.tuples().map(|(matcher, transcriber)| Rule { matcher, transcriber })
}

/// Reads each `$name:specifier` in a matcher.
pub fn fragments(tokens: &Tokens, matcher: Range<usize>) -> Fragments {
    let dollars = matcher.filter(|index| tokens.at(*index) == "$" && tokens.at(index + 2) == ":");
    dollars.map(|dollar| (tokens.at(dollar + 1).to_owned(), tokens.at(dollar + 3).to_owned())).collect()
}

impl MacroDefinition {
    /// Reads the rules in `body`. `attribute_paths` are those of the attributes before `macro_rules!`.
    pub fn read<'a>(
        tokens: &Tokens,
        name: &str,
        body: &Range<usize>,
        mut attribute_paths: impl Iterator<Item = &'a [&'a str]>,
    ) -> Self {
        let declares_module =
            |index: usize| tokens.at(index) == "mod" && tokens.at(index + 1) == "$" && tokens.at(index + 3) == ";";
        let mut definition = Self {
            name: name.to_owned(),
            bytes: tokens.bytes(body),
            is_exported: attribute_paths.any(|path| path == ["macro_export"]),
            declares_modules: body.clone().any(declares_module),
            matched_keywords: BTreeSet::new(),
            forwards_to: BTreeSet::new(),
        };
        for rule in rules(tokens, body) {
            definition.add_rule(tokens, rule);
        }
        definition
    }

    fn add_rule(&mut self, tokens: &Tokens, rule: Rule) {
        let fragments = fragments(tokens, rule.matcher.clone());
        let keywords = rule.matcher.map(|index| tokens.at(index)).filter(|word| ITEM_KEYWORDS.contains(word));
        self.matched_keywords.extend(keywords.map(str::to_owned));

        for (callee, arguments) in rule.transcriber.filter_map(|index| call_at(tokens, index)) {
            let metavariables = arguments.filter(|index| tokens.before(*index) == "$");
            let specifiers = metavariables.filter_map(|index| fragments.get(tokens.at(index)));
            for specifier in specifiers.filter(|specifier| CODE_FRAGMENTS.contains(&specifier.as_str())) {
                let form = if specifier == "tt" { InputForm::Tokens } else { InputForm::Fragment };
                self.forwards_to.insert((callee.to_owned(), form));
            }
        }
    }
}

/// All macro definitions in the workspace, by name.
/// Paths are not resolved, so a call is checked against every definition of that name.
pub struct Macros<'a>(HashMap<&'a str, Vec<&'a MacroDefinition>>);

/// What happens if an item in a macro's input gains an attribute. Ordered from most to least tolerant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tolerance {
    /// The macro passes the attribute on with the item.
    Accepts,
    /// The call may fail to compile, or give another result.
    Refuses,
    /// The item is not code of this crate at all, as in `quote!`.
    Quotes,
}

impl<'a> Macros<'a> {
    pub fn new(definitions: impl Iterator<Item = &'a MacroDefinition>) -> Self {
        Self(definitions.into_group_map_by(|definition| definition.name.as_str()))
    }

    pub fn declares_modules(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|definitions| definitions.iter().any(|definition| definition.declares_modules))
    }

    /// What happens if an item in the call's input gains an attribute. `keyword` is the item's keyword, such as `fn`.
    pub fn tolerance(&self, call: &MacroCall, keyword: &str) -> Tolerance {
        let name = call.name.as_str();
        let known = KnownMacro::named(name);
        if self.0.contains_key(name) {
            if self.refuses(name, Some(keyword)) { Tolerance::Refuses } else { Tolerance::Accepts }
        } else if known.input == Input::Quoted {
            Tolerance::Quotes
        } else if call.is_item || known.added_tokens == AddedTokens::PassedOn {
            // An unknown macro among items nearly always passes its input on. If not, rustc reports an error.
            Tolerance::Accepts
        } else {
            Tolerance::Refuses
        }
    }

    /// Whether a macro of the workspace passes its input to `stringify!`, directly or through other macros.
    pub fn stringifies(&self, name: &str) -> bool {
        self.0.contains_key(name) && self.refuses(name, None)
    }

    /// Whether the input of the macro `name` can reach `stringify!`, or a pattern that has `keyword` in it.
    fn refuses(&self, name: &str, keyword: Option<&str>) -> bool {
        let mut seen = BTreeSet::new();
        let mut pending = vec![(name, InputForm::Tokens)];
        while let Some((name, form)) = pending.pop() {
            if name == "stringify" {
                return true;
            }
            if !seen.insert((name, form)) {
                continue;
            }
            for definition in self.0.get(name).into_iter().flatten() {
                let matches_keyword = keyword.is_some_and(|keyword| definition.matched_keywords.contains(keyword));
                if matches_keyword && form == InputForm::Tokens {
                    return true;
                }
                for (callee, forwarded_form) in &definition.forwards_to {
                    // A parsed fragment stays opaque to patterns, even if it is then passed on as a `tt`.
                    let form = if form == InputForm::Fragment { form } else { *forwarded_form };
                    pending.push((callee.as_str(), form));
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::library;

    const DEFINITIONS: &str = "
        macro_rules! passes_on { ($item:item) => { $item } }
        macro_rules! matches_fn { (fn $name:ident() {}) => {} }
        macro_rules! forwards_tokens { ($($token:tt)*) => { matches_fn!($($token)*); } }
        macro_rules! forwards_item { ($item:item) => { forwards_tokens!($item); } }
        macro_rules! prints { ($item:item) => { stringify!($item) } }
        macro_rules! forwards_to_prints { ($item:item) => { prints!($item) } }
        macro_rules! recurses { ($($token:tt)*) => { recurses!($($token)*); } }";

    #[test]
    fn a_macro_refuses_an_attribute_that_would_reach_a_pattern_or_a_string() {
        for (call, keyword, expected) in [
            ("passes_on!();", "fn", Tolerance::Accepts),
            ("matches_fn!();", "fn", Tolerance::Refuses),
            ("matches_fn!();", "impl", Tolerance::Accepts),
            ("forwards_tokens!();", "fn", Tolerance::Refuses),
            ("forwards_item!();", "fn", Tolerance::Accepts),
            ("forwards_to_prints!();", "fn", Tolerance::Refuses),
            ("recurses!();", "fn", Tolerance::Accepts),
            ("other::unknown!();", "fn", Tolerance::Accepts),
            ("const N: u8 = other::unknown!();", "fn", Tolerance::Refuses),
            ("fn f() { unknown!(); }", "fn", Tolerance::Refuses),
            ("fn f() { vec![]; }", "fn", Tolerance::Accepts),
            ("fn f() { quote!(); }", "fn", Tolerance::Quotes),
        ] {
            let sources = library(&format!("{DEFINITIONS} {call}"));
            let last_call = sources.files[0].outline.macro_calls.last().unwrap();
            assert_eq!(sources.macros().tolerance(last_call, keyword), expected, "`{keyword}` in `{call}`");
        }
    }

    #[test]
    fn stringifying_is_followed_through_the_workspaces_macros() {
        let sources = library(DEFINITIONS);
        let names = ["prints", "forwards_to_prints", "matches_fn", "stringify"];
        assert_eq!(names.map(|name| sources.macros().stringifies(name)), [true, true, false, false]);
    }
}
