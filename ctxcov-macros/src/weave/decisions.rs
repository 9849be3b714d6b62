//! Probes for branches and conditions.
//!
//! Loops are written out as rustc itself lowers them, so that temporaries live as long as before.

use super::body::{Entry, Weaver, block_expression, take};
use super::grouping::ungrouped;
use super::sites::Slot;
use super::starts;
use ctxcov_protocol::manifest::SiteKind;
use proc_macro2::Ident;
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{BinOp, Block, Expr, ExprBinary, ExprIf, ExprMatch, ExprTry, Local, Pat, Stmt, Token, UnOp};

pub fn is_lazy(binary: &ExprBinary) -> bool {
    matches!(binary.op, BinOp::And(_) | BinOp::Or(_))
}

/// Whether a condition is `let`, or a chain that holds one. Such a thing is no value to pass on.
fn binds(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(binary) => matches!(binary.op, BinOp::And(_)) && (binds(&binary.left) || binds(&binary.right)),
        _ => false,
    }
}

/// The `&&` or `||` in an operand, under any parentheses and `!`.
fn inner_operation(operand: &mut Expr) -> Option<&mut Expr> {
    let operand = ungrouped(operand);
    match operand {
        Expr::Binary(binary) if is_lazy(binary) => Some(operand),
        Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => inner_operation(expr),
        _ => None,
    }
}

impl Weaver<'_, '_> {
    pub fn if_else(&mut self, decision: &mut ExprIf) {
        let taken = self.sites.add_outcomes([SiteKind::IfTrue, SiteKind::IfFalse], decision.if_token.span);
        let failed_let = self.condition(&mut decision.cond);
        self.statements(&mut decision.then_branch.stmts, Entry::Outcome(taken));
        let mut otherwise = match decision.else_branch.take().map(|(_, otherwise)| *otherwise) {
            Some(Expr::Block(mut otherwise)) => {
                self.statements(&mut otherwise.block.stmts, Entry::Outcome(taken.next()));
                otherwise.block
            }
            Some(mut chained) => {
                let outer_dominator = self.sites.dominator;
                self.sites.follow(taken.next());
                self.visit_expr_mut(&mut chained);
                self.sites.dominator = outer_dominator;
                self.new_block(vec![self.hit_statement(taken.next()), Stmt::Expr(chained, None)])
            }
            None => self.new_block(vec![self.hit_statement(taken.next())]),
        };
        otherwise.stmts.splice(..0, failed_let.map(|variable| self.hit_statement(variable)));
        decision.else_branch = Some((Token![else](self.span), Box::new(block_expression(otherwise))));
    }

    pub fn while_loop(&mut self, expression: &mut Expr) {
        let Expr::While(syn::ExprWhile { label, while_token, mut cond, mut body, .. }) = take(expression) else {
            return;
        };
        let entered = self.sites.add_outcomes([SiteKind::WhileTrue, SiteKind::WhileFalse], while_token.span);
        let failed_let = self.condition(&mut cond).map(|variable| self.hit_statement(variable));
        self.statements(&mut body.stmts, Entry::Outcome(entered));
        // The keyword's span decides the edition whose rules the condition follows.
        let (keyword, left) = (Token![if](while_token.span), self.hit(entered.next()));
        *expression = Expr::Verbatim(quote_spanned! {self.span=>
            #label loop { #keyword #cond #body else { #failed_let #left; break } }
        });
    }

