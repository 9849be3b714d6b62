//! Has rustc say which impls cannot run a provided method, such as `fn copied(&self) where Self: Clone`.
//!
//! Two types are added beside the trait. Each has one check method for each provided method that has bounds:
//!
//! - `Met<S>` has the check method only if `S` meets the bounds. It derefs to `Unmet`.
//! - `Unmet` always has the check method, and there it returns an uninhabited type.
//!
//! Each impl calls those methods on a `Met<Self>`, in code that never runs. If a call falls through to `Unmet`, rustc
//! warns that what follows is unreachable, and the type that it prints names the impl and the method.

use super::emit::{IdLiteral, runtime};
use crate::syntax::ast::parameter_name;
use crate::syntax::item::Item;
use crate::syntax::spelling::unraw;
use crate::syntax::tokens::{contains_word, is_punct, is_word, with_contents};
use ctxcov_protocol::directive::TraitGuess;
use ctxcov_protocol::ids::{ImplId, ItemId};
use ctxcov_protocol::names;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{GenericParam, Generics, ItemImpl, ItemTrait, TraitItemFn, TypeParamBound, WherePredicate};

/// The code that is added to a trait for the checks.
#[derive(Default)]
pub struct BoundChecks {
    /// The methods whose bounds are checked. rustc's warning names each by its index here.
    pub checked_methods: Vec<String>,
    pub hidden_methods: TokenStream,
    pub items_beside: TokenStream,
}

/// The names of the hidden methods that a trait gains.
struct HiddenMethods {
    /// Returns the trait's `Unmet`, since an impl does not know the path of that type.
    get_checker: Ident,
    /// Each impl overrides this method with its checks.
    run_checks: Ident,
}

impl HiddenMethods {
    fn new(trait_id: ItemId, span: Span) -> Self {
        let prefix = names::impl_id_method(trait_id);
        Self {
            get_checker: format_ident!("{prefix}_bounds", span = span),
            run_checks: format_ident!("{prefix}_check", span = span),
        }
    }
}

/// The methods and types that a trait needs for its checks. Each impl makes exactly `check_count` checks, so if there
/// are fewer bounded methods, the spare checks always pass.
pub fn for_trait<'a>(
    id: ItemId,
    check_count: usize,
    header: &ItemTrait,
    methods: impl Iterator<Item = &'a Item>,
    span: Span,
) -> BoundChecks {
    if check_count == 0 {
        return BoundChecks::default();
    }
    // `Self::Item` in a method's bound means something only for a type that implements the trait.
    let mut trait_predicates = Vec::new();
    if header.generics.params.is_empty() {
        let name = &header.ident;
        trait_predicates = predicates_on_self(&header.generics, header, span);
        trait_predicates.push(quote_spanned!(span=> __S: #name));
    }
    let mut checked_methods = Vec::new();
    let mut where_clauses = Vec::new();
    for method in methods.filter(|method| method.body().is_some()).filter_map(Item::header::<TraitItemFn>) {
        let mut predicates = predicates_on_self(&method.sig.generics, header, span);
        if !predicates.is_empty() && checked_methods.len() < check_count {
            predicates.extend(trait_predicates.iter().cloned());
            checked_methods.push(unraw(&method.sig.ident));
            where_clauses.push(predicates);
        }
    }
    where_clauses.resize(check_count, Vec::new());

    let ItemId(number) = id;
    let unmet = format_ident!("__CtxcovUnmet{number}", span = span);
    let met = format_ident!("__CtxcovMet{number}", span = span);
    let HiddenMethods { get_checker, run_checks } = HiddenMethods::new(id, span);
    let hidden_methods = quote_spanned! {span=>
        #[doc(hidden)] fn #get_checker(&self) -> #unmet<0> { #unmet }
        #[doc(hidden)] fn #run_checks(&self) {}
    };
    BoundChecks { checked_methods, hidden_methods, items_beside: checker_types(&met, &unmet, &where_clauses, span) }
}

/// The method that holds an impl's checks. `None` if the trait has no checks, or if the impl is generic: its bounds may
/// then hold for some type arguments and not for others.
pub fn for_impl(impl_id: ImplId, guess: &TraitGuess, header: &ItemImpl) -> Option<TokenStream> {
    let is_generic = header.generics.params.iter().any(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    if is_generic || guess.bound_checks == 0 {
        return None;
    }
    let (trait_path, _) = header.trait_.as_ref()?;
    // The span is the user's own, because rustc does not warn of a call that has a macro's span.
    let span = header.impl_token.span;
    let HiddenMethods { get_checker, run_checks } = HiddenMethods::new(guess.id, span);
    let checks = check_methods(guess.bound_checks, span);
    let impl_id = impl_id.literal();
    Some(quote_spanned! {span=>
        fn #run_checks(&self) {
            #(if false {
                <Self as #trait_path>::#get_checker(self).__ctxcov_of::<Self, #impl_id>().#checks();
                (0u8,);
            })*
        }
    })
}

