//! Finds the `const fn`s that may run at compile time. No switch is on then, so their mutants need their own builds.
//!
//! Calls are matched to functions by name alone. Including a function wrongly costs only time. Leaving one out wrongly
//! makes the mutation build fail, and the next round adds that function.

use super::syntax::words;
use crate::source::{self, DeclarationId, Name, SourceId, Sources, Tokens};
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

/// Some tokens of a file that the compiler may evaluate.
struct Evaluated {
    file: SourceId,
    tokens: Range<usize>,
}

impl Evaluated {
    fn from_bytes(sources: &Sources, file: SourceId, bytes: &Range<usize>) -> Self {
        let tokens = &sources[file].tokens;
        Self { file, tokens: tokens.index_at(bytes.start)..tokens.index_at(bytes.end) }
    }
}

/// The `const fn`s of the workspace, to look up by the name in a call.
struct ConstFunctions<'a> {
    sources: &'a Sources,
    /// The key is `None` for functions whose names a macro supplies.
    by_name: HashMap<Option<&'a str>, Vec<DeclarationId>>,
    /// From `b` to `a`, for each `use a as b`.
    aliases: HashMap<&'a str, &'a str>,
}

/// The functions that constants may call, directly or not. `known` are functions that the compiler was seen to call.
pub fn evaluated_functions(sources: &Sources, known: Vec<DeclarationId>) -> BTreeSet<DeclarationId> {
    let functions = ConstFunctions::of(sources);
    if functions.by_name.is_empty() {
        return known.into_iter().collect();
    }
    let mut unvisited_macros = macro_bodies(sources);
    let mut pending = Vec::new();
    for file in sources.ids() {
        pending.extend(constant_contexts(&sources[file].tokens).map(|tokens| Evaluated { file, tokens }));
    }
    let mut called = known;
    // Any call may be to a function whose name a macro supplies.
    called.extend(functions.named(None));
    for word in words_in_doctest_constants(sources) {
        called.extend(functions.named(Some(word)));
    }

    let mut evaluated = BTreeSet::new();
    loop {
        for function in called.drain(..) {
            if evaluated.insert(function) {
                let bytes = sources.keyword(function).offset..sources[function].bytes.end;
                pending.push(Evaluated::from_bytes(sources, function.file, &bytes));
            }
        }
        let Some(code) = pending.pop() else { return evaluated };
        let tokens = &sources[code.file].tokens;
        for index in code.tokens {
            let Some(word) = tokens.word(index) else { continue };
            if tokens.at(index + 1) == "!" {
                pending.extend(unvisited_macros.remove(word).unwrap_or_default());
            } else if is_call(tokens, index) {
                called.extend(functions.callees(word, qualifier(tokens, index)));
            }
        }
    }
}

impl<'a> ConstFunctions<'a> {
    fn of(sources: &'a Sources) -> Self {
        let functions = sources.product_declarations().map(|(id, _)| id).filter(|id| sources.is_const_fn(*id));
        let aliases = sources.files.iter().flat_map(|file| &file.outline.aliases);
        Self {
            sources,
            by_name: functions.into_group_map_by(|id| sources[*id].name.known()),
            aliases: aliases.map(|(alias, name)| (alias.as_str(), name.as_str())).collect(),
        }
    }

