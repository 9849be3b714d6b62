//! Parses one piece with syn and walks it, or notes why the piece has no mutants.

use super::finder::Finder;
use super::mutant::{Extent, Found, Initialiser};
use super::pieces::Piece;
use super::selection::Selection;
use super::syntax::mask_metavariables;
use super::walk;
use crate::source::{self, DeclarationId, Item, Macros, Sources, Tokens, Tolerance};
use itertools::Itertools;

/// Finds the mutants of one piece.
pub fn examine(piece: &Piece, sources: &Sources, macros: &Macros, selection: &Selection) -> Found {
    let tokens = &sources[piece.file].tokens;
    let outline = &sources[piece.file].outline;
    let keyword = tokens.index_at(piece.bytes.start);
    let calls = outline.macro_calls.iter().filter(|call| call.arguments.contains(&keyword)).collect_vec();
    if calls.iter().any(|call| macros.tolerance(call, "") == Tolerance::Quotes) {
        return Found::default();
    }
    let definition = outline.macro_definitions.iter().find(|definition| definition.bytes.contains(&piece.bytes.start));
    let is_in_macro = !calls.is_empty() || definition.is_some();

    let mut finder = Finder::new(sources, macros, selection, piece);
    finder.is_skipped_by_cargo_mutants =
        is_in_macro || piece.function.is_some_and(|function| is_skipped_by_cargo_mutants(sources, function));
    finder.may_edit = !calls.iter().any(|call| macros.stringifies(&call.name));

    let outcome = if piece.function.is_some_and(|function| is_naked(sources, function)) {
        Err("it is naked".to_owned())
    } else if let Some(reason) = source::too_deep(tokens, &piece.bytes) {
        Err(reason)
    } else if definition.is_some_and(|definition| definition.is_exported) {
        // The macro expands in doctests and other crates, where a switch that does not compile cannot be taken out.
        Err("it is in an exported macro".to_owned())
    } else {
        parse_and_walk(&mut finder).map_err(|error| format!("ctxcov cannot read its syntax ({error})"))
    };
    match outcome {
        Ok(Some(item)) if is_in_macro => record_initialiser(&item, &mut finder),
        // Note only a function, or an item with a value outside macros. Other items seldom hold an expression, and what
        // looks like an item in a macro may be only a pattern.
        Err(reason) if piece.function.is_some() || !is_in_macro && has_value(tokens, piece) => {
            finder.note(piece.bytes.start, Extent::Whole, format!("`{}` has no mutants: {reason}", piece.name));
        }
        _ => {}
    }
    // proc-macro2 would otherwise keep the text of every piece for as long as the thread lives.
    proc_macro2::extra::invalidate_current_thread_spans();
    finder.found
}

/// Parses and walks the piece. Returns its syntax, or `None` for a function.
fn parse_and_walk(finder: &mut Finder) -> syn::Result<Option<syn::Item>> {
    let piece = finder.piece;
    let text = mask_metavariables(finder.code.text(piece.bytes.clone()));
    let Some(Item::Function(function)) = piece.function.map(|id| &finder.sources[id].item) else {
        let item = syn::parse_str(&text)?;
        walk::item(&item, finder);
        return Ok(Some(item));
    };
    // Parse the signature and the body apart, so that the body keeps its mutants if syn rejects the signature.
    let (signature, body) = text.split_at(function.body_offset - piece.bytes.start);
    // Blanks in place of the signature keep the body's offsets.
    let body = syn::parse_str::<syn::ExprBlock>(&(" ".repeat(signature.len()) + body))?;
    let signature = syn::parse_str::<syn::Signature>(signature).ok();
    if signature.is_none() {
        let reason = format!("`{}` has no mutants of its whole body: ctxcov cannot read its signature", piece.name);
        finder.note(piece.bytes.start, Extent::Partial, reason);
    }
    walk::function(signature.as_ref(), &body.block, finder);
    Ok(None)
}

/// Records the value of a constant or static in a macro, so that the build can tell whether the macro kept it.
fn record_initialiser(item: &syn::Item, finder: &mut Finder) {
    let value = match item {
        syn::Item::Const(item) => &*item.expr,
        syn::Item::Static(item) => &*item.expr,
        _ => return,
    };
    // `thread_local!` matches the literal tokens `const { .. }`, so such a value must not be wrapped.
    let is_const_block = matches!(value, syn::Expr::Const(_));
    if finder.may_edit && !finder.found.mutants.is_empty() && !is_const_block {
        finder.found.initialisers.push(Initialiser { file: finder.piece.file, bytes: finder.code.bytes(value) });
    }
}

