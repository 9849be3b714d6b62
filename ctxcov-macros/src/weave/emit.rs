//! The paths, spans and literals that all woven code is made of.

use ctxcov_protocol::ids::{AssertionId, ClaimId, ContextFunctionId, FunctionKey, ImplId, ItemId};
use ctxcov_protocol::names::{self, HUNT_CRATE, MACRO_CRATE, RUNTIME_CRATE};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote_spanned};

/// A span for woven code. Errors in that code point at `place`, but its names cannot clash with the user's locals.
pub fn hygienic(place: Span) -> Span {
    Span::mixed_site().located_at(place)
}

/// The path of the runtime's module of probes. It also re-exports the items of `core` that woven code names, since
/// the user may shadow those.
pub fn runtime(span: Span) -> TokenStream {
    let runtime = Ident::new(RUNTIME_CRATE, span);
    quote_spanned!(span=> ::#runtime::probes)
}

/// The path of the crate that hunts inside a test.
pub fn hunt_crate(span: Span) -> TokenStream {
    let name = Ident::new(HUNT_CRATE, span);
    quote_spanned!(span=> ::#name)
}

/// The name of this crate in woven code.
pub fn macro_crate() -> Ident {
    Ident::new(MACRO_CRATE, Span::call_site())
}

/// An id as woven code writes it.
pub trait IdLiteral {
    fn literal(self) -> Literal;
}

macro_rules! impl_id_literal {
    ($($id:ident),*) => {$(
        impl IdLiteral for $id {
            fn literal(self) -> Literal {
                Literal::u64_suffixed(self.0)
            }
        }
    )*};
}

impl_id_literal!(AssertionId, ClaimId, ContextFunctionId, FunctionKey, ImplId, ItemId);

/// The hidden methods that a trait gains, and that each impl overrides to return its own id.
pub struct ImplIdMethods {
    pub with_receiver: Ident,
    pub without_receiver: Ident,
}

impl ImplIdMethods {
    pub fn new(trait_id: ItemId, span: Span) -> Self {
        let name = names::impl_id_method(trait_id);
        Self { with_receiver: Ident::new(&name, span), without_receiver: format_ident!("{name}_static", span = span) }
    }
}
