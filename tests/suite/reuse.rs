//! After an edit, only what the edit can affect runs again, and the results are those of a full run.

use crate::common::{Outcome, Project, array_at, text_at};
use itertools::Itertools;

/// The tests that were reused, or those that were not.
fn names(outcome: &Outcome, is_reused: bool) -> String {
    let tests = array_at(outcome.json(), "/tests").iter().filter(|test| (test["reused"] == true) == is_reused);
    tests.map(|test| text_at(test, "/name")).sorted().join(" ")
}

#[test]
fn hits_follow_their_code_through_edits() {
    let project = Project::fixture("edited_between_runs");
    let flags = "--mcdc --count-seen";
    assert_eq!(names(&project.run(flags), true), "");
    // Each edit, and the tests that it affects. The first moves all the code below it, and the doctest too.
    let edits = [
        ("-> u8 { 1 }", "-> u8 {\n    if both(true, false) { 1 } else { 2 }\n}", "calls_first"),
        ("self.len == 0", "self.len < 2", "states"),
        ("both(true, true)", "both(false, true)", "decides"),
        ("left && right", "left || right", "calls_first decides src/lib.rs - both (line 5)"),
    ];
    for (old, new, affected) in edits {
        project.replace("src/lib.rs", old, new);
        let partial = project.run(&format!("--reuse {flags}"));
        assert_eq!(names(&partial, false), affected, "{new}");
        assert_eq!(partial.stderr.contains("Compiling the doctests"), affected.contains("line"), "{new}");
        let full = project.run(flags);
        assert_eq!([partial.at("/criteria"), partial.at("/gaps")], [full.at("/criteria"), full.at("/gaps")], "{new}");
    }
    project.replace("src/lib.rs", "u8 = 5", "u8 = 2");
    assert_eq!(names(&project.run(&format!("--reuse {flags}")), true), "");
    project.write("number", "9");
    assert_eq!(names(&project.run(&format!("--reuse {flags}")), true), "");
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
    assert_eq!(names(&project.run("mutate --lib --operators unary --function pick"), true), "inverts unrelated");
}

#[test]
fn a_hunt_is_kept_until_a_function_that_only_its_trials_call_is_edited() {
    let project = Project::library(
        "pub struct Two(pub usize);
         impl Iterator for Two {
             type Item = ();
             fn next(&mut self) -> Option<()> { self.0 = self.0.checked_sub(1)?; Some(()) }
             fn size_hint(&self) -> (usize, Option<usize>) { (0, Some(most())) }
         }
         fn most() -> usize { 9 }
         pub fn unrelated() -> u8 { 1 }
         #[test] fn steps() { Two(2).next(); }",
    );
    let findings = |outcome: &Outcome| array_at(outcome.json(), "/findings").len();
    assert_eq!(findings(&project.run("hunt --lib")), 0);
    project.replace("src/lib.rs", "{ 1 }", "{ 2 }");
    project.run("hunt --lib").assert_says("the hunt in 1 test that no edit can affect");
    project.replace("src/lib.rs", "{ 9 }", "{ 1 }");
    assert_eq!(findings(&project.run("hunt --lib")), 1);
    assert_eq!(findings(project.run("hunt --lib").assert_says("Reusing")), 1);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux tells whether a file was opened")]
fn a_test_that_names_the_source_is_reused_unless_the_source_was_opened() {
    for (action, expected) in [("drop", "names"), ("std::fs::read", "")] {
        let project = Project::library(&format!("#[test] fn names() {{ let _ = {action}(\"src/lib.rs\"); }}"));
        project.run("--lib");
        project.append("src/lib.rs", "// An edit.");
        assert_eq!(names(&project.run("--lib --reuse"), true), expected);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux tells whether a file was opened")]
fn mutate_reruns_a_test_that_names_the_source_only_if_its_copy_was_opened() {
    for (action, expected) in [("drop", "names"), ("std::fs::read", "")] {
        let project = Project::library(&format!("#[test] fn names() {{ let _ = {action}(\"src/lib.rs\"); }}"));
        project.append("src/lib.rs", "\npub fn unused() -> bool { true }\n");
        project.run("mutate --lib");
        project.append("src/lib.rs", "// An edit.");
        assert_eq!(names(&project.run("mutate --lib"), true), expected);
    }
}
