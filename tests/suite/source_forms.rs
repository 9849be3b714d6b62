//! Code of every form is measured or listed, and means what it did.

use crate::project::Project;

#[test]
fn macros_get_their_own_input() {
    let outcome = Project::fixture("macro_input").check_lines("");
    assert_eq!(
        outcome.notes("unmeasured"),
        ["src/lib.rs:47: `quoted`: an attribute could change what `with_text!` makes of it"]
    );
    assert!(!outcome.stderr.contains("Retrying"));
}

#[test]
fn control_flow_is_kept_and_a_probe_that_does_not_compile_is_rolled_back() {
    let project = Project::fixture("control_flow");
    let outcome = project.check_lines("");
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
    outcome.says("Retrying").says("`picky`: its guards, conditions");

    let again = project.run("", 0);
    assert!(!again.stderr.contains("Compiling"), "{}", again.stderr);
    assert_eq!(again.json, outcome.json);
}

#[test]
fn syntax_that_syn_rejects_costs_one_function() {
    let outcome = Project::fixture("old_edition").check_lines("");
    assert_eq!(outcome.figure("implementor.function"), Some((1, 1)));
    assert_eq!(outcome.notes("unmeasured").len(), 1);
    outcome.says("src/lib.rs:10: `keyword`");
}

#[test]
fn files_are_found_or_listed() {
    let outcome = Project::fixture("hidden_modules").check_lines("--lib");
    assert_eq!(
        outcome.notes("unmeasured"),
        ["src/computed.rs:1: ctxcov cannot follow the path to this file, which a macro computes"]
    );
}

#[test]
fn probes_run_in_an_allocator_and_a_const_fn() {
    assert_eq!(Project::fixture("own_allocator").check_lines("").figure("branch"), Some((1, 2)));
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let project = Project::fixture("annotated_modules");
    let clean = project.run("", 0);
    project.write("src/lib.rs", format!("\u{feff}{}", project.read("src/lib.rs").replace('\n', "\r\n")));
    assert_eq!(project.check_lines("").json, clean.json);
}

#[test]
fn the_users_own_build_stays_fresh_and_clean_leaves_only_that() {
    let project = Project::fixture("two_members");
    let built = || {
        walkdir::WalkDir::new(project.root.join("target"))
            .sort_by_file_name()
            .into_iter()
            .map(|entry| entry.unwrap().into_path())
            .collect::<Vec<_>>()
    };
    project.shell("cargo test --no-run");
    let before = built();
    project.run("", 0);
    assert!(!project.shell("cargo test --no-run").contains("Compiling"));
    project.run("clean", 0);
    assert_eq!(built(), before);
}
