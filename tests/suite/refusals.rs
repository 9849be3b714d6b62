//! Bad input gets an error with its place and the next step.

use crate::project::Project;

#[test]
fn the_users_own_error_is_at_its_own_position() {
    let project = Project::fixture("own_allocator");
    project.write("src/lib.rs", "pub fn one() -> u32 { \"one\" }\n");
    let outcome = project.run("", 1);
    assert!(!outcome.says("src/lib.rs:1:23").says("mismatched types").stderr.contains("weave"));
}

#[test]
fn a_faulty_state_function_is_named() {
    let project = Project::fixture("faulty_readers");
    project.run("", 1).says("no method named `load`").says("src/lib.rs:1:34");
    project.run("--features no-enum", 1).says("returns `bool`, which is no enum").says("src/lib.rs:11:12");
    project.run("--features mutable", 1).says("takes `&self` and nothing else").says("src/lib.rs:13:12");
    project.run("--features panics", 1).says("the state function `Pool::load` panicked in `while_locked`");
    project
        .run("--features blocks --test-timeout 1", 1)
        .says("the state function `Pool::load` blocked in `while_locked`");
}

#[test]
fn a_misused_annotation_is_one_error() {
    let project = Project::fixture("own_allocator");
    project.write("src/lib.rs", "pub fn one() {} #[cfg_attr(ctxcov, ctxcov::threads(reader))] pub fn two() {}\n");
    let outcome = project.run("", 1);
    assert_eq!(outcome.says("src/lib.rs:1:52").stderr.matches("error").count(), 1, "{}", outcome.stderr);
}

#[test]
fn mistakes_in_flags_and_settings_cost_no_build() {
    let project = Project::fixture("two_members");
    project.run("--fail-under brnch=80", 2).says("did you mean `branch`?");
    project.run("-p shape", 2).says("did you mean `shapes`?");
    project.run("--baseline missing.txt", 2).says("--write-baseline");
    project.write("ctxcov.toml", "\nretrys = 2\n");
    project.run("", 2).says("ctxcov.toml:2: there is no setting `retrys`; did you mean `retries`?");
    assert!(!project.root.join("target").exists());
    project.run("--no-settings -- no_such_test", 5).says("no test ran");
}
