//! `dataflow.constructor`: where an enum's value is made, and where it is received.

use super::{Flow, Source};
use crate::weave::body::take;
use crate::weave::grouping::ungrouped;
use crate::weave::{runtime, starts};
use ctxcov_protocol::manifest::SiteKind;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Expr, Path};

/// Where a value goes.
pub enum Target {
    Result,
    /// The tag of one that `is_new` is zero until it is set.
    Local {
        local: usize,
        tag: Ident,
        is_new: bool,
    },
}

/// What a call calls.
struct Callee {
    path: String,
    /// To evaluate before the call.
    before: TokenStream,
    description: TokenStream,
}

pub fn local_named(expression: &mut Expr) -> Option<Ident> {
    match ungrouped(expression) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident().cloned(),
        _ => None,
    }
}

/// The path of what is written as a variant is. The subcommand knows which of these are structs.
fn variant(expression: &Expr) -> Option<&Path> {
    let (path, is_bare) = match expression {
        Expr::Path(path) => (&path.path, true),
        Expr::Struct(literal) => (&literal.path, false),
        Expr::Call(call) => (if let Expr::Path(path) = &*call.func { &path.path } else { None? }, false),
        _ => return None,
    };
    let name = path.segments.last()?.ident.to_string();
    let is_constant = is_bare && name.len() > 1 && !name.contains(char::is_lowercase);
    (name.starts_with(char::is_uppercase) && name != "Self" && !is_constant).then_some(path)
}

/// Whether it is a call of a function or method with this name.
fn calls(expression: &Expr, name: &str) -> bool {
    let called = match expression {
        Expr::MethodCall(call) => Some(&call.method),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => function.path.segments.last().map(|last| &last.ident),
            _ => None,
        },
        _ => None,
    };
    called.is_some_and(|called| called.unraw() == name)
}

