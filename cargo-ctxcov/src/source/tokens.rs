//! A file as one flat list of tokens, and the ways to move about in it.
//!
//! Items are found among tokens, not in a syntax tree, for two reasons: items also stand inside macros, and one item
//! that syn rejects must not lose the rest of its file.
//!
//! An "index" is a place in the list, and an "offset" is a byte of the text. An index may be out of range, so that
//! callers can look ahead or back (with `wrapping_sub`) without checking bounds.

use super::lexer::{self, Kind, Token, Unreadable};
use super::text::Text;
use std::ops::Range;

pub struct Tokens {
    pub text: Text,
    list: Vec<Token>,
}

impl Tokens {
    pub fn empty() -> Self {
        Self { text: Text::new(""), list: Vec::new() }
    }

    pub fn lex(content: &str) -> Result<Self, Unreadable> {
        let text = Text::new(content);
        let list = lexer::lex(&text)?;
        Ok(Self { text, list })
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn kind(&self, index: usize) -> Option<Kind> {
        self.list.get(index).map(|token| token.kind)
    }

    /// The token's text, or `""` if `index` is out of range.
    pub fn at(&self, index: usize) -> &str {
        self.list.get(index).map_or("", |token| &self.text.as_str()[token.start as usize..token.end as usize])
    }

    /// The text of the token before `index`.
    pub fn before(&self, index: usize) -> &str {
        self.at(index.wrapping_sub(1))
    }

    /// The identifier or keyword at `index`, without `r#`.
    pub fn word(&self, index: usize) -> Option<&str> {
        (self.kind(index)? == Kind::Word).then(|| self.at(index).trim_start_matches("r#"))
    }

    pub fn is_doc_comment(&self, index: usize) -> bool {
        self.kind(index) == Some(Kind::Doc)
    }

    /// What stands between quotes in a token, with no escape resolved: a string literal's text, or the strings of a
    /// doc comment's examples.
    pub fn quoted_texts(&self, index: usize) -> Vec<&str> {
        let token = self.at(index);
        if self.is_doc_comment(index) {
            return token.lines().flat_map(|line| line.split('"').skip(1).step_by(2)).collect();
        }
        let inside = token.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
        inside.map(|(text, _)| text).into_iter().collect()
    }

    /// The value of the string literal at `index`.
    pub fn string(&self, index: usize) -> Option<String> {
        if self.kind(index)? != Kind::Literal {
            return None;
        }
        let literal: syn::LitStr = syn::parse_str(self.at(index)).ok()?;
        Some(literal.value())
    }

    /// Whether an operator such as `->` starts at `index`, with no space between its characters.
    pub fn spells(&self, index: usize, operator: &str) -> bool {
        self.kind(index) == Some(Kind::Punct) && self.text.as_str()[self.start(index)..].starts_with(operator)
    }

    /// Whether a call of the macro `name` starts at `index`.
    pub fn is_macro_call(&self, index: usize, name: &str) -> bool {
        self.at(index) == name && self.at(index + 1) == "!" && !self.spells(index + 1, "!=")
    }

    /// The offset at which a token starts, or the end of the text if `index` is out of range.
    pub fn start(&self, index: usize) -> usize {
        self.list.get(index).map_or(self.text.as_str().len(), |token| token.start as usize)
    }

    /// The offset after a token, or the end of the text if `index` is out of range.
    pub fn end(&self, index: usize) -> usize {
        self.list.get(index).map_or(self.text.as_str().len(), |token| token.end as usize)
    }

    /// The bytes that a range of tokens covers. An empty range counts as the one token at its start.
    pub fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        let last = tokens.end.max(tokens.start + 1) - 1;
        self.start(tokens.start)..self.end(last)
    }

    /// The index of the token that holds `offset` or, between tokens, of the next one.
    pub fn index_at(&self, offset: usize) -> usize {
        self.list.partition_point(|token| token.end as usize <= offset)
    }

    /// The index after the token at `index`, or after its whole group if it opens one.
    pub fn after(&self, index: usize) -> usize {
        match self.kind(index) {
            Some(Kind::Open(close)) => close as usize + 1,
            _ => index + 1,
        }
    }

    /// The index of the token before `index` or, if that token closes a group, of the group's opening bracket.
    pub fn before_group(&self, index: usize) -> usize {
        match self.kind(index.wrapping_sub(1)) {
            Some(Kind::Close(open)) => open as usize,
            _ => index.saturating_sub(1),
        }
    }

    /// The tokens inside the group that opens at `index`.
    pub fn inside(&self, index: usize) -> Option<Range<usize>> {
        match self.kind(index)? {
            Kind::Open(close) => Some(index + 1..close as usize),
            _ => None,
        }
    }

    /// The tokens from `index` to the end of the enclosing group. A nested group gives only its opening bracket.
    pub fn siblings(&self, index: usize) -> impl Iterator<Item = usize> + Clone + use<'_> {
        std::iter::successors(Some(index), |index| Some(self.after(*index)))
            .take_while(|index| !matches!(self.kind(*index), None | Some(Kind::Close(_))))
    }

    /// Splits a range at the commas that are in no nested group, and drops empty parts.
    pub fn list(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let siblings = self.siblings(range.start).take_while(|index| *index < range.end);
        let commas = siblings.filter(|index| self.at(*index) == ",");
        let mut parts = Vec::new();
        let mut start = range.start;
        for end in commas.chain([range.end]) {
            if start < end {
                parts.push(start..end);
            }
            start = end + 1;
        }
        parts
    }

    /// As [`Self::siblings`], but skips each `<...>`: `A<B> for C<D>` gives `A`, `for` and `C`.
    pub fn outside_angles(&self, index: usize) -> impl Iterator<Item = usize> + use<'_> {
        let mut depth = 0_usize;
        self.siblings(index).filter(move |&index| match self.at(index) {
            "<" => {
                depth += 1;
                false
            }
            ">" if depth > 0 && !self.spells(index - 1, "->") => {
                depth -= 1;
                false
            }
            _ => depth == 0,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn a_list_is_split_at_its_own_commas_only() {
        let tokens = Tokens::lex("a, f(b, c),, d,").unwrap();
        let parts = tokens.list(0..tokens.len());
        let texts = parts.iter().map(|part| &tokens.text.as_str()[tokens.bytes(part)]);
        assert_eq!(texts.collect_vec(), ["a", "f(b, c)", "d"]);
    }

    #[test]
    fn an_arrow_does_not_close_an_angle_bracket() {
        let tokens = Tokens::lex("A<fn() -> B<C>> for D<E>").unwrap();
        assert_eq!(tokens.outside_angles(0).map(|index| tokens.at(index)).join(" "), "A for D");
    }

    #[test]
    fn words_and_strings_are_read_without_their_escapes() {
        let tokens = Tokens::lex(r#"r#type "a\tb" 1"#).unwrap();
        assert_eq!([0, 1, 3].map(|index| tokens.word(index)), [Some("type"), None, None]);
        assert_eq!([0, 1, 2].map(|index| tokens.string(index)), [None, Some("a\tb".to_owned()), None]);
        assert_eq!(tokens.before(0), "");
    }
}
