//! Sites for the `expression` criterion: the parts of a statement that may be skipped while it runs.

use super::weaver::Weaver;
use crate::syntax::ast::{contains_let, take};
use crate::syntax::place::{Position, position_of};
use crate::syntax::starts;
use crate::weave::sites::Slot;
use ctxcov_protocol::manifest::SiteKind;
use proc_macro2::Span;
use quote::quote_spanned;
use syn::{Expr, Stmt};

/// Facts about the right operand of an `&&` or `||`. They are read before weaving, which hides them.
pub struct RightOperand {
    start: Span,
    contains_let: bool,
}

impl RightOperand {
    pub fn before_weaving(operand: &Expr) -> Self {
        Self { start: starts::of_expression(operand), contains_let: contains_let(operand) }
    }
}

impl Weaver<'_, '_> {
    /// Adds a site for an expression that runs whenever `slot` is hit.
    pub fn add_expression_site(&mut self, start: Span, slot: Slot) {
        // A block at the place of the function's `fn` was added by the probes of data flow, so it gets no site.
        if self.measures_dataflow() && position_of(start) != position_of(self.span) {
            self.sites.add(SiteKind::Expression, start, slot);
        }
    }

    /// Puts a probe before a right operand that is already woven.
    pub fn probe_right_operand(&mut self, operand: &mut Expr, original: RightOperand) {
        if !self.measures_dataflow() || !self.options.wraps_expressions {
            return;
        }
        let slot = self.sites.add_with_new_slot(SiteKind::Expression, original.start);
        let runtime = &self.runtime;
        let hit = self.hit(slot);
        let woven = take(operand);
        *operand = Expr::Verbatim(if original.contains_let {
            quote_spanned!(self.span=> ({ #hit; true }) && #woven)
        } else {
            quote_spanned!(self.span=> #runtime::before(#hit, #woven))
        });
    }
}

/// The position of the `?` in `let a = f()?;` or `f()?;`, after which nothing is left of the statement.
pub fn final_question_mark(statement: &Stmt) -> Option<Position> {
    let value = match statement {
        Stmt::Local(local) => &*local.init.as_ref()?.expr,
        Stmt::Expr(value, _) => value,
        _ => return None,
    };
    let Expr::Try(question) = value else { return None };
    Some(position_of(question.question_token.span))
}
