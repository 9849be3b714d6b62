//! Walks a body, and keeps track of its scopes.

use super::values::{Target, local_named};
use super::{Flow, aside};
use crate::cfg::Presence;
use crate::weave::body::{block_expression, take};
use crate::weave::grouping::ungrouped;
use crate::weave::macro_calls::takes_expressions;
use crate::weave::sites::Slot;
use crate::weave::{runtime, starts};
use quote::{ToTokens, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprBlock, Pat, Stmt};

/// Methods of `Option` and `Result` that cannot change them.
const READ_ONLY: &[&str] = &["as_deref", "as_ref", "clone", "is_err", "is_none", "is_ok", "is_some"];

impl Flow<'_> {
    pub(super) fn function_body(&mut self, body: &mut Vec<Stmt>) {
        self.function.parameters.iter().for_each(|name| self.locals.bind_name(name));
        let (runtime, id, name) = (runtime(self.span), self.id(Slot::ENTRY), self.function.name);
        let owner = match self.function.is_method {
            true => quote_spanned!(self.span=> ::core::any::type_name::<Self>()),
            false => quote_spanned!(self.span=> ::core::module_path!()),
        };
        let returning =
            quote_spanned!(self.span=> let mut __ctxcov_result = #runtime::ResultGuard::new(#id, #name, #owner););
        self.declarations.extend(self.returns.then_some(returning));
        self.block(body, self.returns.then_some(&Target::Result));
        body.insert(0, aside(self.declarations.drain(..).collect()));
    }

    fn is_present(&self, attributes: &[Attribute]) -> bool {
        attributes.is_empty() || self.build.config.presence_of(attributes) == Presence::Present
    }

    /// The block's value goes to `target`.
    fn block(&mut self, statements: &mut Vec<Stmt>, target: Option<&Target>) {
        let (outer, mut rest) = (self.locals.in_scope.len(), std::mem::take(statements).into_iter());
        self.locals.now.enter(false);
        while let Some(mut statement) = rest.next() {
            let is_present = self.is_present(starts::attributes_of_statement(&statement));
            match &mut statement {
                Stmt::Item(_) => {}
                other if !is_present => self.locals.lose_all_in(other.to_token_stream(), true),
                Stmt::Local(local) => statements.extend(self.local(local)),
                Stmt::Expr(value, None) if rest.len() == 0 => self.value(value, target),
                Stmt::Expr(expression, semicolon) => {
                    self.visit_expr_mut(expression);
                    // A `match` that has become a call needs one.
                    if matches!(expression, Expr::Call(_)) {
                        semicolon.get_or_insert(syn::Token![;](self.span));
                    }
                }
                Stmt::Macro(call) => self.visit_macro_mut(&mut call.mac),
            }
            statements.push(statement);
        }
        self.locals.now.leave();
        self.locals.in_scope.truncate(outer);
    }

    /// Gives a statement to put before it.
    fn local(&mut self, local: &mut syn::Local) -> Option<Stmt> {
        let pattern = if let Pat::Type(typed) = &mut local.pat { &mut *typed.pat } else { &mut local.pat };
        let has_else = local.init.as_ref().is_some_and(|initialiser| initialiser.diverge.is_some());
        if let Pat::Ident(syn::PatIdent { by_ref: None, subpat: None, mutability, ident, .. }) = pattern
            && !has_else
            && !self.function.is_in_macro
        {
            let is_followed = self.locals.is_next_followed();
            let tag = is_followed.then(|| self.variable(quote_spanned!(self.span=> 0_u64)));
            let declared = self.locals.declare(ident, mutability.is_some(), tag.clone());
            let target = tag.clone().map(|tag| Target::Local { local: declared, tag, is_new: true });
            local.init.iter_mut().for_each(|initialiser| self.value(&mut initialiser.expr, target.as_ref()));
            self.locals.note_assignment(declared);
            self.locals.in_scope.push(declared);
            return tag.map(|tag| aside(quote_spanned!(self.span=> #tag = 0;)));
        }
        let mut probe = None;
        if let Some(syn::LocalInit { expr, diverge, .. }) = &mut local.init {
            self.note_pattern(pattern, expr);
            match diverge {
                Some((keyword, otherwise)) => {
                    probe = self.receive(expr, keyword.span);
                    self.visit_expr_mut(otherwise);
                }
                None => self.visit_expr_mut(expr),
            }
        }
        self.locals.bind(pattern);
        probe.map(|probe| aside(quote_spanned!(self.span=> #probe;)))
    }

    /// `ref mut` borrows what is matched.
    fn note_pattern(&mut self, pattern: &Pat, matched: &mut Expr) {
        if let Some(name) = local_named(matched).filter(|_| pattern.to_token_stream().to_string().contains("ref mut")) {
            self.locals.lose_if_mutable(&name);
        }
    }

    /// Weaves an expression whose value goes to `target`.
    pub(super) fn value(&mut self, expression: &mut Expr, target: Option<&Target>) {
        let (outer, start) = (self.locals.in_scope.len(), starts::of_expression(expression));
        let probe = match expression {
            Expr::Paren(syn::ExprParen { expr, .. }) => return self.value(expr, target),
            Expr::Block(ExprBlock { label: None, block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                return self.block(&mut block.stmts, target);
            }
            Expr::If(decision) => {
                let probe = match &mut *decision.cond {
                    Expr::Let(binding) => {
                        self.note_pattern(&binding.pat, &mut binding.expr);
                        let probe = self.receive(&mut binding.expr, decision.if_token.span);
                        self.locals.bind(&mut binding.pat);
                        probe
                    }
                    condition => (self.visit_expr_mut(condition), None).1,
                };
                self.block(&mut decision.then_branch.stmts, target);
                self.locals.in_scope.truncate(outer);
                decision.else_branch.iter_mut().for_each(|(_, otherwise)| self.value(otherwise, target));
                probe
            }
            Expr::Match(decision) => {
                decision.arms.iter().for_each(|arm| self.note_pattern(&arm.pat, &mut decision.expr));
                let probe = self.receive(&mut decision.expr, decision.match_token.span);
                decision.arms.iter_mut().for_each(|arm| self.arm(arm, target));
                probe
            }
            _ => {
                return match target {
                    Some(target) => self.leaf(expression, target),
                    None => self.visit_expr_mut(expression),
                };
            }
        };
        if probe.is_some() {
            *expression = self.probe(start, "before", probe, take(expression), &[]);
        }
    }

    fn arm(&mut self, arm: &mut syn::Arm, target: Option<&Target>) {
        if !self.is_present(&arm.attrs) {
            return self.locals.lose_all_in(arm.to_token_stream(), true);
        }
        let outer = self.locals.in_scope.len();
        self.locals.now.enter(false);
        self.locals.bind(&mut arm.pat);
        if let Pat::Guard(guarded) = &mut arm.pat {
            self.visit_expr_mut(&mut guarded.guard);
        }
        self.value(&mut arm.body, target);
        self.locals.now.leave();
        self.locals.in_scope.truncate(outer);
    }

    fn repeated(&mut self, weave: impl FnOnce(&mut Self)) {
        self.locals.now.enter(true);
        weave(self);
        self.locals.now.leave();
    }

    /// Weaves a closure or an `async` block, and gives the declarations to put first in it.
    fn deferred(&mut self, weave: impl FnOnce(&mut Self)) -> Option<Stmt> {
        let (declarations, returns, deferred) =
            (std::mem::take(&mut self.declarations), self.returns, self.sites.deferred);
        (self.returns, self.sites.deferred) = (false, true);
        self.locals.nesting += 1;
        weave(self);
        self.locals.nesting -= 1;
        (self.returns, self.sites.deferred) = (returns, deferred);
        let own = std::mem::replace(&mut self.declarations, declarations);
        (!own.is_empty()).then(|| aside(own.into_iter().collect()))
    }

    fn closure(&mut self, closure: &mut syn::ExprClosure) {
        let declarations = self.deferred(|flow| {
            closure.inputs.iter_mut().for_each(|pattern| flow.locals.bind(pattern));
            flow.visit_expr_mut(&mut closure.body);
        });
        match (declarations, ungrouped(&mut closure.body)) {
            (Some(first), Expr::Block(ExprBlock { label: None, block, .. })) => block.stmts.insert(0, first),
            (Some(first), _) => {
                let stmts = vec![first, Stmt::Expr(take(&mut closure.body), None)];
                *closure.body = block_expression(Block { brace_token: syn::token::Brace(self.span), stmts });
            }
            (None, _) => {}
        }
    }

    fn assignment(&mut self, assignment: &mut syn::ExprAssign) {
        let target = local_named(&mut assignment.left).and_then(|name| self.locals.followed(&name));
        let target = target.map(|(local, tag)| Target::Local { local, tag, is_new: false });
        if target.is_none() {
            self.locals.lose_all_in(assignment.left.to_token_stream(), true);
        }
        self.value(&mut assignment.right, target.as_ref());
        if let Some(Target::Local { local, .. }) = target {
            self.locals.note_assignment(local);
        }
        self.visit_expr_mut(&mut assignment.left);
    }
}

impl VisitMut for Flow<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.block(&mut block.stmts, None);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if !matches!(expression, Expr::Assign(_) | Expr::Binary(_))
            && !self.is_present(starts::attributes_of(expression))
        {
            return self.locals.lose_all_in(expression.to_token_stream(), true);
        }
        let borrowed = match expression {
            Expr::Reference(syn::ExprReference { mutability: Some(_), expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. }) => Some(expr),
            Expr::MethodCall(call) if !READ_ONLY.iter().any(|name| call.method == name) => Some(&mut call.receiver),
            Expr::Binary(operation) if operation.op.to_token_stream().to_string().ends_with('=') => {
                Some(&mut operation.left)
            }
            Expr::Index(syn::ExprIndex { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => Some(expr),
            _ => None,
        };
        borrowed.and_then(|place| local_named(place)).iter().for_each(|name| self.locals.lose_if_mutable(name));

        let outer = self.locals.in_scope.len();
        match expression {
            Expr::If(_) | Expr::Match(_) => self.value(expression, None),
            Expr::Let(binding) => {
                self.note_pattern(&binding.pat, &mut binding.expr);
                self.visit_expr_mut(&mut binding.expr);
                // Its names last to the end of the `if` or `while`.
                return self.locals.bind(&mut binding.pat);
            }
            Expr::Binary(_) => return visit_mut::visit_expr_mut(self, expression),
            Expr::ForLoop(each) => {
                self.visit_expr_mut(&mut each.expr);
                self.locals.bind(&mut each.pat);
                self.repeated(|flow| flow.visit_block_mut(&mut each.body));
            }
            Expr::Loop(_) | Expr::While(_) => self.repeated(|flow| visit_mut::visit_expr_mut(flow, expression)),
            Expr::Try(question) => {
                let start = starts::of_expression(&question.expr);
                if let Some(probe) = self.receive(&mut question.expr, question.question_token.span) {
                    *question.expr = self.probe(start, "before", Some(probe), take(&mut question.expr), &[]);
                }
            }
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => {
                self.value(value, self.returns.then_some(&Target::Result))
            }
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::Call(_) => self.call(expression),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Async(future) => {
                let declarations = self.deferred(|flow| flow.visit_block_mut(&mut future.block));
                future.block.stmts.splice(..0, declarations);
            }
            Expr::Const(_) => {}
            Expr::Repeat(array) => self.visit_expr_mut(&mut array.expr),
            _ => visit_mut::visit_expr_mut(self, expression),
        }
        self.locals.in_scope.truncate(outer);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        if self.is_present(&field.attrs) {
            self.visit_expr_mut(&mut field.expr);
        } else {
            self.locals.lose_all_in(field.to_token_stream(), true);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let is_known = call.path.segments.last().is_some_and(|last| takes_expressions(&last.ident.to_string()));
        self.locals.lose_all_in(call.tokens.clone(), !is_known);
    }

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}
