use super::{Comparable, Pair, Variant};
use crate::mutants::testing::search;
use insta::assert_snapshot;
use itertools::Itertools;

/// For each mutant, the part that it changes and what it makes of it, with all of their grouping shown.
fn compared(operators: &str, source: &str) -> String {
    let (_, found) = search(operators, source);
    assert!(!found.mutants.is_empty(), "no mutants");
    let mut lines = found.mutants.iter().map(|mutant| match &mutant.comparable {
        Some(Comparable::Formula(variant)) => describe(variant, source),
        Some(Comparable::Literal(bytes)) => format!("the literal {}", &source[bytes.clone()]),
        None => "not comparable".to_owned(),
    });
    lines.join("\n")
}

fn describe(variant: &Variant, source: &str) -> String {
    let formula = &variant.formula;
    let name = |slot: usize| source[formula.operands[slot].bytes.clone()].to_owned();
    let Pair { original, patched } = variant.patched_part();
    let programs = format!("{} {}", formula.program(original), formula.program(patched));
    format!("{}  becomes  {}  [{programs}]", original.to_rust(&name), patched.to_rust(&name))
}

#[test]
fn a_patch_regroups_its_formula_as_rust_would() {
    assert_snapshot!(compared("arithmetic", "fn f() { x -= b - c * (d); }"), @r"
    x - (b - c * (d))  becomes  x + (b - c * (d))  [-a-b*cd +a-b*cd]
    x - (b - c * (d))  becomes  x / (b - c * (d))  [-a-b*cd /a-b*cd]
    b - c * (d)  becomes  b + c * (d)  [-b*cd +b*cd]
    b - c * (d)  becomes  b / c * (d)  [-b*cd */bcd]
    b - c * (d)  becomes  b - c + (d)  [-b*cd +-bcd]
    c * (d)  becomes  c / (d)  [*cd /cd]
    ");
    assert_snapshot!(compared("logic,unary", "fn f() { a || !(b && c) && d }"), @r"
    a || !(b && c) && d  becomes  a && !(b && c) && d  [OaA!Abcd AAa!Abcd]
    !(b && c)  becomes  b && c  [!Abc Abc]
    b && c  becomes  b || c  [Abc Obc]
    a || !(b && c) && d  becomes  a || !(b && c) || d  [OaA!Abcd OOa!Abcd]
    ");
}

#[test]
fn only_equality_falls_back_on_the_recorded_result() {
    assert_snapshot!(compared("comparison", "fn f() { g(a == b.len(), c <= next()) }"), @r"
    a == b.len()  becomes  a != b.len()  [@=a?b?c @#a?b!?c]
    c <= next()  becomes  c > next()  [@[a$b$c >a$b]
    ");
}

#[test]
fn conditions_bodies_and_assignments_are_replaced_whole() {
    assert_snapshot!(compared("condition,guard", "fn f() { if (a) { match b { _ if c.go() => {} } } }"), @r"
    a  becomes  true  [a T]
    a  becomes  false  [a F]
    c.go()  becomes  true  [$a T]
    c.go()  becomes  false  [$a F]
    ");
    assert_snapshot!(compared("body,statement", "fn f() -> i8 { self.n += 1; g(); self.n }"), @r"
    self.n  becomes  0  [?a 0a]
    self.n  becomes  1  [?a 1a]
    self.n  becomes  -1  [?a ~1a]
    self.n + 1  becomes  self.n  [+?ab ?a]
    not comparable
    ");
}

#[test]
fn a_literal_needs_no_probe() {
    assert_snapshot!(compared("bool,unary", "fn f() { g(true, a + -1) }"), @r"
    the literal true
    the literal -1
    ");
}

#[test]
fn code_that_a_probe_would_change_is_not_compared() {
    for source in [
        "fn f() { g(!0 as u64) }",
        "fn f() { g(&[1 + 2]) }",
        "fn f() { assert!(a == b) }",
        "const C: u8 = 1 + 2;",
        "fn f() { g((a += 1) == ()) }",
        &format!("fn f() {{ {} }}", ["a"; 26].join(" + ")),
    ] {
        let described = compared("arithmetic,comparison,unary", source);
        assert!(described.lines().all(|line| line == "not comparable"), "{source}: {described}");
    }
}

#[test]
fn a_method_that_acts_is_not_taken_by_its_name() {
    let with_body = |body| {
        let source =
            format!("impl P {{ fn f(&self) {{ if self.is_word() {{}} }} fn is_word(&self) -> bool {{ {body} }} }}");
        compared("condition", &source)
    };
    assert_ne!(with_body("self.at.set(1)"), with_body("self.at.get()"));
}
