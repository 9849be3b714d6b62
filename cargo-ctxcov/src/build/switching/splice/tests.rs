use super::{Fate, Tag};
use crate::build::Overlay;
use crate::build::switching::testing::Subject;
use crate::source::SourceId;
use insta::assert_snapshot;
use proptest::prelude::*;

/// The overlay's text, with short names for the probes. A call's counter is shown as a loop's, without its hash.
fn shown(overlay: &Overlay<Tag>) -> String {
    let text = overlay.text(SourceId(0)).replace("::__ctxcov_runtime::probes::", "").replace("::__ctxcov::", "");
    let text = regex::Regex::new(r"call\(\d+\)").unwrap().replace_all(&text, "turn()");
    text.replace("\n#[cfg(test)] extern crate __ctxcov_runtime as _;", "")
}

fn spliced(operators: &str, source: &str) -> String {
    shown(&Subject::new(operators, source).overlay())
}

/// A subject whose formulas have no probes, so that its switches are easy to see.
fn unprobed(operators: &str, source: &str) -> Subject {
    let mut subject = Subject::new(operators, source);
    subject.fates.formulas.clear();
    subject
}

#[test]
fn a_function_records_its_calls_and_a_loop_only_counts() {
    let subject = Subject::new("unary", "fn f() { loop {} }");
    let text = subject.overlay().text(SourceId(0)).to_owned();
    assert_eq!([text.matches("::call(").count(), text.matches("::turn()").count()], [1, 1]);
}

#[test]
fn a_formula_has_its_slots_in_the_nearest_block_or_closure() {
    let source = "fn f() {\n    n -= 1;\n    g(|b| a <= b);\n}";
    assert_snapshot!(spliced("boundary,statement", source).replace("__ctxcov_slots_", "s"), @r#"
    fn f() {turn(); let mut s0;  switch(3, 0);
         if switch(1, 1) == 0 {  end_formula(begin_formula(0, 1, { s0 = [0; 3]; &mut s0 }),  *assigned(&mut (n), &mut s0[0]) -=  operand((1), &mut s0[1]), &mut s0, "-ab -ab a"); };
         if switch(2, 1) == 0 { g(|b| { turn(); { let mut s1; (match outer_switch(0, 1, 0, 1) { 0 => ( end_formula(begin_formula(1, 1, { s1 = [0; 3]; &mut s1 }),  *compared(&(a), &mut s1[0]) <=  *compared(&(b), &mut s1[1]), &mut s1, "@[ab?c @[ab?c <ab")), 1 => (a < b), _ => (a <= b) })} }); };
    }
    "#);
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
    assert_snapshot!(shown(&unprobed("cargo-mutants", source).overlay()));
}

#[test]
fn a_deleted_statement_runs_only_while_its_switch_is_off() {
    assert_snapshot!(
        spliced("statement", "fn f() { g(); }"),
        @"fn f() {turn();  switch(1, 0);  if switch(0, 1) == 0 { g(); }; }"
    );
}

#[test]
fn a_copy_of_a_body_is_on_one_line_and_counts_its_turns() {
    assert_snapshot!(spliced("statement", "fn f(a: A) {\n    g(move || { a.close(); loop {} }) // Why.\n}"), @r"
    fn f(a: A) {turn();  switch(1, 0); match switch(0, 1) { 1 => return { g(move || {turn(); loop {turn();} }) }, _ => {} };
        g(move || {turn(); a.close(); loop {turn();} }) // Why.
    }
    ");
}

#[test]
fn an_iterator_and_its_replacements_go_into_one_enum() {
    assert_snapshot!(
        spliced("body", "fn f() -> impl Iterator<Item = ()> { a }"),
        @"fn f() -> impl Iterator<Item = ()> {turn();  switch(2, 0); match switch(0, 2) { 1 => return SwitchedIterator::replaced(::std::iter::empty()), 2 => return SwitchedIterator::replaced(::std::iter::once(())), _ => {} }; SwitchedIterator::Original({ a}) }"
    );
}

#[test]
fn a_constant_that_cannot_be_compared_is_only_evaluated() {
    assert_snapshot!(spliced("unary", "const C: f32 = -1.0;"), @"const C: f32 = { const _: f32 = 1.0;-1.0};");
}

#[test]
fn code_in_a_macro_reports_that_it_was_compiled() {
    let mut subject = unprobed("unary", "wrap! {\nfn f() { !a }\nstatic S: u8 = !1;\n}");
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
    let mut subject = unprobed("arithmetic", "fn f() { a + b }");
    subject.fates.of[0] = Fate::Patched;
    assert_snapshot!(
        shown(&subject.overlay()),
        @"fn f() {turn();  switch(2, 0);  match outer_switch(0, 2, 0, 2) { 0 => (a + b), 2 => (a * b), _ => (a + b) } }"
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
