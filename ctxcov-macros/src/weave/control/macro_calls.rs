//! Probes inside the macro calls whose grammar is known. Any other call is one statement.

use super::weaver::{Entry, Weaver};
use crate::syntax::grouping::Parenthesise;
use crate::syntax::macro_input::{self, Argument, Matches, SelectArm, SelectHead};
use crate::syntax::starts;
use ctxcov_protocol::known_macros::{Input, KnownMacro};
use ctxcov_protocol::manifest::Measured;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::Parser;
use syn::visit_mut::VisitMut;
use syn::{Expr, Macro, Pat};

impl Weaver<'_, '_> {
    pub fn weave_macro_call(&mut self, call: &mut Macro) {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if name == "include" {
            let reason = "the expression that `include!` brings in counts as one statement";
            return self.expansion.note(starts::of_path(&call.path), Measured::Partly, reason);
        }
        let input = KnownMacro::named(&name).input;
        let is_disabled = name.starts_with("debug_assert") && !self.expansion.build.config.has("debug_assertions");
        let runs_here = !is_disabled && !matches!(input, Input::Quoted | Input::Statics);
        if !runs_here || !self.may_hold_sites(call.tokens.clone()) {
            return;
        }
        let woven = match input {
            _ if !self.options.wraps_expressions || self.options.quoting_macros.contains(&name) => None,
            Input::SelectArms => self.weave_select(call.tokens.clone()),
            Input::Matches => self.weave_matches(call.tokens.clone()),
            Input::Expressions => self.weave_arguments(&name, call.tokens.clone()),
            Input::Quoted | Input::Statics | Input::Unknown => None,
        };
        if let Some(tokens) = woven {
            call.tokens = tokens;
        } else if contains_braces(call.tokens.clone()) {
            let reason = format!("the code inside `{name}!` counts as one statement");
            self.expansion.note(starts::of_path(&call.path), Measured::Partly, &reason);
        }
    }

    /// A quick look for a block, `?`, closure, `&&`, `||`, `if`, or call on `self`. Most macro calls have none, and
    /// are left unparsed.
    fn may_hold_sites(&self, tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(inner) => inner.delimiter() == Delimiter::Brace || self.may_hold_sites(inner.stream()),
            TokenTree::Punct(punct) => {
                matches!((punct.as_char(), punct.spacing()), ('?' | '|', _) | ('&', Spacing::Joint))
            }
            TokenTree::Ident(word) => {
                word == "if" || (self.options.sibling_methods.is_some() && (word == "self" || word == "Self"))
            }
            TokenTree::Literal(_) => false,
        })
    }

    /// `None` if the input is not a list of expressions.
    fn weave_arguments(&mut self, name: &str, original: TokenStream) -> Option<TokenStream> {
        let mut arguments = macro_input::parse_arguments.parse2(original.clone()).ok()?;
        let message = match arguments.as_slice() {
            [condition] if name.ends_with("assert") => Some(self.default_assert_message(condition)),
            _ => None,
        };
        let slots_before = self.sites.slot_count();
        let mut woven = TokenStream::new();
        for Argument { value, separator } in &mut arguments {
            self.weave_macro_argument(value);
            woven.extend(quote!(#value #separator));
        }
        Some(if self.sites.slot_count() == slots_before { original } else { quote!(#woven #message) })
    }

    /// The message arguments for a woven `assert!`. They quote the original condition, since a test may
    /// check the message.
    fn default_assert_message(&self, condition: &Argument) -> TokenStream {
        let Argument { value, separator } = condition;
        let comma = separator.is_none().then(|| quote!(,));
        quote_spanned!(self.span=> #comma "{}", ::core::concat!("assertion failed: ", ::core::stringify!(#value)))
    }

    fn weave_matches(&mut self, original: TokenStream) -> Option<TokenStream> {
        let Matches { mut value, mut pattern } = macro_input::parse_matches.parse2(original.clone()).ok()?;
        let slots_before = self.sites.slot_count();
        self.weave_macro_argument(&mut value);
        if let Pat::Guard(guarded) = &mut pattern {
            Parenthesise.visit_expr_mut(&mut guarded.guard);
            self.weave_plain_guard(guarded);
        }
        Some(if self.sites.slot_count() == slots_before { original } else { quote!(#value, #pattern) })
    }

    fn weave_select(&mut self, original: TokenStream) -> Option<TokenStream> {
        let mut woven = TokenStream::new();
        for SelectArm { head, arrow, mut handler, comma } in macro_input::parse_select_arms.parse2(original).ok()? {
            match macro_input::parse_select_head(&head) {
                Some(SelectHead { pattern, mut future, condition }) => {
                    self.weave_macro_argument(&mut future);
                    woven.extend(quote!(#(#pattern)* #future #condition));
                }
                None => woven.extend(head),
            }
            Parenthesise.visit_expr_mut(&mut handler);
            self.weave_body(&mut handler, Entry::Plain);
            woven.extend(quote!(#arrow #handler #comma));
        }
        Some(woven)
    }

    fn weave_macro_argument(&mut self, argument: &mut Expr) {
        Parenthesise.visit_expr_mut(argument);
        self.visit_expr_mut(argument);
    }
}

fn contains_braces(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace || contains_braces(group.stream()),
        _ => false,
    })
}
