//! The grammar of the attributes' arguments.

use super::transitions::{self, Transitions};
use crate::syntax::spelling::unraw;
use ctxcov_protocol::annotation::{AnnotationName, PairingKind, SkippedPairing};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Result, Token};

#[derive(Clone)]
pub enum Annotation {
    /// Without a function, an enum's own variants are its states.
    State(Option<StateFunction>),
    Transitions(Transitions),
    /// The roles of the threads that must run the code.
    Threads(Vec<String>),
    Context(ContextFunction),
    Skip,
    SkipPairings(Vec<SkippedPairing>),
}

/// The arguments of `state(method, values = [...])`.
#[derive(Clone)]
pub struct StateFunction {
    /// A method or a field.
    pub member: syn::Member,
    pub values: Option<Vec<String>>,
}

/// The arguments of `context(path, values = [...])`.
#[derive(Clone)]
pub struct ContextFunction {
    pub path: TokenStream,
    pub values: Option<Vec<String>>,
}

impl StateFunction {
    pub fn name(&self) -> String {
        match &self.member {
            syn::Member::Named(name) => unraw(name),
            syn::Member::Unnamed(index) => index.index.to_string(),
        }
    }
}

impl Annotation {
    /// Missing arguments are reported at `span`. Each error ends with an example of right use.
    pub fn parse(name: AnnotationName, arguments: TokenStream, span: Span) -> Result<Self> {
        let parsed = match name {
            AnnotationName::State if arguments.is_empty() => Ok(Self::State(None)),
            AnnotationName::Skip if arguments.is_empty() => Ok(Self::Skip),
            AnnotationName::Transitions if arguments.is_empty() => Err(Error::new(span, "no transition is given")),
            AnnotationName::Threads if arguments.is_empty() => Err(Error::new(span, "no role is given")),
            AnnotationName::Context if arguments.is_empty() => Err(Error::new(span, "no function is named")),
            AnnotationName::State => parse_state.parse2(arguments),
            AnnotationName::Transitions => transitions::parse.parse2(arguments).map(Self::Transitions),
            AnnotationName::Threads => parse_threads.parse2(arguments),
            AnnotationName::Context => parse_context.parse2(arguments),
            AnnotationName::Skip => parse_pairings.parse2(arguments),
        };
        parsed.map_err(|error| Error::new(error.span(), format!("{error}; write {}", usage(name))))
    }
}

fn usage(name: AnnotationName) -> &'static str {
    match name {
        AnnotationName::State => r#"`ctxcov::state(method)` or `ctxcov::state(method, values = ["idle", "busy"])`"#,
        AnnotationName::Transitions => "`ctxcov::transitions(Idle -> Open, Open -> Closed)`",
        AnnotationName::Threads => r#"`ctxcov::threads("reader", "writer-N")`"#,
        AnnotationName::Context => r#"`ctxcov::context(function)` or `ctxcov::context(function, values = ["a", "b"])`"#,
        AnnotationName::Skip => r#"`ctxcov::skip` or `ctxcov::skip(state = "Full")`"#,
    }
}

fn parse_state(input: ParseStream) -> Result<Annotation> {
    let member = input.parse().map_err(|error| Error::new(error.span(), "expected the name of a method or field"))?;
    let values = parse_values(input)?;
    Ok(Annotation::State(Some(StateFunction { member, values })))
}

fn parse_context(input: ParseStream) -> Result<Annotation> {
    let path: syn::Path = input.parse().map_err(|error| Error::new(error.span(), "expected the path of a function"))?;
    let values = parse_values(input)?;
    Ok(Annotation::Context(ContextFunction { path: path.into_token_stream(), values }))
}

fn parse_threads(input: ParseStream) -> Result<Annotation> {
    let roles = parse_distinct_strings(input)?;
    if let Some(role) = roles.iter().find(|role| role.value().contains(|character: char| character.is_ascii_digit())) {
        return Err(Error::new(role.span(), "a role has `N` for each run of digits in the thread's name"));
    }
    Ok(Annotation::Threads(roles.iter().map(LitStr::value).collect()))
}

fn parse_pairings(input: ParseStream) -> Result<Annotation> {
    let pairings = input.parse_terminated(parse_pairing, Token![,])?;
    Ok(Annotation::SkipPairings(pairings.into_iter().collect()))
}

/// `state = "Full"`, or `state` alone.
fn parse_pairing(input: ParseStream) -> Result<SkippedPairing> {
    let span = input.span();
    let key = input.parse::<Ident>().map(|key| key.to_string()).unwrap_or_default();
    let Some(kind) = PairingKind::from_name(&key) else {
        return Err(Error::new(span, "expected `state`, `implementor`, `thread` or `user`"));
    };
    if kind == PairingKind::State && !input.peek(Token![=]) {
        return Ok(SkippedPairing { kind, name: None });
    }
    input.parse::<Token![=]>()?;
    let name = Some(input.parse::<LitStr>()?.value());
    Ok(SkippedPairing { kind, name })
}

/// The optional `, values = [...]`.
fn parse_values(input: ParseStream) -> Result<Option<Vec<String>>> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    if input.is_empty() {
        return Ok(None);
    }
    let span = input.span();
    if !input.parse::<Ident>().is_ok_and(|key| key == "values") {
        return Err(Error::new(span, "expected `values`"));
    }
    input.parse::<Token![=]>()?;
    let list;
    let brackets = syn::bracketed!(list in input);
    let values = parse_distinct_strings(&list)?;
    if values.is_empty() {
        return Err(Error::new(brackets.span.join(), "the list of values is empty"));
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(Some(values.iter().map(LitStr::value).collect()))
}

fn parse_distinct_strings(input: ParseStream) -> Result<Vec<LitStr>> {
    let strings: Vec<LitStr> = input.parse_terminated(|input| input.parse(), Token![,])?.into_iter().collect();
    for (index, string) in strings.iter().enumerate() {
        if strings[..index].iter().any(|earlier| earlier.value() == string.value()) {
            return Err(Error::new(string.span(), format!("{:?} is listed twice", string.value())));
        }
    }
    Ok(strings)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::tokens;
    use AnnotationName::{Context, Skip, State, Threads};

    #[test]
    fn each_error_says_what_is_wrong_and_what_to_write() {
        for (name, arguments, problem) in [
            (State, "'a'", "expected the name of a method or field"),
            (State, "phase, names = []", "expected `values`"),
            (State, "phase, values = []", "the list of values is empty"),
            (Threads, "", "no role is given"),
            (Threads, r#""a", "a""#, r#""a" is listed twice"#),
            (Threads, r#""worker-1""#, "a role has `N` for each run of digits in the thread's name"),
            (Context, "", "no function is named"),
            (Context, r#""mode""#, "expected the path of a function"),
            (Skip, r#"role = "a""#, "expected `state`, `implementor`, `thread` or `user`"),
        ] {
            let error = Annotation::parse(name, tokens(arguments), Span::call_site()).err().unwrap();
            assert_eq!(error.to_string(), format!("{problem}; write {}", usage(name)));
        }
    }
}
