//! MC/DC, from the probes to the advice. `criteria/mcdc/tests.rs` holds the criterion to its definition.

use crate::common::{Project, RETRYING, array_at, text_at};

#[test]
fn every_place_of_a_decision_is_measured() {
    let project = Project::library(
        "pub fn chain(a: Option<u8>, b: bool) -> bool { if let Some(1) = a && b && let Some(_) = a { true } else { false } }
         pub fn guard(a: bool, b: bool) -> u8 { match 0 { _ if a || b => 1, _ => 0 } }
         pub const fn constant(a: bool, b: bool) -> bool { !(a && b) || a }
         pub fn closure(a: bool, b: bool) -> bool { (move || a && b)() }
         pub fn recursive(n: u8) -> bool { n == 0 || !recursive(n - 1) }
         pub fn nested(a: bool, b: bool, c: bool) -> bool { std::convert::identity(a || b) && c }
         const _: bool = constant(true, true);
         #[test] fn all() {
             for bits in 0..8 {
                 let [a, b, c] = [1, 2, 4].map(|bit| bits & bit != 0);
                 (chain(a.then_some(1), b), guard(a, b), constant(a, b), closure(a, b), recursive(bits), nested(a, b, c));
             }
         }",
    );
    project.replace("Cargo.toml", "2021", "2024");
    let outcome = project.run("--mcdc");
    // The last `let` of `chain` cannot fail, and `constant` is always true.
    assert_eq!(outcome.gaps("mcdc"), ["chain true", "constant true", "constant true", "constant true"]);
    assert_eq!(outcome.figure("mcdc"), "12 of 16");
    outcome.assert_stderr_lacks(RETRYING);
}

#[test]
fn a_pair_may_span_two_tests_and_a_gap_says_what_closes_it() {
    let project = Project::library(
        "pub fn may_enter(staff: bool, age: u8, open: bool) -> bool { (staff || age > 17) && open }
         #[test] fn staff() { may_enter(true, 0, true); }
         #[test] fn child() { may_enter(false, 0, true); }
         #[test] fn closed() { may_enter(false, 30, false); }
         #[test] fn child_again() { may_enter(false, 1, true); std::thread::sleep(std::time::Duration::from_millis(300)) }",
    );
    assert!(!project.run("").has_goals("mcdc"));
    let outcome = project.run("--mcdc");
    assert_eq!(outcome.figure("mcdc"), "1 of 3");
    outcome.assert_says("`age > 17` never decided the outcome alone; test `staff` false, `age > 17` true, `open` true");
    let gap = array_at(outcome.json(), "/gaps").iter().find(|gap| gap["criterion"] == "mcdc").unwrap();
    assert_eq!(text_at(gap, "/needs/0/1/operand"), "age > 17");
    assert_eq!(project.run("minimize --keep mcdc --as names").stdout, "child\nstaff\n");
}
