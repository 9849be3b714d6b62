//! The grammar of the attributes' arguments.

use ctxcov_protocol::annotation::{AnnotationName as Name, PairingKind, SkippedPairing};
use proc_macro2::{Ident, Span, TokenStream};
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Result, Token};

#[derive(Clone)]
pub enum Annotation {
    /// Without a function, an enum's own variants are its states.
    State(Option<StateFunction>),
    Threads(Vec<String>),
    Context(ContextFunction),
    Skip,
    /// Each is a kind of context and a value of it.
    SkipPairings(Vec<SkippedPairing>),
}

#[derive(Clone)]
pub struct StateFunction {
    pub method: Ident,
    pub values: Option<Vec<String>>,
}

#[derive(Clone)]
pub struct ContextFunction {
    pub path: TokenStream,
    pub values: Option<Vec<String>>,
}

impl Annotation {
    pub fn parse(name: Name, arguments: TokenStream, span: Span) -> Result<Self> {
        let usage = match name {
            Name::State => r#"`ctxcov::state(method)` or `ctxcov::state(method, values = ["idle", "busy"])`"#,
            Name::Threads => r#"`ctxcov::threads("reader", "writer-N")`"#,
            Name::Context => r#"`ctxcov::context(function)` or `ctxcov::context(function, values = ["a", "b"])`"#,
            Name::Skip => r#"`ctxcov::skip` or `ctxcov::skip(state = "Full")`"#,
        };
        let parsed = match (name, arguments.is_empty()) {
            (Name::State, true) => Ok(Self::State(None)),
            (Name::Skip, true) => Ok(Self::Skip),
            (Name::Threads, true) => Err(Error::new(span, "no role is given")),
            (Name::Context, true) => Err(Error::new(span, "no function is named")),
            (Name::State, false) => state.parse2(arguments),
            (Name::Threads, false) => threads.parse2(arguments),
            (Name::Context, false) => context.parse2(arguments),
            (Name::Skip, false) => pairings.parse2(arguments),
        };
        parsed.map_err(|error| Error::new(error.span(), format!("{error}; write {usage}")))
    }
}

fn state(input: ParseStream) -> Result<Annotation> {
    let method = input.parse().map_err(|error| Error::new(error.span(), "expected the name of a method"))?;
    Ok(Annotation::State(Some(StateFunction { method, values: values(input)? })))
}

fn context(input: ParseStream) -> Result<Annotation> {
    let path: syn::Path = input.parse().map_err(|error| Error::new(error.span(), "expected the path of a function"))?;
    Ok(Annotation::Context(ContextFunction { path: quote::quote!(#path), values: values(input)? }))
}

fn threads(input: ParseStream) -> Result<Annotation> {
    let roles = distinct_strings(input)?;
    if let Some(role) = roles.iter().find(|role| role.value().contains(|character: char| character.is_ascii_digit())) {
        return Err(Error::new(role.span(), "a role has `N` for each run of digits in the thread's name"));
    }
    Ok(Annotation::Threads(roles.iter().map(LitStr::value).collect()))
}

fn pairings(input: ParseStream) -> Result<Annotation> {
    let pairing = |input: ParseStream| {
        let span = input.span();
        let kind = input.parse::<Ident>().map(|kind| kind.to_string()).unwrap_or_default();
        let Some(kind) = PairingKind::from_name(&kind) else {
            return Err(Error::new(span, "expected `state`, `implementor`, `thread` or `user`"));
        };
        input.parse::<Token![=]>()?;
        Ok(SkippedPairing { kind, name: input.parse::<LitStr>()?.value() })
    };
    Ok(Annotation::SkipPairings(input.parse_terminated(pairing, Token![,])?.into_iter().collect()))
}

/// The optional `, values = [...]`.
fn values(input: ParseStream) -> Result<Option<Vec<String>>> {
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
    let values = distinct_strings(&list)?;
    if values.is_empty() {
        return Err(Error::new(brackets.span.join(), "the list of values is empty"));
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(Some(values.iter().map(LitStr::value).collect()))
}

fn distinct_strings(input: ParseStream) -> Result<Vec<LitStr>> {
    let strings: Vec<LitStr> = input.parse_terminated(|input| input.parse(), Token![,])?.into_iter().collect();
    for (index, string) in strings.iter().enumerate() {
        if strings[..index].iter().any(|earlier| earlier.value() == string.value()) {
            return Err(Error::new(string.span(), format!("{:?} is listed twice", string.value())));
        }
    }
    Ok(strings)
}
