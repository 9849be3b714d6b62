//! The state of the visitor, and the small pieces of code that all its probes use.

use crate::syntax::ast;
use crate::syntax::place::Position;
use crate::weave::emit::runtime;
use crate::weave::expansion::Expansion;
use crate::weave::sites::{Sites, Slot};
use ctxcov_protocol::manifest;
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
    pub result_probe: Option<ResultProbe>,
}

/// A probe that the value of each `return` passes through, as `function(value, argument)`.
pub struct ResultProbe {
    pub function: TokenStream,
    pub argument: TokenStream,
}

impl ResultProbe {
    pub fn around(&self, value: &dyn ToTokens, span: Span) -> TokenStream {
        let Self { function, argument } = self;
        quote_spanned!(span=> #function(#value, #argument))
    }
}

/// The local that points to the running call's row of hits.
pub fn frame_variable(span: Span) -> Ident {
    Ident::new("__ctxcov", span)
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
    /// The `let` of each variable that the probes of the innermost function or closure need.
    pub declarations: Vec<TokenStream>,
    /// Empty unless MC/DC is measured.
    pub decisions: Vec<manifest::Decision>,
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
            frame: frame_variable(span),
            has_closures: false,
            final_question_mark: None,
            declarations: Vec::new(),
            decisions: Vec::new(),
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

    /// A variable that holds a slot to hit later.
    pub fn new_slot_variable(&mut self) -> Ident {
        let runtime = &self.runtime;
        self.new_variable("slot", quote_spanned!(self.span=> #runtime::NO_SLOT))
    }

    pub fn new_variable(&mut self, purpose: &str, initial_value: TokenStream) -> Ident {
        let variable = format_ident!("__ctxcov_{purpose}_{}", self.declarations.len(), span = self.span);
        self.declarations.push(quote_spanned!(self.span=> let mut #variable = #initial_value;));
        variable
    }

    /// The `let` of each variable so far.
    pub fn take_declarations(&mut self) -> TokenStream {
        std::mem::take(&mut self.declarations).into_iter().collect()
    }
}
