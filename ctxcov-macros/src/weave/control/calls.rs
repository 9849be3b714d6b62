//! Calls: those of a provided method to the trait's other methods, for `implementor.call`, and mutants' switches.

use super::weaver::{SiblingMethods, Weaver};
use crate::syntax::ast::take;
use ctxcov_protocol::manifest::SiteKind;
use ctxcov_protocol::names::{RUNTIME_CRATE, SWITCH_WITHOUT_FRAME};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprCall, Type, UnOp, visit_mut};

impl Weaver<'_, '_> {
    pub fn weave_call(&mut self, call: &mut Expr) {
        if let Some(arguments) = switch_arguments(call) {
            let Self { runtime, frame, .. } = self;
            *call = Expr::Verbatim(quote_spanned!(self.span=> #runtime::switch_in_frame(#arguments, #frame)));
            return;
        }
        let siblings = self.options.sibling_methods.as_ref().filter(|_| self.options.wraps_expressions);
        let Some(name_span) = siblings.and_then(|siblings| called_sibling(siblings, call)) else {
            return visit_mut::visit_expr_mut(self, call);
        };
        let slot = self.sites.add_with_new_slot(SiteKind::Call, name_span);
        let arguments_may_exit = may_exit_early(call.to_token_stream());
        visit_mut::visit_expr_mut(self, call);
        let runtime = &self.runtime;
        let hit = self.hit(slot);
        let woven = take(call);
        // A probe before the call is better, since it also counts a call that panics. But in `self.push(item?)` it
        // would count a call that was never made.
        *call = Expr::Verbatim(if arguments_may_exit {
            quote_spanned!(self.span=> #runtime::after(#woven, #hit))
        } else {
            quote_spanned!(self.span=> #runtime::before(#hit, #woven))
        });
    }
}

/// The arguments, if `call` is a mutant's switch that the subcommand has put in for `--by-context`.
fn switch_arguments(call: &Expr) -> Option<TokenStream> {
    let Expr::Call(ExprCall { func, args, .. }) = call else { return None };
    let Expr::Path(function) = &**func else { return None };
    let [root, _, name] = function.path.segments.iter().collect::<Vec<_>>()[..] else { return None };
    (root.ident == RUNTIME_CRATE && name.ident == SWITCH_WITHOUT_FRAME).then(|| args.to_token_stream())
}

/// The span of the method's name, if `call` calls one of `siblings` on `self` or `Self`.
fn called_sibling(siblings: &SiblingMethods, call: &Expr) -> Option<Span> {
    let method = match call {
        Expr::MethodCall(call) if is_self(&call.receiver) => &call.method,
        Expr::Call(call) => method_of_self_by_path(call, siblings.trait_name)?,
        _ => return None,
    };
    siblings.names.iter().any(|name| method.unraw() == name).then(|| method.span())
}

/// The `m` in `Self::m()`, `<Self>::m()`, `<Self as Trait>::m()` or `Trait::m(self)`.
fn method_of_self_by_path<'a>(call: &'a ExprCall, trait_name: &str) -> Option<&'a Ident> {
    let Expr::Path(function) = &*call.func else { return None };
    let mut segments = function.path.segments.iter().rev().map(|segment| &segment.ident);
    let method = segments.next()?;
    let qualifier = segments.next();
    let names_the_trait = qualifier.is_some_and(|qualifier| qualifier == trait_name);
    let is_on_self = match &function.qself {
        Some(qself) => {
            let is_self_type = matches!(&*qself.ty, Type::Path(path) if path.path.is_ident("Self"));
            is_self_type && (qualifier.is_none() || names_the_trait)
        }
        None => {
            let names_self = qualifier.is_some_and(|qualifier| qualifier == "Self");
            names_self || (names_the_trait && call.args.first().is_some_and(is_self))
        }
    };
    is_on_self.then_some(method)
}

/// Whether the expression is `self` or a reborrow of it, such as `&*self`, or `self.as_mut()` for a pinned `self`.
fn is_self(expression: &Expr) -> bool {
    match expression {
        Expr::Path(path) => path.path.is_ident("self"),
        Expr::Group(inner) => is_self(&inner.expr),
        Expr::Paren(inner) => is_self(&inner.expr),
        Expr::Reference(inner) => is_self(&inner.expr),
        Expr::Unary(inner) => matches!(inner.op, UnOp::Deref(_)) && is_self(&inner.expr),
        Expr::MethodCall(inner) => inner.method == "as_mut" && is_self(&inner.receiver),
        _ => false,
    }
}

fn may_exit_early(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => may_exit_early(group.stream()),
        TokenTree::Punct(punct) => punct.as_char() == '?',
        TokenTree::Ident(word) => word == "return" || word == "break" || word == "continue",
        TokenTree::Literal(_) => false,
    })
}
