//! Probes for `dataflow.constructor`: where an enum's value is made, and where it is received.

use super::locals::{FollowedLocal, Source};
use super::weaver::{Destination, FlowWeaver, Probe};
use crate::syntax::ast::as_name;
use crate::syntax::starts;
use crate::weave::emit::runtime;
use crate::weave::sites::Slot;
use ctxcov_protocol::manifest::SiteKind;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprAwait, ExprCall, ExprMethodCall, ExprParen, ExprPath, ExprReference, Path};

/// The function or method that a call calls.
struct Callee {
    /// The callee's path, as the manifest has it. See [`Source::Call`].
    path: String,
    /// A block to evaluate before the call.
    preparation: TokenStream,
    /// An expression for the runtime's `Callee`.
    description: TokenStream,
}

/// What makes the value of an expression that has no branches.
enum Origin {
    Constructor(Slot),
    Call(Callee),
    Local(FollowedLocal),
    /// `return`, `break` or `continue`, which have no value.
    Diverges,
    Unknown,
}

impl FlowWeaver<'_> {
    /// Weaves an expression that has no branches of its own.
    pub fn weave_leaf(&mut self, expression: &mut Expr, destination: &Destination) {
        let start = starts::of_expression(expression);
        let origin = self.weave_origin(expression, destination);
        let probe = match (destination, origin) {
            (Destination::Result, origin) => self.result_probe(origin),
            (Destination::NewLocal(_), Origin::Local(_) | Origin::Unknown) => None,
            (Destination::NewLocal(local) | Destination::ExistingLocal(local), origin) => {
                self.store_probe(local, origin)
            }
        };
        if let Some(probe) = probe {
            probe.wrap(expression, start);
        }
    }

    /// Weaves the inside of a leaf, and says what makes its value.
    fn weave_origin(&mut self, expression: &mut Expr, destination: &Destination) -> Origin {
        // Weaving changes the expression, so it is looked at first.
        let variant = variant_name(expression).map(Ident::span);
        // When a function returns the value of a call, the value keeps its origin only if the call is recursive.
        let follows_calls = !matches!(destination, Destination::Result) || is_call_of(expression, self.function.name);
        let callee = if follows_calls { self.callee(expression) } else { None };
        let local = as_name(expression).and_then(|name| self.locals.followed(&name));
        let diverges = matches!(expression, Expr::Return(_) | Expr::Break(_) | Expr::Continue(_));
        self.visit_expr_mut(expression);

        if let Some(variant) = variant {
            Origin::Constructor(self.sites.add_with_new_slot(SiteKind::Constructor, variant))
        } else if let Some(callee) = callee {
            Origin::Call(callee)
        } else if let Some(local) = local {
            Origin::Local(local)
        } else if diverges {
            Origin::Diverges
        } else {
            Origin::Unknown
        }
    }

    /// The probe that tells the function's `ResultGuard` where its result was made.
    fn result_probe(&mut self, origin: Origin) -> Option<Probe> {
        let guard = quote_spanned!(self.span=> &mut __ctxcov_result);
        let origin_id = match origin {
            Origin::Call(Callee { preparation, description, .. }) => {
                return Some(Probe {
                    name: "returned_again",
                    before: Some(preparation),
                    after: vec![description, guard],
                });
            }
            Origin::Constructor(slot) => {
                self.results.push(Source::Constructor(slot));
                self.site_id(slot)
            }
            Origin::Local(local) => {
                self.results.push(self.locals.read(local.id));
                local.tag.into_token_stream()
            }
            Origin::Diverges | Origin::Unknown => return None,
        };
        Some(Probe { name: "returned", before: None, after: vec![guard, origin_id] })
    }

    /// The probe that sets the tag of a local as it is assigned.
    fn store_probe(&mut self, local: &FollowedLocal, origin: Origin) -> Option<Probe> {
        let tag = &local.tag;
        let tag = quote_spanned!(self.span=> &mut #tag);
        let origin_id = match origin {
            Origin::Call(Callee { path, preparation, description }) => {
                self.locals.add_source(local.id, Source::Call(path));
                return Some(Probe { name: "stored_result", before: Some(preparation), after: vec![description, tag] });
            }
            Origin::Constructor(slot) => {
                self.locals.add_source(local.id, Source::Constructor(slot));
                self.site_id(slot)
            }
            // A value is not followed through a second local.
            Origin::Local(_) | Origin::Unknown => quote_spanned!(self.span=> 0),
            Origin::Diverges => return None,
        };
        Some(Probe { name: "stored", before: None, after: vec![tag, origin_id] })
    }

    /// Weaves the value that the `match`, `if let`, `let else` or `?` at `keyword` receives.
    ///
    /// Passing a local through a probe would move it. So if the value is a local, this returns a separate probe, which
    /// the caller must run before the receiver.
    pub fn weave_received(&mut self, value: &mut Expr, keyword: Span) -> Option<TokenStream> {
        let callee = self.callee(value);
        let start = starts::of_expression(value);
        let name = match &mut *value {
            Expr::Reference(ExprReference { mutability: None, expr, .. }) => as_name(expr),
            other => as_name(other),
        };
        self.visit_expr_mut(value);
        if let Some(Callee { path, preparation, description }) = callee {
            let receiver = self.add_receiver(keyword, Source::Call(path));
            let probe =
                Probe { name: "received_result", before: Some(preparation), after: vec![description, receiver] };
            probe.wrap(value, start);
            return None;
        }
        let FollowedLocal { id, tag } = self.locals.followed(&name?)?;
        let source = self.locals.read(id);
        let receiver = self.add_receiver(keyword, source);
        let runtime = runtime(self.span);
        Some(quote_spanned!(self.span=> #runtime::received(#tag, #receiver)))
    }

    /// Returns the code for the new site's id.
    fn add_receiver(&mut self, keyword: Span, source: Source) -> TokenStream {
        let slot = self.sites.add_with_new_slot(SiteKind::Receiver, keyword);
        self.receivers.push((slot, source));
        self.site_id(slot)
    }

    /// `None` unless the expression is a call of a function or method, awaited or not.
    fn callee(&mut self, expression: &mut Expr) -> Option<Callee> {
        if variant_name(expression).is_some() {
            return None;
        }
        match expression {
            Expr::Await(ExprAwait { base: inner, .. }) | Expr::Paren(ExprParen { expr: inner, .. }) => {
                self.callee(inner)
            }
            Expr::MethodCall(call) => Some(self.method_callee(call)),
            Expr::Call(call) => self.function_callee(call),
            _ => None,
        }
    }

    fn method_callee(&mut self, call: &mut ExprMethodCall) -> Callee {
        let name = call.method.unraw().to_string();
        let is_on_self = matches!(&*call.receiver, Expr::Path(path) if path.path.is_ident("self"));
        let type_name = self.new_variable("");
        let set_type_name = self.record_type_name(&mut call.receiver, &type_name);
        let runtime = runtime(self.span);
        Callee {
            path: if is_on_self { format!("Self::{name}") } else { String::new() },
            preparation: quote_spanned!(self.span=> { #set_type_name #runtime::clear_pending() }),
            description: quote_spanned!(self.span=> #runtime::Callee::Method(#name, #type_name)),
        }
    }

    /// `None` unless the function is named by a plain path that is not a local.
    fn function_callee(&self, call: &ExprCall) -> Option<Callee> {
        let Expr::Path(ExprPath { qself: None, path, .. }) = &*call.func else { return None };
        if path.get_ident().is_some_and(|name| self.locals.is_in_scope(name)) {
            return None;
        }
        let segments: Vec<_> = path.segments.iter().map(|segment| segment.ident.unraw().to_string()).collect();
        let (name, qualifiers) = segments.split_last()?;
        let variant = match qualifiers.last().map_or("", String::as_str) {
            "Self" => quote_spanned!(self.span=> Method(#name, ::core::any::type_name::<Self>())),
            "crate" | "$crate" | "self" | "super" => quote_spanned!(self.span=> Path(#name, "")),
            qualifier => quote_spanned!(self.span=> Path(#name, #qualifier)),
        };
        let runtime = runtime(self.span);
        Some(Callee {
            path: segments.join("::"),
            preparation: quote_spanned!(self.span=> { #runtime::clear_pending() }),
            description: quote_spanned!(self.span=> #runtime::Callee::#variant),
        })
    }

    /// Weaves code that stores the type name of a method's receiver in `variable`.
    ///
    /// A temporary receiver is wrapped in a probe. Wrapping any other receiver might move it, so in that case this
    /// returns a statement to run before the call.
    fn record_type_name(&self, receiver: &mut Expr, variable: &Ident) -> Option<TokenStream> {
        let is_temporary = match &*receiver {
            // The probes of `implementor.call` must still see `self.as_mut()` as `self`.
            Expr::MethodCall(call) => call.method != "as_mut",
            other => matches!(other, Expr::Call(_) | Expr::Try(_) | Expr::Await(_)),
        };
        if is_temporary {
            let start = starts::of_expression(receiver);
            let probe = Probe { name: "typed", before: None, after: vec![quote_spanned!(self.span=> &mut #variable)] };
            probe.wrap(receiver, start);
            return None;
        }
        let type_name = self.type_name_of(receiver);
        Some(quote_spanned!(self.span=> #variable = #type_name;))
    }
}

/// The name in an expression that is written like a variant: `A`, `A(..)` or `A { .. }`. It may be a struct's name,
/// which only the subcommand can tell.
fn variant_name(expression: &Expr) -> Option<&Ident> {
    let path = match expression {
        Expr::Path(path) => &path.path,
        Expr::Struct(literal) => &literal.path,
        Expr::Call(call) => function_path(call)?,
        _ => return None,
    };
    let name = &path.segments.last()?.ident;
    let text = name.to_string();
    let is_constant = matches!(expression, Expr::Path(_)) && text.len() > 1 && !text.contains(char::is_lowercase);
    (text.starts_with(char::is_uppercase) && text != "Self" && !is_constant).then_some(name)
}

fn function_path(call: &ExprCall) -> Option<&Path> {
    let Expr::Path(function) = &*call.func else { return None };
    Some(&function.path)
}

/// Whether the expression calls a function or method with this name.
fn is_call_of(expression: &Expr, name: &str) -> bool {
    let called = match expression {
        Expr::MethodCall(call) => Some(&call.method),
        Expr::Call(call) => function_path(call).and_then(|path| path.segments.last()).map(|last| &last.ident),
        _ => None,
    };
    called.is_some_and(|called| called.unraw() == name)
}