/// Defines `Met` and `Unmet`. Their const parameter is the id of the impl that is checked.
fn checker_types(met: &Ident, unmet: &Ident, where_clauses: &[Vec<TokenStream>], span: Span) -> TokenStream {
    let runtime = runtime(span);
    let checks = check_methods(where_clauses.len(), span);
    let indices = 0..where_clauses.len();
    quote_spanned! {span=>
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
        #(impl<__S: ?#runtime::Sized, const __I: #runtime::u64> #met<__S, __I> where #(#where_clauses),* {
            pub fn #checks(&self) {}
        })*
    }
}

fn check_methods(count: usize, span: Span) -> Vec<Ident> {
    (0..count).map(|index| format_ident!("__ctxcov_bound_{index}", span = span)).collect()
}

/// The `where` predicates that depend on `Self` alone, one for each trait bound, with `__S` in place of `Self`.
fn predicates_on_self(generics: &Generics, header: &ItemTrait, span: Span) -> Vec<TokenStream> {
    let parameters = generics.params.iter().chain(&header.generics.params);
    let parameters: Vec<_> = parameters.map(|parameter| parameter_name(parameter).to_string()).collect();
    let is_trait_generic = !header.generics.params.is_empty();
    let mut found = Vec::new();
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        let WherePredicate::Type(syn::PredicateType { lifetimes, bounded_ty, bounds, .. }) = predicate else {
            continue;
        };
        if !contains_word(bounded_ty.to_token_stream(), "Self") {
            continue;
        }
        for bound in bounds.iter().filter(|bound| matches!(bound, TypeParamBound::Trait(_))) {
            let single = quote_spanned!(span=> #lifetimes #bounded_ty: #bound);
            let tokens = leaf_tokens(single.clone());
            let names_parameter = tokens.iter().any(|token| parameters.iter().any(|name| is_word(token, name)));
            // A bound such as `Self::Item: Clone` needs `__S: Trait`. For a generic trait that cannot be written, since
            // the check does not know the trait's arguments.
            let lacks_trait_bound = is_trait_generic && has_projection(&tokens);
            if !names_parameter && !lacks_trait_bound {
                found.push(replace_self(single, span));
            }
        }
    }
    found
}

/// Whether the tokens name an associated item, as `Self::Item` and `<Self as Trait>::Item` do.
fn has_projection(tokens: &[TokenTree]) -> bool {
    let is_self_path =
        |three: &[TokenTree]| is_word(&three[0], "Self") && is_punct(&three[1], ':') && is_punct(&three[2], ':');
    tokens.windows(3).any(is_self_path) || tokens.iter().any(|token| is_word(token, "as"))
}

/// The tokens at every depth, without delimiters.
fn leaf_tokens(tokens: TokenStream) -> Vec<TokenTree> {
    let leaves = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) => leaf_tokens(group.stream()),
        other => vec![other],
    });
    leaves.collect()
}

fn replace_self(tokens: TokenStream, span: Span) -> TokenStream {
    let replaced = tokens.into_iter().map(|token| match token {
        TokenTree::Group(group) => with_contents(&group, replace_self(group.stream(), span)).into(),
        word if is_word(&word, "Self") => Ident::new("__S", span).into(),
        other => other,
    });
    replaced.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::item::ItemList;
    use crate::test_support::{item, pretty};

    fn checks(source: &str) -> BoundChecks {
        let item = item(source);
        let methods = ItemList::parse(item.body().unwrap().stream()).items;
        for_trait(ItemId(2), 1, &item.header().unwrap(), methods.iter(), Span::call_site())
    }

    #[test]
    fn a_method_of_met_has_the_provided_methods_bounds() {
        let checks = checks("trait T { fn f(&self) where Self::Item: Clone {} }");
        assert_eq!(checks.checked_methods, ["f"]);
        insta::assert_snapshot!(pretty(checks.items_beside), @r"
        #[doc(hidden)] pub struct __CtxcovUnmet2<const __I: u64>;
        #[doc(hidden)] pub struct __CtxcovMet2<__S: ? Sized, const __I: u64>(* const __S);
        impl<const __I: u64> __CtxcovUnmet2<__I> {
          pub fn __ctxcov_of<__S: ? Sized, const __J: u64>(&self) -> __CtxcovMet2<__S, __J> {
            loop {}
          }
          pub fn __ctxcov_bound_0(&self) ->(Subject<__I, 0usize>, Infallible) {
            loop {}
          }
        }
        impl<__S: ? Sized, const __I: u64> Deref for __CtxcovMet2<__S, __I> {
          type Target = __CtxcovUnmet2<__I>;
          fn deref(&self) -> &__CtxcovUnmet2<__I> {
            &__CtxcovUnmet2
          }
        }
        impl<__S: ? Sized, const __I: u64> __CtxcovMet2<__S, __I> where __S::Item: Clone, __S: T {
          pub fn __ctxcov_bound_0(&self) {}
        }
        ");
    }

    #[test]
    fn only_a_provided_methods_bound_on_self_alone_is_checked() {
        for source in [
            "trait T { fn f() where Self: Clone; }",
            "trait T { fn f<U>() where U: Clone, Self: Into<U> {} }",
            "trait T<U> { fn f() where Self::Item: Clone {} }",
        ] {
            assert!(checks(source).checked_methods.is_empty(), "{source}");
        }
    }
}
