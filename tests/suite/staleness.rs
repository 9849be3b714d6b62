//! Nothing that an earlier run left decides a figure once its inputs have changed.

use crate::project::Project;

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
    assert_eq!(project.run("--lib", 0).figure("implementor.function"), Some((1, 1)));
    assert!(!project.run("--lib", 0).stderr.contains("Compiling"));
    project.write("options", "cargo::rustc-cfg=own");
    assert_eq!(project.run("--lib", 0).figure("implementor.function"), Some((1, 2)));
}

#[test]
fn a_mutant_that_did_not_compile_is_tried_again_when_a_cfg_changes() {
    let project = Project::library(
        "#[cfg_attr(has_default, derive(Default))] pub struct Size(pub u8);
         pub fn size() -> Size { Size(3) }
         #[test] fn three() { assert_eq!(size().0, 3) }",
    );
    let status = |flags| project.run_with(&[("RUSTFLAGS", flags)], "mutate --lib", 0).statuses(2, "Default::default()");
    assert_eq!(["", "--cfg=has_default"].map(status), ["unviable", "killed"]);
}

#[test]
fn a_doctest_is_compiled_again_when_a_file_or_variable_that_it_read_changes() {
    let project = Project::library(
        "/// ```\n/// assert_eq!((include_str!(\"../word\"), env!(\"WORD\")), (\"a\", \"a\"));\n/// ```\npub fn f() {}",
    );
    project.write("word", "a");
    project.run_with(&[("WORD", "a")], "--doc", 0);
    project.run_with(&[("WORD", "b")], "--doc", 4);
    project.run_with(&[("WORD", "a")], "--doc", 0);
    project.write("word", "b");
    project.run_with(&[("WORD", "a")], "--doc", 4);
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
    let statuses = |number: u8| {
        project.shell(&format!(
            "for file in number ../data/number; do printf {number} > $file; touch -t 202001010000 $file; done"
        ));
        let outcome = project.run("mutate --lib --operators arithmetic", 0);
        [1, 2].map(|line| outcome.statuses(line, "+"))
    };
    project.shell("mkdir ../data && ln -s ../data data");
    assert_eq!([statuses(2), statuses(5)], [["survived"; 2], ["killed"; 2]]);
}

#[test]
fn report_passes_no_gate_on_a_run_that_is_out_of_date() {
    let source = "pub fn tested() {}\n#[test] fn test() { tested() }\n";
    let project = Project::library(source);
    let first = project.beside("first.run");
    project.run(&format!("--lib --save-run {first}"), 0);
    project.run("report --fail-under function=100", 0);

    project.write("tests/other.rs", "not Rust");
    project
        .run("report --fail-under function=100", 3)
        .says("the source has changed since this run (tests/other.rs differs)");
    project.run(&format!("report {first} --fail-under function=100"), 0);
    project.run("", 1);
    project.shell("rm tests/other.rs");
    project.run("report --fail-under function=100", 3).says("a later run did not finish");

    project.write("tests/other.rs", "");
    project.run("--lib", 0);
    project.run(&format!("merge {first} target/ctxcov/runs/0002.json"), 1).says("(tests/other.rs differs)");
}

#[test]
fn a_goal_that_only_some_runs_reach_is_marked_and_fails_no_baseline() {
    let project = Project::library(
        "pub fn rarely() {}
         #[test] fn races() { if std::env::var(\"WON\").is_ok() { rarely() } }",
    );
    let baseline = project.beside("baseline");
    let (write, check) = (format!("--lib --write-baseline {baseline}"), format!("--lib --baseline {baseline}"));
    project.run("--lib", 0);
    project.run_with(&[("WON", "1")], &write, 0).says("what these tests run varies: `races`");
    assert!(project.read(&baseline).contains("\nracy src/lib.rs  rarely  function"));
    project.run(&check, 0);

    project.run("clean", 0);
    project.run_with(&[("WON", "1")], &write, 0);
    project.run(&check, 0);
}
