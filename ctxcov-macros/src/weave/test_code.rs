//! Weaves a function of test code, which has no goals.
//!
//! The function records the assertions that it reaches. With data flow on, the function and its closures also clear the
//! pending result and call, so that a value or call that passes through test code makes no pair.

use super::emit::{IdLiteral, hygienic, runtime};
use super::flow::{self, ResultOrigin};
use super::hunt;
use crate::environment::Build;
use crate::syntax::ast::{self, take, verbatim_statement};
use crate::syntax::grouping::{Parenthesise, parse_body};
use crate::syntax::item::Item;
use crate::syntax::place::place_of;
use crate::syntax::starts;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::ids::AssertionId;
use ctxcov_protocol::known_macros::{AddedTokens, Input, KnownMacro};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprClosure, ExprMacro, Macro, Stmt, StmtMacro, Token};

struct TestWeaver<'a> {
    /// The statement that goes first in each closure, if data flow is measured.
    clear_pending: Option<TokenStream>,
    asserting_macros: &'a [String],
}

pub fn weave(build: &Build, directive: &Directive, mut function: Item) -> TokenStream {
    let Some(Ok(mut body)) = function.body().map(|braces| parse_body(braces.stream())) else {
        return function.into_token_stream();
    };
    if directive.is_in_macro {
        body.parenthesise();
    }
    let mut weaver = TestWeaver {
        clear_pending: flow::clear_pending(build, hygienic(function.keyword().span())),
        asserting_macros: directive.for_test_code.as_ref().map_or(&[], |test_code| &test_code.asserting_macros),
    };
    let mut block = ast::block(Span::call_site(), body.statements);
    weaver.visit_block_mut(&mut block);

    let inner_attributes = body.inner_attributes;
    let prologue = flow::prologue(build, &function, ResultOrigin::Unknown);
    let is_in_standard_impl = directive.for_test_code.as_ref().is_some_and(|test_code| test_code.is_in_standard_impl);
    let hunt_probe = is_in_standard_impl.then(|| hunt::test_impl_probe(hygienic(function.keyword().span())));
    let statements = block.stmts;
    function.set_body(quote!(#(#inner_attributes)* #prologue #hunt_probe #(#statements)*));
    function.into_token_stream()
}

impl TestWeaver<'_> {
    /// The statement to run before an asserting macro. It has the call's own `cfg` attributes.
    fn assertion_probe(&self, attributes: &[Attribute], call: &Macro) -> Option<TokenStream> {
        let name = call.path.segments.last()?.ident.to_string();
        if !self.asserting_macros.contains(&name) {
            return None;
        }
        let start = starts::of_path(&call.path);
        let span = hygienic(start);
        let runtime = runtime(span);
        let id = AssertionId::of(place_of(start)).literal();
        let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        Some(quote_spanned!(span=> #(#conditions)* #runtime::assertion(#id);))
    }
}

impl VisitMut for TestWeaver<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(&mut block.stmts) {
            match &mut statement {
                Stmt::Macro(StmtMacro { attrs, mac, .. }) | Stmt::Expr(Expr::Macro(ExprMacro { attrs, mac }), _) => {
                    block.stmts.extend(self.assertion_probe(attrs, mac).map(verbatim_statement));
                    self.visit_macro_mut(mac);
                }
                Stmt::Item(_) => {}
                other => self.visit_stmt_mut(other),
            }
            block.stmts.push(statement);
        }
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let Expr::Macro(call) = expression else { return visit_mut::visit_expr_mut(self, expression) };
        if let Some(probe) = self.assertion_probe(&call.attrs, &call.mac) {
            let span = hygienic(starts::of_path(&call.mac.path));
            let runtime = runtime(span);
            let call = take(expression);
            *expression = Expr::Verbatim(quote_spanned!(span=> #runtime::before({ #probe }, #call)));
        }
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut ExprClosure) {
        self.visit_expr_mut(&mut closure.body);
        if let Some(clear_pending) = &self.clear_pending {
            let body = take(&mut closure.body);
            *closure.body = Expr::Verbatim(quote!({ #clear_pending #body }));
        }
    }

    /// Weaves the closures in a call such as `assert_eq!(...)`, whose message does not quote its arguments.
    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let known = call.path.get_ident().map(|name| KnownMacro::named(&name.to_string()));
        let can_hold_probes =
            known.is_some_and(|known| known.input == Input::Expressions && known.added_tokens == AddedTokens::PassedOn);
        if can_hold_probes
            && self.clear_pending.is_some()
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

#[cfg(test)]
mod tests {
    use crate::test_support::{build, dataflow_build};
    use crate::weave::tests::woven;

    #[test]
    fn an_assertion_is_recorded_before_it_runs() {
        let directive = "(for_test_code=(asserting_macros=['check']))";
        let source = "fn f() { #[cfg(unix)] check!(a); g(check!(b)); other!(); }";
        insta::assert_snapshot!(woven(&build(), directive, source), @r"
        fn f() {
          #[cfg(unix)] assertion(HASH);
          #[cfg(unix)] check ! (a);
          g(before({
            assertion(HASH);
          }, check ! (b)));
          other ! ();
        }
        ");
    }

    #[test]
    fn a_closure_clears_what_is_pending_unless_a_message_would_show_that() {
        let source = "fn f() { assert_eq!(g(|| a), 1); assert!(g(|| b)); }";
        insta::assert_snapshot!(woven(&dataflow_build(), "(for_test_code=())", source), @r"
        fn f() {
          let __ctxcov_leaving = ExitGuard::clearing();
          clear_pending();
          assert_eq ! (g(| | {
            clear_pending();
            a
          }), 1);
          assert ! (g(|| b));
        }
        ");
    }
}
