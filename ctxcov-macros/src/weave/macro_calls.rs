//! Probes inside the macro calls whose grammar is known. Any other call is one statement.

use super::body::{Entry, Weaver};
use super::grouping::Parenthesise;
use super::starts;
use crate::item::{group, is_punct};
use ctxcov_protocol::known_macros::{Input, KnownMacro};
use ctxcov_protocol::manifest::Measured;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Expr, Macro, Pat, Token};

pub fn takes_expressions(name: &str) -> bool {
    matches!(KnownMacro::named(name).input, Input::Expressions | Input::Matches)
}

impl Weaver<'_, '_> {
    pub fn macro_call(&mut self, call: &mut Macro) {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if name == "include" {
            return self.expansion.note(
                starts::of_path(&call.path),
                Measured::Partly,
                "the expression that `include!` brings in counts as one statement",
            );
        }
        let is_left_out = name.starts_with("debug_assert") && !self.expansion.build.config.has("debug_assertions");
        let input = KnownMacro::named(&name).input;
        if is_left_out || matches!(input, Input::Quoted | Input::Statics) || !self.may_hold_sites(call.tokens.clone()) {
            return;
        }
        let woven = match input {
            _ if self.cautious || self.quoting_macros.contains(&name.as_str()) => None,
            Input::SelectArms => self.select_arms(call.tokens.clone()),
            Input::Matches => self.matches_arguments(call.tokens.clone()),
            Input::Expressions => self.expression_arguments(&name, call.tokens.clone()),
            Input::Quoted | Input::Statics | Input::Unknown => None,
        };
        match woven {
            Some(tokens) => call.tokens = tokens,
            None if holds_block(call.tokens.clone()) => {
                let reason = format!("the code inside `{name}!` counts as one statement");
                self.expansion.note(starts::of_path(&call.path), Measured::Partly, &reason);
            }
            None => {}
        }
    }

    /// Most calls hold no site, and are best left exactly as they are.
    fn may_hold_sites(&self, tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(inner) => inner.delimiter() == Delimiter::Brace || self.may_hold_sites(inner.stream()),
            TokenTree::Punct(punct) => {
                matches!((punct.as_char(), punct.spacing()), ('?' | '|', _) | ('&', Spacing::Joint))
            }
            TokenTree::Ident(word) => {
                word == "if" || self.trait_methods.is_some() && (word == "self" || word == "Self")
            }
            TokenTree::Literal(_) => false,
        })
    }

    fn expression_arguments(&mut self, name: &str, original: TokenStream) -> Option<TokenStream> {
        let list = |input: ParseStream| {
            let mut arguments = Vec::new();
            while !input.is_empty() {
                let argument: Expr = input.parse()?;
                let separator: Option<TokenTree> = input.parse()?;
                if separator.as_ref().is_some_and(|token| !is_punct(token, ',') && !is_punct(token, ';')) {
                    return Err(input.error("not a list of expressions"));
                }
                arguments.push((argument, separator));
            }
            Ok(arguments)
        };
        let mut arguments = list.parse2(original.clone()).ok()?;
        // `assert!` quotes its condition when it fails, and tests compare that text.
        let message = match arguments.as_slice() {
            [(condition, comma)] if name.ends_with("assert") => {
                let comma = comma.is_none().then(|| quote!(,));
                Some(
                    quote_spanned!(self.span=> #comma "{}", ::core::concat!("assertion failed: ", ::core::stringify!(#condition))),
                )
            }
            _ => None,
        };
        let before = self.sites.slot_count();
        let mut woven = TokenStream::new();
        for (argument, separator) in &mut arguments {
            Parenthesise.visit_expr_mut(argument);
            self.visit_expr_mut(argument);
            woven.extend(quote!(#argument #separator));
        }
        Some(if self.sites.slot_count() == before { original } else { quote!(#woven #message) })
    }

    fn matches_arguments(&mut self, original: TokenStream) -> Option<TokenStream> {
        let arguments = |input: ParseStream| {
            let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
            let mut pattern = Pat::parse_multi_with_leading_vert(input)?;
            if let Some(if_token) = input.parse()? {
                pattern = Pat::Guard(syn::PatGuard {
                    attrs: Vec::new(),
                    pat: Box::new(pattern),
                    if_token,
                    guard: input.parse()?,
                });
            }
            input.parse::<Option<Token![,]>>()?;
            Ok((value, pattern))
        };
        let (mut value, mut pattern) = arguments.parse2(original.clone()).ok()?;
        let before = self.sites.slot_count();
        Parenthesise.visit_expr_mut(&mut value);
        self.visit_expr_mut(&mut value);
        if let Pat::Guard(guarded) = &mut pattern {
            Parenthesise.visit_expr_mut(&mut guarded.guard);
            self.plain_guard(guarded);
        }
        Some(if self.sites.slot_count() == before { original } else { quote!(#value, #pattern) })
    }

    /// The `select!` of tokio, futures and crossbeam differ only before each `=>`.
    fn select_arms(&mut self, original: TokenStream) -> Option<TokenStream> {
        let arms = |input: ParseStream| {
            let mut arms = Vec::new();
            while !input.is_empty() {
                let mut head = Vec::new();
                while !input.peek(Token![=>]) {
                    head.push(input.parse::<TokenTree>()?);
                }
                let arrow: Token![=>] = input.parse()?;
                let handler = if input.peek(syn::token::Brace) && !input.peek2(Token![.]) {
                    Expr::Block(input.parse()?)
                } else {
                    input.parse()?
                };
                arms.push((head, arrow, handler, input.parse::<Option<Token![,]>>()?));
            }
            Ok(arms)
        };
        let mut woven = TokenStream::new();
        for (head, arrow, mut handler, comma) in arms.parse2(original).ok()? {
            woven.extend(self.select_head(head));
            Parenthesise.visit_expr_mut(&mut handler);
            self.body(&mut handler, Entry::Plain);
            woven.extend(quote!(#arrow #handler #comma));
        }
        Some(woven)
    }

    /// Weaves the future in `pattern = future, if condition`.
    fn select_head(&mut self, head: Vec<TokenTree>) -> TokenStream {
        let equals = (1..head.len()).find(|&index| is_punct(&head[index], '=') && !is_punct(&head[index - 1], '.'));
        let (pattern, rest) = head.split_at(equals.map_or(head.len(), |index| index + 1));
        let parts = |input: ParseStream| Ok((input.parse::<Expr>()?, input.parse::<TokenStream>()?));
        let Ok((mut future, condition)) = parts.parse2(rest.iter().cloned().collect()) else {
            return head.into_iter().collect();
        };
        Parenthesise.visit_expr_mut(&mut future);
        self.visit_expr_mut(&mut future);
        let mut woven: TokenStream = pattern.iter().cloned().collect();
        future.to_tokens(&mut woven);
        woven.extend(condition);
        woven
    }
}

fn holds_block(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| {
        group(&token, Delimiter::Brace).is_some()
            || matches!(token, TokenTree::Group(inner) if holds_block(inner.stream()))
    })
}
