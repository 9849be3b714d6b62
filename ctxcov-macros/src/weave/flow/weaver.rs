//! The state of the visitor, and the small pieces of code that all its probes use.

use super::locals::{FollowedLocal, Locals, Source};
use crate::syntax::ast::take;
use crate::syntax::cfg::Config;
use crate::weave::emit::{hygienic, runtime};
use crate::weave::sites::{Sites, Slot};
use ctxcov_protocol::manifest::{Flows, Receiver};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{Expr, ExprCall, token};

/// The function that is woven.
pub struct Function<'a> {
    pub name: &'a str,
    pub is_method: bool,
    pub has_return_type: bool,
    /// In a macro, hygiene may give one name two meanings, so no local is followed.
    pub is_in_macro: bool,
    /// The names that its parameters bind.
    pub parameters: &'a [Ident],
    /// The span of the tokens that are woven in.
    pub span: Span,
}

/// Where a value goes.
pub enum Destination {
    /// The function returns it.
    Result,
    /// It is the initialiser in a `let`. The local's tag has just been set to 0.
    NewLocal(FollowedLocal),
    /// It is assigned to a local, whose tag still describes the old value.
    ExistingLocal(FollowedLocal),
}

/// A call of a runtime function that passes an expression's value through: `name(before, expression, after...)`.
pub struct Probe {
    pub name: &'static str,
    /// An argument that is evaluated before the expression.
    pub before: Option<TokenStream>,
    pub after: Vec<TokenStream>,
}

impl Probe {
    /// Evaluates `first`, and then the expression.
    pub fn run_first(first: TokenStream) -> Self {
        Self { name: "before", before: Some(first), after: Vec::new() }
    }

    /// The call's first token is put at `start`, so that a site on the expression keeps its place.
    pub fn wrap(self, expression: &mut Expr, start: Span) {
        let span = hygienic(start);
        let runtime = runtime(span);
        let name = Ident::new(self.name, span);
        let before = self.before.map(Expr::Verbatim);
        let after = self.after.into_iter().map(Expr::Verbatim);
        *expression = Expr::Call(ExprCall {
            attrs: Vec::new(),
            func: Box::new(Expr::Verbatim(quote_spanned!(span=> #runtime::#name))),
            paren_token: token::Paren(span),
            args: before.into_iter().chain([take(expression)]).chain(after).collect(),
        });
    }
}

pub struct FlowWeaver<'a> {
    pub config: &'a Config,
    pub function: &'a Function<'a>,
    pub sites: &'a mut Sites,
    /// The span of the tokens that are woven in.
    pub span: Span,
    pub locals: Locals,
    /// The `let` statements that must go first in the innermost function or closure.
    pub declarations: Vec<TokenStream>,
    /// Whether a `return` here gives the function's result. In a closure it does not.
    pub returns_result: bool,
    /// Where the function's result may come from.
    pub results: Vec<Source>,
    /// The slot of each receiver, and where its value comes from.
    pub receivers: Vec<(Slot, Source)>,
}

impl<'a> FlowWeaver<'a> {
    pub fn new(config: &'a Config, function: &'a Function, sites: &'a mut Sites, locals: Locals) -> Self {
        Self {
            config,
            function,
            sites,
            span: function.span,
            locals,
            declarations: Vec::new(),
            returns_result: function.has_return_type,
            results: Vec::new(),
            receivers: Vec::new(),
        }
    }

    /// What the manifest says of the flows that were woven.
    pub fn into_flows(self) -> Flows {
        let results: Vec<_> = self.results.iter().flat_map(|source| self.locals.resolve(source)).collect();
        let receivers = self.receivers.iter().map(|(slot, source)| {
            let sources = self.locals.resolve(source);
            Receiver { slot: slot.index(), constructors: constructor_slots(&sources), calls: call_paths(&sources) }
        });
        Flows { results: constructor_slots(&results), receivers: receivers.collect() }
    }

    pub fn site_id(&self, slot: Slot) -> TokenStream {
        site_id(slot, self.span)
    }

    /// A hidden variable, declared at the start of the innermost function or closure.
    pub fn new_variable(&mut self, initial_value: impl ToTokens) -> Ident {
        let name = format_ident!("__ctxcov_flow_{}", self.declarations.len(), span = self.span);
        self.declarations.push(quote_spanned!(self.span=> let mut #name = #initial_value;));
        name
    }

    /// Code for the name of an expression's type. It does not evaluate the expression.
    pub fn type_name_of(&self, expression: &Expr) -> TokenStream {
        let runtime = runtime(self.span);
        quote_spanned!(self.span=> {
            let __ctxcov_type = #runtime::TypeOf::unknown();
            if false { __ctxcov_type.is_that_of(&(#expression)) }
            __ctxcov_type.name()
        })
    }
}

/// Code that computes [`ctxcov_protocol::ids::FunctionKey::site_id`]. It reads the function's key from a constant,
/// since the key is not known until the whole function is woven.
pub fn site_id(slot: Slot, span: Span) -> TokenStream {
    quote_spanned!(span=> __CTXCOV_FUNCTION.0.wrapping_add(#slot))
}

fn constructor_slots(sources: &[Source]) -> Vec<u32> {
    let slots = sources.iter().filter_map(|source| match source {
        Source::Constructor(slot) => Some(slot.index()),
        _ => None,
    });
    slots.collect()
}

fn call_paths(sources: &[Source]) -> Vec<String> {
    let paths = sources.iter().filter_map(|source| match source {
        Source::Call(path) => Some(path.clone()),
        _ => None,
    });
    paths.collect()
}
