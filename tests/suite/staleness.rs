//! What an earlier run cached is not reused once its inputs have changed.

use crate::common::{COMPILING, Exit, Project};

#[test]
fn what_rustc_said_of_a_name_is_asked_again_when_a_cfg_changes() {
    let project = Project::library(
        "pub trait Named { fn name(&self) {} }
         impl Named for u8 {}
         pub mod other {
             #[cfg(not(own))] use std::marker::Unpin as Named;
             #[cfg(own)] use crate::Named;
             pub struct Second;
             impl Named for Second {}
         }
         #[test] fn first() { 0.name() }",
    );
    project.write("build.rs", "fn main() { print!(\"{}\", std::fs::read_to_string(\"options\").unwrap()) }");
    project.write("options", "");
    let first = project.run("--lib");
    first.assert_says(COMPILING);
    assert_eq!(first.figure("implementor.function"), "1 of 1");
    project.run("--lib").assert_stderr_lacks(COMPILING);
    project.write("options", "cargo::rustc-cfg=own");
    assert_eq!(project.run("--lib").figure("implementor.function"), "1 of 2");
}

#[test]
fn a_mutant_that_did_not_compile_is_tried_again_when_a_cfg_changes() {
    let project = Project::library(
        "#[cfg_attr(has_default, derive(Default))] pub struct Size(pub u8);
         pub fn size() -> Size { Size(3) }
         #[test] fn three() { assert_eq!(size().0, 3) }",
    );
    let mutate_with = |flags| project.run_with_env(&[("RUSTFLAGS", flags)], "mutate --lib", Exit::Success);
    assert_eq!(mutate_with("").statuses(2, "Default::default()"), "unviable");
    assert_eq!(mutate_with("--cfg=has_default").statuses(2, "Default::default()"), "killed");
}

#[test]
fn a_doctest_is_compiled_again_when_a_file_or_variable_that_it_read_changes() {
    let project = Project::library(
        "/// ```\n/// assert_eq!((include_str!(\"../word\"), env!(\"WORD\")), (\"a\", \"a\"));\n/// ```\npub fn f() {}",
    );
    project.write("word", "a");
    project.run_with_env(&[("WORD", "a")], "--doc", Exit::Success);
    project.run_with_env(&[("WORD", "b")], "--doc", Exit::TestsFailed);
    project.run_with_env(&[("WORD", "a")], "--doc", Exit::Success);
    project.write("word", "b");
    project.run_with_env(&[("WORD", "a")], "--doc", Exit::TestsFailed);
}

#[test]
fn verdicts_follow_a_file_that_keeps_its_size_and_time_or_is_behind_a_link() {
    let project = Project::library(
        "pub fn doubled(a: u32) -> u32 { a * 2 }
         pub fn squared(a: u32) -> u32 { a * a }
         #[cfg(test)] fn read(path: &str) -> u32 { std::fs::read_to_string(path).unwrap().parse().unwrap() }
         #[test] fn own() { assert_eq!(doubled(read(\"number\")), read(\"number\") * 2); }
         #[test] fn linked() { assert_eq!(squared(read(\"data/number\")), read(\"data/number\").pow(2)); }",
    );
    let statuses_with = |number: u8| {
        project.shell(&format!(
            "for file in number ../data/number; do printf {number} > $file; touch -t 202001010000 $file; done"
        ));
        let outcome = project.run("mutate --lib --operators arithmetic");
        [1, 2].map(|line| outcome.statuses(line, "+"))
    };
    project.shell("mkdir ../data && ln -s ../data data");
    // 2 + 2 is 2 * 2, so only another number tells `+` from `*`.
    assert_eq!(statuses_with(2), ["survived"; 2]);
    assert_eq!(statuses_with(5), ["killed"; 2]);
}

#[test]
fn report_passes_no_gate_on_a_run_that_is_out_of_date() {
    let source = "pub fn tested() {}\n#[test] fn test() { tested() }\n";
    let project = Project::library(source);
    let first = project.outside("first.run");
    project.run(&format!("--lib --save-run {first}"));
    project.run("report --fail-under function=100");

    project.write("tests/other.rs", "not Rust");
    project
        .run_expecting("report --fail-under function=100", Exit::GateMissed)
        .assert_says("the source has changed since this run (tests/other.rs differs)");
    project.run(&format!("report {first} --fail-under function=100"));
    project.run_expecting("", Exit::Error);
    project.shell("rm tests/other.rs");
    project
        .run_expecting("report --fail-under function=100", Exit::GateMissed)
        .assert_says("a later run did not finish");

    project.write("tests/other.rs", "");
    project.run("--lib");
    project
        .run_expecting(&format!("merge {first} target/ctxcov/runs/0002.json"), Exit::Error)
        .assert_says("(tests/other.rs differs)");
}

#[test]
fn a_goal_that_only_some_runs_reach_is_marked_and_fails_no_baseline() {
    let project = Project::library(
        "pub fn rarely() {}
         #[test] fn races() { if std::env::var(\"WON\").is_ok() { rarely() } }",
    );
    let baseline = project.outside("baseline");
    let write = format!("--lib --write-baseline {baseline}");
    let check = format!("--lib --baseline {baseline}");
    project.run("--lib");
    project.run_with_env(&[("WON", "1")], &write, Exit::Success).assert_says("what these tests run varies: `races`");
    assert!(project.read(&baseline).contains("\nracy src/lib.rs  rarely  function"));
    project.run(&check);

    project.run("clean");
    project.run_with_env(&[("WON", "1")], &write, Exit::Success);
    project.run(&check);
}
