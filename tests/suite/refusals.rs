//! Bad input gets an error with its place and the next step.

use crate::common::{Exit, Project};

#[test]
fn the_users_own_error_is_at_its_own_position() {
    let project = Project::library("pub fn one() -> u32 { \"one\" }\n");
    let outcome = project.run_expecting("", Exit::Error);
    outcome.assert_says("src/lib.rs:1:23").assert_says("mismatched types");
    outcome.assert_stderr_lacks("weave");
}

#[test]
fn a_faulty_state_function_is_named() {
    let project = Project::fixture("faulty_readers");
    let fail = |arguments| project.run_expecting(arguments, Exit::Error);
    fail("").assert_says("no method named `load`").assert_says("src/lib.rs:1:34");
    fail("--features no-enum").assert_says("returns `u8`, which is no enum").assert_says("src/lib.rs:11:12");
    fail("--features mutable").assert_says("takes `&self` and nothing else").assert_says("src/lib.rs:13:12");
    fail("--features panics").assert_says("the state function `Pool::load` panicked in `while_locked`");
    fail("--features blocks --test-timeout 1").assert_says("the state function `Pool::load` blocked in `while_locked`");
}

#[test]
fn a_misused_annotation_is_one_error() {
    let project = Project::library("pub fn one() {} #[cfg_attr(ctxcov, ctxcov::threads(reader))] pub fn two() {}\n");
    let outcome = project.run_expecting("", Exit::Error);
    outcome.assert_says("src/lib.rs:1:52");
    assert_eq!(outcome.stderr.matches("error").count(), 1, "{}", outcome.stderr);
}

#[test]
fn mistakes_in_flags_and_settings_cost_no_build() {
    let project = Project::fixture("two_members");
    project.run_expecting("--fail-under brnch=80", Exit::Usage).assert_says("did you mean `branch`?");
    project.run_expecting("-p shape", Exit::Usage).assert_says("did you mean `shapes`?");
    project.run_expecting("--baseline missing.txt", Exit::Usage).assert_says("--write-baseline");
    project.write("ctxcov.toml", "\nretrys = 2\n");
    project
        .run_expecting("", Exit::Usage)
        .assert_says("ctxcov.toml:2: there is no setting `retrys`; did you mean `retries`?");
    assert!(!project.exists("target"));
    project.run_expecting("--no-settings -- no_such_test", Exit::NoTests).assert_says("no test ran");
    assert!(project.exists("target"));
}
