//! Walks a function's body, puts a probe before each statement, and gives each closure a frame.

use super::expressions::final_question_mark;
use super::weaver::{Entry, Options, Weaver};
use crate::syntax::ast::{self, block_expression, take, ungrouped, verbatim_statement};
use crate::syntax::starts;
use crate::weave::expansion::Expansion;
use crate::weave::flow;
use crate::weave::sites::{Sites, Slot};
use ctxcov_protocol::manifest::{self, SiteKind};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprAsync, ExprBlock, ExprClosure, ExprReturn, Stmt};

/// What a function must declare before its woven statements.
pub struct Woven {
    /// The local that must point to the call's row of hits.
    pub frame: Ident,
    pub declarations: TokenStream,
    /// Whether the body has a closure or an `async` block.
    pub has_closures: bool,
    pub decisions: Vec<manifest::Decision>,
}

pub fn weave(expansion: &mut Expansion, options: Options, sites: &mut Sites, body: &mut Vec<Stmt>) -> Woven {
    let mut weaver = Weaver::new(expansion, options, sites);
    weaver.weave_statements(body, Entry::After(Slot::ENTRY));
    let declarations = weaver.take_declarations();
    Woven { frame: weaver.frame, declarations, has_closures: weaver.has_closures, decisions: weaver.decisions }
}

impl Weaver<'_, '_> {
    pub fn weave_statements(&mut self, statements: &mut Vec<Stmt>, entry: Entry) {
        let original = std::mem::take(statements);
        let outer_dominator = self.sites.dominator;
        // If nothing has run since a slot was hit, the next statement shares that slot and needs no probe.
        let mut just_hit = match entry {
            Entry::Plain => None,
            Entry::After(slot) => Some(slot),
            Entry::Outcome(slot) => {
                statements.push(self.hit_statement(slot));
                Some(slot)
            }
        };
        for mut statement in original {
            if runs_nothing(&statement) {
                statements.push(statement);
                continue;
            }
            if !self.has_goals(ast::statement_attributes(&statement)) {
                // A statement without goals may still jump out of the block, so the next one needs its own probe.
                just_hit = None;
                statements.push(statement);
                continue;
            }
            let slot = just_hit.unwrap_or_else(|| {
                let slot = self.sites.new_slot();
                statements.push(self.hit_statement(slot));
                slot
            });
            just_hit = self.weave_statement(&mut statement, slot);
            statements.push(statement);
            statements.extend(just_hit.map(|slot| self.hit_statement(slot)));
        }
        self.sites.dominator = outer_dominator;
    }

    /// Weaves a statement. For a `let else`, returns the slot of its success, which must be hit after the statement.
    fn weave_statement(&mut self, statement: &mut Stmt, slot: Slot) -> Option<Slot> {
        self.sites.set_dominator(slot);
        let start = starts::of_statement(statement);
        self.sites.add_with_tokens(SiteKind::Statement, start, slot, || flow::original::statement_tokens(statement));
        self.sites.set_dominator_to_last();
        self.final_question_mark = final_question_mark(statement);
        if let Stmt::Local(local) = statement {
            return self.weave_let(local);
        }
        self.visit_stmt_mut(statement);
        None
    }

    /// Weaves the body of an arm or closure. A body that is not a block counts as a statement, and is put in a block.
    pub fn weave_body(&mut self, body: &mut Expr, entry: Entry) {
        if let Expr::Block(ExprBlock { label: None, block, .. }) = ungrouped(body) {
            self.weave_statements(&mut block.stmts, entry);
            if let Entry::Outcome(slot) | Entry::After(slot) = entry {
                self.add_expression_site(block.brace_token.span.open(), slot);
            }
            return;
        }
        let mut statements = vec![Stmt::Expr(take(body), None)];
        self.weave_statements(&mut statements, entry);
        *body = block_expression(self.new_block(statements));
    }

