//! Parsers for the input of well-known macros.

use super::tokens::is_punct;
use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Pat, PatGuard, Token, token};

/// An argument of a macro such as `format!(a, b)` or `vec![a; b]`.
pub struct Argument {
    pub value: Expr,
    /// The `,` or `;` after it.
    pub separator: Option<TokenTree>,
}

/// `matches!(value, pattern if guard)`.
pub struct Matches {
    pub value: Expr,
    pub pattern: Pat,
}

/// `head => handler,`. The `select!` of tokio, futures and crossbeam differ only in their heads.
pub struct SelectArm {
    pub head: Vec<TokenTree>,
    pub arrow: Token![=>],
    pub handler: Expr,
    pub comma: Option<Token![,]>,
}

/// The head `pattern = future, if condition`.
pub struct SelectHead<'a> {
    /// Up to and including the `=`.
    pub pattern: &'a [TokenTree],
    pub future: Expr,
    /// All that follows the future.
    pub condition: TokenStream,
}

pub fn parse_arguments(input: ParseStream) -> syn::Result<Vec<Argument>> {
    let mut arguments = Vec::new();
    while !input.is_empty() {
        let value = input.parse()?;
        let separator: Option<TokenTree> = input.parse()?;
        if separator.as_ref().is_some_and(|token| !is_punct(token, ',') && !is_punct(token, ';')) {
            return Err(input.error("not a list of expressions"));
        }
        arguments.push(Argument { value, separator });
    }
    Ok(arguments)
}

pub fn parse_matches(input: ParseStream) -> syn::Result<Matches> {
    let value = input.parse()?;
    input.parse::<Token![,]>()?;
    let mut pattern = Pat::parse_multi_with_leading_vert(input)?;
    if let Some(if_token) = input.parse()? {
        pattern = Pat::Guard(PatGuard { attrs: Vec::new(), pat: Box::new(pattern), if_token, guard: input.parse()? });
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(Matches { value, pattern })
}

pub fn parse_select_arms(input: ParseStream) -> syn::Result<Vec<SelectArm>> {
    let mut arms = Vec::new();
    while !input.is_empty() {
        let mut head = Vec::new();
        while !input.peek(Token![=>]) {
            head.push(input.parse()?);
        }
        let arrow = input.parse()?;
        // A block needs no comma, so what follows it must not be read as more of the same expression.
        let is_block = input.peek(token::Brace) && !input.peek2(Token![.]);
        let handler = if is_block { Expr::Block(input.parse()?) } else { input.parse()? };
        let comma = input.parse()?;
        arms.push(SelectArm { head, arrow, handler, comma });
    }
    Ok(arms)
}

/// `None` for a head without a future, such as `else` or `recv(channel) -> message`.
pub fn parse_select_head(head: &[TokenTree]) -> Option<SelectHead<'_>> {
    // Find the `=` after the pattern. Skip the `=` of a range pattern such as `1..=9`.
    let equals = (1..head.len()).find(|&index| is_punct(&head[index], '=') && !is_punct(&head[index - 1], '.'))?;
    let (pattern, rest) = head.split_at(equals + 1);
    let parse = |input: ParseStream| Ok(SelectHead { pattern, future: input.parse()?, condition: input.parse()? });
    parse.parse2(rest.iter().cloned().collect()).ok()
}
