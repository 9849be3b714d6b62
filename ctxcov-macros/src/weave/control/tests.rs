use crate::environment::Build;
use crate::syntax::tokens::with_contents;
use crate::test_support::{FLOW_SITES, build, dataflow_build, tokens};
use crate::weave::tests::{functions, sites, woven};
use crate::weave::{self, Expansion};
use proc_macro2::TokenTree;
use quote::quote;

#[track_caller]
fn check(body: &str, expected: &str) {
    assert_eq!(sites("()", &format!("fn f() {{ {body} }}")), format!("function@fn {expected}").trim_end());
}

#[test]
fn statements_are_all_but_items_and_what_the_compiler_evaluates() {
    check("let a = 1; struct S; ; const N: u8 = if x { 1 } else { 2 }; b", "statement@let statement@b");
    check("[a; if x { 1 } else { 2 }]; const { if x { y } }", "statement@[a statement@const");
}

#[test]
fn an_else_if_is_no_statement() {
    check(
        "if a { b } else if c { d }",
        "statement@if if_true@if if_false@if statement@b if_true@if if_false@if statement@d",
    );
}

#[test]
fn an_arm_is_a_branch_and_a_statement_unless_it_is_a_block() {
    check("match a { | B if c => d, _ => {} }", "statement@match arm@B guard_true@if guard_false@if statement@d arm@_");
    check("match a { B if let C = c => {} _ => {} }", "statement@match arm@B guard_true@if guard_false@if arm@_");
}

#[test]
fn only_leaves_are_conditions() {
    check("!(a && b) || (c)", "statement@! true@a false@a true@b false@b true@ false@");
    check(
        "while let A = a && b {}",
        "statement@while while_true@while while_false@while true@let false@let true@b false@b",
    );
}

#[test]
fn early_exits_have_two_outcomes() {
    check(
        "let A = a? else { return };",
        "statement@let try_ok@? try_return@? let_matched@else let_else@else statement@return",
    );
}

#[test]
fn closures_and_async_blocks_are_deferred() {
    check("g(|| a, async { b }); c", "statement@g statement@a~ statement@b~ statement@c");
}

#[test]
fn what_cfg_removes_or_only_tests_have_has_no_site() {
    check("#[cfg(windows)] a(); #[cfg(test)] b(); #[cfg(all(unix, feature = \"on\"))] c = 1;", "statement@c");
    check("match a { #[cfg_attr(unix, cfg(false))] B => {} C => {} }", "statement@match arm@C");
    check("S { #[cfg(not(unix))] a: b?, c: [#[cfg(windows)] d?] }", "statement@S");
}

#[test]
fn known_macros_are_entered_and_others_are_listed() {
    check(
        "println!(\"{}\", a?); matches!(b, C if d)",
        "statement@println! try_ok@? try_return@? statement@matches! guard_true@if guard_false@if",
    );
    check("select! { biased; A = a, if b => c, else => { d } }", "statement@select! statement@c statement@d");
    assert_eq!(
        sites("()", "fn f() { odd!(a, || { b }); odd!(c) }"),
        "note: the code inside `odd!` counts as one statement function@fn statement@odd! statement@odd!"
    );
}

#[test]
fn an_included_expression_is_listed() {
    assert!(sites("()", "fn f() { include!(\"body.rs\") }").starts_with("note: the expression that `include!`"));
}

#[test]
fn a_provided_methods_calls_are_those_of_its_own_trait_on_itself() {
    let source = "trait T { fn a(&self); fn b(); #[__ctxcov::weave(\"()\")] fn c(&self) { \
        self.a(); Self::b(); T::a(self); other.a(); self.c(); self.d(); self.r#type(); } fn r#type(); }";
    assert_eq!(
        sites("(declaration=(id=2))", source).split(' ').filter(|site| site.starts_with("call")).collect::<Vec<_>>(),
        ["call@a", "call@b", "call@a", "call@r#type"]
    );
}

#[test]
fn a_cautious_weave_wraps_no_expression() {
    assert_eq!(
        sites("(for_function=(disabled=(expressions=true)))", "fn f() { if a && b? { c } }"),
        "function@fn statement@if if_true@if if_false@if statement@c"
    );
}

fn woven_body(body: &str) -> String {
    woven(&build(), "()", &format!("fn f() {{ {body} }}"))
}

