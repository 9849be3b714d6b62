//! Sites for `expression`: what may be skipped while its statement runs, and is no statement itself.

use super::body::{Weaver, take};
use super::sites::Slot;
use crate::place::line_and_column;
use ctxcov_protocol::manifest::SiteKind;
use proc_macro2::Span;
use quote::quote_spanned;
use syn::{Expr, Stmt};

impl Weaver<'_, '_> {
    /// Adds one that runs whenever `slot` is hit.
    pub fn expression_at(&mut self, place: Span, slot: Slot) {
        // A block that the probes of data flow needed has the function's place.
        if self.expansion.build.dataflow && line_and_column(place) != line_and_column(self.span) {
            self.sites.add(SiteKind::Expression, place, slot);
        }
    }

    /// Puts a probe before the right operand of an `&&` or `||`, which is woven already.
    pub fn right_operand(&mut self, operand: &mut Expr, start: Span, binds: bool) {
        if !self.expansion.build.dataflow || self.cautious {
            return;
        }
        let slot = self.sites.add_new(SiteKind::Expression, start);
        let (runtime, hit, original) = (&self.runtime, self.hit(slot), take(operand));
        *operand = Expr::Verbatim(match binds {
            true => quote_spanned!(self.span=> ({ #hit; true }) && #original),
            false => quote_spanned!(self.span=> #runtime::before(#hit, #original)),
        });
    }
}

/// The place of a `?` after which nothing is left of its statement.
pub fn last_question(statement: &Stmt) -> Option<(u32, u32)> {
    let value = match statement {
        Stmt::Local(local) => &*local.init.as_ref()?.expr,
        Stmt::Expr(value, _) => value,
        _ => return None,
    };
    if let Expr::Try(question) = value { Some(line_and_column(question.question_token.span)) } else { None }
}
