//! Weaves a trait: its provided methods, and the hidden methods that tell which impl is running them.

use super::bounds::{self, BoundChecks};
use super::emit::{ImplIdMethods, hygienic, runtime};
use super::expansion::Expansion;
use super::hunt;
use super::members::Members;
use super::scope::{Container, ProvidingTrait, Scope};
use crate::annotation::ItemAttributes;
use crate::syntax::item::Item;
use crate::syntax::place::place_of;
use crate::syntax::signature::Signature;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::manifest::{self, Measured, Record};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{GenericParam, ItemTrait};

pub fn weave(expansion: &mut Expansion, directive: &Directive, mut item: Item) -> TokenStream {
    let Some(name) = item.name() else { return item.into_token_stream() };
    let Some(body) = item.body() else { return item.into_token_stream() };
    let attributes = ItemAttributes::read(&expansion.build.config, &directive.imports, &item);
    let members = Members::parse(&expansion.build.config, body.stream());
    let mut container = Container {
        owner: Some(name.to_string()),
        owner_place: Some(place_of(name.span())),
        is_skipped: !attributes.is_measured,
        ..Container::default()
    };

    let mut id_methods = None;
    let mut checks = BoundChecks::default();
    if attributes.is_measured
        && let Some(id) = directive.declared_id(&name.to_string())
    {
        if let Some(header) = item.header::<ItemTrait>() {
            let span = hygienic(item.keyword().span());
            id_methods = Some(default_id_methods(id, &members, span));
            checks = bounds::for_trait(id, directive.for_trait.bound_checks, &header, members.methods(), span);
            container.providing_trait =
                Some(ProvidingTrait { id, path: path_with_own_parameters(&header), methods: members.method_names() });
            expansion.records.push(Record::Trait(manifest::Trait {
                id,
                name: name.to_string(),
                place: place_of(name.span()),
                bounded_methods: checks.checked_methods,
            }));
        } else {
            let reason = format!("`{name}` has no implementor goals: ctxcov cannot read its header");
            expansion.note(name.span(), Measured::Partly, &reason);
        }
    }

    let scope = Scope { container, annotations: attributes.annotations };
    let woven = members.weave(expansion, &scope);
    let providing_trait = scope.container.providing_trait.as_ref().filter(|_| expansion.build.features.hunt);
    let hunt_methods = providing_trait.map(|providing_trait| {
        let callables = if directive.without_hunt.calls { &[] } else { expansion.callables.as_slice() };
        hunt::trait_methods(providing_trait, callables, hygienic(item.keyword().span()))
    });
    let BoundChecks { hidden_methods, items_beside, .. } = checks;
    item.set_body(quote!(#woven #id_methods #hidden_methods #hunt_methods));
    quote!(#item #items_beside)
}

/// The [`ImplIdMethods`] as the trait provides them. They return 0, for an impl that was not woven.
fn default_id_methods(trait_id: ItemId, members: &Members, span: Span) -> TokenStream {
    let runtime = runtime(span);
    let ImplIdMethods { with_receiver, without_receiver } = ImplIdMethods::new(trait_id, span);
    // Without `where Self: Sized`, a method that has no receiver stops the trait from being used as `dyn`. If the trait
    // cannot be `dyn` anyway, the bound is left out, since an unsized implementor may need the method.
    let mut signatures = members.methods().map(Signature::of);
    let may_be_dyn = signatures.all(|signature| signature.receiver.is_some() || signature.bounds_self);
    let bound = may_be_dyn.then(|| quote_spanned!(span=> where Self: #runtime::Sized));
    quote_spanned! {span=>
        #[doc(hidden)] fn #with_receiver(&self) -> #runtime::u64 { 0 }
        #[doc(hidden)] fn #without_receiver() -> #runtime::u64 #bound { 0 }
    }
}

fn path_with_own_parameters(header: &ItemTrait) -> String {
    let arguments = header.generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_string(),
        GenericParam::Type(parameter) => parameter.ident.to_string(),
        GenericParam::Const(parameter) => parameter.ident.to_string(),
    });
    format!("{}<{}>", header.ident, arguments.collect::<Vec<_>>().join(","))
}

#[cfg(test)]
mod tests {
    use crate::test_support::build;
    use crate::weave::tests::{WEAVE, woven};

    #[test]
    fn a_provided_method_asks_a_hidden_one_for_its_implementor() {
        let source = format!("trait T<'a, U> {{ {WEAVE} fn f(&self) {{}} }}");
        insta::assert_snapshot!(woven(&build(), "(declaration=(id=2))", &source), @r"
        trait T<'a, U> {
          fn f(&self) {
            let __ctxcov = enter_in(HASH, 1u32, implementor::<Self>(<Self as T<'a, U>>::__ctxcov_2(&self)), 0,
                0, 0, 0);
          }
          #[doc(hidden)] fn __ctxcov_2(&self) -> u64 {
            0
          }
          #[doc(hidden)] fn __ctxcov_2_static() -> u64 where Self: Sized {
            0
          }
        }
        ");
    }

    #[test]
    fn a_trait_that_cannot_be_dyn_gains_no_sized_bound() {
        assert!(!woven(&build(), "(declaration=(id=2))", "trait T { fn new(); }").contains("Sized"));
    }

    #[test]
    fn a_closure_finds_the_implementor_without_capturing_self() {
        let source = format!("trait T {{ {WEAVE} fn f(&self) {{ || a; }} }}");
        let woven = woven(&build(), "(declaration=(id=2))", &source);
        assert!(woven.contains("store_implementor(") && woven.contains("stored_implementor("), "{woven}");
    }
}
