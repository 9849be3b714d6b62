//! The impl of `Marker` that goes beside one of the user's impls, and tells `hunt` what that impl gives the type.

use super::calls::{is_public, parse_at, visit_method};
use crate::syntax::ast::parameter_name;
use crate::syntax::spelling::spelling;
use crate::syntax::tokens::contains_word;
use crate::weave::callable::Callable;
use crate::weave::emit::{IdLiteral, hunt_crate, hygienic};
use crate::weave::expansion::Expansion;
use crate::weave::scope::Container;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::ids::{ImplId, ItemId};
use ctxcov_protocol::names::MARKER_NUMBERS;
use ctxcov_protocol::standard_traits::StandardTrait;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::cell::RefCell;
use std::collections::HashMap;
use syn::{GenericArgument, GenericParam, ItemImpl, Path, PathArguments, PathSegment};

pub struct Impl<'a> {
    pub header: &'a ItemImpl,
    pub directive: &'a Directive,
    /// `None` if a macro in the impl may write more.
    pub method_names: Option<Vec<String>>,
    /// Set if the impl is of one of the workspace's traits that have provided methods.
    pub own_trait: Option<ItemId>,
}

/// For an impl of `PartialEq<Other>` or `PartialOrd<Other>`, the side that has the workspace's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OwnSide {
    Left,
    Right,
}

