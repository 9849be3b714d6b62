//! Weaves an impl: its methods, the hidden methods that return its id, and the code that reads its type's state.

use super::emit::{IdLiteral, ImplIdMethods, hygienic, runtime};
use super::expansion::Expansion;
use super::members::Members;
use super::scope::{AnnotatedType, Container, Scope};
use super::{bounds, hunt, state_readers};
use crate::annotation::ItemAttributes;
use crate::syntax::item::Item;
use crate::syntax::place::place_of;
use crate::syntax::spelling::spelling;
use crate::syntax::tokens::flattened;
use ctxcov_protocol::annotation::PairingKind;
use ctxcov_protocol::directive::{Directive, ImplDirective, RejectedTrait, StateGuess, TraitGuess};
use ctxcov_protocol::ids::{ClaimId, ImplId};
use ctxcov_protocol::manifest::{self, Measured, Record};
use ctxcov_protocol::names::MARK;
use ctxcov_protocol::standard_traits::StandardTrait;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use syn::{ItemImpl, Type};

pub fn weave(expansion: &mut Expansion, directive: &Directive, mut item: Item) -> TokenStream {
    let Some(body) = item.body() else { return item.into_token_stream() };
    let attributes = ItemAttributes::read(&expansion.build.config, &directive.imports, &item);
    let members = Members::parse(&expansion.build.config, body.stream());
    let header = item.header::<ItemImpl>();
    let mut container = header.as_ref().map(|header| describe(&directive.for_impl, header)).unwrap_or_default();
    let measured_header = header.as_ref().filter(|_| attributes.is_measured);
    let hunted = measured_header.map(|header| hunt::Impl {
        header,
        directive,
        method_names: (!members.may_gain_methods()).then(|| members.method_names()),
        own_trait: guess_trait(&directive.for_impl, header).map(|guess| guess.id),
    });
    if let Some(hunted) = &hunted {
        container.standard_impl = record_standard_impl(expansion, hunted, &container);
        container.own_side = hunted.own_side();
        container.trait_visitor = hunted.trait_visitor_path();
    }
    let scope = Scope {
        container: Container { is_skipped: !attributes.is_measured, ..container },
        annotations: attributes.annotations,
    };

    let mut readers = None;
    let mut hidden_methods = None;
    if let Some(header) = &header {
        if let Some(annotated) = &scope.container.annotated_type {
            let methods: Vec<_> = members.methods().collect();
            readers = Some(state_readers::beside_impl(expansion, header, annotated, &methods));
        }
        if attributes.is_measured {
            hidden_methods = override_hidden_methods(expansion, &directive.for_impl, header, &members, &scope);
        }
    } else {
        let reason = "this impl is no context: ctxcov cannot read its header";
        expansion.note(item.keyword().span(), Measured::Partly, reason);
    }

    let woven = members.weave(expansion, &scope);
    item.set_body(quote!(#woven #hidden_methods));
    let mark = expansion.build.only_marks.then(|| quote!(#[doc = #MARK]));
    let markers = hunted.map(|hunted| hunted.markers(expansion, &scope.container));
    quote!(#mark #item #readers #markers)
}

/// `None` unless the impl is of a trait whose laws `hunt` checks.
fn record_standard_impl(
    expansion: &mut Expansion,
    hunted: &hunt::Impl,
    container: &Container,
) -> Option<(ImplId, StandardTrait)> {
    let implemented = hunted.standard_trait()?;
    let place = place_of(hunted.header.impl_token.span);
    let written_trait = container.implemented_trait.clone()?;
    let owner = container.owner.clone()?;
    let owner_place = container.owner_place.clone()?;
    let id = unique_impl_id((&place, &owner_place, &owner, &written_trait));
    let subject = hunted.subject();
    let has_marker = hunted.has_standard_marker();
    let record =
        manifest::StandardImpl { id, implemented, written_trait, owner, subject, owner_place, place, has_marker };
    expansion.records.push(Record::StandardImpl(record));
    Some((id, implemented))
}

fn describe(directive: &ImplDirective, header: &ItemImpl) -> Container {
    Container {
        owner: Some(spelling(&header.self_ty)),
        owner_place: Some(place_of(type_start(&header.self_ty))),
        implemented_trait: header.trait_.as_ref().map(|(path, _)| spelling(path)),
        type_parameters: header.generics.type_params().map(|parameter| parameter.ident.to_string()).collect(),
        annotated_type: guess_annotated_type(directive, &header.self_ty),
        ..Container::default()
    }
}

/// Overrides the hidden methods of the trait that the impl seems to be of. rustc rejects a wrong guess.
fn override_hidden_methods(
    expansion: &mut Expansion,
    directive: &ImplDirective,
    header: &ItemImpl,
    members: &Members,
    scope: &Scope,
) -> Option<TokenStream> {
    let guess = guess_trait(directive, header)?;
    let Container { owner, owner_place, implemented_trait, .. } = &scope.container;
    let place = place_of(header.impl_token.span);
    let impl_id = unique_impl_id((&place, owner_place, implemented_trait, owner));
    let skipped = scope.annotations.skipped_pairings.iter().filter(|pairing| pairing.kind == PairingKind::Implementor);
    expansion.records.push(Record::Impl(manifest::Impl {
        id: impl_id,
        trait_id: guess.id,
        implemented_trait: implemented_trait.clone()?,
        owner: owner.clone()?,
        owner_place: owner_place.clone()?,
        place,
        methods: members.method_names(),
        calls_macros: members.may_gain_methods(),
        skipped: skipped.filter_map(|pairing| pairing.name.clone()).collect(),
    }));

    let span = hygienic(header.impl_token.span);
    let runtime = runtime(span);
    let ImplIdMethods { with_receiver, without_receiver } = ImplIdMethods::new(guess.id, span);
    let bound_checks = bounds::for_impl(impl_id, guess, header);
    let impl_id = impl_id.literal();
    Some(quote_spanned! {span=>
        fn #with_receiver(&self) -> #runtime::u64 { #impl_id }
        fn #without_receiver() -> #runtime::u64 { #impl_id }
        #bound_checks
    })
}

/// The first trait of the right name that rustc has not rejected. `None` for `impl Type` and `impl !Trait for Type`.
fn guess_trait<'a>(directive: &'a ImplDirective, header: &ItemImpl) -> Option<&'a TraitGuess> {
    let (path, _) = header.trait_.as_ref().filter(|_| header.modifiers.polarity.is_none())?;
    let segments: Vec<_> =
        path.segments.iter().map(|segment| segment.ident.to_string().replace("$crate", "crate")).collect();
    let is_rejected = |id| directive.rejected_traits.contains(&RejectedTrait { id, path: segments.join("::") });
    directive.trait_guesses.iter().find(|guess| segments.last() == Some(&guess.written_name) && !is_rejected(guess.id))
}

/// The first annotated type of the right name that rustc has not rejected.
fn guess_annotated_type(directive: &ImplDirective, self_type: &Type) -> Option<AnnotatedType> {
    let name = type_name(self_type)?;
    let guesses = directive.state_guesses.iter().filter(|guess| guess.written_name == name);
    let claim_of = |guess: &StateGuess| ClaimId::of((guess.id, spelling(self_type)));
    let mut candidates = guesses.map(|guess| AnnotatedType { guess: guess.clone(), claim: claim_of(guess) });
    candidates.find(|candidate| !directive.rejected_claims.contains(&candidate.claim))
}

/// An id that differs on each call, because a macro may write the same impl in two modules.
fn unique_impl_id(description: impl Hash) -> ImplId {
    thread_local!(static REPEATS: RefCell<HashMap<ImplId, u32>> = RefCell::default());
    let id = ImplId::of((std::env::var("CARGO_PKG_NAME").ok(), description));
    let repeats = REPEATS.with_borrow_mut(|seen| *seen.entry(id).and_modify(|count| *count += 1).or_default());
    ImplId::of((id, repeats))
}

/// The `Stack` of `&a::Stack<T>`.
fn type_name(self_type: &Type) -> Option<String> {
    match self_type {
        Type::Group(inner) => type_name(&inner.elem),
        Type::Paren(inner) => type_name(&inner.elem),
        Type::Reference(inner) => type_name(&inner.elem),
        Type::Path(path) => Some(path.path.segments.last()?.ident.to_string()),
        _ => None,
    }
}

/// The type's first token that is not punctuation. For a macro's `$type`, that token is in the macro's call.
fn type_start(self_type: &Type) -> Span {
    let tokens = flattened(self_type.to_token_stream());
    let first = tokens.iter().find(|token| !matches!(token, TokenTree::Punct(_)));
    first.map_or_else(Span::call_site, TokenTree::span)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::build;
    use crate::weave::tests::{weave, woven};

    #[test]
    fn an_impl_lists_the_overrides_that_cfg_leaves() {
        let source = "impl<const N: usize> a::Figure<{ N }> for B { const C: u8 = { 1 }; \
            fn one() -> D<{ 1 }> {} #[cfg(windows)] fn two() {} }";
        let guesses = "trait_guesses=[(written_name='Figure' id=7) (written_name='Figure' id=9)]";
        let directive = format!("(for_impl=({guesses} rejected_traits=[(id=7 path='a::Figure')]))");
        let (_, records) = weave(&build(), &directive, source);
        let [Record::Impl(record)] = records.as_slice() else { panic!("{records:?}") };
        assert_eq!(record.trait_id.0, 9);
        assert_eq!(record.methods, ["one"]);
    }

    #[test]
    fn an_impl_returns_its_own_id_and_checks_the_traits_bounds() {
        let directive = "(for_impl=(trait_guesses=[(written_name='T' id=7 bound_checks=1)]))";
        insta::assert_snapshot!(woven(&build(), directive, "impl T for A {}"), @r"
        impl T for A {
          fn __ctxcov_7(&self) -> u64 {
            HASH
          }
          fn __ctxcov_7_static() -> u64 {
            HASH
          }
          fn __ctxcov_7_check(&self) {
            if false {
              <Self as T>::__ctxcov_7_bounds(self).__ctxcov_of::<Self, HASH>().__ctxcov_bound_0();
              (0u8,);
            }
          }
        }
        ");
    }

    #[test]
    fn an_impl_that_is_written_twice_has_two_ids() {
        assert_ne!(unique_impl_id("impl T for A"), unique_impl_id("impl T for A"));
    }
}
