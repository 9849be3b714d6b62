//! After an edit, only what the edit can affect runs again, and the results are those of a full run.

use crate::common::{Outcome, Project, array_at, text_at};
use itertools::Itertools;

fn reused(outcome: &Outcome) -> String {
    let tests = array_at(outcome.json(), "/tests").iter().filter(|test| test["reused"] == true);
    tests.map(|test| text_at(test, "/name")).sorted().join(" ")
}

#[test]
fn hits_follow_their_code_through_edits() {
    let project = Project::fixture("edited_between_runs");
    let flags = "--mcdc --count-seen";
    assert_eq!(reused(&project.run(flags)), "");
    let edits = [
        // This moves all the code below it, and the doctest too.
        (
            "{ 1 }",
            "{\n    if both(true, false) { 1 } else { 2 }\n}",
            "decides expands inherits reads src/lib.rs - both (line 5) states threads",
        ),
        (
            "self.len == 0",
            "self.len < 2",
            "calls_first decides expands inherits reads src/lib.rs - both (line 5) threads",
        ),
        (
            "both(true, true)",
            "both(false, true)",
            "calls_first expands inherits reads src/lib.rs - both (line 5) states threads",
        ),
        ("u8 = 5", "u8 = 2", ""),
    ];
    for (old, new, expected) in edits {
        project.replace("src/lib.rs", old, new);
        let partial = project.run(&format!("--reuse {flags}"));
        assert_eq!(reused(&partial), expected, "{new}");
        let full = project.run(flags);
        assert_eq!([partial.at("/criteria"), partial.at("/gaps")], [full.at("/criteria"), full.at("/gaps")], "{new}");
    }
    project.write("number", "9");
    assert_eq!(reused(&project.run(&format!("--reuse {flags}"))), "");
}

#[test]
fn a_verdict_is_tried_again_if_its_mutant_leads_into_an_edited_function() {
    let project = Project::library(
        "pub fn pick(flag: bool) -> u8 { if !flag { fallback() } else { 1 } }
         fn fallback() -> u8 { 2 }
         pub fn invert(flag: bool) -> bool { !flag }
         #[test] fn picks() { assert_eq!(pick(true), 1) }
         #[test] fn inverts() { assert!(invert(false)) }",
    );
    let mutate = || project.run("mutate --lib --operators unary");
    assert_eq!(mutate().statuses_in("pick"), "killed");

    project.replace("src/lib.rs", "{ 2 }", "{ 1 }");
    let after_edit = mutate();
    assert_eq!([after_edit.statuses_in("pick"), after_edit.statuses_in("invert")], ["survived", "killed"]);
    assert_eq!(after_edit.at("/mutation/reused"), 1);

    project.append("src/lib.rs", "#[test] fn unrelated() {}");
    assert_eq!(mutate().at("/mutation/reused"), 2);
    assert_eq!(reused(&project.run("mutate --lib --operators unary --function pick")), "inverts unrelated");
}
