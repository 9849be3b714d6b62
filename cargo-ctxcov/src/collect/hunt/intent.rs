//! Reads from a function's source which of its panics are meant.

use crate::hunting::Intent;
use crate::source::{DeclarationId, Item, MacroCall, SourceFile, SourceId, Sources, Tokens};
use std::ops::RangeInclusive;

/// The standard library's documentation says that the methods of these may panic.
const PANICKING_TRAITS: &[&str] = &["Div", "DivAssign", "Index", "IndexMut", "Rem", "RemAssign"];

/// `implemented_trait` is the trait of the function's impl, as it is written.
pub fn of(sources: &Sources, function: DeclarationId, implemented_trait: Option<&str>) -> Intent {
    let file = &sources[function.file];
    let declaration = &sources[function];
    let trait_name = implemented_trait.and_then(|path| path.split('<').next()?.rsplit("::").next());
    let is_documented_by_trait = trait_name.is_some_and(|name| {
        PANICKING_TRAITS.contains(&name)
            || trait_says_it_panics(sources, name, declaration.name.known().unwrap_or_default())
    });

    let start_of = |call: &MacroCall| file.tokens.start(call.arguments.start - 3);
    let own_calls = file.outline.macro_calls.iter().filter(|call| declaration.bytes.contains(&start_of(call)));
    let deliberate = own_calls.filter(|call| is_deliberate(&call.name) || is_helper_that_panics(sources, &call.name));
    Intent {
        is_documented: is_documented_by_trait || says_it_panics(&file.tokens, declaration.keyword),
        deliberate_lines: deliberate.map(|call| file.tokens.text.line_of(start_of(call))).collect(),
    }
}

/// The lines of each function in a file's test code. A panic there is the test's own.
pub fn test_lines(sources: &Sources, file: SourceId) -> Vec<RangeInclusive<u32>> {
    let text = &sources[file].tokens.text;
    let functions = sources.test_functions_in(file).map(|id| &sources[id].bytes);
    functions.map(|bytes| text.line_of(bytes.start)..=text.last_line_of(bytes)).collect()
}

/// `unreachable!` is not among these, since reaching it is a fault.
fn is_deliberate(macro_name: &str) -> bool {
    macro_name.contains("assert") || matches!(macro_name, "panic" | "todo" | "unimplemented")
}

/// A panic in a macro has the place of the macro's call.
fn is_helper_that_panics(sources: &Sources, macro_name: &str) -> bool {
    let panics_in = |file: &SourceFile| {
        let mut definitions = file.outline.macro_definitions.iter().filter(|definition| definition.name == macro_name);
        definitions.any(|definition| {
            let is_inside = |call: &MacroCall| definition.bytes.contains(&file.tokens.start(call.arguments.start));
            file.outline.macro_calls.iter().any(|call| is_deliberate(&call.name) && is_inside(call))
        })
    };
    sources.files.iter().any(panics_in)
}

/// Whether the docs or attributes before the `fn` at `keyword` say so. `#[track_caller]` blames a panic on the caller.
fn says_it_panics(tokens: &Tokens, keyword: usize) -> bool {
    let mut before =
        (0..keyword).rev().map(|index| tokens.at(index)).take_while(|token| !matches!(*token, "{" | "}" | ";"));
    before.any(|token| token.contains("# Panic") || token == "track_caller")
}

fn trait_says_it_panics(sources: &Sources, trait_name: &str, method: &str) -> bool {
    let mut traits = sources
        .product_declarations()
        .filter(|(_, each)| matches!(each.item, Item::Trait { .. }) && each.name.known() == Some(trait_name));
    traits.any(|(id, declaration)| {
        let tokens = &sources[id.file].tokens;
        let mut inside = declaration.keyword..tokens.index_at(declaration.bytes.end);
        inside.any(|index| tokens.at(index) == "fn" && tokens.at(index + 1) == method && says_it_panics(tokens, index))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The intent of the function `f`.
    fn intent(source: &str, implemented_trait: Option<&str>) -> Intent {
        let sources = crate::source::tests::sources(&[("lib.rs", source)]);
        let (id, _) = sources.product_declarations().find(|(_, each)| each.name.known() == Some("f")).unwrap();
        of(&sources, id, implemented_trait)
    }

    #[test]
    fn a_panic_is_documented_by_the_function_or_by_its_trait() {
        let in_trait = "trait Pop { /// # Panics\n fn f(&self); } impl Pop for S { fn f(&self) {} }";
        let cases = [
            ("/// # Panics\n/// If empty.\n#[inline] pub fn f() {}", None, true),
            ("#[doc = \"# Panics\"] fn f() {}", None, true),
            ("#[track_caller] fn f() {}", None, true),
            ("/// # Panics\nfn g() {} /// Never panics.\nfn f() {}", None, false),
            ("impl Index<usize> for S { fn f() {} }", Some("ops::Index<usize>"), true),
            (in_trait, Some("Pop"), true),
            (in_trait, Some("Push"), false),
        ];
        for (source, implemented_trait, is_documented) in cases {
            assert_eq!(intent(source, implemented_trait).is_documented, is_documented, "{source}");
        }
    }

    #[test]
    fn only_the_functions_own_assertions_and_panics_are_deliberate() {
        let source = "macro_rules! check { ($a:expr) => { assert!($a) } }
            fn f() {
                debug_assert_eq!(
                    a, b);
                println!(\"{}\", a[0]);
                check!(a);
                unreachable!();
                todo!()
            }
            fn g() { panic!() }";
        assert_eq!(intent(source, None).deliberate_lines, [3, 6, 8]);
    }
}
