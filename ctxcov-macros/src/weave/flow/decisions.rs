//! Data flow through `if`, `match` and `?`. Each may be a receiver. The value of an `if` or `match` is that of a
//! branch, so its destination is passed down to each branch.

use super::points::RegionKind;
use super::weaver::{Destination, FlowWeaver, Probe};
use crate::syntax::starts;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Arm, Expr, ExprIf, ExprMatch, ExprTry, Pat};

impl FlowWeaver<'_> {
    /// Returns a probe to run before the `if`, as [`Self::weave_received`] does.
    pub fn weave_if(&mut self, decision: &mut ExprIf, destination: Option<&Destination>) -> Option<TokenStream> {
        let outer_scope = self.locals.in_scope.len();
        let mut probe = None;
        if let Expr::Let(binding) = &mut *decision.cond {
            self.note_ref_mut(&binding.pat, &mut binding.expr);
            probe = self.weave_received(&mut binding.expr, decision.if_token.span);
            self.locals.bind_pattern(&mut binding.pat);
        } else {
            self.visit_expr_mut(&mut decision.cond);
        }
        self.weave_block(&mut decision.then_branch.stmts, destination);
        self.locals.in_scope.truncate(outer_scope);
        if let Some((_, else_branch)) = &mut decision.else_branch {
            self.weave_value(else_branch, destination);
        }
        probe
    }

    /// Returns a probe to run before the `match`, as [`Self::weave_received`] does.
    pub fn weave_match(&mut self, decision: &mut ExprMatch, destination: Option<&Destination>) -> Option<TokenStream> {
        for arm in &decision.arms {
            self.note_ref_mut(&arm.pat, &mut decision.expr);
        }
        let probe = self.weave_received(&mut decision.expr, decision.match_token.span);
        for arm in &mut decision.arms {
            self.weave_arm(arm, destination);
        }
        probe
    }

    fn weave_arm(&mut self, arm: &mut Arm, destination: Option<&Destination>) {
        if !self.config.is_present(&arm.attrs) {
            return self.locals.stop_following_all_in(arm.to_token_stream());
        }
        self.in_region(RegionKind::Block, |weaver| {
            weaver.locals.bind_pattern(&mut arm.pat);
            if let Pat::Guard(guarded) = &mut arm.pat {
                weaver.visit_expr_mut(&mut guarded.guard);
            }
            weaver.weave_value(&mut arm.body, destination);
        });
    }

    pub fn weave_question_mark(&mut self, question: &mut ExprTry) {
        let start = starts::of_expression(&question.expr);
        if let Some(probe) = self.weave_received(&mut question.expr, question.question_token.span) {
            Probe::run_first(probe).wrap(&mut question.expr, start);
        }
    }
}
