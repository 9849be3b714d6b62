use super::{MAX_COPIED_BODY_BYTES, MAX_COPIED_CONSTANT_BYTES};
use crate::mutants::Turn;
use crate::mutants::testing::{search, switched};
use itertools::Itertools;

#[test]
fn nothing_is_made_in_logs_debug_assertions_or_with_capacity() {
    let source = r#"fn f() { log::info!("{}", a + b); debug_assert!(a == b); Vec::with_capacity(a * 2); -a; }"#;
    let (_, found) = search("statement,arithmetic,comparison,unary", source);
    assert_eq!(found.mutants.iter().map(|mutant| mutant.operator.name).collect_vec(), ["unary"]);
}

#[test]
fn other_capacity_hints_get_only_the_mutants_that_cargo_mutants_makes() {
    let (_, found) = search("statement,integer,unary", "fn f() { a.reserve(-2); }");
    assert_eq!(found.mutants.iter().map(|mutant| mutant.operator.name).collect_vec(), ["unary"]);
}

#[test]
fn what_the_compiler_evaluates_has_no_switch() {
    let bodies = ["[0; !N]", "const { !N }", "let a: [u8; !N];", "g::<{ !N }>()", "static A: u8 = !N;"];
    for body in bodies {
        assert_eq!(switched("unary", body), ["no switch"], "{body}");
    }
}

#[test]
fn a_constant_is_copied_whole_unless_it_is_long() {
    assert_eq!(switched("unary", "const A: u8 = g(!N);"), ["g(!N)"]);
    let long = format!("const A: u8 = {}(!N);", "g".repeat(MAX_COPIED_CONSTANT_BYTES));
    assert_eq!(switched("unary", &long), ["no switch"]);
}

#[test]
fn a_body_is_copied_unless_it_is_long_or_the_copy_could_be_noticed() {
    let site_beside = |other: &str| switched("guard", &format!("{other} match a {{ A if let B = b => c }}"));
    assert_eq!(site_beside("use a::b;"), ["the whole body"]);
    assert_eq!(site_beside("g(line!());"), ["no switch"]);
    assert_eq!(site_beside("impl A for B {}"), ["no switch"]);
    assert_eq!(site_beside(&"g();".repeat(MAX_COPIED_BODY_BYTES)), ["no switch"]);
}

#[test]
fn a_closure_in_a_constant_has_its_own_switches() {
    assert_eq!(switched("unary", "const A: F = g(|| !N, -1);"), ["!N", "g(|| !N, -1)"]);
}

#[test]
fn turns_are_counted_in_functions_loops_and_closures_but_not_in_constants() {
    let source = "fn f() {a; loop {b} while x {c} for x in y {d} g(|| {e}, || h); const { loop {z} } }";
    let (_, found) = search("unary", source);
    let counted = found.turns.values().flatten().map(|turn| match turn {
        Turn::Block(start) => &source[*start..=*start],
        Turn::Closure(body) => &source[body.clone()],
    });
    assert_eq!(counted.collect_vec(), ["a", "b", "c", "d", "e", "h"]);
}
