//! Takes items apart as tokens.
//!
//! A function's signature never goes through syn. That way a signature that syn rejects can still be woven, and the
//! tokens keep the grouping that `macro_rules!` gave them.

use super::attribute::Attribute;
use super::tokens::{AngleDepth, as_block, as_group, flattened, is_punct, is_word, with_contents};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::VecDeque;

/// An item, or a member of an impl or trait.
#[derive(Clone)]
pub struct Item {
    pub attributes: Vec<Attribute>,
    /// All that follows the attributes.
    pub tokens: Vec<TokenTree>,
}

/// What is between the braces of a module, impl or trait.
pub struct ItemList {
    pub inner_attributes: TokenStream,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ItemKind {
    Function,
    Impl,
    Trait,
    Enum,
    /// A struct or a union.
    Struct,
    Module,
    MacroCall,
    /// An item that always ends in `;`, such as a `const`, `static`, `type` or `use`.
    Other,
}

/// The token that decides an item's kind.
struct Keyword {
    kind: ItemKind,
    index: usize,
}

impl Item {
    /// Parses the one item that an attribute is on.
    pub fn parse(tokens: TokenStream) -> Self {
        let mut rest = tokens.into_iter().collect();
        let attributes = take_attributes(&mut rest);
        Self { attributes, tokens: rest.into() }
    }

    pub fn kind(&self) -> ItemKind {
        find_keyword(&self.tokens).kind
    }

    /// The index of [`Self::keyword`] among the tokens.
    pub fn keyword_index(&self) -> usize {
        find_keyword(&self.tokens).index
    }

    /// `fn`, `impl` or the like.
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
        as_block(self.tokens.last()?)
    }

    /// Replaces what is between the braces of the body. An item without a body stays as it is.
    pub fn set_body(&mut self, tokens: TokenStream) {
        if let Some(body) = self.body()
            && let Some(last) = self.tokens.last_mut()
        {
            *last = with_contents(&body, tokens).into();
        }
    }

    /// Puts `statement` first in the body, after any inner attributes.
    pub fn prepend_to_body(&mut self, statement: TokenStream) {
        let Some(body) = self.body() else { return };
        let mut rest = body.stream().into_iter().collect();
        let mut contents = take_inner_attributes(&mut rest);
        contents.extend(statement);
        contents.extend(rest);
        self.set_body(contents);
    }

    /// The item without its attributes and with an empty body, parsed by syn.
    pub fn header<T: syn::parse::Parse>(&self) -> Option<T> {
        let mut header = Self { attributes: Vec::new(), tokens: self.tokens.clone() };
        header.set_body(TokenStream::new());
        syn::parse2(header.into_token_stream()).ok()
    }

    pub fn has_visibility(&self) -> bool {
        self.tokens.first().is_some_and(|first| is_word(first, "pub"))
    }

    /// Whether a word such as `const` or `async` comes before the keyword.
    pub fn has_qualifier(&self, word: &str) -> bool {
        self.tokens[..self.keyword_index()].iter().any(|token| is_word(token, word))
    }
}

impl ToTokens for Item {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for attribute in &self.attributes {
            attribute.to_tokens(tokens);
        }
        tokens.extend(self.tokens.iter().cloned());
    }
}

impl ItemList {
    pub fn parse(tokens: TokenStream) -> Self {
        let mut rest: VecDeque<_> = tokens.into_iter().collect();
        let inner_attributes = take_inner_attributes(&mut rest);
        let mut items = Vec::new();
        while !rest.is_empty() {
            let attributes = take_attributes(&mut rest);
            let length = first_item_length(rest.make_contiguous());
            items.push(Item { attributes, tokens: rest.drain(..length).collect() });
        }
        Self { inner_attributes, items }
    }
}