    fn weave_return(&mut self, exit: &mut ExprReturn) {
        visit_mut::visit_expr_return_mut(self, exit);
        // A `return` in a closure does not leave the function.
        if let Some(probe) = self.options.result_probe.as_ref().filter(|_| !self.sites.is_deferred) {
            let value = exit.expr.take().map_or_else(|| quote_spanned!(self.span=> ()), ToTokens::into_token_stream);
            exit.expr = Some(Box::new(Expr::Verbatim(probe.around(&value, self.span))));
        }
    }

    fn weave_closure(&mut self, closure: &mut ExprClosure) {
        // The body of an `async` closure does not run when the closure is applied, so data flow leaves it out.
        let site = closure.asyncness.is_none().then(|| starts::of_closure(closure));
        let prologue = self.weave_deferred(site, |weaver, entry| weaver.weave_body(&mut closure.body, entry));
        if let Expr::Block(body) = ungrouped(&mut closure.body) {
            body.block.stmts.insert(0, prologue);
        }
    }

    fn weave_async_block(&mut self, future: &mut ExprAsync) {
        let statements = &mut future.block.stmts;
        let prologue = self.weave_deferred(None, |weaver, entry| weaver.weave_statements(statements, entry));
        statements.insert(0, prologue);
    }

    /// Weaves code that may run later, and returns the statements that must go first in it.
    ///
    /// Those statements give the code its own frame, because a closure that used the function's frame would capture it.
    /// `closure_site` is the place of a closure whose applications data flow records.
    fn weave_deferred(&mut self, closure_site: Option<Span>, weave: impl FnOnce(&mut Self, Entry)) -> Stmt {
        let was_deferred = std::mem::replace(&mut self.sites.is_deferred, true);
        let outer_variables = std::mem::take(&mut self.declarations);
        self.has_closures = true;
        let first = self.sites.new_slot();
        weave(self, Entry::After(first));
        let applied = closure_site.filter(|_| self.measures_dataflow()).map(|start| {
            self.sites.add(SiteKind::Closure, start, first);
            let runtime = &self.runtime;
            let id = flow::site_id(first, self.span);
            quote_spanned!(self.span=> #runtime::applied(#id, || {});)
        });
        let declarations = self.take_declarations();
        self.sites.is_deferred = was_deferred;
        self.declarations = outer_variables;

        let Self { runtime, frame, .. } = self;
        let contexts = &self.options.closure_contexts;
        verbatim_statement(quote_spanned! {self.span=>
            #applied
            let #frame = #runtime::enter_deferred(__CTXCOV_FUNCTION.0, __CTXCOV_FUNCTION.1, #first, #contexts);
            #declarations
        })
    }
}

/// An item, or a lone `;`.
fn runs_nothing(statement: &Stmt) -> bool {
    match statement {
        Stmt::Item(_) => true,
        Stmt::Expr(Expr::Verbatim(tokens), _) => tokens.is_empty(),
        _ => false,
    }
}

impl VisitMut for Weaver<'_, '_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.weave_statements(&mut block.stmts, Entry::Plain);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if !self.has_goals(ast::expression_attributes(expression)) {
            return;
        }
        match expression {
            Expr::If(decision) => self.weave_if(decision),
            Expr::Match(decision) => self.weave_match(decision),
            Expr::While(_) => self.weave_while(expression),
            Expr::ForLoop(_) => self.weave_for(expression),
            Expr::Try(question) => self.weave_question_mark(question),
            Expr::Binary(binary) if ast::short_circuits(binary) => drop(self.weave_decision(expression, None)),
            Expr::Return(exit) => self.weave_return(exit),
            Expr::Call(_) | Expr::MethodCall(_) => self.weave_call(expression),
            Expr::Closure(closure) => self.weave_closure(closure),
            Expr::Async(future) => self.weave_async_block(future),
            // The compiler evaluates a `const` block and an array's length, so no test runs them.
            Expr::Const(_) => {}
            Expr::Repeat(array) => self.visit_expr_mut(&mut array.expr),
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        if self.has_goals(&field.attrs) {
            self.visit_expr_mut(&mut field.expr);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.weave_macro_call(call);
    }

    // Any expression inside these is a constant.
    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}
