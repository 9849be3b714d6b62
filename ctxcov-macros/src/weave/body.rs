//! Walks a function's body, and puts a probe before each statement.

use super::grouping::ungrouped;
use super::sites::{Sites, Slot};
use super::{Expansion, expressions, flow, starts};
use crate::cfg::Presence;
use ctxcov_protocol::manifest::SiteKind;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprBlock, Stmt, token};

pub struct Weaver<'a, 'build> {
    pub expansion: &'a mut Expansion<'build>,
    pub sites: Sites,
    /// Of all woven tokens.
    pub span: Span,
    pub runtime: TokenStream,
    /// The local that holds the running call's row.
    pub frame: Ident,
    /// Whether to add only probes that are statements, which nearly always compile.
    pub cautious: bool,
    /// The macros of the workspace that turn their input into text, whatever their names suggest.
    pub quoting_macros: Vec<&'a str>,
    /// The trait's name and its other methods, if this is a provided method.
    pub trait_methods: Option<(&'a str, Vec<&'a str>)>,
    /// The arguments that give a closure's frame its contexts.
    pub lasting_contexts: TokenStream,
    pub has_closures: bool,
    /// See [`expressions::last_question`].
    pub last_question: Option<(u32, u32)>,
    /// Variables to declare at the start of the innermost function or closure.
    pub variables: Vec<Ident>,
}

/// How control comes into a block.
#[derive(Clone, Copy)]
pub enum Entry {
    Plain,
    /// The block is an outcome, and must hit its slot.
    Outcome(Slot),
    /// The slot has just been hit.
    After(Slot),
}

pub fn statement(tokens: TokenStream) -> Stmt {
    Stmt::Expr(Expr::Verbatim(tokens), None)
}

pub fn block_expression(block: Block) -> Expr {
    Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block })
}

pub fn take(expression: &mut Expr) -> Expr {
    std::mem::replace(expression, Expr::PLACEHOLDER)
}

