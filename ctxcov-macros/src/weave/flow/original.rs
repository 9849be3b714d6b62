//! Gives the user's own tokens of code that already has probes for data flow.
//!
//! In a macro, the statement `$name::new()` takes the place of its `::`. A probe around the call would hide that token,
//! and the statement would become another goal.

use crate::syntax::ast::take;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt};

pub fn statement_tokens(statement: &Stmt) -> TokenStream {
    let mut copy = statement.clone();
    ProbeRemover.visit_stmt_mut(&mut copy);
    copy.into_token_stream()
}

pub fn expression_tokens(expression: &Expr) -> TokenStream {
    let mut copy = expression.clone();
    ProbeRemover.visit_expr_mut(&mut copy);
    copy.into_token_stream()
}

/// Undoes each [`Probe::wrap`](super::weaver::Probe::wrap).
struct ProbeRemover;

impl VisitMut for ProbeRemover {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        // A probe's name and its other arguments are all verbatim tokens.
        if let Expr::Call(call) = expression
            && matches!(*call.func, Expr::Verbatim(_))
            && let Some(wrapped) = call.args.iter_mut().find(|argument| !matches!(argument, Expr::Verbatim(_)))
        {
            *expression = take(wrapped);
        }
    }
}
