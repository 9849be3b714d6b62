//! Weaves a function of test code, which has no goals. It counts its assertions, and says when it stands between
//! the two ends of a flow.

use super::body::{statement, take};
use super::grouping::{Parenthesise, parse_body};
use super::{Build, flow, hidden, runtime, starts};
use crate::item::Item;
use crate::place::place_of;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::ids::AssertionId;
use ctxcov_protocol::known_macros::{AddedTokens, Input, KnownMacro};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Macro, Stmt, Token};

struct TestCode<'a> {
    interposition: Option<TokenStream>,
    /// The macros that assert.
    names: Vec<&'a str>,
}

pub fn weave(build: &Build, directive: &Directive, mut function: Item) -> TokenStream {
    let Some(Ok((inner_attributes, stmts))) = function.body().map(|body| parse_body(body.stream())) else {
        return function.into_token_stream();
    };
    let mut body = Block { brace_token: Default::default(), stmts };
    if directive.is_in_macro {
        Parenthesise.visit_block_mut(&mut body);
    }
    let interposition = flow::interposition(build, hidden(function.keyword().span()));
    let names = directive.for_test_code.iter().flat_map(|test_code| &test_code.asserting_macros);
    TestCode { interposition, names: names.map(String::as_str).collect() }.visit_block_mut(&mut body);
    let (entry, statements) = (flow::entry(build, &function, false), body.stmts);
    function.set_body(quote!(#(#inner_attributes)* #entry #(#statements)*));
    function.into_token_stream()
}

impl TestCode<'_> {
    fn probe(&self, attributes: &[Attribute], call: &Macro) -> Option<TokenStream> {
        let name = call.path.segments.last()?.ident.to_string();
        let place = starts::of_path(&call.path);
        let (runtime, id) = (runtime(hidden(place)), AssertionId::of(place_of(place)).0);
        let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        self.names
            .contains(&name.as_str())
            .then(|| quote_spanned!(hidden(place)=> #(#conditions)* #runtime::assertion(#id);))
    }
}

impl VisitMut for TestCode<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        for mut original in std::mem::take(&mut block.stmts) {
            match &mut original {
                Stmt::Macro(syn::StmtMacro { attrs, mac, .. })
                | Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs, mac }), _) => {
                    block.stmts.extend(self.probe(attrs, mac).map(statement));
                    self.visit_macro_mut(mac);
                }
                Stmt::Item(_) => {}
                other => self.visit_stmt_mut(other),
            }
            block.stmts.push(original);
        }
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let Expr::Macro(call) = expression else { return visit_mut::visit_expr_mut(self, expression) };
        if let Some(probe) = self.probe(&call.attrs, &call.mac) {
            let span = hidden(starts::of_path(&call.mac.path));
            let (runtime, call) = (runtime(span), take(expression));
            *expression = Expr::Verbatim(quote_spanned!(span=> #runtime::before({ #probe }, #call)));
        }
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        self.visit_expr_mut(&mut closure.body);
        if let Some(interposition) = &self.interposition {
            let body = take(&mut closure.body);
            *closure.body = Expr::Verbatim(quote!({ #interposition #body }));
        }
    }

    /// Enters the calls that take closures most often, and whose messages do not quote their arguments.
    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let known = call.path.get_ident().map(|name| KnownMacro::named(&name.to_string()));
        let is_known =
            known.is_some_and(|known| known.input == Input::Expressions && known.added_tokens == AddedTokens::PassedOn);
        if is_known
            && self.interposition.is_some()
            && call.tokens.to_string().contains('|')
            && let Ok(mut arguments) = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        {
            for argument in &mut arguments {
                Parenthesise.visit_expr_mut(argument);
                self.visit_expr_mut(argument);
            }
            call.tokens = arguments.into_token_stream();
        }
    }

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
}
