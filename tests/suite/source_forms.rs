//! Code of every form is measured or listed as unmeasured, and behaves as it does without probes.

use crate::common::{COMPILING, Project, RETRYING, check_line_marks};

#[test]
fn macros_get_their_own_input() {
    let outcome = check_line_marks(&Project::fixture("macro_input"), "");
    assert_eq!(
        outcome.unmeasured(),
        ["src/lib.rs:47: `quoted`: an attribute could change what `with_text!` makes of it"]
    );
    outcome.assert_stderr_lacks(RETRYING);
}

#[test]
fn control_flow_is_kept_and_a_probe_that_does_not_compile_is_rolled_back() {
    let project = Project::fixture("control_flow");
    let outcome = check_line_marks(&project, "");
    assert_eq!(
        outcome.gaps("condition"),
        [
            "chain false",
            "chain false",
            "drops false",
            "drops false",
            "assigned_in_condition false",
            "assigned_in_condition false"
        ]
    );
    assert_eq!(outcome.gaps("branch")[..2], ["labelled for_end", "labelled while_false"]);
    outcome.assert_says(COMPILING).assert_says(RETRYING).assert_says("`picky`: its guards, conditions");

    let again = project.run("");
    again.assert_stderr_lacks(COMPILING);
    assert_eq!(again.json(), outcome.json());
}

#[test]
fn syntax_that_syn_rejects_costs_one_function() {
    let outcome = check_line_marks(&Project::fixture("old_edition"), "");
    assert_eq!(outcome.figure("implementor.function"), "1 of 1");
    assert_eq!(outcome.unmeasured().len(), 1);
    outcome.assert_says("src/lib.rs:10: `keyword`");
}

#[test]
fn files_are_found_or_listed() {
    let outcome = check_line_marks(&Project::fixture("hidden_modules"), "--lib");
    assert_eq!(
        outcome.unmeasured(),
        ["src/computed.rs:1: ctxcov cannot follow the path to this file, which a macro computes"]
    );
}

#[test]
fn probes_run_in_an_allocator_and_a_const_fn() {
    assert_eq!(check_line_marks(&Project::fixture("own_allocator"), "").figure("branch"), "1 of 2");
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let project = Project::fixture("annotated_modules");
    let clean = project.run("");
    project.convert_to_windows_text("src/lib.rs");
    assert_eq!(check_line_marks(&project, "").json(), clean.json());
}

#[test]
fn the_users_own_build_stays_fresh_and_clean_leaves_only_that() {
    let project = Project::fixture("two_members");
    let paths_in_target = || {
        let entries = walkdir::WalkDir::new(project.root.join("target")).sort_by_file_name();
        entries.into_iter().map(|entry| entry.unwrap().into_path()).collect::<Vec<_>>()
    };
    assert!(project.shell("cargo test --no-run").contains(COMPILING));
    let before = paths_in_target();

    project.run("");
    assert!(!project.shell("cargo test --no-run").contains(COMPILING));
    assert_ne!(paths_in_target(), before);

    project.run("clean");
    assert_eq!(paths_in_target(), before);
}
