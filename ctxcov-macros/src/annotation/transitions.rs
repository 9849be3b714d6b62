//! The grammar of `transitions(Idle -> Open, Idle | Open -> Closed)`.

use crate::syntax::spelling::unraw;
use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, LitStr, Result, Token, token};

#[derive(Clone)]
pub struct Transitions {
    /// The `dirty` of `transitions(dirty: false -> true)`.
    pub set_name: Option<String>,
    pub list: Vec<Transition>,
}

#[derive(Clone)]
pub struct Transition {
    pub from: Vec<String>,
    pub to: Vec<String>,
    pub span: Span,
}

/// A state as it is written: `Idle`, `"idle"`, `true` or `(Idle, true)`.
struct State {
    components: Vec<String>,
    span: Span,
}

pub fn parse(input: ParseStream) -> Result<Transitions> {
    let set_name = parse_set_name(input)?;
    let mut list: Vec<Transition> = Vec::new();
    for transition in input.parse_terminated(parse_arrow, Token![,])?.into_iter().flatten() {
        if transition.from == transition.to {
            return Err(Error::new(transition.span, "a transition leads to another state"));
        }
        if list.iter().any(|earlier| earlier.from == transition.from && earlier.to == transition.to) {
            return Err(Error::new(transition.span, "this transition is listed twice"));
        }
        list.push(transition);
    }
    Ok(Transitions { set_name, list })
}

fn parse_set_name(input: ParseStream) -> Result<Option<String>> {
    if !input.peek2(Token![:]) || input.peek2(Token![::]) {
        return Ok(None);
    }
    let name = input.parse::<proc_macro2::TokenTree>()?.to_string();
    input.parse::<Token![:]>()?;
    Ok(Some(name.trim_start_matches("r#").to_owned()))
}

/// `A | B -> C | D`, which stands for four transitions.
fn parse_arrow(input: ParseStream) -> Result<Vec<Transition>> {
    let sources = parse_alternatives(input)?;
    input.parse::<Token![->]>()?;
    let targets = parse_alternatives(input)?;
    let mut transitions = Vec::new();
    for from in &sources {
        for to in &targets {
            // Take the place from the side that varies, so that a diff which adds a state selects its transition.
            let span = if targets.len() > 1 { to.span } else { from.span };
            transitions.push(Transition { from: from.components.clone(), to: to.components.clone(), span });
        }
    }
    Ok(transitions)
}

fn parse_alternatives(input: ParseStream) -> Result<Vec<State>> {
    let mut states = vec![parse_state(input)?];
    while input.parse::<Option<Token![|]>>()?.is_some() {
        states.push(parse_state(input)?);
    }
    Ok(states)
}

fn parse_state(input: ParseStream) -> Result<State> {
    let span = input.span();
    if !input.peek(token::Paren) {
        return Ok(State { components: vec![parse_component(input)?], span });
    }
    let inside;
    syn::parenthesized!(inside in input);
    let components = inside.parse_terminated(parse_component, Token![,])?.into_iter().collect();
    Ok(State { components, span })
}

/// Of a path such as `Phase::Idle`, only the last segment counts.
fn parse_component(input: ParseStream) -> Result<String> {
    if input.peek(LitStr) {
        return Ok(input.parse::<LitStr>()?.value());
    }
    let parse_name = || Ident::parse_any(input).map_err(|error| Error::new(error.span(), "expected a state"));
    let mut name = parse_name()?;
    while input.parse::<Option<Token![::]>>()?.is_some() {
        name = parse_name()?;
    }
    Ok(unraw(&name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use syn::parse::Parser;

    fn read(arguments: &str) -> String {
        let describe = |each: &Transition| format!("{} > {}", each.from.join("+"), each.to.join("+"));
        match parse.parse_str(arguments) {
            Ok(Transitions { set_name, list }) => {
                set_name.into_iter().chain(list.iter().map(describe)).collect::<Vec<_>>().join(", ")
            }
            Err(error) => format!("error: {error}"),
        }
    }

    #[test]
    fn every_form_of_state_is_read() {
        assert_eq!(read("Idle -> Open, Phase::Open -> r#Closed,"), "Idle > Open, Open > Closed");
        assert_eq!(read("A | B -> C | D"), "A > C, A > D, B > C, B > D");
        assert_eq!(read("dirty: false -> true"), "dirty, false > true");
        assert_eq!(read(r#"(Idle, true) -> (Open, false), "a b" -> "c""#), "Idle+true > Open+false, a b > c");
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(read("A -> A"), "error: a transition leads to another state");
        assert_eq!(read("A -> B, A | C -> B"), "error: this transition is listed twice");
        assert_eq!(read("A => B"), "error: expected `->`");
        assert_eq!(read("A -> 1"), "error: expected a state");
    }
}
