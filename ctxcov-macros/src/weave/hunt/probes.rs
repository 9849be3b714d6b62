//! The statements by which a method offers its object to `hunt`.

use super::OwnSide;
use super::calls::{is_public, visit_method};
use crate::syntax::item::Item;
use crate::syntax::signature::Signature;
use crate::weave::emit::{IdLiteral, hunt_crate};
use crate::weave::scope::Container;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::ids::ImplId;
use ctxcov_protocol::standard_traits::StandardTrait;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::{FnArg, ImplItemFn, Pat, Type};

pub struct Method<'a> {
    pub item: &'a Item,
    pub signature: &'a Signature,
    pub directive: &'a Directive,
    pub container: &'a Container,
    /// Whether it has a goal for each state of its object.
    pub has_states: bool,
    pub span: Span,
}

/// `frame` is the variable that holds the method's row of hits.
pub fn probes(method: &Method, frame: &Ident) -> TokenStream {
    // A `const fn` cannot run the guard's destructor, and an `async fn` would hold the guard while it is suspended.
    if method.directive.without_hunt.all || method.item.has_qualifier("const") || method.item.has_qualifier("async") {
        return TokenStream::new();
    }
    let hunt = hunt_crate(method.span);
    let standard_impl = method.container.standard_impl.map_or(ImplId(0), |(id, _)| id).literal();
    let guard = Ident::new("__ctxcov_entered", method.span);
    let offer = method.offer(&quote_spanned!(method.span=> &#guard, #frame));
    quote_spanned! {method.span=>
        let #guard = #hunt::enter::<Self>(#standard_impl);
        #offer
    }
}

/// Records the arguments, for the method's calls in other contexts. `None` if it takes only `self`.
pub fn arguments_probe(signature: &syn::Signature, frame: &Ident, span: Span) -> Option<TokenStream> {
    let patterns = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(&*typed.pat),
        FnArg::Receiver(_) => None,
    });
    let values = patterns.map(|pattern| match pattern {
        Pat::Ident(syn::PatIdent { ident, .. }) => quote_spanned!(span=> &#ident),
        _ => quote_spanned!(span=> &()),
    });
    let values: Vec<_> = values.collect();
    let hunt = hunt_crate(span);
    (!values.is_empty()).then(|| quote_spanned!(span=> #hunt::record_arguments(#frame, &[#(#values),*]);))
}

/// Goes first in each method of an impl of a standard trait in test code.
pub fn test_impl_probe(span: Span) -> TokenStream {
    let hunt = hunt_crate(span);
    quote_spanned!(span=> #hunt::enter_test_impl();)
}

impl Method<'_> {
    fn offer(&self, guard_and_frame: &TokenStream) -> Option<TokenStream> {
        let receiver = self.signature.receiver.as_ref()?;
        // Only an object that other code may use has to keep its laws. An unsafe method may be given any.
        let is_in_trait = self.container.implemented_trait.is_some() || self.container.providing_trait.is_some();
        if !(is_in_trait || is_public(self.item) || self.has_states) || self.item.has_qualifier("unsafe") {
            return None;
        }
        let hunt = hunt_crate(self.span);
        Some(if let Some(other) = self.compared_value() {
            let offer = match self.container.own_side {
                None => quote_spanned!(self.span=> offer_pair::<Self>),
                Some(OwnSide::Left) => quote_spanned!(self.span=> offer_mixed::<Self, _>),
                Some(OwnSide::Right) => quote_spanned!(self.span=> offer_reversed::<Self, _>),
            };
            quote_spanned!(self.span=> #hunt::#offer(#guard_and_frame, &#receiver, #other);)
        } else if let Some(visit) = self.trait_visitor() {
            let visit = quote_spanned!(self.span=> const { #hunt::unless_too_deep::<Self>(#visit) });
            quote_spanned!(self.span=> #hunt::offer_to_trait::<Self>(#guard_and_frame, &#receiver, #visit);)
        } else {
            quote_spanned!(self.span=> #hunt::offer::<Self>(#guard_and_frame, &#receiver);)
        })
    }

    /// The `other` of `fn eq(&self, other: &Self)`.
    fn compared_value(&self) -> Option<Ident> {
        let (_, implemented) = self.container.standard_impl?;
        if !matches!(implemented, StandardTrait::PartialEq | StandardTrait::PartialOrd | StandardTrait::Ord) {
            return None;
        }
        let FnArg::Typed(second) = self.item.header::<ImplItemFn>()?.sig.inputs.into_iter().nth(1)? else {
            return None;
        };
        match (*second.pat, *second.ty) {
            (Pat::Ident(name), Type::Reference(_)) => Some(name.ident),
            _ => None,
        }
    }

    /// The hidden method that lists the provided methods of this method's trait.
    fn trait_visitor(&self) -> Option<TokenStream> {
        let path = match &self.container.providing_trait {
            Some(own) => format!("<Self as {}>::{}", own.path, visit_method(own.id)),
            None => self.container.trait_visitor.clone()?,
        };
        Some(super::calls::parse_at(&path, self.span))
    }
}
