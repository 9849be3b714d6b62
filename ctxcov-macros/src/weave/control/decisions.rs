//! Probes for branches: `if`, loops, arms, guards, `let else` and `?`.
//!
//! Loops are written out as rustc itself lowers them, so that temporaries live as long as before.

use super::weaver::{Entry, Weaver};
use crate::syntax::ast::{block_expression, contains_let, take, ungrouped};
use crate::syntax::place::position_of;
use crate::syntax::starts;
use crate::weave::sites::Slot;
use ctxcov_protocol::manifest::SiteKind;
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Arm, Block, Expr, ExprForLoop, ExprIf, ExprMatch, ExprTry, ExprWhile, Local, Pat, PatGuard, Stmt, Token};

impl Weaver<'_, '_> {
    pub fn weave_if(&mut self, decision: &mut ExprIf) {
        let outcomes = self.sites.add_outcomes(SiteKind::IfTrue, SiteKind::IfFalse, decision.if_token.span);
        let hit_failed_let = self.weave_condition(&mut decision.cond);
        self.weave_statements(&mut decision.then_branch.stmts, Entry::Outcome(outcomes.success));
        let else_branch = decision.else_branch.take().map(|(_, branch)| *branch);
        let mut else_block = self.weave_else(else_branch, outcomes.failure);
        else_block.stmts.splice(..0, hit_failed_let);
        decision.else_branch = Some((Token![else](self.span), Box::new(block_expression(else_block))));
    }

    /// Returns a block that hits `slot` and then runs the branch, if there is one.
    fn weave_else(&mut self, branch: Option<Expr>, slot: Slot) -> Block {
        match branch {
            Some(Expr::Block(mut branch)) => {
                self.weave_statements(&mut branch.block.stmts, Entry::Outcome(slot));
                branch.block
            }
            Some(mut else_if) => {
                let outer_dominator = self.sites.dominator;
                self.sites.set_dominator(slot);
                self.visit_expr_mut(&mut else_if);
                self.sites.dominator = outer_dominator;
                self.new_block(vec![self.hit_statement(slot), Stmt::Expr(else_if, None)])
            }
            None => self.new_block(vec![self.hit_statement(slot)]),
        }
    }

    pub fn weave_while(&mut self, expression: &mut Expr) {
        let Expr::While(ExprWhile { label, while_token, mut cond, mut body, .. }) = take(expression) else { return };
        let outcomes = self.sites.add_outcomes(SiteKind::WhileTrue, SiteKind::WhileFalse, while_token.span);
        let hit_failed_let = self.weave_condition(&mut cond);
        self.weave_statements(&mut body.stmts, Entry::Outcome(outcomes.success));
        // The keyword's span decides the edition whose rules the condition follows.
        let if_token = Token![if](while_token.span);
        let hit_end = self.hit(outcomes.failure);
        *expression = Expr::Verbatim(quote_spanned! {self.span=>
            #label loop { #if_token #cond #body else { #hit_failed_let #hit_end; break } }
        });
    }

