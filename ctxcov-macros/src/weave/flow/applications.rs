//! `dataflow.closure`: the calls that may apply a closure.

use super::Flow;
use super::values::local_named;
use crate::weave::body::take;
use crate::weave::grouping::ungrouped;
use crate::weave::{runtime, starts};
use ctxcov_protocol::manifest::SiteKind;
use quote::quote_spanned;
use syn::Expr;
use syn::visit_mut::{self, VisitMut};

/// Whether evaluating it calls nothing, and cannot wait or leave.
fn is_inert(expression: &Expr) -> bool {
    match expression {
        Expr::Path(_) | Expr::Lit(_) | Expr::Closure(_) => true,
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Reference(syn::ExprReference { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => is_inert(inner),
        Expr::Index(index) => is_inert(&index.expr) && is_inert(&index.index),
        _ => false,
    }
}

impl Flow<'_> {
    pub(super) fn call(&mut self, expression: &mut Expr) {
        let (start, span, runtime) = (starts::of_expression(expression), self.span, runtime(self.span));
        let Expr::Call(call) = expression else { return };
        let is_local = local_named(&mut call.func).is_some_and(|name| self.locals.find(&name).is_some());
        let callee = ungrouped(&mut call.func);
        // A closure that is called where it is written goes nowhere else.
        if matches!(callee, Expr::Path(_) | Expr::Closure(_) | Expr::Verbatim(_)) && !is_local {
            self.visit_expr_mut(&mut call.func);
            return call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        }
        let (callee_is_inert, callee_type) = (is_inert(callee), self.type_of(callee));
        let last_busy = call.args.iter().rposition(|argument| !is_inert(argument));
        visit_mut::visit_expr_call_mut(self, call);

        let (slot, type_name) = (self.sites.add_new(SiteKind::Application, start), self.variable(""));
        let id = self.id(slot);
        let announce = quote_spanned!(span=> #runtime::about_to_call(#id, #type_name));
        let last = match last_busy {
            Some(index) => Some(&mut call.args[index]),
            None => (!callee_is_inert).then_some(&mut *call.func),
        };
        let at_once = last.is_none().then_some(&announce);
        if let Some(last) = last {
            *last = self.probe(starts::of_expression(last), "after", None, take(last), std::slice::from_ref(&announce));
        }
        let calling = quote_spanned!(span=> { #type_name = #callee_type; #at_once; #runtime::CallGuard });
        *expression = self.probe(start, "called", Some(calling), take(expression), &[]);
    }
}
