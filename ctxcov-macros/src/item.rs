//! Takes items apart as tokens.
//!
//! Only function bodies go through syn. So a signature that syn rejects costs
//! nothing, and tokens that are not touched keep the grouping that `macro_rules!` gave them.

use crate::attribute::Attribute;
use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::VecDeque;

/// An item, or a member of an impl or trait.
#[derive(Clone)]
pub struct Item {
    pub attributes: Vec<Attribute>,
    pub tokens: Vec<TokenTree>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Function,
    Impl,
    Trait,
    Enum,
    /// A struct or a union.
    Struct,
    Module,
    MacroCall,
    Other,
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// The tokens, with the invisible groups among them opened.
pub fn flattened(tokens: TokenStream) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for token in tokens {
        match group(&token, Delimiter::None) {
            Some(invisible) => flat.extend(flattened(invisible.stream())),
            None => flat.push(token),
        }
    }
    flat
}

/// A copy of `original`'s delimiters around other tokens.
pub fn refilled(original: &Group, tokens: TokenStream) -> Group {
    let mut group = Group::new(original.delimiter(), tokens);
    group.set_span(original.span());
    group
}

/// A block, also where it came from a `$body:block`.
fn block(token: &TokenTree) -> Option<Group> {
    match group(token, Delimiter::None) {
        Some(invisible) => match flattened(invisible.stream()).as_slice() {
            [only] => block(only),
            _ => None,
        },
        None => group(token, Delimiter::Brace).cloned(),
    }
}

/// Follows how deep in `<...>` a run of tokens is.
#[derive(Default)]
pub struct Angles {
    depth: usize,
    after_minus: bool,
}

impl Angles {
    /// Takes the next token, and tells whether it is outside all angle brackets.
    pub fn outside(&mut self, token: &TokenTree) -> bool {
        let was_outside = self.depth == 0;
        if is_punct(token, '<') {
            self.depth += 1;
        } else if is_punct(token, '>') && !self.after_minus {
            self.depth = self.depth.saturating_sub(1);
        }
        self.after_minus =
            matches!(token, TokenTree::Punct(minus) if minus.as_char() == '-' && minus.spacing() == Spacing::Joint);
        was_outside && self.depth == 0
    }
}

/// `tokens`, divided at each `separator` outside angle brackets.
pub fn split_outside_angles(tokens: &[TokenTree], separator: char) -> Vec<&[TokenTree]> {
    let mut angles = Angles::default();
    tokens.split(|token| angles.outside(token) && is_punct(token, separator)).filter(|part| !part.is_empty()).collect()
}

impl Item {
    /// The one item that an attribute is on.
    pub fn parse(tokens: TokenStream) -> Self {
        let mut rest = tokens.into_iter().collect();
        let attributes = take_attributes(&mut rest);
        Self { attributes, tokens: rest.into() }
    }

    /// The inner attributes and the items between a pair of braces.
    pub fn parse_all(tokens: TokenStream) -> (TokenStream, Vec<Self>) {
        let mut rest: VecDeque<_> = tokens.into_iter().collect();
        let inner_attributes = take_inner_attributes(&mut rest);
        let mut items = Vec::new();
        while !rest.is_empty() {
            let attributes = take_attributes(&mut rest);
            let length = item_length(rest.make_contiguous());
            items.push(Self { attributes, tokens: rest.drain(..length).collect() });
        }
        (inner_attributes, items)
    }

    pub fn kind(&self) -> Kind {
        keyword(&self.tokens).0
    }

    /// The index of `fn`, `impl` or the like among the tokens.
    pub fn keyword_index(&self) -> usize {
        keyword(&self.tokens).1
    }

    pub fn keyword(&self) -> &TokenTree {
        &self.tokens[self.keyword_index()]
    }