impl ToTokens for ItemList {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { inner_attributes, items } = self;
        tokens.extend(quote!(#inner_attributes #(#items)*));
    }
}

/// Removes each `#![...]` from the front of `rest`.
fn take_inner_attributes(rest: &mut VecDeque<TokenTree>) -> TokenStream {
    let mut attributes = TokenStream::new();
    while rest.len() >= 3 && is_punct(&rest[0], '#') && is_punct(&rest[1], '!') {
        attributes.extend(rest.drain(..3));
    }
    attributes
}

/// Removes each `#[...]` from the front of `rest`. Also opens the invisible group of an `$item` or `$vis` there.
fn take_attributes(rest: &mut VecDeque<TokenTree>) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    while let Some(first) = rest.front() {
        if let Some(invisible) = as_group(first, Delimiter::None) {
            let contents: Vec<_> = invisible.stream().into_iter().collect();
            rest.pop_front();
            for token in contents.into_iter().rev() {
                rest.push_front(token);
            }
        } else if let Some(brackets) = rest.get(1).and_then(|second| as_group(second, Delimiter::Bracket))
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

fn find_keyword(tokens: &[TokenTree]) -> Keyword {
    for (index, token) in tokens.iter().enumerate() {
        let kind = match token {
            TokenTree::Ident(word) => match word.to_string().as_str() {
                "fn" => ItemKind::Function,
                "impl" => ItemKind::Impl,
                "trait" => ItemKind::Trait,
                "enum" => ItemKind::Enum,
                "struct" => ItemKind::Struct,
                // `union` is also an ordinary name, as in `union!()`.
                "union" if !matches!(tokens.get(index + 1), Some(TokenTree::Punct(_))) => ItemKind::Struct,
                "mod" => ItemKind::Module,
                "type" | "static" | "use" => ItemKind::Other,
                _ => continue,
            },
            TokenTree::Punct(punct) if punct.as_char() == '!' => ItemKind::MacroCall,
            // The colon in `const NAME:`. Any other colon is skipped, since it may be in the path of a macro call.
            TokenTree::Punct(_) if index >= 2 && is_word(&tokens[index - 2], "const") => ItemKind::Other,
            TokenTree::Punct(punct) if punct.as_char() == ';' => ItemKind::Other,
            _ => continue,
        };
        return Keyword { kind, index };
    }
    Keyword { kind: ItemKind::Other, index: 0 }
}

/// The number of tokens up to and including the first item's body or `;`.
fn first_item_length(tokens: &[TokenTree]) -> usize {
    let may_end_in_block = find_keyword(tokens).kind != ItemKind::Other;
    let mut angles = AngleDepth::default();
    // The braces in `-> Array<{ N }>` are not the body.
    let mut is_body = |token| may_end_in_block && angles.next_is_outside(token) && as_block(token).is_some();
    let last = tokens.iter().position(|token| is_punct(token, ';') || is_body(token));
    last.map_or(tokens.len(), |last| last + 1)
}

#[cfg(test)]
mod tests {
    use super::ItemKind::{Function, MacroCall, Other, Struct};
    use super::*;
    use crate::test_support::tokens;

    #[test]
    fn a_list_is_divided_into_its_items_and_printed_as_it_was() {
        let source = tokens(
            "#![allow(unused)] const F: fn() = { g }; #[inline] const fn f() -> A<{ 1 }> {} \
             a::b! {} union!(); union U {}",
        );
        let list = ItemList::parse(source.clone());
        let kinds: Vec<_> = list.items.iter().map(Item::kind).collect();
        assert_eq!(kinds, [Other, Function, MacroCall, MacroCall, Struct]);
        assert_eq!(list.to_token_stream().to_string(), source.to_string());
    }

    #[test]
    fn a_macros_item_fragment_is_opened() {
        let fragment = Group::new(Delimiter::None, tokens("#[inline] pub fn f() {}"));
        let item = Item::parse(fragment.into_token_stream());
        assert_eq!(item.attributes.len(), 1);
        assert!(item.has_visibility());
        assert_eq!(item.name().unwrap(), "f");
    }
}