impl Weaver<'_, '_> {
    pub fn hit(&self, slot: impl quote::ToTokens) -> TokenStream {
        let Self { runtime, frame, .. } = self;
        quote_spanned!(self.span=> #runtime::hit(#frame, #slot))
    }

    pub fn hit_statement(&self, slot: impl quote::ToTokens) -> Stmt {
        Stmt::Expr(Expr::Verbatim(self.hit(slot)), Some(syn::Token![;](self.span)))
    }

    pub fn new_block(&self, statements: Vec<Stmt>) -> Block {
        Block { brace_token: token::Brace(self.span), stmts: statements }
    }

    pub fn has_goals(&self, attributes: &[Attribute]) -> bool {
        attributes.is_empty() || self.expansion.build.config.presence_of(attributes) == Presence::Present
    }

    pub fn statements(&mut self, statements: &mut Vec<Stmt>, entry: Entry) {
        let (original, outer_dominator) = (std::mem::take(statements), self.sites.dominator);
        let mut just_hit = match entry {
            Entry::Plain => None,
            Entry::After(slot) => Some(slot),
            Entry::Outcome(slot) => {
                statements.push(self.hit_statement(slot));
                Some(slot)
            }
        };
        for mut statement in original {
            let is_empty = matches!(&statement, Stmt::Expr(Expr::Verbatim(tokens), _) if tokens.is_empty());
            if is_empty
                || matches!(statement, Stmt::Item(_))
                || !self.has_goals(starts::attributes_of_statement(&statement))
            {
                // A statement without goals may still leave the block.
                just_hit = just_hit.filter(|_| is_empty || matches!(statement, Stmt::Item(_)));
                statements.push(statement);
                continue;
            }
            let slot = just_hit.take().unwrap_or_else(|| {
                let slot = self.sites.new_slot();
                statements.push(self.hit_statement(slot));
                slot
            });
            self.sites.follow(slot);
            self.sites.add_with_tokens(
                SiteKind::Statement,
                starts::of_statement(&statement),
                slot,
                || quote::quote!(#statement),
            );
            self.sites.follow_last();
            self.last_question = expressions::last_question(&statement);
            match &mut statement {
                Stmt::Local(local) => just_hit = self.local(local),
                other => self.visit_stmt_mut(other),
            }
            statements.push(statement);
            statements.extend(just_hit.map(|slot| self.hit_statement(slot)));
        }
        self.sites.dominator = outer_dominator;
    }

    /// Weaves the body of an arm or closure. One that is no block is a statement, and gains a block.
    pub fn body(&mut self, body: &mut Expr, entry: Entry) {
        if let Expr::Block(ExprBlock { label: None, block, .. }) = ungrouped(body) {
            self.statements(&mut block.stmts, entry);
            if let Entry::Outcome(slot) | Entry::After(slot) = entry {
                self.expression_at(block.brace_token.span.open(), slot);
            }
            return;
        }
        let mut statements = vec![Stmt::Expr(take(body), None)];
        self.statements(&mut statements, entry);
        *body = block_expression(self.new_block(statements));
    }

    pub fn declarations(&mut self) -> TokenStream {
        let (runtime, variables) = (&self.runtime, std::mem::take(&mut self.variables));
        quote_spanned!(self.span=> #(let mut #variables = #runtime::NO_SLOT;)*)
    }

    /// Weaves code that may run later, and gives the statement that opens its own frame.
    /// Using the function's frame would make a closure capture. `closure` is the start of one that runs when it is called.
    fn deferred(&mut self, closure: Option<Span>, weave: impl FnOnce(&mut Self, Entry)) -> Stmt {
        let outer = (std::mem::replace(&mut self.sites.deferred, true), std::mem::take(&mut self.variables));
        self.has_closures = true;
        let first = self.sites.new_slot();
        weave(self, Entry::After(first));
        let applied = closure.filter(|_| self.expansion.build.dataflow).map(|start| {
            self.sites.add(SiteKind::Closure, start, first);
            let (runtime, id) = (&self.runtime, flow::site_id(first, self.span));
            quote_spanned!(self.span=> #runtime::applied(#id, || {});)
        });
        let declarations = self.declarations();
        (self.sites.deferred, self.variables) = outer;
        let Self { runtime, frame, lasting_contexts, .. } = self;
        statement(quote_spanned! {self.span=>
            #applied
            let #frame = #runtime::enter_deferred(__CTXCOV_FUNCTION.0, __CTXCOV_FUNCTION.1, #first, #lasting_contexts);
            #declarations
        })
    }
}

impl VisitMut for Weaver<'_, '_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.statements(&mut block.stmts, Entry::Plain);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if !matches!(expression, Expr::Assign(_) | Expr::Binary(_))
            && !self.has_goals(starts::attributes_of(expression))
        {
            return;
        }
        match expression {
            Expr::If(decision) => self.if_else(decision),
            Expr::Match(decision) => self.match_arms(decision),
            Expr::While(_) => self.while_loop(expression),
            Expr::ForLoop(_) => self.for_loop(expression),
            Expr::Try(question) => self.question_mark(question),
            Expr::Binary(binary) if super::decisions::is_lazy(binary) => self.operands(expression, None),
            Expr::Call(_) | Expr::MethodCall(_) => self.call(expression),
            Expr::Closure(closure) => {
                let start = closure.asyncness.is_none().then(|| starts::of_closure(closure));
                let opening = self.deferred(start, |weaver, entry| weaver.body(&mut closure.body, entry));
                if let Expr::Block(body) = ungrouped(&mut closure.body) {
                    body.block.stmts.insert(0, opening);
                }
            }
            Expr::Async(future) => {
                let opening = self.deferred(None, |weaver, entry| weaver.statements(&mut future.block.stmts, entry));
                future.block.stmts.insert(0, opening);
            }
            // What the compiler evaluates, no test runs.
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
        self.macro_call(call);
    }

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}
