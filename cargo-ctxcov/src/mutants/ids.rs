//! A mutant's id, which stays the same when its file is reformatted or edited elsewhere.
//!
//! An id is a digest of names and nearby words, never of a position. Users keep ids in baseline files, so any change to
//! what goes into the digest breaks those files.

use super::mutant::Mutant;
use super::operator::{Operator, Patch};
use super::pieces::Piece;
use super::switch_site::SwitchSite;
use crate::source::{Item, Location, Sources, Tokens};
use std::collections::HashMap;
use std::ops::Range;

const MAX_REPLACEMENT_CHARS: usize = 60;

/// The id of a patch, before [`number_duplicates`] tells equal ones apart.
pub fn digest(sources: &Sources, piece: &Piece, operator: &Operator, patch: &Patch) -> String {
    let module = sources.module_at(Location { file: piece.file, offset: piece.bytes.start }).join("::");
    let implemented = implemented_trait(sources, piece).unwrap_or_default();
    let words = if patch.site == SwitchSite::Body {
        String::new()
    } else {
        nearby_words(&sources[piece.file].tokens, piece, &patch.bytes).join(" ")
    };
    // Leave out whitespace, commas and braces, which rustfmt adds and removes.
    let stable =
        patch.replacement.chars().filter(|character| !character.is_whitespace() && !",{}".contains(*character));
    let replacement: String = stable.take(MAX_REPLACEMENT_CHARS).collect();
    let identity = format!("{module} {implemented} {} {} {words} {replacement}", piece.name, operator.name);
    format!("{:016x}", crate::files::digest(&identity))
}

/// Appends `.1` to the second of equal ids, `.2` to the third, and so on.
pub fn number_duplicates(mutants: &mut [Mutant]) {
    let mut counts = HashMap::new();
    for mutant in mutants {
        let earlier = counts.entry(mutant.id.clone()).or_insert(0);
        if *earlier > 0 {
            mutant.id = format!("{}.{earlier}", mutant.id);
        }
        *earlier += 1;
    }
}

/// The trait of the nearest `impl Trait for Type` around the piece.
fn implemented_trait<'a>(sources: &'a Sources, piece: &Piece) -> Option<&'a str> {
    let outline = &sources[piece.file].outline;
    outline.declarations_at(piece.bytes.start).find_map(|index| match &outline.declarations[index].item {
        Item::Impl { implemented, .. } => implemented.as_ref()?.known(),
        _ => None,
    })
}

/// The words that tell a patch from others like it: the word before it, and the first one or three from its start on.
/// For the `+` in `a + b`, they are `a` and `b`. Numbers and strings count as words. rustfmt changes no word.
fn nearby_words<'a>(tokens: &'a Tokens, piece: &Piece, patched: &Range<usize>) -> Vec<&'a str> {
    let first = tokens.index_at(patched.start);
    let token_count = tokens.index_at(patched.end) - first;
    let starts_word = |character: char| character.is_alphanumeric() || "_\"".contains(character);
    let is_word = |index: &usize| tokens.at(*index).starts_with(starts_word);
    let is_in_piece = |index: &usize| piece.bytes.contains(&tokens.start(*index));
    let before = (0..first).rev().take_while(is_in_piece).find(is_word);
    let following = (first..).take_while(is_in_piece).filter(is_word).take(if token_count > 2 { 3 } else { 1 });
    before.into_iter().chain(following).map(|index| tokens.at(index)).collect()
}

#[cfg(test)]
mod tests {
    use crate::mutants::testing::search;
    use itertools::Itertools;

    /// The ids of the mutants in the functions called `f`.
    fn ids(operators: &str, source: &str) -> Vec<String> {
        let (_, found) = search(operators, source);
        let ids = found.mutants.into_iter().filter(|mutant| mutant.item.ends_with('f')).map(|mutant| mutant.id);
        let ids = ids.collect_vec();
        assert!(!ids.is_empty());
        ids
    }

    #[test]
    fn ids_are_those_that_users_have_saved() {
        let ids = ids("body,statement,unary", "mod m { impl A for T { fn f() -> bool { g(a, b); !c } } }");
        assert_eq!(ids, ["add07e8a21fbaf71", "e538dbb71097840b", "16ad0121c8f4e019", "e0273fa5546f98ae"]);
    }

    #[test]
    fn ids_survive_reformatting_and_edits_elsewhere() {
        let before = ids("all", "fn f(a: u8) -> u8 { g(|b| a + b, a + a + a) }");
        let after =
            ids("all", "fn e() { a + b; }\nfn f(\n a: u8,\n) -> u8 {\n g(\n |b| { a + b },\n a + a + a,\n )\n}");
        assert!(before.iter().all_unique());
        assert_eq!(after, before);
    }

    #[test]
    fn equal_patches_among_equal_words_are_numbered() {
        let ids = ids("unary", "fn f() { g(!a); g(!a); g(!a); }");
        assert_eq!(ids[1..], [format!("{}.1", ids[0]), format!("{}.2", ids[0])]);
    }

    #[test]
    fn the_implemented_trait_tells_methods_of_one_name_apart() {
        let both = ids("unary", "impl A for T { fn f() { !a } } impl B for T { fn f() { !a } }");
        assert_eq!(both[1..], ids("unary", "impl B for T { fn f() { !a } }"));
    }
}