impl Impl<'_> {
    /// The trait is known only by its name. If that is another crate's namesake, the type just has no such laws.
    pub fn standard_trait(&self) -> Option<StandardTrait> {
        let implemented = StandardTrait::from_name(&self.trait_segment()?.ident.to_string())?;
        let lacks_its_method = |names: &Vec<String>| {
            implemented.required_method().is_some_and(|required| !names.iter().any(|name| name == required))
        };
        let is_namesake =
            self.directive.for_impl.has_own_trait || self.method_names.as_ref().is_some_and(lacks_its_method);
        let is_generic =
            matches!(implemented, StandardTrait::Borrow | StandardTrait::PartialEq | StandardTrait::PartialOrd);
        (!is_namesake && (is_generic || self.trait_argument().is_none())).then_some(implemented)
    }

    /// The `str` of `PartialEq<str>`. `None` unless the impl compares with a type that is not spelled as its own.
    fn compared_type(&self) -> Option<&GenericArgument> {
        let is_comparison = self.standard_trait()? != StandardTrait::Borrow;
        let is_self = |argument| ["Self".to_owned(), spelling(&self.header.self_ty)].contains(&spelling(argument));
        self.trait_argument().filter(|argument| is_comparison && !is_self(*argument))
    }

    /// `None` unless the impl compares with another type.
    pub fn own_side(&self) -> Option<OwnSide> {
        self.compared_type().map(|_| if self.directive.for_impl.has_own_type { OwnSide::Left } else { OwnSide::Right })
    }

    /// The workspace's type whose laws the impl is part of, as it is written.
    pub fn subject(&self) -> String {
        match self.compared_type() {
            Some(argument) if self.own_side() == Some(OwnSide::Right) => spelling(argument),
            _ => spelling(&self.header.self_ty),
        }
    }

    /// For a generic trait the path names the impl. Any other is in scope inside its impl, however it was written.
    pub fn trait_visitor_path(&self) -> Option<String> {
        let method = visit_method(self.own_trait?);
        Some(match self.trait_argument() {
            Some(_) => {
                format!("<Self as {}>::{method}", self.trait_path()?.to_token_stream()).replace("$crate", "crate")
            }
            None => format!("Self::{method}"),
        })
    }

    /// Whether `hunt` can find this impl of a standard trait.
    pub fn has_standard_marker(&self) -> bool {
        !self.directive.without_hunt.all && (self.compared_type().is_some() || self.can_have_plain_marker())
    }

    /// `Marker` takes no trait arguments, so each of the impl's parameters must follow from the type alone.
    fn can_have_plain_marker(&self) -> bool {
        let is_only_in_trait = |parameter: &GenericParam| {
            let name = parameter_name(parameter).to_string();
            let is_in = |tokens: TokenStream| contains_word(tokens, &name);
            is_in(self.trait_path().to_token_stream()) && !is_in(self.header.self_ty.to_token_stream())
        };
        let mut parameters =
            self.header.generics.params.iter().filter(|each| !matches!(each, GenericParam::Lifetime(_)));
        !parameters.any(is_only_in_trait)
    }

    pub fn markers(&self, expansion: &Expansion, container: &Container) -> TokenStream {
        if !expansion.build.features.hunt || expansion.build.only_marks || self.directive.without_hunt.all {
            return TokenStream::new();
        }
        let span = hygienic(self.header.impl_token.span);
        let plain = self.plain_marker(expansion, container, span);
        let mixed = self.mixed_marker(container, span);
        quote!(#plain #mixed)
    }

    /// `None` unless the impl compares with another type.
    fn mixed_marker(&self, container: &Container, span: Span) -> Option<TokenStream> {
        let compared_type = self.compared_type()?;
        let (id, implemented) = container.standard_impl?;
        let standard = self.standard_members(id, implemented, span);
        let hunt = hunt_crate(span);
        let self_type = &self.header.self_ty;
        let number = implemented as u8;
        let (parameters, _, bounds) = self.header.generics.split_for_impl();
        Some(quote_spanned! {span=>
            impl #parameters #hunt::MixedMarker<#compared_type, #number> for #self_type #bounds { #standard }
        })
    }

    /// `None` if the impl gives `hunt` nothing to try on one object.
    fn plain_marker(&self, expansion: &Expansion, container: &Container, span: Span) -> Option<TokenStream> {
        let standard_impl = container.standard_impl.filter(|_| container.own_side.is_none());
        let standard = standard_impl.map(|(id, implemented)| self.standard_members(id, implemented, span));
        let visits = self.visits(&expansion.callables, container, span);
        if !self.can_have_plain_marker() || (standard.is_none() && visits.is_empty()) {
            return None;
        }

        let hunt = hunt_crate(span);
        let self_type = &self.header.self_ty;
        let number = next_number(&spelling(self_type));
        let (parameters, _, bounds) = self.header.generics.split_for_impl();
        Some(quote_spanned! {span=>
            impl #parameters #hunt::Marker<#number> for #self_type #bounds {
                #standard
                fn visit(&self, visitor: &mut #hunt::Visitor<'_>) { #(#visits)* }
            }
        })
    }

    fn standard_members(&self, id: ImplId, implemented: StandardTrait, span: Span) -> TokenStream {
        let hunt = hunt_crate(span);
        let methods = match &self.method_names {
            Some(names) => quote_spanned!(span=> Named(&[#(#names),*])),
            None => quote_spanned!(span=> Unknown),
        };
        let borrowed_form = self.trait_argument().filter(|_| implemented == StandardTrait::Borrow);
        let borrowed = borrowed_form.map(|form| {
            quote_spanned! {span=>
                fn borrowed(values: &[&Self]) -> #hunt::Table { #hunt::Table::of_borrowed::<Self, #form>(values) }
            }
        });
        let id = id.literal();
        let implemented = Ident::new(implemented.name(), span);
        quote_spanned! {span=>
            const STANDARD: &'static [#hunt::StandardImpl] = &[#hunt::StandardImpl {
                id: #id,
                implemented: #hunt::StandardTrait::#implemented,
                methods: #hunt::Methods::#methods
            }];
            #borrowed
        }
    }

    /// The statements that hand the impl's methods to the visitor.
    fn visits(&self, callables: &[Callable], container: &Container, span: Span) -> Vec<TokenStream> {
        let trait_name = self.trait_segment().map(|segment| &segment.ident);
        let makes_iterator = trait_name.is_some_and(|name| name == "IntoIterator");
        // A marker is an impl of a foreign trait, so its type must be the crate's own. These traits show that too.
        let is_own_type = self.directive.for_impl.has_own_type
            || self.header.trait_.is_none()
            || (container.standard_impl.is_some() && container.own_side.is_none())
            || makes_iterator;
        if !is_own_type || self.directive.without_hunt.calls {
            return Vec::new();
        }

        let owner = match self.trait_path() {
            Some(path) => quote_spanned!(span=> <Self as #path>),
            None => quote_spanned!(span=> Self),
        };
        let mut visits = Vec::new();
        for callable in callables {
            if makes_iterator || is_public(&callable.item) {
                visits.extend(callable.visit_as_source(&owner));
            }
            if callable.has_states {
                visits.push(callable.visit_in_state(&owner, trait_name));
            }
        }
        if let Some(id) = self.own_trait {
            let visit_trait = parse_at(&visit_method(id), span);
            visits.push(quote_spanned!(span=> #owner::#visit_trait(self, visitor);));
        }
        visits
    }

    /// `None` for `impl Type` and `impl !Trait for Type`.
    fn trait_path(&self) -> Option<&Path> {
        self.header.trait_.as_ref().filter(|_| self.header.modifiers.polarity.is_none()).map(|(path, _)| path)
    }

    fn trait_segment(&self) -> Option<&PathSegment> {
        self.trait_path()?.segments.last()
    }

    fn trait_argument(&self) -> Option<&GenericArgument> {
        match &self.trait_segment()?.arguments {
            PathArguments::AngleBracketed(list) => list.args.first(),
            _ => None,
        }
    }
}

/// A number that the type's earlier markers do not have.
///
/// A type is known only by its name. Each name starts at another number, so an alias seldom takes one that is in use.
fn next_number(self_type: &str) -> usize {
    thread_local!(static COUNTS: RefCell<HashMap<String, usize>> = RefCell::default());
    let without_arguments = self_type.split('<').next().unwrap_or_default();
    let name = without_arguments.rsplit([':', ' ', '&']).next().unwrap_or_default();
    let count =
        COUNTS.with_borrow_mut(|counts| *counts.entry(name.to_owned()).and_modify(|count| *count += 1).or_default());
    (ItemId::of(name).0 as usize / 4).wrapping_add(count) % MARKER_NUMBERS
}
