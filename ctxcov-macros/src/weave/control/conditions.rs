//! Probes for conditions: the operands of `&&` and `||`.
//!
//! A `let` in a chain has no value for a probe to test. So the slot of its failure is stored in a variable
//! before the `let`, and cleared if the pattern matches. The code that runs when the chain fails hits any slot
//! left in the variable.

use super::expressions::RightOperand;
use super::mcdc::DecisionProbes;
use super::weaver::Weaver;
use crate::syntax::ast::{contains_let, short_circuits, take, ungrouped, verbatim_statement};
use crate::syntax::starts;
use crate::weave::flow;
use crate::weave::sites::Outcomes;
use ctxcov_protocol::manifest::SiteKind;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, ExprUnary, Stmt, UnOp};

/// What the operands of one decision share.
struct Operands<'a> {
    failed_let: Option<&'a Ident>,
    mcdc: Option<DecisionProbes>,
}

impl Weaver<'_, '_> {
    /// Weaves the condition of an `if`, `while` or guard. For a chain with a `let` in it, returns the statement to
    /// run when the chain fails.
    pub fn weave_condition(&mut self, condition: &mut Expr) -> Option<Stmt> {
        let is_let_chain = contains_let(condition) && !matches!(condition, Expr::Let(_));
        if !is_let_chain || !self.options.wraps_expressions {
            self.visit_expr_mut(condition);
            return None;
        }
        let failed_let = self.new_slot_variable();
        let record_failed_let = self.weave_decision(condition, Some(&failed_let));
        let runtime = &self.runtime;
        let chain = take(condition);
        *condition = Expr::Verbatim(quote_spanned!(self.span=> ({ #failed_let = #runtime::NO_SLOT; true }) && #chain));
        let hit = self.hit(failed_let);
        Some(verbatim_statement(quote_spanned!(self.span=> #hit; #record_failed_let)))
    }

    /// Gives each leaf operand of an `&&` or `||` a true and a false outcome. A `let` operand gets them only if the
    /// variable `failed_let` is given.
    ///
    /// Under MC/DC, returns the statements that record the evaluation in which a `let` failed.
    pub fn weave_decision(&mut self, decision: &mut Expr, failed_let: Option<&Ident>) -> TokenStream {
        let has_all_probes = self.options.wraps_expressions && (failed_let.is_some() || !contains_let(decision));
        let mcdc = if has_all_probes { self.start_decision(decision) } else { None };
        let mut operands = Operands { failed_let, mcdc };
        self.weave_operands(decision, &mut operands);
        operands.mcdc.map(|probes| self.finish_decision(probes)).unwrap_or_default()
    }

    fn weave_operands(&mut self, operation: &mut Expr, operands: &mut Operands) {
        let Expr::Binary(binary) = operation else { return };
        let right = RightOperand::before_weaving(&binary.right);
        for operand in [&mut *binary.left, &mut *binary.right] {
            match nested_operation(operand) {
                Some(nested) => self.weave_operands(nested, operands),
                None => self.weave_leaf_operand(operand, binary.op, operands),
            }
        }
        self.probe_right_operand(&mut binary.right, right);
    }

    fn weave_leaf_operand(&mut self, operand: &mut Expr, operator: BinOp, operands: &mut Operands) {
        let Operands { failed_let, mcdc } = operands;
        let start = starts::of_expression(operand);
        // In `$a && $b`, only the operator is in the function's own text, so the site may need the operator's place.
        let mut tokens = TokenStream::new();
        if self.sites.is_in_macro() {
            tokens = flow::original::expression_tokens(operand);
            operator.to_tokens(&mut tokens);
        }
        self.visit_expr_mut(operand);
        let is_let = matches!(operand, Expr::Let(_));
        if !self.options.wraps_expressions || (is_let && failed_let.is_none()) {
            return;
        }
        let outcomes = self.sites.new_outcome_slots();
        self.sites.add_with_tokens(SiteKind::True, start, outcomes.success, || tokens.clone());
        self.sites.add_with_tokens(SiteKind::False, start, outcomes.failure, || tokens);
        match failed_let {
            Some(failed_let) if is_let => {
                let record_match = mcdc.as_mut().map(|probes| probes.for_let(outcomes, failed_let));
                self.probe_let(operand, outcomes, failed_let, record_match);
            }
            _ => {
                self.probe_outcome(operand, outcomes);
                if let Some(probes) = mcdc {
                    *operand = Expr::Verbatim(probes.for_value(outcomes, &take(operand)));
                }
            }
        }
    }

    fn probe_let(&self, operand: &mut Expr, outcomes: Outcomes, failed_let: &Ident, record_match: Option<TokenStream>) {
        let runtime = &self.runtime;
        let failure = outcomes.failure;
        let hit_success = self.hit(outcomes.success);
        let binding = take(operand);
        *operand = Expr::Verbatim(quote_spanned! {self.span=>
            ({ #failed_let = #failure; true }) && #binding
                && ({ #failed_let = #runtime::NO_SLOT; #hit_success; #record_match true })
        });
    }

    /// Wraps a `bool` in the probe that hits one of its outcomes.
    pub fn probe_outcome(&self, condition: &mut Expr, outcomes: Outcomes) {
        let Self { runtime, frame, .. } = self;
        let slot = outcomes.success;
        let value = take(condition);
        *condition = Expr::Verbatim(quote_spanned!(self.span=> #runtime::hit_outcome(#value, #frame, #slot)));
    }
}

/// The `&&` or `||` inside an operand such as `(a || b)` or `!(a && b)`.
pub fn nested_operation(operand: &mut Expr) -> Option<&mut Expr> {
    let operand = ungrouped(operand);
    match operand {
        Expr::Binary(binary) if short_circuits(binary) => Some(operand),
        Expr::Unary(ExprUnary { op: UnOp::Not(_), expr, .. }) => nested_operation(expr),
        _ => None,
    }
}
