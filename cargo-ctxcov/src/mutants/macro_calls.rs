//! Finds the code in the input of a macro call.

use ctxcov_protocol::known_macros::{Input, KnownMacro, Mutation};
use proc_macro2::TokenTree;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Macro, Pat, Token};

#[derive(Default)]
pub struct Arguments {
    pub expressions: Vec<Expr>,
    /// Only a `matches!` has a pattern or a guard.
    pub pattern: Option<Pat>,
    pub guard: Option<Expr>,
}

/// The last name in the macro's path: the `info` of `log::info!`.
pub fn name(call: &Macro) -> String {
    call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

pub fn has_mutants(name: &str) -> bool {
    KnownMacro::named(name).mutation != Mutation::Never
}

/// Whether a switch can go inside the macro's arguments, rather than around the whole call.
pub fn is_transparent(name: &str) -> bool {
    KnownMacro::named(name).mutation == Mutation::InArguments
}

/// Whether the macro is taken to run each argument as the body of an arm, as `select!` does.
pub fn has_arms(name: &str) -> bool {
    name.starts_with("select")
}

/// Parses the input of a call. An unknown macro's input is tried as a list of expressions.
pub fn arguments(name: &str, call: &Macro) -> syn::Result<Arguments> {
    let parser = match KnownMacro::named(name).input {
        Input::Matches => matches_arguments,
        Input::SelectArms => select_arms,
        _ => expression_list,
    };
    parser.parse2(call.tokens.clone())
}

/// Parses `a, b, c`. A `;` separates too, so the length in `vec![x; n]` is an argument like any other.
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

/// Parses `value, pattern if guard`.
fn matches_arguments(input: ParseStream) -> syn::Result<Arguments> {
    let value = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let has_guard = input.parse::<Option<Token![if]>>()?.is_some();
    let guard = if has_guard { Some(input.parse()?) } else { None };
    input.parse::<Option<Token![,]>>()?;
    Ok(Arguments { expressions: vec![value], pattern: Some(pattern), guard })
}

/// Parses `anything => handler, ...`, and keeps the handlers.
fn select_arms(input: ParseStream) -> syn::Result<Arguments> {
    let mut arguments = Arguments::default();
    while !input.is_empty() {
        while !input.peek(Token![=>]) {
            input.parse::<TokenTree>()?;
        }
        input.parse::<Token![=>]>()?;
        // Parse a block as just a block. It needs no comma, so parsing an expression could run on into the next arm.
        let handler = if input.peek(syn::token::Brace) { Expr::Block(input.parse()?) } else { input.parse()? };
        arguments.expressions.push(handler);
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(arguments)
}

#[cfg(test)]
mod tests {
    use crate::mutants::testing::switched;

    #[test]
    fn a_switch_stands_among_the_arguments_only_of_a_transparent_macro() {
        assert_eq!(switched("unary", "assert!(!a); assert_eq!(!a, b);"), ["assert!(!a)", "!a"]);
        assert_eq!(switched("unary", "vec![!a; !n]; format!(\"{x}\", x = !b);"), ["!a", "!n", "!b"]);
        assert_eq!(switched("unary", "matches!(a, B if !c,)"), ["matches!(a, B if !c,)"]);
    }

    #[test]
    fn a_temporary_in_an_argument_lives_as_long_as_those_of_the_call() {
        assert_eq!(switched("unary", "g(vec![!a().b]);"), ["g(vec![!a().b])"]);
    }

    #[test]
    fn only_the_handlers_of_a_select_have_mutants() {
        assert_eq!(switched("unary", "select! { x = g(!a) => { !b } (y) = h() => !c().d, }"), ["!b", "!c().d"]);
    }
}
