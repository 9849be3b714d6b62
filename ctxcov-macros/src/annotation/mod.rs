//! The attributes that users write: parsed, checked against their item, then expanded.

mod liveness;
mod parse;

pub use parse::{Annotation, ContextFunction, StateFunction};

use crate::item::{Item, Kind};
use crate::weave;
use ctxcov_protocol::annotation::AnnotationName as Name;
use proc_macro2::{Span, TokenStream};
use quote::quote;

/// On an error the item is kept, so that the one message is all that the user sees.
pub fn expand(name: Name, arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    let item = Item::parse(tokens.clone());
    match checked(name, arguments.clone(), Span::call_site(), &item) {
        Ok(annotation) => weave::apply(&annotation, arguments, &item, tokens.clone())
            .unwrap_or_else(|| liveness::keep_alive(&annotation, item, tokens)),
        Err(error) => {
            let error = error.into_compile_error();
            quote!(#tokens #error)
        }
    }
}

/// Parses an annotation, and checks that it may stand on `item`.
pub fn checked(name: Name, arguments: TokenStream, span: Span, item: &Item) -> syn::Result<Annotation> {
    let annotation = Annotation::parse(name, arguments, span)?;
    let holds_code = matches!(item.kind(), Kind::Function | Kind::Impl | Kind::Trait | Kind::Module);
    let complaint = match (&annotation, item.kind()) {
        (Annotation::State(None), Kind::Struct) => {
            "only an enum can be its own state; name the method that gives the state, as in `ctxcov::state(phase)`"
        }
        (Annotation::State(_), Kind::Enum | Kind::Struct) | (Annotation::Skip, _) => return Ok(annotation),
        (Annotation::State(_), _) => {
            "`ctxcov::state` goes on a struct, enum or union; move it to the type's definition"
        }
        (Annotation::Threads(_), _) if !holds_code => {
            "`ctxcov::threads` goes on a function, impl or inline module; move it to the code that the threads run"
        }
        (Annotation::Context(_), _) if !holds_code => {
            "`ctxcov::context` goes on a function, impl or inline module; move it to the code that depends on the context"
        }
        (Annotation::SkipPairings(_), _) if !holds_code => {
            "`ctxcov::skip` with a pairing goes on a function or impl; move it to the method that cannot run in that context"
        }
        (_, Kind::Function) if item.body().is_none() => {
            "this method has no body to measure; move the `ctxcov::` attribute to the methods that implement it"
        }
        _ => return Ok(annotation),
    };
    Err(syn::Error::new(span, complaint))
}
