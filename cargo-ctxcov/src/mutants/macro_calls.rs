//! Mutants in the arguments of macro calls.

use super::Carrier;
use super::carriers::Position;
use super::operators::Node;
use super::walk::Walker;
use crate::source::Spot;
use proc_macro2::TokenTree;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Macro, Pat, Token};

/// Logging, checks that a release leaves out, and macros whose input is not code.
const WITHOUT_MUTANTS: &[&str] = &[
    "cfg",
    "concat",
    "dbg",
    "debug",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "debug_span",
    "env",
    "error",
    "event",
    "include",
    "include_bytes",
    "include_str",
    "info",
    "info_span",
    "log",
    "parse_quote",
    "quote",
    "quote_spanned",
    "span",
    "stringify",
    "trace",
    "trace_span",
    "warn",
];
/// Macros that put each argument in place as an expression, so that a switch can stand among them.
const TRANSPARENT: &[&str] = &[
    "assert_eq",
    "assert_ne",
    "eprint",
    "eprintln",
    "format",
    "format_args",
    "join",
    "panic",
    "pin",
    "print",
    "println",
    "ready",
    "select",
    "select_biased",
    "try",
    "try_join",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

/// What a call holds, as far as it is code.
#[derive(Default)]
struct Arguments {
    expressions: Vec<Expr>,
    pattern: Option<Pat>,
    guard: Option<Expr>,
}

impl Walker<'_, '_, '_> {
    /// `whole_call` is a switch around the call. It serves for any macro, since each copy is the user's own text.
    /// `scope` is one around all in which the call's temporaries live.
    pub fn macro_call(&mut self, call: &Macro, whole_call: Carrier, scope: Option<Carrier>) {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if WITHOUT_MUTANTS.contains(&name.as_str()) || !self.finder.selection.goes_further {
            return;
        }
        let parse = match name.as_str() {
            "matches" => pattern_arguments,
            "select" | "select_biased" => select_arms,
            _ => expression_list,
        };
        let Ok(arguments) = parse.parse2(call.tokens.clone()) else {
            let bytes = self.finder.bytes(call);
            if self.finder.text(bytes.clone()).contains('{') {
                let reason = format!("the code inside `{name}!` has no mutants: ctxcov does not know its grammar");
                self.finder.found.notes.push((Spot { file: self.finder.piece.file, offset: bytes.start }, reason));
            }
            return;
        };
        let outer = (
            std::mem::replace(&mut self.finder.is_further, true),
            self.finder.fixed_carrier.clone(),
            self.finder.outer_scope.clone(),
        );
        // The handlers of a `select!` are arms.
        self.finder.outer_scope = scope.filter(|_| !name.starts_with("select"));
        let is_transparent = TRANSPARENT.contains(&name.as_str()) && !self.finder.macros.stringifies(&name);
        if !is_transparent && !self.finder.is_constant {
            self.finder.fixed_carrier.get_or_insert(whole_call);
        }
        let mut inside = Walker { finder: &mut *self.finder, path: Vec::new() };
        for argument in &arguments.expressions {
            match argument {
                // A format string must stay a literal.
                Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. }) => {}
                Expr::Assign(named) if !name.starts_with("select") => {
                    inside.expression(&named.right, Position::Argument)
                }
                _ => inside.expression(argument, Position::Argument),
            }
        }
        arguments.pattern.iter().for_each(|pattern| inside.finder.offer(Node::Pattern(pattern)));
        arguments.guard.iter().for_each(|guard| inside.guard(guard));
        (self.finder.is_further, self.finder.fixed_carrier, self.finder.outer_scope) = outer;
    }
}

/// The length in `vec![x; n]` is an argument like any other.
fn expression_list(input: ParseStream) -> syn::Result<Arguments> {
    let mut arguments = Arguments::default();
    while !input.is_empty() {
        arguments.expressions.push(input.parse()?);
        if !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(arguments)
}

fn pattern_arguments(input: ParseStream) -> syn::Result<Arguments> {
    let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
    let pattern = Some(Pat::parse_multi_with_leading_vert(input)?);
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(Arguments { expressions: vec![value], pattern, guard })
}

fn select_arms(input: ParseStream) -> syn::Result<Arguments> {
    let mut arguments = Arguments::default();
    while !input.is_empty() {
        while !input.peek(Token![=>]) {
            input.parse::<TokenTree>()?;
        }
        input.parse::<Token![=>]>()?;
        arguments.expressions.push(if input.peek(syn::token::Brace) {
            Expr::Block(input.parse()?)
        } else {
            input.parse()?
        });
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(arguments)
}
