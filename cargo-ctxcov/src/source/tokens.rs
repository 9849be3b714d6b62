//! A file as one flat list of tokens.
//!
//! Items are found among tokens, not in a syntax tree: they also stand inside
//! macros, and one item that syn rejects must not cost its file.

use super::text::Text;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::ops::Range;

/// How deep brackets may nest.
pub const DEEPEST_NESTING: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Punct,
    Literal,
    Doc,
    /// A bracket, with the index of its partner.
    Open(u32),
    Close(u32),
}

#[derive(Clone, Copy)]
struct Token {
    kind: Kind,
    start: u32,
    end: u32,
}

pub struct Tokens {
    pub text: Text,
    list: Vec<Token>,
}

/// Why a file has no tokens.
#[derive(Debug)]
pub struct Unreadable {
    pub line: u32,
    pub reason: String,
}

impl Tokens {
    pub fn empty() -> Self {
        Self { text: Text::new(""), list: Vec::new() }
    }

    pub fn lex(content: &str) -> Result<Self, Unreadable> {
        let mut tokens = Self { text: Text::new(content), list: Vec::new() };
        let result = tokens.fill();
        proc_macro2::extra::invalidate_current_thread_spans();
        result.map(|()| tokens)
    }

    fn fill(&mut self) -> Result<(), Unreadable> {
        let content = self.text.as_str();
        let has_shebang = content.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
        let base = if has_shebang { self.text.line_range(1).end } else { 0 };
        let stream: TokenStream = content[base..].parse().map_err(|error: proc_macro2::LexError| Unreadable {
            line: error.span().start().line.max(1) as u32,
            reason: "ctxcov cannot divide the file into tokens".into(),
        })?;
        let token = |kind, span: proc_macro2::Span| {
            let range = span.byte_range();
            Token { kind, start: (base + range.start) as u32, end: (base + range.end) as u32 }
        };
        let mut open = vec![(stream.into_iter(), 0, None)];
        while let Some((trees, opener, closing_span)) = open.last_mut() {
            match trees.next() {
                None => {
                    if let Some(span) = *closing_span {
                        self.list[*opener].kind = Kind::Open(self.list.len() as u32);
                        self.list.push(token(Kind::Close(*opener as u32), span));
                    }
                    open.pop();
                }
                Some(TokenTree::Group(group)) if group.delimiter() != Delimiter::None => {
                    self.list.push(token(Kind::Punct, group.span_open()));
                    if open.len() > DEEPEST_NESTING {
                        let reason = format!("its brackets nest more than {DEEPEST_NESTING} deep");
                        return Err(Unreadable { line: group.span_open().start().line as u32, reason });
                    }
                    let (stream, closing_span) = (group.stream(), group.span_close());
                    // With the group gone its stream has one owner, and is not copied.
                    drop(group);
                    open.push((stream.into_iter(), self.list.len() - 1, Some(closing_span)));
                }
                Some(TokenTree::Punct(punct)) => {
                    let mut token = token(Kind::Punct, punct.span());
                    // The lexer turns a doc comment into an attribute.
                    if punct.as_char() == '#' && content.as_bytes()[token.start as usize] == b'/' {
                        trees.find(|tree| matches!(tree, TokenTree::Group(_)));
                        token.kind = Kind::Doc;
                    }
                    self.list.push(token);
                }
                Some(TokenTree::Ident(word)) => self.list.push(token(Kind::Word, word.span())),
                Some(other) => self.list.push(token(Kind::Literal, other.span())),
            }
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn kind(&self, index: usize) -> Option<Kind> {
        self.list.get(index).map(|token| token.kind)
    }

    /// The token's text. Past either end, which an index that wrapped around is too, it is empty.
    pub fn at(&self, index: usize) -> &str {
        self.list.get(index).map_or("", |token| &self.text.as_str()[token.start as usize..token.end as usize])
    }

    pub fn before(&self, index: usize) -> &str {
        self.at(index.wrapping_sub(1))
    }

    /// The identifier there, without `r#`.
    pub fn word(&self, index: usize) -> Option<&str> {
        (self.kind(index)? == Kind::Word).then(|| self.at(index).trim_start_matches("r#"))
    }

    /// The value of the string literal there.
    pub fn string(&self, index: usize) -> Option<String> {
        let literal = self.at(index);
        (self.kind(index)? == Kind::Literal)
            .then(|| syn::parse_str::<syn::LitStr>(literal).ok().map(|string| string.value()))?
    }

    /// Whether the tokens from `index` on spell `operator` with no space in it.
    pub fn spells(&self, index: usize, operator: &str) -> bool {
        self.kind(index) == Some(Kind::Punct) && self.text.as_str()[self.start(index)..].starts_with(operator)
    }

    pub fn start(&self, index: usize) -> usize {
        self.list.get(index).map_or(self.text.as_str().len(), |token| token.start as usize)
    }

    pub fn end(&self, index: usize) -> usize {
        self.list.get(index).map_or(self.text.as_str().len(), |token| token.end as usize)
    }

    /// The bytes that a range of tokens covers.
    pub fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        self.start(tokens.start)..self.end(tokens.end.max(tokens.start + 1) - 1)
    }

    /// The first token that ends after `offset`.
    pub fn index_at(&self, offset: usize) -> usize {
        self.list.partition_point(|token| token.end as usize <= offset)
    }

    /// The index after the token there, or after its whole group if it opens one.
    pub fn after(&self, index: usize) -> usize {
        match self.kind(index) {
            Some(Kind::Open(close)) => close as usize + 1,
            _ => index + 1,
        }
    }

    /// The index of the token before `index`, or of its partner if it closes a group.
    pub fn before_group(&self, index: usize) -> usize {
        match self.kind(index.wrapping_sub(1)) {
            Some(Kind::Close(open)) => open as usize,
            _ => index.saturating_sub(1),
        }
    }

    /// The tokens between the bracket there and its partner.
    pub fn inside(&self, index: usize) -> Option<Range<usize>> {
        match self.kind(index)? {
            Kind::Open(close) => Some(index + 1..close as usize),
            _ => None,
        }
    }

    /// The tokens from `index` to the end of its group, each group among them by its opening bracket.
    pub fn siblings(&self, index: usize) -> impl Iterator<Item = usize> + Clone + use<'_> {
        std::iter::successors(Some(index), |index| Some(self.after(*index)))
            .take_while(|index| !matches!(self.kind(*index), None | Some(Kind::Close(_))))
    }

    /// The parts of a range between its commas.
    pub fn list(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let commas =
            self.siblings(range.start).take_while(|index| *index < range.end).filter(|index| self.at(*index) == ",");
        let mut start = range.start;
        let parts = commas.chain([range.end]).map(|end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|part| !part.is_empty()).collect()
    }

    /// The siblings from `index` on that are outside all `<...>`, brackets included.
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