#[test]
fn a_statement_shares_the_slot_that_was_just_hit() {
    insta::assert_snapshot!(woven_body("a(); if b { c(); d() }"), @r"
    fn f() {
      let __ctxcov = enter(HASH, 5u32);
      a();
      hit(__ctxcov, 1);
      if b {
        hit(__ctxcov, 2);
        c();
        hit(__ctxcov, 4);
        d()
      }
      else {
        hit(__ctxcov, 3);
      }
    }
    ");
}

#[test]
fn a_for_loop_is_written_out_as_rustc_lowers_it() {
    insta::assert_snapshot!(woven_body("'outer: for a in b { c }"), @r"
    fn f() {
      let __ctxcov = enter(HASH, 3u32);
      {
        match IntoIterator::into_iter(b) {
          mut __ctxcov_items => 'outer: loop {
            match Iterator::next(&mut __ctxcov_items) {
              None => {
                hit(__ctxcov, 2);
                break
              }
              Some(a) => {
                hit(__ctxcov, 1);
                c
              }
            }
          }
        };
      }
    }
    ");
}

#[test]
fn a_let_in_a_chain_leaves_its_failure_in_a_variable() {
    insta::assert_snapshot!(woven_body("if let A = a && b {}"), @r"
    fn f() {
      let __ctxcov = enter(HASH, 7u32);
      let mut __ctxcov_slot_0 = NO_SLOT;
      if({
        __ctxcov_slot_0 = NO_SLOT;
        true
      }) &&({
        __ctxcov_slot_0 = 4;
        true
      }) &&let A = a &&({
        __ctxcov_slot_0 = NO_SLOT;
        hit(__ctxcov, 3);
        true
      }) &&hit_outcome(b, __ctxcov, 5) {
        hit(__ctxcov, 1);
      }
      else {
        hit(__ctxcov, __ctxcov_slot_0);
        hit(__ctxcov, 2);
      }
    }
    ");
}

#[test]
fn a_closure_opens_a_frame_of_its_own() {
    insta::assert_snapshot!(woven_body("|| a"), @r"
    fn f() {
      const __CTXCOV_FUNCTION: (u64, u32) = (HASH, 2u32);
      let __ctxcov = enter(HASH, 2u32);
      | | {
        let __ctxcov = enter_deferred(__CTXCOV_FUNCTION.0, __CTXCOV_FUNCTION.1, 1, 0, 0, 0);
        a
      }
    }
    ");
}

#[test]
fn a_woven_assertion_keeps_its_message() {
    insta::assert_snapshot!(woven_body("assert!(a || b)"), @r#"
    fn f() {
      let __ctxcov = enter(HASH, 5u32);
      assert ! (hit_outcome(a, __ctxcov, 1) || hit_outcome(b, __ctxcov, 3), "{}",::core::concat !
          ("assertion failed: ",::core::stringify ! (a || b)))
    }
    "#);
}

#[test]
fn a_macro_that_quotes_its_input_is_not_entered() {
    let directive = "(for_function=(quoting_macros=['vec']))";
    assert_eq!(sites(directive, "fn f() { vec![a?] }"), "function@fn statement@vec![a?]");
}

/// The column in `body` of each site of control flow, after the function's own. The word `ARG` stands for a macro's
/// argument, whose place is outside the function.
fn columns_in_macro(build: &Build, body: &str) -> Vec<usize> {
    const START: &str = "name fn f() -> R {";
    let source = Vec::from_iter(tokens(&format!("{START}{body}}}")));
    let [argument, signature @ .., TokenTree::Group(braces)] = &source[..] else { panic!() };
    let expand = |token: TokenTree| if token.to_string() == "ARG" { argument.clone() } else { token };
    let braces = with_contents(braces, braces.stream().into_iter().map(expand).collect());

    let mut expansion = Expansion::new(build);
    weave::item(&mut expansion, quote!("(is_in_macro=true)"), quote!(#(#signature)* #braces));
    let sites = &functions(&expansion.records)[0].sites[1..];
    let of_control_flow = sites.iter().filter(|site| !FLOW_SITES.contains(&site.kind.name()));
    of_control_flow.map(|site| (site.column as usize).saturating_sub(START.len())).collect()
}

#[test]
fn a_site_that_starts_with_a_macros_argument_takes_a_place_in_the_function() {
    assert_eq!(columns_in_macro(&build(), "ARG::Left"), [4]);
}

#[test]
fn data_flow_moves_no_site_that_starts_with_a_macros_argument() {
    for body in ["ARG::f()", "ARG::Some(1)", "ARG.g()?; h()", "let ARG = g; ARG(1) && ARG(2)"] {
        let without = columns_in_macro(&build(), body);
        assert!(!without.is_empty() && !without.contains(&0), "{body}");
        assert_eq!(columns_in_macro(&dataflow_build(), body), without, "{body}");
    }
}