impl Flow<'_> {
    /// Weaves an expression that has no branches of its own, and whose value goes to `target`.
    pub(super) fn leaf(&mut self, expression: &mut Expr, target: &Target) {
        let (span, start) = (self.span, starts::of_expression(expression));
        let made = variant(expression).and_then(|path| path.segments.last()).map(|last| last.ident.span());
        let follows_call = !matches!(target, Target::Result) || calls(expression, self.function.name);
        let callee = if follows_call { self.callee(expression) } else { None };
        let held = local_named(expression).and_then(|name| self.locals.followed(&name));
        let diverges = matches!(expression, Expr::Return(_) | Expr::Break(_) | Expr::Continue(_));
        self.visit_expr_mut(expression);
        let made = made.map(|name| self.sites.add_new(SiteKind::Constructor, name));

        let (name, before, after) = match (target, made, callee) {
            (Target::Result, _, Some(Callee { before, description, .. })) => {
                ("returned_again", Some(before), vec![description, quote_spanned!(span=> &mut __ctxcov_result)])
            }
            (Target::Result, _, None) => {
                let (source, origin) = match (made, held) {
                    (Some(slot), _) => (Source::Constructor(slot), self.id(slot)),
                    (None, Some((local, tag))) => (self.locals.received(local), tag.into_token_stream()),
                    (None, None) => return,
                };
                self.results.push(source);
                ("returned", None, vec![quote_spanned!(span=> &mut __ctxcov_result), origin])
            }
            (Target::Local { local, tag, .. }, Some(slot), _) => {
                self.locals.add_source(*local, Source::Constructor(slot));
                ("stored", None, vec![quote_spanned!(span=> &mut #tag), self.id(slot)])
            }
            (Target::Local { local, tag, is_new }, None, callee) => match callee {
                Some(Callee { path, before, description }) => {
                    self.locals.add_source(*local, Source::Call(path));
                    ("stored_result", Some(before), vec![description, quote_spanned!(span=> &mut #tag)])
                }
                None if *is_new || diverges => return,
                None => ("stored", None, vec![quote_spanned!(span=> &mut #tag), quote_spanned!(span=> 0)]),
            },
        };
        *expression = self.probe(start, name, before, take(expression), &after);
    }

    /// Weaves what the receiver at `place` is given. A local must stay a place, so its probe is left to the caller.
    pub(super) fn receive(&mut self, given: &mut Expr, place: Span) -> Option<TokenStream> {
        let (callee, start) = (self.callee(given), starts::of_expression(given));
        let name = match &mut *given {
            Expr::Reference(syn::ExprReference { mutability: None, expr, .. }) => local_named(expr),
            other => local_named(other),
        };
        self.visit_expr_mut(given);
        if let Some(Callee { path, before, description }) = callee {
            let slot = self.sites.add_new(SiteKind::Receiver, place);
            self.receivers.push((slot, Source::Call(path)));
            *given = self.probe(start, "received_result", Some(before), take(given), &[description, self.id(slot)]);
            return None;
        }
        let (local, tag) = self.locals.followed(&name?)?;
        let slot = self.sites.add_new(SiteKind::Receiver, place);
        self.receivers.push((slot, self.locals.received(local)));
        let (runtime, id) = (runtime(self.span), self.id(slot));
        Some(quote_spanned!(self.span=> #runtime::received(#tag, #id)))
    }

    /// Nothing unless it is a call of a function or method, awaited or not.
    fn callee(&mut self, expression: &mut Expr) -> Option<Callee> {
        let (span, runtime, is_variant) = (self.span, runtime(self.span), variant(expression).is_some());
        let (path, preparation, description) = match expression {
            Expr::Await(syn::ExprAwait { base: inner, .. }) | Expr::Paren(syn::ExprParen { expr: inner, .. }) => {
                return self.callee(inner);
            }
            Expr::MethodCall(call) => {
                let is_own = matches!(&*call.receiver, Expr::Path(path) if path.path.is_ident("self"));
                let (name, type_name) = (call.method.unraw().to_string(), self.variable(""));
                let path = if is_own { format!("Self::{name}") } else { String::new() };
                (path, self.note_type(&mut call.receiver, &type_name), quote_spanned!(span=> Method(#name, #type_name)))
            }
            Expr::Call(call) if !is_variant => {
                let Expr::Path(syn::ExprPath { qself: None, path, .. }) = &*call.func else { return None };
                if path.get_ident().is_some_and(|name| self.locals.find(name).is_some()) {
                    return None;
                }
                let segments: Vec<_> = path.segments.iter().map(|segment| segment.ident.unraw().to_string()).collect();
                let (name, qualifiers) = segments.split_last()?;
                let description = match qualifiers.last().map_or("", String::as_str) {
                    "Self" => quote_spanned!(span=> Method(#name, ::core::any::type_name::<Self>())),
                    "crate" | "$crate" | "self" | "super" => quote_spanned!(span=> Path(#name, "")),
                    qualifier => quote_spanned!(span=> Path(#name, #qualifier)),
                };
                (segments.join("::"), None, description)
            }
            _ => return None,
        };
        let before = quote_spanned!(span=> { #preparation #runtime::clear_pending() });
        Some(Callee { path, before, description: quote_spanned!(span=> #runtime::Callee::#description) })
    }

    /// Has `variable` name the type of a method's receiver: as it is evaluated or, for a place, by the statement given.
    fn note_type(&self, receiver: &mut Expr, variable: &Ident) -> Option<TokenStream> {
        let is_value = match &*receiver {
            // A call on a pinned `self` must still be known as one.
            Expr::MethodCall(call) => call.method != "as_mut",
            other => matches!(other, Expr::Call(_) | Expr::Try(_) | Expr::Await(_)),
        };
        if is_value {
            let name = [quote_spanned!(self.span=> &mut #variable)];
            *receiver = self.probe(starts::of_expression(receiver), "typed", None, take(receiver), &name);
        }
        let type_name = (!is_value).then(|| self.type_of(receiver))?;
        Some(quote_spanned!(self.span=> #variable = #type_name;))
    }
}
