//! Writes the `impl ReadState` for one set of states.

use super::emit::{IdLiteral, hygienic, runtime};
use super::expansion::Expansion;
use super::scope::AnnotatedType;
use crate::syntax::item::Item;
use crate::syntax::signature::Signature;
use crate::syntax::spelling::unraw;
use ctxcov_protocol::manifest::Record;
use ctxcov_protocol::states::{FILL_STATES, StateSet, StateSource};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{Generics, Index, ItemImpl};

/// The type that an `impl ReadState` is for.
pub struct Target<'a> {
    pub generics: &'a Generics,
    pub self_type: &'a dyn ToTokens,
    /// Where an error in reading the state is reported.
    pub span: Span,
}

/// `None` if the impl goes beside the impl of a method instead.
pub fn beside_type(expansion: &mut Expansion, set: &StateSet, target: &Target) -> Option<TokenStream> {
    let span = target.span;
    let member = || match set.name.parse() {
        Ok(index) => Index { index, span }.into_token_stream(),
        Err(_) => Ident::new_raw(&set.name, span).into_token_stream(),
    };
    let state = match set.source {
        StateSource::OwnVariant => quote_spanned!(span=> *self),
        StateSource::Field => {
            let field = member();
            quote_spanned!(span=> self.#field)
        }
        StateSource::GeneratedMethod => {
            let method = member();
            quote_spanned!(span=> self.#method())
        }
        StateSource::Method | StateSource::Fill => return None,
    };
    Some(read_state_impl(expansion, set, target, &state))
}

/// The impls for the sets whose method is among `methods`, which are those of the impl with this `header`.
pub fn beside_impl(
    expansion: &mut Expansion,
    header: &ItemImpl,
    annotated: &AnnotatedType,
    methods: &[&Item],
) -> TokenStream {
    let mut impls = TokenStream::new();
    for set in &annotated.guess.sets {
        let mut named = methods.iter().filter_map(|method| Some((method.name()?, *method)));
        let Some((name, method)) = named.find(|(name, _)| unraw(name) == set.name) else { continue };
        let (span, state) = match set.source {
            StateSource::Method => {
                let span = hygienic(name.span());
                (span, call_state_function(method, &name, header, annotated, span))
            }
            // An error here must not be blamed on `is_empty` or `is_full`, which keep their goals.
            StateSource::Fill if header.trait_.is_none() => {
                let span = hygienic(header.impl_token.span);
                (span, fill_state(annotated, span))
            }
            _ => continue,
        };
        let target = Target { generics: &header.generics, self_type: &header.self_ty, span };
        impls.extend(read_state_impl(expansion, set, &target, &state));
    }
    impls
}

fn call_state_function(
    method: &Item,
    name: &Ident,
    header: &ItemImpl,
    annotated: &AnnotatedType,
    span: Span,
) -> TokenStream {
    let runtime = runtime(span);
    let claim = annotated.claim_statement(span);
    match &header.trait_ {
        _ if !Signature::of(method).only_borrows_self => quote_spanned!(span=> #runtime::NotBorrowingSelf),
        Some((path, _)) => quote_spanned!(span=> { #claim <Self as #path>::#name(self) }),
        None => quote_spanned!(span=> { #claim Self::#name(self) }),
    }
}

fn fill_state(annotated: &AnnotatedType, span: Span) -> TokenStream {
    let claim = annotated.claim_statement(span);
    let [empty, partial, full] = FILL_STATES;
    quote_spanned! {span=> {
        #claim
        if Self::is_empty(self) { #empty } else if Self::is_full(self) { #full } else { #partial }
    }}
}

/// Writes the impl, and records that the set can be read. `state` is an expression in terms of `self`.
fn read_state_impl(expansion: &mut Expansion, set: &StateSet, target: &Target, state: &TokenStream) -> TokenStream {
    let Target { generics, self_type, span } = *target;
    expansion.records.push(Record::StateReader(set.id));

    let runtime = runtime(span);
    let value = format_ident!("__ctxcov_state", span = span);
    let mut list = quote_spanned!(span=> __ctxcov_list);
    for (index, enum_id) in set.enums.iter().enumerate() {
        let component_id = StateSet::component_id(set.id, index).literal();
        let enum_id = enum_id.literal();
        let field = Index { index: index as u32, span };
        let component = match set.enums.len() {
            1 => value.to_token_stream(),
            _ => quote_spanned!(span=> &#runtime::Tuple::ctxcov_tuple(#value).map(|__ctxcov| &__ctxcov.#field)),
        };
        list = quote_spanned!(span=> #runtime::append_state::<#component_id, #enum_id, _>(#list, #component));
    }
    let set_id = set.id.literal();
    let (parameters, _, bounds) = generics.split_for_impl();
    quote_spanned! {span=>
        impl #parameters #runtime::ReadState<#set_id> for #self_type #bounds {
            fn ctxcov_state(&self, __ctxcov_list: #runtime::u64) -> #runtime::u64 {
                let #value = &#state;
                #list
            }
        }
    }
}
