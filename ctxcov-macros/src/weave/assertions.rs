//! Weaves a function of test code, which gains nothing but a probe before each assertion.

use super::body::{statement, take};
use super::directive::Directive;
use super::grouping::{Parenthesise, parse_body};
use super::{hidden, runtime, starts};
use crate::item::Item;
use crate::manifest::{Json, id_of};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Macro, Stmt};

struct Assertions<'a> {
    /// The macros that assert.
    names: Vec<&'a str>,
}

pub fn weave(directive: &Directive, mut function: Item) -> TokenStream {
    let Some(Ok((inner_attributes, stmts))) = function.body().map(|body| parse_body(body.stream())) else {
        return function.into_token_stream();
    };
    let mut body = Block { brace_token: Default::default(), stmts };
    if directive.has("in-macro") {
        Parenthesise.visit_block_mut(&mut body);
    }
    Assertions { names: directive.all("asserts").map(|[name]| name).collect() }.visit_block_mut(&mut body);
    let statements = body.stmts;
    function.set_body(quote!(#(#inner_attributes)* #(#statements)*));
    function.into_token_stream()
}

impl Assertions<'_> {
    fn probe(&self, attributes: &[Attribute], call: &Macro) -> Option<TokenStream> {
        let name = call.path.segments.last()?.ident.to_string();
        let place = starts::of_path(&call.path);
        let (runtime, id) = (runtime(hidden(place)), id_of(&Json::from(place).0));
        let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        self.names
            .contains(&name.as_str())
            .then(|| quote_spanned!(hidden(place)=> #(#conditions)* #runtime::assertion(#id);))
    }
}

impl VisitMut for Assertions<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        for mut original in std::mem::take(&mut block.stmts) {
            match &mut original {
                Stmt::Macro(syn::StmtMacro { attrs, mac, .. })
                | Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs, mac }), _) => {
                    block.stmts.extend(self.probe(attrs, mac).map(statement))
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

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
}