    pub fn name(&self) -> Option<Ident> {
        let after_keyword = self.tokens.get(self.keyword_index() + 1)?;
        match flattened(after_keyword.clone().into()).first() {
            Some(TokenTree::Ident(name)) => Some(name.clone()),
            _ => None,
        }
    }

    pub fn body(&self) -> Option<Group> {
        block(self.tokens.last()?)
    }

    /// Puts other tokens between the braces of the body, which must exist.
    pub fn set_body(&mut self, tokens: TokenStream) {
        if let (Some(body), Some(last)) = (self.body(), self.tokens.last_mut()) {
            *last = refilled(&body, tokens).into();
        }
    }

    /// The item with an empty body, parsed by syn.
    pub fn header<T: syn::parse::Parse>(&self) -> Option<T> {
        let mut header = Self { attributes: Vec::new(), tokens: self.tokens.clone() };
        header.set_body(TokenStream::new());
        syn::parse2(header.into_token_stream()).ok()
    }

    pub fn has_visibility(&self) -> bool {
        self.tokens.first().is_some_and(|first| is_word(first, "pub"))
    }

    pub fn has_qualifier(&self, word: &str) -> bool {
        self.tokens[..self.keyword_index()].iter().any(|token| is_word(token, word))
    }
}

impl ToTokens for Item {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.attributes.iter().for_each(|attribute| attribute.to_tokens(tokens));
        tokens.extend(self.tokens.iter().cloned());
    }
}

pub fn take_inner_attributes(rest: &mut VecDeque<TokenTree>) -> TokenStream {
    let mut attributes = TokenStream::new();
    while rest.len() >= 3 && is_punct(&rest[0], '#') && is_punct(&rest[1], '!') {
        attributes.extend(rest.drain(..3));
    }
    attributes
}

/// Also opens the invisible group of an `$item` or `$vis` at the front.
fn take_attributes(rest: &mut VecDeque<TokenTree>) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    while let Some(first) = rest.front() {
        if let Some(invisible) = group(first, Delimiter::None) {
            let inner: Vec<_> = invisible.stream().into_iter().collect();
            rest.pop_front();
            inner.into_iter().rev().for_each(|token| rest.push_front(token));
        } else if let Some(brackets) = rest.get(1).and_then(|second| group(second, Delimiter::Bracket))
            && is_punct(first, '#')
        {
            attributes.push(Attribute { pound: first.clone(), brackets: brackets.clone() });
            rest.drain(..2);
        } else {
            break;
        }
    }
    attributes
}

fn keyword(tokens: &[TokenTree]) -> (Kind, usize) {
    for (index, token) in tokens.iter().enumerate() {
        let kind = match token {
            TokenTree::Ident(word) => match word.to_string().as_str() {
                "fn" => Kind::Function,
                "impl" => Kind::Impl,
                "trait" => Kind::Trait,
                "enum" => Kind::Enum,
                "struct" => Kind::Struct,
                "union" if !matches!(tokens.get(index + 1), Some(TokenTree::Punct(_))) => Kind::Struct,
                "mod" => Kind::Module,
                "type" | "static" | "use" => Kind::Other,
                _ => continue,
            },
            TokenTree::Punct(punct) if punct.as_char() == '!' => Kind::MacroCall,
            // The colon of a `const`, which the path of a macro call is not.
            TokenTree::Punct(_) if index >= 2 && is_word(&tokens[index - 2], "const") => Kind::Other,
            TokenTree::Punct(punct) if punct.as_char() == ';' => Kind::Other,
            _ => continue,
        };
        return (kind, index);
    }
    (Kind::Other, 0)
}

fn item_length(tokens: &[TokenTree]) -> usize {
    let ends_at_block = keyword(tokens).0 != Kind::Other;
    let mut angles = Angles::default();
    let last = tokens
        .iter()
        .position(|token| is_punct(token, ';') || ends_at_block && angles.outside(token) && block(token).is_some());
    last.map_or(tokens.len(), |last| last + 1)
}
