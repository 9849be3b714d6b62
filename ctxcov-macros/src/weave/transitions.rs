//! Reads an object's states again as a method returns, so that the subcommand sees its transitions.

use super::control::{self, ResultProbe};
use super::emit::runtime;
use super::expansion::Expansion;
use super::scope::{AnnotatedType, Container};
use crate::annotation::Transitions;

use crate::syntax::item::Item;
use crate::syntax::place::place_of;
use crate::syntax::signature::Signature;
use crate::syntax::spelling::spelling;
use crate::syntax::tokens::with_contents;
use ctxcov_protocol::directive::FunctionDirective;
use ctxcov_protocol::manifest::{self, Record};
use proc_macro2::{Group, Span, TokenStream};
use quote::{ToTokens, quote_spanned};

/// Passes a `transitions` attribute on to the subcommand.
pub fn record_declaration(expansion: &mut Expansion, declared: &Transitions, item: &Item) {
    let Some(name) = item.name() else { return };
    let list = declared.list.iter().map(|transition| manifest::Transition {
        from: transition.from.clone(),
        to: transition.to.clone(),
        place: place_of(transition.span),
    });
    expansion.records.push(Record::Transitions(manifest::Transitions {
        type_place: place_of(name.span()),
        set_name: declared.set_name.clone(),
        list: list.collect(),
    }));
}

/// How a method finds its object as it returns.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ReturnProbe {
    /// The method cannot change the state, or leaves no object.
    NotNeeded,
    /// It may change the state, and reading the state afterwards could block or be unsound.
    Impossible,
    /// A local reads the borrowed object as it is dropped.
    Guard,
    /// A `const fn` can drop no such local, so each of its results passes through a probe.
    AfterResult,
    /// The method takes `self` by value, and its result holds the object.
    OfResult(Returned),
}

/// How the result of a method holds its object.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Returned {
    Itself,
    InOption,
    InResult,
}

/// A method that has a goal for each state of its object.
pub struct Method<'a> {
    pub item: &'a Item,
    pub signature: &'a Signature,
    pub container: &'a Container,
    pub annotated: &'a AnnotatedType,
    pub directive: &'a FunctionDirective,
    pub span: Span,
}

impl Method<'_> {
    pub fn return_probe(&self) -> ReturnProbe {
        let Self { item, signature, container, directive, .. } = *self;
        let is_destructor = container.implemented_trait.as_ref().is_some_and(|path| path.ends_with("Drop"));
        let consumes_self = !signature.borrows_self && !signature.has_receiver_type;
        if is_destructor || directive.keeps_state || (consumes_self && !self.result_mentions_self()) {
            ReturnProbe::NotNeeded
        } else if directive.disabled.transitions || item.has_qualifier("unsafe") {
            ReturnProbe::Impossible
        } else if consumes_self {
            self.returned_object().map_or(ReturnProbe::Impossible, ReturnProbe::OfResult)
        } else if !signature.borrows_self || (self.annotated.guess.may_wait && directive.may_return_lock) {
            ReturnProbe::Impossible
        } else if item.has_qualifier("const") {
            ReturnProbe::AfterResult
        } else {
            ReturnProbe::Guard
        }
    }

    fn return_type(&self) -> String {
        spelling(&TokenStream::from_iter(self.signature.return_type.clone()))
    }

    /// Such as `Self` and `(Self, u8)`, but not `Self::Item`.
    fn result_mentions_self(&self) -> bool {
        let written = self.return_type();
        let mut paths = written.split(|each: char| !each.is_alphanumeric() && !"_:".contains(each));
        paths.any(|path| matches!(path, "Self" | "Self::Output")) || self.returned_object().is_some()
    }

    /// `Self::Output` and an alias named `Result` are guesses. If rustc refuses one, the method loses this probe.
    fn returned_object(&self) -> Option<Returned> {
        let written = self.return_type();
        let mut own_names = ["Self", "Self::Output"].into_iter().chain(self.container.owner.as_deref());
        if own_names.clone().any(|name| name == written) {
            return Some(Returned::Itself);
        }
        let (wrapper, arguments) = written.split_once('<')?;
        let is_first_argument = |name| arguments.strip_prefix(name).is_some_and(|rest| rest.starts_with([',', '>']));
        match wrapper.rsplit("::").next()? {
            _ if !own_names.any(is_first_argument) => None,
            "Option" => Some(Returned::InOption),
            "Result" => Some(Returned::InResult),
            _ => None,
        }
    }

    /// The probe that each `return` passes its value through, if the method has such a probe.
    pub fn result_probe(&self) -> Option<ResultProbe> {
        let span = self.span;
        let runtime = runtime(span);
        let sets = self.annotated.sets_type(span);
        match self.return_probe() {
            ReturnProbe::AfterResult => Some(ResultProbe {
                function: quote_spanned!(span=> #runtime::returned_borrowing),
                argument: quote_spanned!(span=> &__ctxcov_borrowed),
            }),
            ReturnProbe::OfResult(returned) => Some(ResultProbe {
                function: match returned {
                    Returned::Itself => quote_spanned!(span=> #runtime::returned_self::<#sets, Self>),
                    Returned::InOption => quote_spanned!(span=> #runtime::returned_option::<#sets, Self>),
                    Returned::InResult => quote_spanned!(span=> #runtime::returned_result::<#sets, Self, _>),
                },
                argument: control::frame_variable(span).into_token_stream(),
            }),
            _ => None,
        }
    }

    /// Puts the probe around the method's woven `statements`. `braces` were around its body.
    pub fn enclose(&self, statements: TokenStream, braces: &Group) -> TokenStream {
        let span = self.span;
        let runtime = runtime(span);
        let sets = self.annotated.sets_type(span);
        let receiver = &self.signature.receiver;
        let frame = control::frame_variable(span);
        let borrowed = quote_spanned!(span=> #runtime::borrowed::<#sets, Self>(&#receiver, #frame));
        // The user's own braces decide the edition whose rules the body's temporaries follow.
        let body = with_contents(braces, statements.clone());
        let result = self.result_probe().map(|probe| probe.around(&body, span));
        match self.return_probe() {
            ReturnProbe::NotNeeded | ReturnProbe::Impossible => statements,
            // With `return`, a lock in a temporary of the last expression is released before the guard is dropped.
            ReturnProbe::Guard => {
                quote_spanned!(span=> let __ctxcov_guard = #runtime::ReturnGuard(#borrowed); return #body;)
            }
            ReturnProbe::AfterResult => quote_spanned!(span=> let __ctxcov_borrowed = #borrowed; #result),
            ReturnProbe::OfResult(_) => result.into_token_stream(),
        }
    }
}
