//! Walks a body, keeps track of its scopes, and passes down where each value goes.

use super::locals::Locals;
use super::points::RegionKind;
use super::weaver::{Destination, FlowWeaver, Function, Probe};
use crate::syntax::ast::{self, block_expression, take, ungrouped};
use crate::syntax::cfg::Config;
use crate::syntax::starts;
use crate::weave::emit::runtime;
use crate::weave::sites::{Sites, Slot};
use ctxcov_protocol::known_macros::{Input, KnownMacro};
use ctxcov_protocol::manifest::Flows;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprBlock, Pat, Stmt};

/// Weaves a function's body, and returns what the manifest says of its flows.
pub fn weave(config: &Config, function: &Function, sites: &mut Sites, body: &mut Vec<Stmt>) -> Flows {
    // Whether a local is followed depends on all its uses, so a trial pass weaves a copy first.
    let mut trial_sites = sites.clone();
    let mut trial = FlowWeaver::new(config, function, &mut trial_sites, Locals::default());
    trial.weave_function_body(&mut body.clone());
    let mut weaver = FlowWeaver::new(config, function, sites, trial.locals.for_final_pass());
    weaver.weave_function_body(body);
    weaver.into_flows()
}

impl FlowWeaver<'_> {
    fn weave_function_body(&mut self, body: &mut Vec<Stmt>) {
        for name in self.function.parameters {
            self.locals.bind_name(name);
        }
        if self.returns_result {
            self.declarations.push(self.result_guard());
        }
        self.weave_block(body, self.return_destination());
        body.insert(0, without_goals(self.declarations.drain(..).collect()));
    }

    /// Declares the guard that reports the function's result as the function ends.
    fn result_guard(&self) -> TokenStream {
        let runtime = runtime(self.span);
        let id = self.site_id(Slot::ENTRY);
        let name = self.function.name;
        let owner = if self.function.is_method {
            quote_spanned!(self.span=> ::core::any::type_name::<Self>())
        } else {
            quote_spanned!(self.span=> ::core::module_path!())
        };
        quote_spanned!(self.span=> let mut __ctxcov_result = #runtime::ResultGuard::new(#id, #name, #owner);)
    }

    fn return_destination(&self) -> Option<&'static Destination> {
        self.returns_result.then_some(&Destination::Result)
    }

    /// Runs `weave` inside a block, arm or loop. The names that it binds go out of scope at the end.
    pub fn in_region(&mut self, kind: RegionKind, weave: impl FnOnce(&mut Self)) {
        let outer_scope = self.locals.in_scope.len();
        self.locals.point.enter(kind);
        weave(self);
        self.locals.point.leave();
        self.locals.in_scope.truncate(outer_scope);
    }

    /// Weaves a block whose value goes to `destination`.
    pub fn weave_block(&mut self, statements: &mut Vec<Stmt>, destination: Option<&Destination>) {
        let mut rest = std::mem::take(statements).into_iter();
        self.in_region(RegionKind::Block, |weaver| {
            while let Some(mut statement) = rest.next() {
                let is_present = weaver.config.is_present(ast::statement_attributes(&statement));
                match &mut statement {
                    Stmt::Item(_) => {}
                    other if !is_present => weaver.locals.stop_following_all_in(other.to_token_stream()),
                    Stmt::Local(local) => statements.extend(weaver.weave_let(local).map(without_goals)),
                    Stmt::Expr(tail, None) if rest.len() == 0 => weaver.weave_value(tail, destination),
                    Stmt::Expr(expression, semicolon) => {
                        weaver.visit_expr_mut(expression);
                        // A `match` statement needs no `;`, but it does once a probe's call has wrapped it.
                        if matches!(expression, Expr::Call(_)) {
                            semicolon.get_or_insert(syn::Token![;](weaver.span));
                        }
                    }
                    Stmt::Macro(call) => weaver.visit_macro_mut(&mut call.mac),
                }
                statements.push(statement);
            }
        });
    }

    /// Weaves an expression whose value goes to `destination`. The destination is passed down to the
    /// end of each branch.
    pub fn weave_value(&mut self, expression: &mut Expr, destination: Option<&Destination>) {
        let start = starts::of_expression(expression);
        let receiver_probe = match expression {
            Expr::Paren(inner) => return self.weave_value(&mut inner.expr, destination),
            Expr::Block(ExprBlock { label: None, block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                return self.weave_block(&mut block.stmts, destination);
            }
            Expr::If(decision) => self.weave_if(decision, destination),
            Expr::Match(decision) => self.weave_match(decision, destination),
            _ => {
                return match destination {
                    Some(destination) => self.weave_leaf(expression, destination),
                    None => self.visit_expr_mut(expression),
                };
            }
        };
        if let Some(probe) = receiver_probe {
            Probe::run_first(probe).wrap(expression, start);
        }
    }

    /// Weaves a closure or an `async` block, and returns the declarations to put first in it.
    fn weave_deferred(&mut self, weave: impl FnOnce(&mut Self)) -> Option<Stmt> {
        let outer_declarations = std::mem::take(&mut self.declarations);
        let returned_result = std::mem::replace(&mut self.returns_result, false);
        let was_deferred = std::mem::replace(&mut self.sites.is_deferred, true);
        self.locals.closure_depth += 1;
        weave(self);
        self.locals.closure_depth -= 1;
        self.sites.is_deferred = was_deferred;
        self.returns_result = returned_result;
        let declarations = std::mem::replace(&mut self.declarations, outer_declarations);
        (!declarations.is_empty()).then(|| without_goals(declarations.into_iter().collect()))
    }

    fn weave_closure(&mut self, closure: &mut syn::ExprClosure) {
        let declarations = self.weave_deferred(|weaver| {
            for pattern in &mut closure.inputs {
                weaver.locals.bind_pattern(pattern);
            }
            weaver.visit_expr_mut(&mut closure.body);
        });
        let Some(declarations) = declarations else { return };
        if let Expr::Block(ExprBlock { label: None, block, .. }) = ungrouped(&mut closure.body) {
            block.stmts.insert(0, declarations);
        } else {
            let statements = vec![declarations, Stmt::Expr(take(&mut closure.body), None)];
            *closure.body = block_expression(ast::block(self.span, statements));
        }
    }
}