    fn named(&self, name: Option<&'a str>) -> &[DeclarationId] {
        self.by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    /// The functions that `qualifier::name(..)` may call.
    fn callees(&self, name: &'a str, qualifier: Option<&str>) -> Vec<DeclarationId> {
        let names = [name].into_iter().chain(self.aliases.get(name).copied());
        let namesakes = names.flat_map(|name| self.named(Some(name))).copied();
        namesakes.filter(|function| qualifier.is_none_or(|qualifier| self.may_own(qualifier, *function))).collect()
    }

    /// False only if `qualifier` is the name of a type, and the function belongs to no type of that name.
    fn may_own(&self, qualifier: &str, function: DeclarationId) -> bool {
        let parent = self.sources[function].parent.map(|index| DeclarationId { index, ..function });
        let owner = parent.map(|parent| &self.sources[parent].name);
        qualifier == "Self"
            || self.aliases.contains_key(qualifier)
            || !qualifier.starts_with(char::is_uppercase)
            || owner.is_some_and(|owner| *owner == Name::Variable || owner.known() == Some(qualifier))
    }
}

/// The definitions of the workspace's macros, by name.
fn macro_bodies(sources: &Sources) -> HashMap<&str, Vec<Evaluated>> {
    let mut bodies: HashMap<_, Vec<_>> = HashMap::new();
    for file in sources.ids() {
        for definition in &sources[file].outline.macro_definitions {
            let body = Evaluated::from_bytes(sources, file, &definition.bytes);
            bodies.entry(definition.name.as_str()).or_default().push(body);
        }
    }
    bodies
}

/// Whether the word at `index` is the `f` of `f(..)` or `f::<T>`.
fn is_call(tokens: &Tokens, index: usize) -> bool {
    (tokens.at(index + 1) == "(" || tokens.spells(index + 1, "::<")) && tokens.before(index) != "fn"
}

/// The `Type` of `Type::f`, where `index` is that of `f`. `None` for `$type::f`, which may be any type.
fn qualifier(tokens: &Tokens, index: usize) -> Option<&str> {
    if tokens.before(index) != ":" || tokens.at(index.wrapping_sub(4)) == "$" {
        return None;
    }
    tokens.word(index.wrapping_sub(3))
}

/// The ranges of tokens that the compiler evaluates, in tests too.
fn constant_contexts(tokens: &Tokens) -> impl Iterator<Item = Range<usize>> {
    let semicolon_from = |start: usize| tokens.siblings(start).find(|index| tokens.at(*index) == ";");
    (0..tokens.len()).filter_map(move |index| match tokens.at(index) {
        "const" if tokens.at(index + 1) == "{" => tokens.inside(index + 1),
        "const" | "static" if declares_constant(tokens, index) => Some(index..semicolon_from(index).unwrap_or(index)),
        // The discriminants are constants.
        "enum" => Some(index..source::end_of(tokens, index)),
        // The `n` in `[x; n]` is a constant, but the `n` in `vec![x; n]` is not.
        "[" if tokens.at(index.wrapping_sub(2)) != "vec" => Some(semicolon_from(index + 1)?..tokens.after(index)),
        "{" if is_const_argument(tokens, index) => tokens.inside(index),
        _ => None,
    })
}

/// Whether the keyword starts `const NAME:` or `static mut NAME:`, and is not part of `*const T` or `'static`.
fn declares_constant(tokens: &Tokens, keyword: usize) -> bool {
    !["'", "*"].contains(&tokens.before(keyword))
        && (2..=3).any(|ahead| tokens.at(keyword + ahead) == ":")
        && tokens.at(keyword + 1) != "fn"
}

/// Whether a brace opens an argument as in `A<{ n() }>` or `A<T, { n() }>`.
fn is_const_argument(tokens: &Tokens, brace: usize) -> bool {
    tokens.before(brace) == "<" || tokens.before(brace) == "," && [",", ">"].contains(&tokens.at(tokens.after(brace)))
}

/// The words on each line of a doc comment that declares a constant or a static.
fn words_in_doctest_constants(sources: &Sources) -> HashSet<&str> {
    let lines = sources.files.iter().flat_map(|file| file.tokens.text.as_str().lines());
    let docs = lines.map(str::trim_start).filter_map(|line| line.strip_prefix("///").or(line.strip_prefix("//!")));
    let constants = docs.filter(|line| (line.contains("const ") || line.contains("static ")) && line.contains('='));
    constants.flat_map(words).collect()
}

#[cfg(test)]
mod tests {
    use crate::mutants::testing::search;
    use itertools::Itertools;

    /// The items whose mutants act at compile time.
    fn evaluated(source: &str) -> Vec<String> {
        let (_, found) = search("body,unary", source);
        assert!(!found.mutants.is_empty());
        let acting = found.mutants.into_iter().filter(|mutant| mutant.acts_at_compile_time);
        acting.map(|mutant| mutant.item).dedup().collect_vec()
    }

    #[test]
    fn a_const_fn_acts_at_compile_time_only_if_a_constant_may_call_it() {
        let source = "
            const A: u8 = S::outer(); static V: Vec<u8> = Vec::new(); static L: Lazy = Lazy::new(|| !a);
            impl S { const fn outer() -> u8 { inner() } const fn new() -> u8 { 2 } }
            const fn inner() -> u8 { 2 }";
        assert_eq!(evaluated(source), ["S::outer", "inner"]);
    }

    #[test]
    fn each_kind_of_constant_context_counts() {
        let cases = [
            ("fn f() { const { n() }; }", true),
            ("static mut A: u8 = n::<u8>();", true),
            ("enum E { A = n() }", true),
            ("type A = [u8; n()];", true),
            ("type A = B<{ n() }>;", true),
            ("type A = B<T, { n() }>;", true),
            ("use n as alias; const A: u8 = alias();", true),
            ("macro_rules! m { () => { n() } } const A: u8 = m!();", true),
            ("/// const A: u8 = n();\nstruct S;", true),
            ("mod m {\n    //! const A: u8 = n();\n}", true),
            ("fn f() { n(); vec![0; n()]; }", false),
            ("macro_rules! m { () => { n() } }", false),
            ("/// let a = n();\nstruct S;", false),
        ];
        for (caller, is_evaluated) in cases {
            let items = evaluated(&format!("{caller}\nconst fn n() -> usize {{ 2 }}"));
            assert_eq!(items == ["n"], is_evaluated, "{caller}: {items:?}");
        }
    }
}
