//! Running tests: doctests, child processes, failures, and suites that do not work with one process for each test.

use crate::common::{COMPILING, Exit, Project, check_line_marks, send_signal, wait_until};

#[test]
fn doctests_run_by_name_and_are_compiled_once() {
    let project = Project::fixture("every_doctest");
    let outcome = check_line_marks(&project, "");
    insta::assert_snapshot!("doctests", outcome.tests().join("\n"));
    outcome.assert_says(COMPILING);
    project.run("explain alone").assert_says("[1] src/lib.rs - alone (line 6)\n");
    project.run("").assert_stderr_lacks(COMPILING);
    assert_eq!(project.run("--doc -- merged").figure("function"), "1 of 4");

    assert_eq!(project.run("-- --ignored").tests(), ["src/lib.rs - never (line 28) passed"]);
    assert_eq!(project.run("-- --include-ignored").figure("function"), "3 of 4");

    project.append("src/lib.rs", "/// ```\n/// missing();\n/// ```\npub fn broken() {}\n");
    project.run_expecting("", Exit::TestsFailed).assert_says("cannot find function `missing`");
}

#[test]
fn a_doctest_runs_though_rustdoc_breaks_its_long_name_in_two() {
    let long = "AnArgumentWithANameSoLongThatTwoOfThemDoNotFitOnOneLine";
    let source = format!(
        "pub struct Pair<A, B>(pub A, pub B);
         pub struct {long};
         impl Pair<{long}, {long}> {{
             /// ```
             /// assert_eq!(subject::Pair::size(), 2);
             /// ```
             pub fn size() -> u8 {{ 2 }}
         }}"
    );
    // Only the later edition merges its doctests.
    for edition in ["2021", "2024"] {
        let project = Project::library(&source);
        project.write("Cargo.toml", format!("[package]\nname = \"subject\"\nedition = \"{edition}\"\n"));
        let outcome = project.run("");
        assert_eq!(outcome.tests(), [format!("src/lib.rs - Pair<{long},{long}>::size (line 4) passed")]);
        assert_eq!(outcome.figure("function"), "1 of 1");
        assert_eq!(project.run("mutate --operators body --verify 1").statuses_in("Pair::size"), "killed");
    }
}

#[test]
fn children_count_for_their_test() {
    let outcome = check_line_marks(&Project::fixture("child_processes"), "");
    assert_eq!(outcome.at("/tests/4/whole_binary"), true);
    assert!(outcome.tests().iter().all(|test| test.ends_with("passed")));
}

#[test]
fn only_an_expected_panic_goes_without_its_backtrace() {
    let project = Project::fixture("costly_backtraces");
    let outcome = project.run_with_env(&[("RUST_BACKTRACE", "1")], "", Exit::TestsFailed);
    // `expected` passes only if RUST_BACKTRACE is 0 for it.
    assert_eq!(outcome.tests(), ["expected passed", "unexpected failed"]);
    let stdout = outcome.stdout;
    assert!(stdout.contains("---- unexpected stdout ----"), "{stdout}");
    assert!(stdout.contains("stack backtrace:"), "{stdout}");
    assert!(!stdout.contains("---- expected stdout ----"), "{stdout}");
}

#[test]
fn tests_that_collide_are_kept_apart() {
    let project = Project::fixture("unruly_tests");
    let count_run_alone =
        |arguments| project.run(arguments).tests().iter().filter(|test| test.ends_with("passed runs_alone")).count();
    assert_eq!(count_run_alone("--jobs 2 -- collide"), 1);
    assert_eq!(count_run_alone("--jobs 2 -- collide"), 1, "a second run gives the same");
    assert_eq!(count_run_alone("--jobs 2 --fresh --serial collide::* -- collide"), 0);
}

#[test]
fn retries_limits_exclusions_and_shared_processes() {
    let project = Project::fixture("unruly_tests");
    assert_eq!(project.run("--retries 1 -- flaky").tests(), ["flaky passed flaky"]);
    assert_eq!(project.run_expecting("--test-timeout 0.2 -- hangs", Exit::TestsFailed).tests(), ["hangs timed_out"]);
    assert_eq!(
        project.run("--exclude-test *fails -- verdict").tests(),
        ["verdict_fails excluded", "verdict_passes passed"]
    );
    assert_eq!(
        project.run("-- ordered --test-threads=1").tests(),
        ["ordered::a_prepares passed", "ordered::b_relies_on_it passed shares_process"]
    );
}

#[test]
fn a_failing_test_is_shown_and_can_be_left_out() {
    let project = Project::fixture("unruly_tests");
    let failing = project.run_expecting("-- verdict", Exit::TestsFailed);
    failing.assert_says("---- verdict_fails stdout ----\nsaid <before> failing\n");
    assert_eq!(failing.figure("function"), "2 of 2");

    let skipping = project.run("--skip-failing -- verdict");
    skipping.assert_says("Left out for failing: verdict_fails");
    assert_eq!(skipping.figure("function"), "1 of 2");
}

/// Whether the process whose id is in `pid_file` is gone or a zombie.
fn has_ended(project: &Project, pid_file: &str) -> bool {
    // Parse the id first: for an invalid id `ps` prints no state either, which would look like an ended process.
    let pid: u32 = project.read(pid_file).trim().parse().unwrap();
    let state = project.command("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap().stdout;
    state.trim_ascii().first().is_none_or(|letter| *letter == b'Z')
}

#[test]
fn no_process_is_left_however_the_run_ends() {
    let project = Project::fixture("unruly_tests");
    project.run("-- leaves_a_child");
    wait_until("the test's child has ended", || has_ended(&project, "target/child"));

    let pid_file = "target/waiting";
    for signal in ["KILL", "INT"] {
        let mut tool = project.spawn("-- waits_to_be_killed");
        wait_until("the test runs", || project.exists(pid_file) && !project.read(pid_file).is_empty());
        assert!(!has_ended(&project, pid_file));
        send_signal(&tool, signal);
        tool.wait().unwrap();
        wait_until("the test has ended", || has_ended(&project, pid_file));
        project.shell(&format!("rm {pid_file}"));
    }
    let report = project.run_expecting("report --fail-under function=0", Exit::Error);
    report.assert_says("Gate missed: function at 0%: the run was interrupted");
}