/// Whether an item has an `=` that an expression follows.
fn has_value(tokens: &Tokens, piece: &Piece) -> bool {
    let keyword = tokens.index_at(piece.bytes.start);
    let mut own = tokens.siblings(keyword).take_while(|index| tokens.start(*index) < piece.bytes.end);
    tokens.at(keyword) != "type" && own.any(|index| tokens.at(index) == "=")
}

/// The body of a `#[naked]` function may hold nothing but assembly.
fn is_naked(sources: &Sources, function: DeclarationId) -> bool {
    let tokens = &sources[function.file].tokens;
    let mut attributes = tokens.index_at(sources[function].bytes.start)..sources[function].keyword;
    attributes.any(|index| tokens.word(index) == Some("naked"))
}

/// cargo-mutants skips all that is in an `unsafe fn`, in a method called `new` or in an `impl Default`.
fn is_skipped_by_cargo_mutants(sources: &Sources, function: DeclarationId) -> bool {
    let tokens = &sources[function.file].tokens;
    let outline = &sources[function.file].outline;
    outline.declarations_at(sources.keyword(function).offset).any(|index| {
        let declaration = &outline.declarations[index];
        match &declaration.item {
            Item::Function(_) => {
                // In `unsafe extern "C" fn`, the word is three tokens before the keyword.
                let mut qualifiers = (1..=3).map(|back| declaration.keyword.wrapping_sub(back));
                let is_unsafe = qualifiers
                    .any(|index| tokens.at(index) == "unsafe" && tokens.start(index) >= declaration.bytes.start);
                let parent = declaration.parent.map(|parent| &outline.declarations[parent].item);
                let is_method = parent.is_some_and(|parent| !matches!(parent, Item::Function(_)));
                is_unsafe || is_method && declaration.name.known() == Some("new")
            }
            Item::Impl { implemented, .. } => implemented.as_ref().and_then(source::Name::known) == Some("Default"),
            _ => false,
        }
    })
}

#[cfg(test)]
mod tests {
    use crate::mutants::testing::search;
    use itertools::Itertools;

    #[test]
    fn only_the_wider_presets_go_where_cargo_mutants_does_not() {
        let source = "
            impl A { fn new() -> u8 { 2 } unsafe fn u() { g(); } fn m() { vec![!a]; } }
            impl Default for A { fn default() -> u8 { 2 } }";
        let items = |operators| {
            let mutants = search(operators, source).1.mutants;
            mutants.iter().map(|mutant| format!("{} {}", mutant.item, mutant.operator.name)).dedup().collect_vec()
        };
        assert_eq!(items("cargo-mutants"), ["A::m body"]);
        assert_eq!(items("body,unary"), ["A::new body", "A::u body", "A::m body", "A::m unary", "A::default body"]);
    }

    #[test]
    fn a_note_says_why_code_lacks_mutants_and_whether_it_lacks_all() {
        let source = "
            #[unsafe(naked)] fn bare() { !a }
            #[macro_export] macro_rules! m { () => { fn exported() { !a } const QUIET: u8 = !1; } }
            fn bad_body() { let }
            fn bad_signature(a b c) { !a }
            const BAD_VALUE: u8 = let;
            type Quiet = let;
            fn caller() { odd!(=> { !a }); quiet!(=>); }";
        let (_, found) = search("unary", source);
        assert_eq!(found.mutants.iter().map(|mutant| &mutant.item).collect_vec(), ["bad_signature"]);
        // The words in parentheses are syn's.
        let notes = found.notes.iter().map(|note| (note.extent, note.reason.split(" (").next().unwrap()));
        insta::assert_snapshot!(notes.map(|(extent, reason)| format!("{extent:?}: {reason}")).join("\n"), @"
        Whole: `bare` has no mutants: it is naked
        Whole: `exported` has no mutants: it is in an exported macro
        Whole: `bad_body` has no mutants: ctxcov cannot read its syntax
        Partial: `bad_signature` has no mutants of its whole body: ctxcov cannot read its signature
        Whole: `BAD_VALUE` has no mutants: ctxcov cannot read its syntax
        Whole: the code inside `odd!` has no mutants: ctxcov does not know its grammar
        ");
    }

    #[test]
    fn the_value_of_a_constant_in_a_macro_is_recorded_if_it_has_mutants() {
        let source = "
            const OUTSIDE: u8 = !1;
            wrap! { const A: u8 = !2; static B: u8 = !3; const PLAIN: u8 = 4; static C: u8 = const { !5 }; }";
        let (_, found) = search("unary", source);
        assert_eq!(found.initialisers.iter().map(|value| &source[value.bytes.clone()]).collect_vec(), ["!2", "!3"]);
    }
}
