//! Tests on single tokens, and ways to divide a run of them.
//!
//! An *invisible group* is one with `Delimiter::None`. `macro_rules!` puts one around a fragment such as `$e:expr`.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// As [`is_punct`]. The spacing tells the `:` of a bound from the first half of `::`.
pub fn is_spaced_punct(token: &TokenTree, character: char, spacing: Spacing) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character && punct.spacing() == spacing)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn as_group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// The token as a `{...}` group. It also looks inside the invisible group of a `$body:block`.
pub fn as_block(token: &TokenTree) -> Option<Group> {
    match as_group(token, Delimiter::None) {
        Some(invisible) => match flattened(invisible.stream()).as_slice() {
            [only] => as_block(only),
            _ => None,
        },
        None => as_group(token, Delimiter::Brace).cloned(),
    }
}

/// The tokens, with each invisible group replaced by its contents.
pub fn flattened(tokens: TokenStream) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for token in tokens {
        match as_group(&token, Delimiter::None) {
            Some(invisible) => flat.extend(flattened(invisible.stream())),
            None => flat.push(token),
        }
    }
    flat
}

/// Whether `word` is among the tokens, at any depth.
pub fn contains_word(tokens: impl IntoIterator<Item = TokenTree>, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => contains_word(group.stream(), word),
        token => is_word(&token, word),
    })
}

/// A group with the delimiters and span of `original`, around other tokens.
pub fn with_contents(original: &Group, tokens: TokenStream) -> Group {
    let mut group = Group::new(original.delimiter(), tokens);
    group.set_span(original.span());
    group
}

/// Counts how deep in `<...>` a run of tokens is. Angle brackets are punctuation, so they make no group.
#[derive(Default)]
pub struct AngleDepth {
    depth: usize,
    /// Whether a `>` would now complete `->`.
    is_after_minus: bool,
}

impl AngleDepth {
    /// Takes the next token, and returns whether it is outside all angle brackets.
    pub fn next_is_outside(&mut self, token: &TokenTree) -> bool {
        let was_outside = self.depth == 0;
        if is_punct(token, '<') {
            self.depth += 1;
        } else if is_punct(token, '>') && !self.is_after_minus {
            self.depth = self.depth.saturating_sub(1);
        }
        self.is_after_minus = is_spaced_punct(token, '-', Spacing::Joint);
        was_outside && self.depth == 0
    }
}

/// Divides a list of parameters, in which the comma of `Map<K, V>` is no separator.
pub fn split_at_commas_outside_angles(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut angles = AngleDepth::default();
    let parts = tokens.split(|token| angles.next_is_outside(token) && is_punct(token, ','));
    parts.filter(|part| !part.is_empty()).collect()
}

/// Divides an attribute's arguments.
pub fn split_at_commas(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens = flattened(tokens);
    let parts = tokens.split(|token| is_punct(token, ','));
    parts.filter(|part| !part.is_empty()).map(<[_]>::to_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::tokens;

    #[test]
    fn a_comma_inside_angle_brackets_does_not_divide_even_after_an_arrow() {
        let list = flattened(tokens("a: Map<fn() -> K, V>, b: u8,"));
        let parts = split_at_commas_outside_angles(&list);
        let names: Vec<_> = parts.iter().map(|part| part[0].to_string()).collect();
        assert_eq!(names, ["a", "b"]);
    }

    #[test]
    fn a_block_is_found_inside_an_invisible_group() {
        let invisible = |source| TokenTree::from(Group::new(Delimiter::None, tokens(source)));
        assert_eq!(as_block(&invisible("{ a }")).unwrap().stream().to_string(), "a");
        assert!(as_block(&invisible("unsafe { a }")).is_none());
    }
}
