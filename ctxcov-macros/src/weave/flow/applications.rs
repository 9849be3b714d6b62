//! Probes for `dataflow.closure`: the calls that may apply a closure.
//!
//! Such a call gives the runtime its site's id just before it is made. The closure takes that id as it starts.

use super::weaver::{FlowWeaver, Probe};
use crate::syntax::ast::{as_name, ungrouped};
use crate::syntax::starts;
use crate::weave::emit::runtime;
use ctxcov_protocol::manifest::SiteKind;
use quote::quote_spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprField, ExprParen, ExprReference, ExprUnary};

impl FlowWeaver<'_> {
    pub fn weave_call(&mut self, expression: &mut Expr) {
        let start = starts::of_expression(expression);
        let Expr::Call(call) = expression else { return };
        let is_local = as_name(&mut call.func).is_some_and(|name| self.locals.is_in_scope(&name));
        let callee = ungrouped(&mut call.func);
        // No site is needed to call a named function, a closure literal such as `(|| 1)()`, or a probe.
        if matches!(callee, Expr::Path(_) | Expr::Closure(_) | Expr::Verbatim(_)) && !is_local {
            self.visit_expr_mut(&mut call.func);
            for argument in &mut call.args {
                self.visit_expr_mut(argument);
            }
            return;
        }
        let callee_runs_no_code = runs_no_code(callee);
        let callee_type = self.type_name_of(callee);
        let last_active_argument = call.args.iter().rposition(|argument| !runs_no_code(argument));
        visit_mut::visit_expr_call_mut(self, call);

        let slot = self.sites.add_with_new_slot(SiteKind::Application, start);
        let id = self.site_id(slot);
        let type_name = self.new_variable("");
        let runtime = runtime(self.span);
        let announcement = quote_spanned!(self.span=> #runtime::about_to_call(#id, #type_name));
        // Any woven code that ran after the announcement would clear it. So the announcement follows the last
        // operand that runs code.
        let last_active_operand = match last_active_argument {
            Some(index) => Some(&mut call.args[index]),
            None => (!callee_runs_no_code).then_some(&mut *call.func),
        };
        let mut early_announcement = None;
        match last_active_operand {
            Some(operand) => {
                let operand_start = starts::of_expression(operand);
                Probe { name: "after", before: None, after: vec![announcement] }.wrap(operand, operand_start);
            }
            None => early_announcement = Some(announcement),
        }
        let guard = quote_spanned!(self.span=> { #type_name = #callee_type; #early_announcement; #runtime::CallGuard });
        Probe { name: "called", before: Some(guard), after: Vec::new() }.wrap(expression, start);
    }
}

/// Whether evaluating the expression calls nothing, and cannot await or exit early.
fn runs_no_code(expression: &Expr) -> bool {
    match expression {
        Expr::Path(_) | Expr::Lit(_) | Expr::Closure(_) => true,
        Expr::Field(ExprField { base: inner, .. })
        | Expr::Paren(ExprParen { expr: inner, .. })
        | Expr::Reference(ExprReference { expr: inner, .. })
        | Expr::Unary(ExprUnary { expr: inner, .. }) => runs_no_code(inner),
        Expr::Index(index) => runs_no_code(&index.expr) && runs_no_code(&index.index),
        _ => false,
    }
}