    pub fn weave_for(&mut self, expression: &mut Expr) {
        let Expr::ForLoop(ExprForLoop { label, for_token, pat, mut expr, mut body, .. }) = take(expression) else {
            return;
        };
        let outcomes = self.sites.add_outcomes(SiteKind::ForItem, SiteKind::ForEnd, for_token.span);
        self.visit_expr_mut(&mut expr);
        self.weave_statements(&mut body.stmts, Entry::Outcome(outcomes.success));
        let runtime = &self.runtime;
        let hit_end = self.hit(outcomes.failure);
        *expression = Expr::Verbatim(quote_spanned! {self.span=> {
            match #runtime::IntoIterator::into_iter(#expr) {
                mut __ctxcov_items => #label loop {
                    match #runtime::Iterator::next(&mut __ctxcov_items) {
                        #runtime::None => { #hit_end; break }
                        #runtime::Some(#pat) => #body
                    }
                }
            };
        }});
    }

    pub fn weave_match(&mut self, decision: &mut ExprMatch) {
        self.visit_expr_mut(&mut decision.expr);
        for mut arm in std::mem::take(&mut decision.arms) {
            let extra_arm = if self.has_goals(&arm.attrs) { self.weave_arm(&mut arm) } else { None };
            decision.arms.push(arm);
            decision.arms.extend(extra_arm);
        }
    }

    /// Weaves an arm. If it has an `if let` guard, returns an extra arm to put after it.
    fn weave_arm(&mut self, arm: &mut Arm) -> Option<Arm> {
        let slot = self.sites.new_slot();
        let Arm { pat, fat_arrow_token, .. } = &*arm;
        self.sites.add_with_tokens(SiteKind::Arm, starts::of_pattern(pat), slot, || quote!(#pat #fat_arrow_token));
        let mut extra_arm = None;
        if let Pat::Guard(guarded) = &mut arm.pat {
            if self.options.wraps_expressions && contains_let(&guarded.guard) {
                extra_arm = Some(self.weave_let_guard(guarded, slot));
            } else {
                self.weave_plain_guard(guarded);
            }
        }
        self.weave_body(&mut arm.body, Entry::Outcome(slot));
        extra_arm
    }

    /// Weaves an `if let` guard, which has no value for a probe to test.
    ///
    /// The slot of the guard's failure is stored in a variable before the guard, and cleared if the guard holds. The
    /// caller puts the returned arm next. That arm hits any slot left in the variable, and never matches.
    fn weave_let_guard(&mut self, guarded: &mut PatGuard, arm_slot: Slot) -> Arm {
        self.sites.add(SiteKind::GuardTrue, guarded.if_token.span, arm_slot);
        let failure = self.sites.add_with_new_slot(SiteKind::GuardFalse, guarded.if_token.span);
        let hit_failed_let = self.weave_condition(&mut guarded.guard);
        let pending = self.new_slot_variable();
        let guard = take(&mut guarded.guard);
        let runtime = &self.runtime;
        *guarded.guard = Expr::Verbatim(quote_spanned! {self.span=>
            ({ #pending = #failure; true }) && #guard && { #pending = #runtime::NO_SLOT; true }
        });
        let hit_pending = self.hit(&pending);
        syn::parse_quote_spanned! {self.span=>
            _ if {
                if #pending != #runtime::NO_SLOT { #hit_pending; #hit_failed_let }
                #pending = #runtime::NO_SLOT;
                false
            } => loop {},
        }
    }

    /// Weaves a guard without adding an arm. An `if let` guard gets no outcomes this way.
    pub fn weave_plain_guard(&mut self, guarded: &mut PatGuard) {
        self.visit_expr_mut(&mut guarded.guard);
        if self.options.wraps_expressions && !contains_let(&guarded.guard) {
            let outcomes = self.sites.add_outcomes(SiteKind::GuardTrue, SiteKind::GuardFalse, guarded.if_token.span);
            self.probe_outcome(&mut guarded.guard, outcomes);
        }
    }

    /// Weaves a `let`. For a `let else`, returns the slot of its success, which the caller must hit
    /// after the statement.
    pub fn weave_let(&mut self, local: &mut Local) -> Option<Slot> {
        let initialiser = local.init.as_mut()?;
        self.visit_expr_mut(&mut initialiser.expr);
        let (else_token, else_branch) = initialiser.diverge.as_mut()?;
        let Expr::Block(else_branch) = ungrouped(else_branch) else { return None };
        let outcomes = self.sites.add_outcomes(SiteKind::LetMatched, SiteKind::LetElse, else_token.span);
        self.weave_statements(&mut else_branch.block.stmts, Entry::Outcome(outcomes.failure));
        Some(outcomes.success)
    }

    pub fn weave_question_mark(&mut self, question: &mut ExprTry) {
        let mark = question.question_token.span;
        // This comes first, because a statement inside the operand changes `final_question_mark`.
        let ends_statement = self.final_question_mark == Some(position_of(mark));
        self.visit_expr_mut(&mut question.expr);
        if !self.options.wraps_expressions {
            return;
        }
        let slot = self.sites.add_outcomes(SiteKind::TryOk, SiteKind::TryReturn, mark).success;
        if !ends_statement {
            self.add_expression_site(mark, slot);
        }
        let Self { runtime, frame, .. } = self;
        let value = take(&mut question.expr);
        *question.expr = Expr::Verbatim(quote_spanned!(self.span=> #runtime::hit_try(#value, #frame, #slot)));
    }
}
