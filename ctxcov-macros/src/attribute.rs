//! Outer attributes as tokens. Doc comments are many, so none is parsed further than its path.

use crate::cfg::Config;
use crate::item::{flattened, is_punct};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;

/// `#[...]`.
#[derive(Clone)]
pub struct Attribute {
    pub pound: TokenTree,
    pub brackets: Group,
}

/// What an attribute says: `path` or `path(arguments)`.
#[derive(Clone)]
pub struct Meta {
    pub path: Vec<String>,
    pub arguments: TokenStream,
    pub span: Span,
}

impl Attribute {
    pub fn meta(&self) -> Meta {
        Meta::parse(&flattened(self.brackets.stream()))
    }

    /// What the attribute comes to once `cfg_attr` is evaluated.
    pub fn effective(&self, config: &Config) -> Vec<Meta> {
        self.meta().effective(config)
    }
}

impl ToTokens for Attribute {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend([self.pound.clone(), self.brackets.clone().into()]);
    }
}

impl Meta {
    pub fn parse(tokens: &[TokenTree]) -> Self {
        let span = tokens.first().map_or_else(Span::call_site, TokenTree::span);
        let mut meta = Self { path: Vec::new(), arguments: TokenStream::new(), span };
        for token in tokens {
            match token {
                TokenTree::Ident(segment) => meta.path.push(segment.to_string()),
                TokenTree::Group(group) if group.delimiter() != Delimiter::None => meta.arguments = group.stream(),
                _ if is_punct(token, ':') => {}
                _ => break,
            }
        }
        meta
    }

    pub fn is(&self, path: &[&str]) -> bool {
        self.path == path
    }

    /// The arguments, divided at their commas.
    pub fn list(&self) -> Vec<Vec<TokenTree>> {
        split_at_commas(self.arguments.clone())
    }

    pub fn effective(self, config: &Config) -> Vec<Meta> {
        if !self.is(&["cfg_attr"]) {
            return vec![self];
        }
        match self.list().split_first() {
            Some((predicate, inner)) if config.holds(predicate) => {
                inner.iter().flat_map(|tokens| Self::parse(tokens).effective(config)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether it is `coverage(off)`, also inside a `cfg_attr` that only a nightly build would apply.
    pub fn turns_coverage_off(&self) -> bool {
        if self.is(&["cfg_attr"]) {
            return self.list().iter().skip(1).any(|tokens| Self::parse(tokens).turns_coverage_off());
        }
        self.is(&["coverage"]) && self.arguments.to_string() == "off"
    }
}

pub fn split_at_commas(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens = flattened(tokens);
    tokens.split(|token| is_punct(token, ',')).filter(|part| !part.is_empty()).map(<[_]>::to_vec).collect()
}
