//! The statements that hand `hunt` a call of one of the user's methods, such as:
//!
//! ```text
//! visitor.in_state(self, KEY, 1, |inputs| Self::get(inputs.shared(), inputs.argument()));
//! ```

use crate::syntax::item::Item;
use crate::syntax::spelling::unraw;
use crate::syntax::tokens::{as_group, contains_word, is_word};
use crate::weave::callable::Callable;
use crate::weave::emit::{IdLiteral, ImplIdMethods, hunt_crate, hygienic};
use crate::weave::scope::ProvidingTrait;
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::names::{self, HIDDEN_PREFIX};
use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{ReceiverKind, ReturnType, Type};

/// A method that returns one of these makes no iterator or stream of the user's, so its call need not be compiled.
const PLAIN_RESULTS: &[&str] = &[
    "bool", "char", "f32", "f64", "i32", "i64", "Option", "Result", "String", "u8", "u16", "u32", "u64", "usize", "Vec",
];

/// The name of the hidden method that lists a trait's provided methods.
pub fn visit_method(trait_id: ItemId) -> String {
    format!("{}_visit", names::impl_id_method(trait_id))
}

/// Whether a method is `pub`, and not just `pub(crate)` or the like.
pub fn is_public(method: &Item) -> bool {
    method.has_visibility() && as_group(&method.tokens[1], Delimiter::Parenthesis).is_none()
}

/// The tokens of a path that was kept as text.
pub fn parse_at(path: &str, span: Span) -> TokenStream {
    let tokens = path.parse::<TokenStream>().unwrap_or_default().into_iter().map(|mut token| {
        token.set_span(span);
        token
    });
    tokens.collect()
}

/// The hidden methods of a trait: one that lists its provided methods, and a copy of each of their bodies.
pub fn trait_methods(providing_trait: &ProvidingTrait, callables: &[Callable], span: Span) -> TokenStream {
    let path = parse_at(&providing_trait.path, span);
    let owner = quote_spanned!(span=> <Self as #path>);
    let impl_id = ImplIdMethods::new(providing_trait.id, span).with_receiver;
    let mut copies = Vec::new();
    let mut visits = Vec::new();
    for callable in callables {
        let span = callable.span();
        let key = callable.key.literal();
        let argument_count = callable.argument_count();
        let call = callable.closure(&owner, &callable.signature.ident);
        let provided = match callable.copy() {
            Some((name, copy)) => {
                copies.push(copy);
                callable.closure(&owner, &name)
            }
            None => quote_spanned!(span=> |inputs| inputs.without_copy()),
        };
        let ids = quote_spanned!(span=> [#key, #owner::#impl_id(self)]);
        visits.push(quote_spanned!(span=> visitor.for_implementor(self, #ids, #argument_count, #call, #provided);));
    }

    let hunt = hunt_crate(span);
    let visit = Ident::new(&visit_method(providing_trait.id), span);
    quote_spanned! {span=>
        #[doc(hidden)] fn #visit(&self, visitor: &mut #hunt::Visitor<'_>) { #(#visits)* }
        #(#[doc(hidden)] #copies)*
    }
}

impl Callable {
    /// Hands over a method that may return an iterator or a stream. `owner` is the path before the method's name.
    pub(super) fn visit_as_source(&self, owner: &TokenStream) -> Option<TokenStream> {
        self.signature.receiver()?;
        let ReturnType::Type(_, result) = &self.signature.output else { return None };
        let may_have_laws = match &**result {
            Type::Path(path) => {
                !PLAIN_RESULTS.iter().any(|name| path.path.segments.last().is_some_and(|last| last.ident == name))
            }
            other => matches!(other, Type::ImplTrait(_) | Type::Group(_)),
        };
        let name = unraw(&self.signature.ident);
        let argument_count = self.argument_count();
        let call = self.closure(owner, &self.signature.ident);
        may_have_laws.then(|| quote_spanned!(self.span()=> visitor.source(self, #name, #argument_count, #call);))
    }

    /// Hands over a method that has a goal for each state. `implemented_trait` is the last word of the trait's path.
    pub(super) fn visit_in_state(&self, owner: &TokenStream, implemented_trait: Option<&Ident>) -> TokenStream {
        let span = self.span();
        let name = &self.signature.ident;
        let (argument_count, call) = match implemented_trait {
            Some(implemented) if implemented == "Drop" => (0, quote_spanned!(span=> |inputs| inputs.dropped())),
            Some(_) if name == "fmt" => (0, quote_spanned!(span=> |inputs| inputs.formatted(#owner::#name))),
            _ => (self.argument_count(), self.closure(owner, name)),
        };
        let key = self.key.literal();
        quote_spanned!(span=> visitor.in_state(self, #key, #argument_count, #call);)
    }

    /// An error in the call is shown at the method, so that only this method goes without one in the next round.
    fn span(&self) -> Span {
        hygienic(self.item.keyword().span())
    }

    fn argument_count(&self) -> usize {
        self.signature.inputs.len() - usize::from(self.signature.receiver().is_some())
    }

    fn closure(&self, owner: &TokenStream, name: &Ident) -> TokenStream {
        let span = self.span();
        let receiver = self.signature.receiver().map(|receiver| match receiver.kind {
            ReceiverKind::Reference(_, _, None) => quote_spanned!(span=> inputs.shared()),
            ReceiverKind::Reference(..) => quote_spanned!(span=> inputs.exclusive()),
            _ => quote_spanned!(span=> inputs.owned()),
        });
        let arguments = (0..self.argument_count()).map(|_| quote_spanned!(span=> inputs.argument()));
        let inputs = receiver.into_iter().chain(arguments);
        quote_spanned!(span=> |inputs| #owner::#name(#(#inputs),*))
    }

    /// The method under a hidden name, which no impl overrides. `None` if copying would declare an item twice.
    fn copy(&self) -> Option<(Ident, TokenStream)> {
        let body = self.item.body()?.stream();
        if ["fn", "impl", "static"].iter().any(|keyword| contains_word(body.clone(), keyword)) {
            return None;
        }
        let name = format_ident!("{HIDDEN_PREFIX}provided_{}", self.signature.ident, span = self.span());
        let mut copy = Item { attributes: Vec::new(), tokens: self.item.tokens.clone() };
        let name_index = copy.tokens.iter().position(|token| is_word(token, "fn"))? + 1;
        copy.tokens[name_index] = name.clone().into();
        Some((name, copy.into_token_stream()))
    }
}
