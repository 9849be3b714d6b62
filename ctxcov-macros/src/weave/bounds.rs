//! Has rustc say which impls cannot run a provided method, such as `fn copied(&self) where Self: Clone`.
//!
//! Beside the trait goes a type that has one method for each bounded one, under the same bounds. Where they do not
//! hold, a call falls through `Deref` to a method whose result can have no value, and rustc warns of that.

use super::runtime;
use crate::item::{Item, is_punct, is_word, refilled};
use ctxcov_protocol::ids::{ImplId, ItemId};
use ctxcov_protocol::names;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{GenericParam, Generics, ItemImpl, ItemTrait, TraitItemFn, TypeParamBound, WherePredicate};

/// What a trait gains.
#[derive(Default)]
pub struct Bounded {
    /// The methods whose bounds are checked. Each is known by its index here.
    pub names: Vec<String>,
    pub hidden_methods: TokenStream,
    pub items_beside: TokenStream,
}

/// The hidden method that leads to the checks, and the one in which an impl makes them.
fn hidden_methods(trait_id: ItemId, span: Span) -> [Ident; 2] {
    ["bounds", "check"].map(|name| format_ident!("{}_{name}", names::impl_id_method(trait_id), span = span))
}

fn check_method(index: usize, span: Span) -> Ident {
    format_ident!("__ctxcov_bound_{index}", span = span)
}

/// Each impl makes `count` checks, whether or not there are so many bounded methods.
pub fn for_trait<'a>(
    id: ItemId,
    count: usize,
    header: &ItemTrait,
    methods: impl Iterator<Item = &'a Item>,
    span: Span,
) -> Bounded {
    if count == 0 {
        return Bounded::default();
    }
    let runtime = runtime(span);
    let provided = methods.filter(|method| method.body().is_some()).filter_map(Item::header::<TraitItemFn>);
    let bounded = provided.map(|method| (method.sig.ident.to_string(), about_self(&method.sig.generics, header, span)));
    let (names, mut bounds): (Vec<_>, Vec<_>) = bounded.filter(|(_, bounds)| !bounds.is_empty()).take(count).unzip();
    // `Self::Item` means something only for a type that has the trait.
    if header.generics.params.is_empty() {
        let (name, own) = (&header.ident, about_self(&header.generics, header, span));
        bounds
            .iter_mut()
            .for_each(|bounds| bounds.extend(own.iter().cloned().chain([quote_spanned!(span=> __S: #name)])));
    }
    bounds.resize(count, Vec::new());

    let [unmet, met] = ["Unmet", "Met"].map(|name| format_ident!("__Ctxcov{name}{}", id.0, span = span));
    let checks: Vec<_> = (0..count).map(|index| check_method(index, span)).collect();
    let indices = 0..count;
    let items_beside = quote_spanned! {span=>
        #[doc(hidden)] pub struct #unmet<const __I: #runtime::u64>;
        #[doc(hidden)] pub struct #met<__S: ?#runtime::Sized, const __I: #runtime::u64>(*const __S);
        impl<const __I: #runtime::u64> #unmet<__I> {
            pub fn __ctxcov_of<__S: ?#runtime::Sized, const __J: #runtime::u64>(&self) -> #met<__S, __J> { loop {} }
            #(pub fn #checks(&self) -> (#runtime::Subject<__I, #indices>, #runtime::Infallible) { loop {} })*
        }
        impl<__S: ?#runtime::Sized, const __I: #runtime::u64> #runtime::Deref for #met<__S, __I> {
            type Target = #unmet<__I>;
            fn deref(&self) -> &#unmet<__I> { &#unmet }
        }
        #(impl<__S: ?#runtime::Sized, const __I: #runtime::u64> #met<__S, __I> where #(#bounds),* {
            pub fn #checks(&self) {}
        })*
    };
    let [leads_to_checks, makes_checks] = hidden_methods(id, span);
    let hidden_methods = quote_spanned! {span=>
        #[doc(hidden)] fn #leads_to_checks(&self) -> #unmet<0> { #unmet }
        #[doc(hidden)] fn #makes_checks(&self) {}
    };
    let names = names.iter().map(|name| name.trim_start_matches("r#").to_owned()).collect();
    Bounded { names, hidden_methods, items_beside }
}

/// Nothing for a generic impl, whose bounds may hold for some arguments and not for others.
pub fn for_impl(ImplId(id): ImplId, trait_id: ItemId, count: usize, header: &ItemImpl) -> Option<TokenStream> {
    let is_generic = header.generics.params.iter().any(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    let (path, _) = header.trait_.as_ref().filter(|_| count > 0 && !is_generic)?;
    // rustc does not warn of a call that has a macro's span.
    let span = header.impl_token.span;
    let [leads_to_checks, makes_checks] = hidden_methods(trait_id, span);
    let checks = (0..count).map(|index| check_method(index, span));
    Some(quote_spanned! {span=>
        fn #makes_checks(&self) {
            #(if false {
                <Self as #path>::#leads_to_checks(self).__ctxcov_of::<Self, #id>().#checks();
                (0u8,);
            })*
        }
    })
}

/// The predicates that depend on `Self` alone, with `__S` in its place.
fn about_self(generics: &Generics, header: &ItemTrait, span: Span) -> Vec<TokenStream> {
    let parameters = generics.params.iter().chain(&header.generics.params).map(|parameter| match parameter {
        GenericParam::Lifetime(parameter) => parameter.lifetime.ident.to_string(),
        GenericParam::Type(parameter) => parameter.ident.to_string(),
        GenericParam::Const(parameter) => parameter.ident.to_string(),
    });
    let parameters: Vec<_> = parameters.collect();
    let mut found = Vec::new();
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        let WherePredicate::Type(predicate) = predicate else { continue };
        for bound in predicate.bounds.iter().filter(|bound| matches!(bound, TypeParamBound::Trait(_))) {
            let (lifetimes, bounded) = (&predicate.lifetimes, &predicate.bounded_ty);
            let single = quote_spanned!(span=> #lifetimes #bounded: #bound);
            let tokens = all_tokens(single.clone());
            let has_parameter = tokens.iter().any(|token| parameters.iter().any(|name| is_word(token, name)));
            let projects =
                |three: &[TokenTree]| is_word(&three[0], "Self") && three[1..].iter().all(|token| is_punct(token, ':'));
            let needs_the_trait = tokens.windows(3).any(projects) || tokens.iter().any(|token| is_word(token, "as"));
            let is_about_self = all_tokens(bounded.to_token_stream()).iter().any(|token| is_word(token, "Self"));
            if is_about_self && !has_parameter && (!needs_the_trait || header.generics.params.is_empty()) {
                found.push(without_self(single, span));
            }
        }
    }
    found
}

fn all_tokens(tokens: TokenStream) -> Vec<TokenTree> {
    let opened = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) => all_tokens(group.stream()),
        other => vec![other],
    });
    opened.collect()
}

fn without_self(tokens: TokenStream, span: Span) -> TokenStream {
    let replaced = tokens.into_iter().map(|token| match token {
        TokenTree::Group(group) => refilled(&group, without_self(group.stream(), span)).into(),
        word if is_word(&word, "Self") => Ident::new("__S", span).into(),
        other => other,
    });
    replaced.collect()
}
