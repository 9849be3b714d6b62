//! Probes for data flow. They go in before the others, as calls that start where the user's expression does, so
//! that every other site stays as it is.

mod applications;
mod locals;
mod moments;
mod values;
mod walk;

use super::sites::{Sites, Slot};
use super::{Build, hidden, runtime};
use crate::item::Item;
use ctxcov_protocol::manifest::{Flows, Receiver};
use locals::Locals;
use moments::Moment;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{Expr, Stmt};

/// The function that is woven.
pub struct Function<'a> {
    pub name: &'a str,
    pub is_method: bool,
    pub has_result: bool,
    /// Hygiene may give one name two meanings there.
    pub is_in_macro: bool,
    pub parameters: &'a [Ident],
}

/// Where a value may come from.
#[derive(Clone)]
enum Source {
    Constructor(Slot),
    /// A function, by the path that names it. A method of `self` has the path `Self::method`.
    Call(String),
    /// A local, as it is at some moment.
    Local(usize, Moment),
}

struct Flow<'a> {
    build: &'a Build,
    function: &'a Function<'a>,
    sites: &'a mut Sites,
    span: Span,
    locals: Locals,
    /// The variables that the innermost function or closure must declare.
    declarations: Vec<TokenStream>,
    /// Whether a `return` here is the function's.
    returns: bool,
    results: Vec<Source>,
    receivers: Vec<(Slot, Source)>,
}

/// Gives what the manifest says about the function's flows.
pub fn weave(build: &Build, function: &Function, sites: &mut Sites, span: Span, body: &mut Vec<Stmt>) -> Flows {
    // Whether a local is followed depends on all its uses, so a copy is woven first.
    let mut trial_sites = sites.clone();
    let mut trial = Flow::new(build, function, &mut trial_sites, span, Locals::default());
    trial.function_body(&mut body.clone());
    let mut flow = Flow::new(build, function, sites, span, trial.locals.settled());
    flow.function_body(body);
    flow.describe()
}

impl<'a> Flow<'a> {
    fn new(build: &'a Build, function: &'a Function, sites: &'a mut Sites, span: Span, locals: Locals) -> Self {
        let (declarations, results, receivers) = Default::default();
        Self { build, function, sites, span, locals, declarations, returns: function.has_result, results, receivers }
    }

    fn describe(&self) -> Flows {
        let sources = |source: &Source| match source {
            Source::Local(local, moment) => self.locals.sources_at(*local, moment),
            other => vec![other.clone()],
        };
        let constructors = |sources: &[Source]| {
            let slots = sources
                .iter()
                .filter_map(|source| if let Source::Constructor(slot) = source { Some(slot.0) } else { None });
            slots.collect::<Vec<_>>()
        };
        let receivers = self.receivers.iter().map(|(slot, source)| {
            let sources = sources(source);
            let calls = sources
                .iter()
                .filter_map(|source| if let Source::Call(path) = source { Some(path.clone()) } else { None });
            Receiver { slot: slot.0, constructors: constructors(&sources), calls: calls.collect() }
        });
        let results: Vec<_> = self.results.iter().flat_map(sources).collect();
        Flows { results: constructors(&results), receivers: receivers.collect() }
    }

    fn id(&self, slot: Slot) -> TokenStream {
        site_id(slot, self.span)
    }

    /// A call of a probe, with `wrapped` among its arguments. Its first token is at `start`.
    fn probe(
        &self,
        start: Span,
        name: &str,
        before: Option<TokenStream>,
        wrapped: Expr,
        after: &[TokenStream],
    ) -> Expr {
        let (span, verbatim) = (hidden(start), Expr::Verbatim);
        let (runtime, name) = (runtime(span), Ident::new(name, span));
        let arguments = before.map(verbatim).into_iter().chain([wrapped]).chain(after.iter().cloned().map(verbatim));
        Expr::Call(syn::ExprCall {
            attrs: Vec::new(),
            func: Box::new(verbatim(quote_spanned!(span=> #runtime::#name))),
            paren_token: syn::token::Paren(span),
            args: arguments.collect(),
        })
    }

    fn variable(&mut self, first_value: impl ToTokens) -> Ident {
        let name = format_ident!("__ctxcov_flow_{}", self.declarations.len(), span = self.span);
        self.declarations.push(quote_spanned!(self.span=> let mut #name = #first_value;));
        name
    }

    /// The name of an expression's type. The expression is not evaluated.
    fn type_of(&self, expression: &Expr) -> TokenStream {
        let runtime = runtime(self.span);
        quote_spanned!(self.span=> {
            let __ctxcov_type = #runtime::TypeOf::unknown();
            if false { __ctxcov_type.is_that_of(&(#expression)) }
            __ctxcov_type.name()
        })
    }
}

/// Comes first in any code that could stand between the two ends of a pair.
pub fn interposition(build: &Build, span: Span) -> Option<TokenStream> {
    let runtime = runtime(span);
    build.dataflow.then(|| quote_spanned!(span=> #runtime::clear_pending();))
}

/// Comes first in a function. One that `hands_over` its result says itself how it ended.
pub fn entry(build: &Build, function: &Item, hands_over: bool) -> Option<TokenStream> {
    let span = hidden(function.keyword().span());
    let (runtime, interposition) = (runtime(span), interposition(build, span)?);
    let ending = match function.name() {
        _ if hands_over || function.has_qualifier("const") => return Some(interposition),
        Some(name) if name == "drop" && !function.has_qualifier("async") => quote_spanned!(span=> preserving),
        _ => quote_spanned!(span=> clearing),
    };
    Some(quote_spanned!(span=> let __ctxcov_leaving = #runtime::ExitGuard::#ending(); #interposition))
}

/// Code that computes [`ctxcov_protocol::ids::FunctionKey::site_id`]. The key is not known until all is woven.
pub fn site_id(slot: Slot, span: Span) -> TokenStream {
    quote_spanned!(span=> __CTXCOV_FUNCTION.0.wrapping_add(#slot))
}

/// Statements that have no goals, as items have none.
fn aside(tokens: TokenStream) -> Stmt {
    Stmt::Item(syn::Item::Verbatim(tokens))
}
