//! Every kind of test, and suites that dislike a process for each.

use crate::project::{Project, eventually};
use std::process::Stdio;

#[test]
fn doctests_run_by_name_and_are_compiled_once() {
    let project = Project::fixture("every_doctest");
    let outcome = project.check_lines("");
    insta::assert_snapshot!("doctests", outcome.tests().join("\n"));
    project.run("explain alone", 0).says("[1] src/lib.rs - alone (line 6)\n");
    assert!(!project.run("", 0).stderr.contains("Compiling"));
    assert_eq!(project.run("--doc -- merged", 0).figure("function"), Some((1, 4)));

    assert_eq!(project.run("-- --ignored", 0).tests(), ["src/lib.rs - never (line 28) passed"]);
    assert_eq!(project.run("-- --include-ignored", 0).figure("function"), Some((3, 4)));

    project.append("src/lib.rs", "/// ```\n/// missing();\n/// ```\npub fn broken() {}\n");
    project.run("", 4).says("cannot find function `missing`");
}

#[test]
fn children_count_for_their_test() {
    let outcome = Project::fixture("child_processes").check_lines("");
    assert_eq!(outcome.json["tests"][4]["whole_binary"], true);
    assert!(outcome.tests().iter().all(|test| test.ends_with("passed")));
}

#[test]
fn only_an_expected_panic_goes_without_its_backtrace() {
    let project = Project::fixture("costly_backtraces");
    let output = project.tool().env("RUST_BACKTRACE", "1").output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(said.contains("---- unexpected stdout ----") && said.contains("stack backtrace:"), "{said}");
    assert!(!said.contains("---- expected stdout ----"), "{said}");
}

#[test]
fn tests_that_collide_are_kept_apart() {
    let project = Project::fixture("unruly_tests");
    let alone = |outcome: crate::project::Outcome| {
        outcome.tests().iter().filter(|test| test.ends_with("passed runs_alone")).count()
    };
    assert_eq!(alone(project.run("--jobs 2 -- collide", 0)), 1);
    assert_eq!(alone(project.run("--jobs 2 -- collide", 0)), 1);
    assert_eq!(alone(project.run("--jobs 2 --fresh --serial collide::* -- collide", 0)), 0);
}

#[test]
fn retries_limits_exclusions_and_shared_processes() {
    let project = Project::fixture("unruly_tests");
    assert_eq!(project.run("--retries 1 -- flaky", 0).tests(), ["flaky passed flaky"]);
    assert_eq!(project.run("--test-timeout 0.2 -- hangs", 4).tests(), ["hangs timed_out"]);
    assert_eq!(
        project.run("--exclude-test *fails -- verdict", 0).tests(),
        ["verdict_fails excluded", "verdict_passes passed"]
    );
    assert_eq!(
        project.run("-- ordered --test-threads=1", 0).tests(),
        ["ordered::a_prepares passed", "ordered::b_relies_on_it passed shares_process"]
    );
}

#[test]
fn a_failing_test_is_shown_and_can_be_left_out() {
    let project = Project::fixture("unruly_tests");
    let failing = project.run("-- verdict", 4);
    failing.says("---- verdict_fails stdout ----\nsaid <before> failing\n");
    assert_eq!(failing.figure("function"), Some((2, 2)));
    assert_eq!(
        project.run("--skip-failing -- verdict", 0).says("Left out for failing: verdict_fails").figure("function"),
        Some((1, 2))
    );
}

fn has_ended(project: &Project, id_file: &str) -> bool {
    let state = project.command("ps").args(["-o", "stat=", "-p", &project.read(id_file)]).output().unwrap().stdout;
    state.trim_ascii().first().is_none_or(|state| *state == b'Z')
}

#[test]
fn no_process_is_left_however_the_run_ends() {
    let project = Project::fixture("unruly_tests");
    project.run("-- leaves_a_child", 0);
    assert!(eventually(|| has_ended(&project, "target/child")));

    for signal in ["KILL", "INT"] {
        let mut tool = project
            .tool()
            .args(["--", "waits_to_be_killed"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        assert!(eventually(|| project.root.join("target/waiting").exists()));
        project.shell(&format!("kill -{signal} {}", tool.id()));
        tool.wait().unwrap();
        assert!(eventually(|| has_ended(&project, "target/waiting")));
        project.shell("rm target/waiting");
    }
    project.run("report --fail-under function=0", 1).says("Gate missed: function at 0%: the run was interrupted");
}
