//! Outer attributes as tokens. Most of them are doc comments, so none is parsed further than its path.

use super::tokens::{flattened, is_punct, split_at_commas};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;

/// `#[...]`.
#[derive(Clone)]
pub struct Attribute {
    pub pound: TokenTree,
    pub brackets: Group,
}

/// What is between an attribute's brackets: `path` or `path(arguments)`.
#[derive(Clone)]
pub struct Meta {
    pub path: Vec<String>,
    pub arguments: TokenStream,
    /// The span of the path's first token.
    pub span: Span,
}

impl Attribute {
    pub fn meta(&self) -> Meta {
        Meta::parse(&flattened(self.brackets.stream()))
    }
}

impl ToTokens for Attribute {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend([self.pound.clone(), self.brackets.clone().into()]);
    }
}

impl Meta {
    /// Reads the path and the arguments. A value after `=` is ignored, so `doc = "..."` is read as `doc`.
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

    /// `None` unless the attribute has the form `name(arguments)`, as `cfg` and `cfg_attr` do.
    pub fn from_syn(attribute: &syn::Attribute) -> Option<Self> {
        let list = attribute.meta.require_list().ok()?;
        let name = list.path.get_ident()?;
        Some(Self { path: vec![name.to_string()], arguments: list.tokens.clone(), span: name.span() })
    }

    pub fn has_path(&self, path: &[&str]) -> bool {
        self.path == path
    }

    pub fn argument_list(&self) -> Vec<Vec<TokenTree>> {
        split_at_commas(self.arguments.clone())
    }

    /// Whether this is `coverage(off)`, alone or in a `cfg_attr`. The predicate of the `cfg_attr` is ignored, since it
    /// usually just asks for nightly Rust.
    pub fn turns_coverage_off(&self) -> bool {
        if self.has_path(&["cfg_attr"]) {
            return self.argument_list().iter().skip(1).any(|tokens| Self::parse(tokens).turns_coverage_off());
        }
        self.has_path(&["coverage"]) && self.arguments.to_string() == "off"
    }
}