    pub fn for_loop(&mut self, expression: &mut Expr) {
        let Expr::ForLoop(syn::ExprForLoop { label, for_token, pat, mut expr, mut body, .. }) = take(expression) else {
            return;
        };
        let item = self.sites.add_outcomes([SiteKind::ForItem, SiteKind::ForEnd], for_token.span);
        self.visit_expr_mut(&mut expr);
        self.statements(&mut body.stmts, Entry::Outcome(item));
        let (runtime, none_left) = (&self.runtime, self.hit(item.next()));
        *expression = Expr::Verbatim(quote_spanned! {self.span=> {
            match #runtime::IntoIterator::into_iter(#expr) {
                mut __ctxcov_items => #label loop {
                    match #runtime::Iterator::next(&mut __ctxcov_items) {
                        #runtime::None => { #none_left; break }
                        #runtime::Some(#pat) => #body
                    }
                }
            };
        }});
    }

    pub fn match_arms(&mut self, decision: &mut ExprMatch) {
        self.visit_expr_mut(&mut decision.expr);
        for mut arm in std::mem::take(&mut decision.arms) {
            let mut after = None;
            if self.has_goals(&arm.attrs) {
                let taken = self.sites.new_slot();
                let syn::Arm { pat, fat_arrow_token, .. } = &arm;
                self.sites.add_with_tokens(
                    SiteKind::Arm,
                    starts::of_pattern(pat),
                    taken,
                    || quote!(#pat #fat_arrow_token),
                );
                if let Pat::Guard(guarded) = &mut arm.pat {
                    after = self.guard(guarded, taken);
                }
                self.body(&mut arm.body, Entry::Outcome(taken));
            }
            decision.arms.push(arm);
            decision.arms.extend(after);
        }
    }

    /// Gives an arm to put after this one, where only that can tell that the guard failed.
    fn guard(&mut self, guarded: &mut syn::PatGuard, taken: Slot) -> Option<syn::Arm> {
        if self.cautious || !binds(&guarded.guard) {
            self.plain_guard(guarded);
            return None;
        }
        self.sites.add(SiteKind::GuardTrue, guarded.if_token.span, taken);
        let failed = self.sites.add_new(SiteKind::GuardFalse, guarded.if_token.span);
        let failed_let = self.condition(&mut guarded.guard).map(|variable| self.hit_statement(variable));
        let (tried, guard) = (self.new_variable(), take(&mut guarded.guard));
        let (runtime, hit) = (&self.runtime, self.hit(&tried));
        *guarded.guard = Expr::Verbatim(
            quote_spanned!(self.span=> ({ #tried = #failed; true }) && #guard && { #tried = #runtime::NO_SLOT; true }),
        );
        Some(syn::parse_quote_spanned! {self.span=>
            _ if { if #tried != #runtime::NO_SLOT { #hit; #failed_let } #tried = #runtime::NO_SLOT; false } => loop {},
        })
    }

    pub fn plain_guard(&mut self, guarded: &mut syn::PatGuard) {
        self.visit_expr_mut(&mut guarded.guard);
        if !self.cautious && !binds(&guarded.guard) {
            let held = self.sites.add_outcomes([SiteKind::GuardTrue, SiteKind::GuardFalse], guarded.if_token.span);
            self.decide(&mut guarded.guard, held);
        }
    }

    /// Weaves a `let`, and gives the slot to hit after it if it has an `else`.
    pub fn local(&mut self, local: &mut Local) -> Option<Slot> {
        let initialiser = local.init.as_mut()?;
        self.visit_expr_mut(&mut initialiser.expr);
        let (keyword, otherwise) = initialiser.diverge.as_mut()?;
        let Expr::Block(syn::ExprBlock { block: Block { stmts, .. }, .. }) = ungrouped(otherwise) else { return None };
        let matched = self.sites.add_outcomes([SiteKind::LetMatched, SiteKind::LetElse], keyword.span);
        self.statements(stmts, Entry::Outcome(matched.next()));
        Some(matched)
    }

    pub fn question_mark(&mut self, question: &mut ExprTry) {
        let is_last = self.last_question == Some(crate::place::line_and_column(question.question_token.span));
        self.visit_expr_mut(&mut question.expr);
        if !self.cautious {
            let slot = self.sites.add_outcomes([SiteKind::TryOk, SiteKind::TryReturn], question.question_token.span);
            if !is_last {
                self.expression_at(question.question_token.span, slot);
            }
            let (Self { runtime, frame, .. }, value) = (&*self, take(&mut question.expr));
            *question.expr = Expr::Verbatim(quote_spanned!(self.span=> #runtime::hit_try(#value, #frame, #slot)));
        }
    }

    /// Weaves the condition of an `if`, `while` or guard. For a chain with `let` in it, gives
    /// the variable that holds the slot of the `let` that failed.
    fn condition(&mut self, condition: &mut Expr) -> Option<Ident> {
        if self.cautious || matches!(condition, Expr::Let(_)) || !binds(condition) {
            self.visit_expr_mut(condition);
            return None;
        }
        let failed_let = self.new_variable();
        self.operands(condition, Some(&failed_let));
        let (runtime, chain) = (&self.runtime, take(condition));
        *condition = Expr::Verbatim(quote_spanned!(self.span=> ({ #failed_let = #runtime::NO_SLOT; true }) && #chain));
        Some(failed_let)
    }

    /// Gives each leaf operand of an `&&` or `||` its two outcomes.
    pub fn operands(&mut self, operation: &mut Expr, failed_let: Option<&Ident>) {
        let Expr::Binary(binary) = operation else { return };
        let (right_start, right_binds) = (starts::of_expression(&binary.right), binds(&binary.right));
        let operator = binary.op;
        for operand in [&mut *binary.left, &mut *binary.right] {
            if let Some(inner) = inner_operation(operand) {
                self.operands(inner, failed_let);
                continue;
            }
            let start = starts::of_expression(operand);
            let tokens = if self.sites.is_in_macro() { quote!(#operand #operator) } else { quote!() };
            self.visit_expr_mut(operand);
            let is_let = matches!(operand, Expr::Let(_));
            if self.cautious || is_let && failed_let.is_none() {
                continue;
            }
            let [held, _] = [SiteKind::True, SiteKind::False].map(|kind| {
                let slot = self.sites.new_slot();
                self.sites.add_with_tokens(kind, start, slot, || tokens.clone());
                slot
            });
            if is_let {
                let (runtime, binding, hit, failed) = (&self.runtime, take(operand), self.hit(held), held.next());
                *operand = Expr::Verbatim(quote_spanned! {self.span=>
                    ({ #failed_let = #failed; true }) && #binding && ({ #failed_let = #runtime::NO_SLOT; #hit; true })
                });
            } else {
                self.decide(operand, held);
            }
        }
        self.right_operand(&mut binary.right, right_start, right_binds);
    }

    fn decide(&self, test: &mut Expr, held: Slot) {
        let (Self { runtime, frame, .. }, value) = (self, take(test));
        *test = Expr::Verbatim(quote_spanned!(self.span=> #runtime::hit_outcome(#value, #frame, #held)));
    }

    fn new_variable(&mut self) -> Ident {
        let variable = format_ident!("__ctxcov_slot_{}", self.variables.len(), span = self.span);
        self.variables.push(variable.clone());
        variable
    }
}
