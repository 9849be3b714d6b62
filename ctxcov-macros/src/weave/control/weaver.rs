//! The state of the visitor, and the small pieces of code that all its probes use.

use crate::syntax::ast;
use crate::syntax::place::Position;
use crate::weave::emit::runtime;
use crate::weave::expansion::Expansion;
use crate::weave::sites::{Sites, Slot};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{Attribute, Block, Expr, Stmt, Token};

/// How to weave one function.
pub struct Options<'a> {
    /// The span of the tokens that are woven in.
    pub span: Span,
    /// Whether a probe may wrap an expression. If not, every probe is a statement, which nearly always compiles.
    pub wraps_expressions: bool,
    /// The workspace's macros that `stringify!` their input. They get no probes, even if named like a known macro.
    pub quoting_macros: &'a [String],
    /// Set for a provided method.
    pub sibling_methods: Option<SiblingMethods<'a>>,
    /// The arguments that give a closure's frame its contexts.
    pub closure_contexts: TokenStream,
}

/// The other methods of a provided method's trait.
pub struct SiblingMethods<'a> {
    pub trait_name: &'a str,
    pub names: Vec<&'a str>,
}

/// How control comes into a block.
#[derive(Clone, Copy)]
pub enum Entry {
    /// No slot stands for entering the block.
    Plain,
    /// The block is an outcome of a decision, and must hit this slot.
    Outcome(Slot),
    /// This slot has just been hit.
    After(Slot),
}

pub struct Weaver<'a, 'build> {
    pub expansion: &'a mut Expansion<'build>,
    pub sites: &'a mut Sites,
    pub options: Options<'a>,
    /// The span of the tokens that are woven in.
    pub span: Span,
    pub runtime: TokenStream,
    /// The local that points to the running call's row of hits.
    pub frame: Ident,
    /// Whether a closure or `async` block has been woven.
    pub has_closures: bool,
    /// The `?` that ends the latest statement, if any. Its early return skips no part of the statement, so it gets no
    /// expression site.
    pub final_question_mark: Option<Position>,
    /// The variables to declare at the start of the innermost function or closure. Each holds a slot to hit later.
    pub slot_variables: Vec<Ident>,
}

impl<'a, 'build> Weaver<'a, 'build> {
    pub fn new(expansion: &'a mut Expansion<'build>, options: Options<'a>, sites: &'a mut Sites) -> Self {
        let span = options.span;
        Self {
            expansion,
            sites,
            options,
            span,
            runtime: runtime(span),
            frame: Ident::new("__ctxcov", span),
            has_closures: false,
            final_question_mark: None,
            slot_variables: Vec::new(),
        }
    }

    pub fn measures_dataflow(&self) -> bool {
        self.expansion.build.features.dataflow
    }

    pub fn has_goals(&self, attributes: &[Attribute]) -> bool {
        self.expansion.build.config.is_present(attributes)
    }

    /// The call that hits `slot`, which is a [`Slot`] or a variable that holds one.
    pub fn hit(&self, slot: impl ToTokens) -> TokenStream {
        let Self { runtime, frame, .. } = self;
        quote_spanned!(self.span=> #runtime::hit(#frame, #slot))
    }

    pub fn hit_statement(&self, slot: impl ToTokens) -> Stmt {
        Stmt::Expr(Expr::Verbatim(self.hit(slot)), Some(Token![;](self.span)))
    }

    pub fn new_block(&self, statements: Vec<Stmt>) -> Block {
        ast::block(self.span, statements)
    }

    pub fn new_slot_variable(&mut self) -> Ident {
        let variable = format_ident!("__ctxcov_slot_{}", self.slot_variables.len(), span = self.span);
        self.slot_variables.push(variable.clone());
        variable
    }

    /// The `let` of each slot variable so far.
    pub fn take_declarations(&mut self) -> TokenStream {
        let variables = std::mem::take(&mut self.slot_variables);
        let runtime = &self.runtime;
        quote_spanned!(self.span=> #(let mut #variables = #runtime::NO_SLOT;)*)
    }
}