impl VisitMut for FlowWeaver<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.weave_block(&mut block.stmts, None);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if !self.config.is_present(ast::expression_attributes(expression)) {
            return self.locals.stop_following_all_in(expression.to_token_stream());
        }
        self.note_mutable_borrow(expression);

        let outer_scope = self.locals.in_scope.len();
        match expression {
            // These two return early, because the names in a `let` chain last to the end of the `if` or `while`.
            Expr::Let(binding) => {
                self.note_ref_mut(&binding.pat, &mut binding.expr);
                self.visit_expr_mut(&mut binding.expr);
                return self.locals.bind_pattern(&mut binding.pat);
            }
            Expr::Binary(_) => return visit_mut::visit_expr_mut(self, expression),

            Expr::If(_) | Expr::Match(_) => self.weave_value(expression, None),
            Expr::ForLoop(for_loop) => {
                self.visit_expr_mut(&mut for_loop.expr);
                self.locals.bind_pattern(&mut for_loop.pat);
                self.in_region(RegionKind::Loop, |weaver| weaver.visit_block_mut(&mut for_loop.body));
            }
            Expr::Loop(_) | Expr::While(_) => {
                self.in_region(RegionKind::Loop, |weaver| visit_mut::visit_expr_mut(weaver, expression));
            }
            Expr::Try(question) => self.weave_question_mark(question),
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => {
                self.weave_value(value, self.return_destination())
            }
            Expr::Assign(assignment) => self.weave_assignment(assignment),
            Expr::Call(_) => self.weave_call(expression),
            Expr::Closure(closure) => self.weave_closure(closure),
            Expr::Async(future) => {
                let declarations = self.weave_deferred(|weaver| weaver.visit_block_mut(&mut future.block));
                future.block.stmts.splice(..0, declarations);
            }
            // The compiler evaluates a `const` block and an array's length, so no test runs them.
            Expr::Const(_) => {}
            Expr::Repeat(array) => self.visit_expr_mut(&mut array.expr),
            _ => visit_mut::visit_expr_mut(self, expression),
        }
        self.locals.in_scope.truncate(outer_scope);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        if self.config.is_present(&field.attrs) {
            self.visit_expr_mut(&mut field.expr);
        } else {
            self.locals.stop_following_all_in(field.to_token_stream());
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let input = call.path.segments.last().map(|last| KnownMacro::named(&last.ident.to_string()).input);
        if matches!(input, Some(Input::Expressions | Input::Matches)) {
            self.locals.stop_following_mutable_in(call.tokens.clone());
        } else {
            self.locals.stop_following_all_in(call.tokens.clone());
        }
    }

    // Any expression inside these is a constant.
    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

/// Disguises woven statements as an item, so that the weaver of control flow gives them no goals.
fn without_goals(statements: TokenStream) -> Stmt {
    Stmt::Item(syn::Item::Verbatim(statements))
}
