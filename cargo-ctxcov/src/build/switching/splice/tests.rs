use super::{Fate, Tag};
use crate::build::Overlay;
use crate::build::switching::testing::Subject;
use crate::source::SourceId;
use insta::assert_snapshot;
use proptest::prelude::*;

/// The overlay's text, with short names for the probes.
fn shown(overlay: &Overlay<Tag>) -> String {
    let text = overlay.text(SourceId(0)).replace("::__ctxcov_runtime::probes::", "").replace("::__ctxcov::", "");
    text.replace("\n#[cfg(test)] extern crate __ctxcov_runtime as _;", "")
}

fn spliced(operators: &str, source: &str) -> String {
    shown(&Subject::new(operators, source).overlay())
}

#[test]
fn switches_nest_in_the_original_alone() {
    let source = "\
fn f(a: u8) -> bool {
    match a {
        0 => g(|b| !b),
        _ => a << 1 // Why.
            != 2,
    }
}
const C: i8 = -1;";
    assert_snapshot!(spliced("cargo-mutants", source));
}

#[test]
fn a_deleted_statement_runs_only_while_its_switch_is_off() {
    assert_snapshot!(
        spliced("statement", "fn f() { g(); }"),
        @"fn f() {turn();  switch(1, 0);  if switch(0, 1) == 0 { g(); }; }"
    );
}

#[test]
fn a_constant_that_cannot_be_compared_is_only_evaluated() {
    assert_snapshot!(spliced("unary", "const C: f32 = -1.0;"), @"const C: f32 = { const _: f32 = 1.0;-1.0};");
}

#[test]
fn code_in_a_macro_reports_that_it_was_compiled() {
    let mut subject = Subject::new("unary", "wrap! {\nfn f() { !a }\nstatic S: u8 = !1;\n}");
    subject.fates.of[0] = Fate::Patched;
    assert_snapshot!(shown(&subject.overlay()), @r#"
    wrap! {
    fn f() {turn(); compiled!(1); switch(1, 0); forbid_const_evaluation("ctxcov-evaluated-1"); !a }
    static S: u8 = { compiled!(2); !1 };
    }
    "#);
}

#[test]
fn a_mutant_keeps_its_value_when_another_leaves_the_switch() {
    let mut subject = Subject::new("arithmetic", "fn f() { a + b }");
    subject.fates.of[0] = Fate::Patched;
    assert_snapshot!(
        shown(&subject.overlay()),
        @"fn f() {turn();  switch(2, 0);  match switch(0, 2) { 0 => (a + b), 2 => (a * b), _ => loop {} } }"
    );
}

#[test]
fn a_real_patch_has_no_switch_and_drops_the_counters_that_it_replaces() {
    let subject = Subject::new("statement", "fn f() { g(|| a); h(|| b); }");
    let overlay = Overlay::new(&subject.sources, "/project".into(), |file| subject.splicer().patched(file, &[0]));
    assert_snapshot!(shown(&overlay), @"fn f() {turn();  h(|| { turn(); b }); }");
}

fn statements() -> impl Strategy<Value = String> {
    let leaf = proptest::sample::select(&["a", "1", "true", "\"x\ny\"", "g()"][..]).prop_map(str::to_owned);
    let forms = [
        "% + %",
        "(% < %)",
        "% && %",
        "-%.min(%)",
        "h(|b| %, %)",
        "(if % { % } else if a { g(); } else { return; })",
        "&s[%..%]",
        "(match % { 1 | 2 => %, b if b => { a = b; } _ => 0 })",
        "{ for b in 0..(%) { // Why.\n %; } }",
        "vec![%, %]",
        "odd!(%, %)",
        "(S { a: %, ..% })",
    ];
    leaf.prop_recursive(4, 24, 2, move |inner| {
        (proptest::sample::select(forms.to_vec()), inner.clone(), inner)
            .prop_map(|(form, one, other)| form.replacen('%', &one, 1).replacen('%', &other, 1))
    })
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn the_overlay_parses_and_keeps_every_line(code in statements()) {
        let source = format!("fn f() -> u8 {{ g({code}); 2 }}");
        // Some combinations are not Rust. proptest draws new ones instead, and fails if it must do so too often.
        prop_assume!(syn::parse_file(&source).is_ok());
        let overlay = spliced("all", &source);
        prop_assert!(syn::parse_file(&overlay).is_ok(), "{overlay}");
        prop_assert_eq!(overlay.lines().count(), source.lines().count());
    }
}
