//! Divides a file into pieces that syn parses one by one, so that a piece that syn rejects costs only its own mutants.

use crate::source::{self, DeclarationId, Item, SourceId, Sources, Tokens};
use itertools::Itertools;
use std::ops::Range;

/// A function, or an item outside all functions that may hold expressions.
pub struct Piece {
    pub file: SourceId,
    /// From the item's keyword to its end.
    pub bytes: Range<usize>,
    pub function: Option<DeclarationId>,
    /// Such as `Stack::pop` or `LIMIT`.
    pub name: String,
}

/// The pieces of a file, except those in test code.
pub fn of_file(sources: &Sources, file: SourceId) -> Vec<Piece> {
    let tokens = &sources[file].tokens;
    let keywords = (0..tokens.len()).filter(|index| is_item_keyword(tokens, *index));
    keywords.filter_map(|keyword| piece_at(sources, file, keyword)).collect()
}

fn is_item_keyword(tokens: &Tokens, index: usize) -> bool {
    // `'static` is a lifetime.
    if tokens.before(index) == "'" {
        return false;
    }
    match tokens.at(index) {
        "fn" | "enum" | "struct" | "type" => true,
        // `<const N: usize>` and `*const T` are not items.
        "const" | "static" => {
            tokens.at(name_index(tokens, index) + 1) == ":" && !["<", ",", "*"].contains(&tokens.before(index))
        }
        _ => false,
    }
}

/// The index of an item's name: right after the keyword, or after the `mut` of `static mut X`.
fn name_index(tokens: &Tokens, keyword: usize) -> usize {
    keyword + 1 + usize::from(tokens.at(keyword + 1) == "mut")
}

fn piece_at(sources: &Sources, file: SourceId, keyword: usize) -> Option<Piece> {
    let tokens = &sources[file].tokens;
    let start = tokens.start(keyword);
    if sources[file].is_test_code(start, None) {
        return None;
    }
    let is_function = |id: &DeclarationId| matches!(sources[*id].item, Item::Function(_));
    let declarations = sources[file].outline.declarations_at(start).map(|index| DeclarationId { file, index });
    let mut declarations = declarations.peekable();
    let function = declarations.next_if(|id| sources[*id].keyword == keyword).filter(is_function);
    let enclosing = declarations.collect_vec();
    let end = match function {
        Some(id) => sources[id].bytes.end,
        // Not a piece: a `fn` without a body, a `fn` type, or an item that is walked with its enclosing function.
        None if tokens.at(keyword) == "fn" || enclosing.iter().any(is_function) => return None,
        None => tokens.end(source::end_of(tokens, keyword) - 1),
    };

    let name_index = name_index(tokens, keyword);
    let own_name = match tokens.word(name_index) {
        Some(word) => word.to_owned(),
        None => format!("${}", tokens.at(name_index + 1)),
    };
    let owner = enclosing.first().filter(|id| !is_function(id)).and_then(|id| sources[*id].name.known());
    let name = match owner {
        Some(owner) => format!("{owner}::{own_name}"),
        None => own_name,
    };
    Some(Piece { file, bytes: start..end, function, name })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::sources;

    #[test]
    fn each_function_and_each_item_outside_functions_is_a_piece() {
        let source = "
            static mut A: &'static u8 = &1;
            struct S<const N: usize>(*const u8, fn());
            impl T { const B: u8 = 2; fn f() { const C: u8 = 3; fn nested() {} } }
            trait U { fn without_body(); }
            macro_rules! m { ($name:ident) => { fn $name() {} } }
            #[test] fn test() {}";
        let pieces = of_file(&sources(&[("lib.rs", source)]), SourceId(0));
        let pieces = pieces.iter().map(|piece| format!("{} = {}", piece.name, &source[piece.bytes.clone()]));
        insta::assert_snapshot!(pieces.format("\n").to_string(), @"
        A = static mut A: &'static u8 = &1;
        S = struct S<const N: usize>(*const u8, fn());
        T::B = const B: u8 = 2;
        T::f = fn f() { const C: u8 = 3; fn nested() {} }
        nested = fn nested() {}
        $name = fn $name() {}
        ");
    }
}
