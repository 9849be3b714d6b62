//! `mutate`: its verdicts, their reuse, shards, gates and interruptions.

use crate::common::{Exit, GIT_COMMIT, Project, send_signal, text_at, wait_until};

#[test]
fn each_verdict_is_reached_and_a_patch_applies() {
    let project = Project::fixture("every_verdict");
    project.convert_to_windows_text("src/lib.rs");
    let outcome = project.run_expecting("mutate --operators cargo-mutants --fail-under mutation=100", Exit::GateMissed);
    insta::assert_snapshot!(outcome.mutants().join("\n"));
    outcome.assert_says("+ pub fn is_adult(age: u32) -> bool { age >= 17 }\n").assert_says("reached by ages\n");

    assert_eq!(
        project.run("mutate --function never_expanded --operators bitwise").mutants(),
        ["never_expanded: << to >>: not_built"]
    );

    let survivor = outcome.mutant_records().iter().find(|mutant| mutant["replacement"] == ">=").unwrap();
    let patch = project.run(&format!("explain {}", text_at(survivor, "/id"))).stdout;
    project.write("../survivor.diff", patch);
    project.shell("git apply ../survivor.diff && grep -q 'age >= 17' src/lib.rs");
}

#[test]
fn mutants_that_do_harm_are_stopped_and_kill_no_other() {
    let outcome = Project::fixture("harmful_mutants").run("mutate --jobs 4 --memory-cap 100 --time-factor 50");
    let mutants = outcome.mutants();
    for expected in [
        "count_to: += to *=: timeout",
        "bytes: small to false: out_of_memory",
        "wake: sender.send(()).unwrap(); to : timeout",
        "stay: ! to : killed",
        "folder: ! to : survived",
    ] {
        assert!(mutants.iter().any(|mutant| mutant == expected), "{expected} is not in {mutants:#?}");
    }
    // A mutant of `folder` makes a test delete `data/`. If that were not restored, the test that calls `unchecked`
    // would fail, and seem to kill its mutants.
    assert_eq!(outcome.statuses_in("unchecked"), "survived");
}

#[test]
fn a_test_that_fails_outranks_one_that_times_out_whichever_goes_first() {
    let project = Project::fixture("every_verdict");
    for (endless, failing) in [("a", "b"), ("b", "a")] {
        let source = format!(
            "pub fn next(n: u64) -> u64 {{ n + 1 }}
             #[test] fn {endless}() {{ let mut n = 0; while n < 3 {{ n = next(n); }} }}
             #[test] fn {failing}() {{ assert_eq!(next(1), 2); }}"
        );
        project.write("src/lib.rs", source);
        let mutants = project.run("mutate --lib --fresh --operators arithmetic").mutants();
        assert!(mutants.contains(&"next: + to *: killed".to_owned()), "{mutants:?}");
    }
}

#[test]
fn a_verdict_is_reused_until_a_test_or_a_data_file_changes() {
    let project = Project::fixture("every_verdict");
    let mutate = || project.run("mutate --function is_adult --operators comparison");
    assert_eq!(mutate().at("/mutation/reused"), 0);
    assert_eq!(mutate().at("/mutation/reused"), 3);

    project.write("data.txt", "new");
    assert_eq!(mutate().at("/mutation/reused"), 0);

    project.replace("src/lib.rs", "assert_eq!([is_adult(40), is_adult(4)], [true, false]);", "is_adult(40);");
    assert_eq!(mutate().statuses_in("is_adult"), "survived");
}

#[test]
fn shards_merge_into_the_whole_and_only_all_together() {
    let project = Project::fixture("two_members");
    let whole = project.run("mutate");
    for shard in 1..=3 {
        project.run(&format!("mutate --shard {shard}/3 --save-run ../{shard}.run"));
    }
    assert_eq!(project.run("merge ../3.run ../1.run ../2.run").mutants(), whole.mutants());
    project.run_expecting("merge ../1.run ../3.run", Exit::Error).assert_says("these are missing: 2");
    project.run_expecting("merge ../1.run ../2.run ../3.run ../2.run", Exit::Error).assert_says("both shard 2/3");
    project.run("mutate --sample 8").assert_says("with 95% confidence");
    project.run("mutate --fresh --time-budget 0.001").assert_says("skipped: the time budget ran out");
    whole.assert_says("its function never ran in state");
}

#[test]
fn a_baseline_and_a_diff_hold_only_new_survivors_against_a_change() {
    let project = Project::fixture("two_members");
    project.run("--write-baseline ../known");
    project.run("mutate --write-baseline ../known");
    project.run("--baseline ../known").assert_says("no new gap\n");
    project.shell(&format!("git init -q && git add . && {GIT_COMMIT}"));
    project.run("mutate --since HEAD --fail-under mutation=100").assert_says("The diff touches no mutant");

    project.append("api/src/lib.rs", "pub fn added() -> bool { true }\n");
    project.run_expecting("mutate --baseline ../known", Exit::GateMissed).assert_says("baseline: 2 new survivors");
    assert_eq!(project.run("mutate --since HEAD").mutants(), ["added: true to false: uncovered"; 2]);
}

#[test]
fn mutation_does_not_start_on_a_failing_suite_and_listing_builds_nothing() {
    let project = Project::fixture("unruly_tests");
    project.append("src/lib.rs", "pub fn one() -> u8 { 1 }\n");
    project.run("mutate --list").assert_says("in `one`, the body becomes `0`");
    assert!(!project.exists("target"));
    assert_eq!(
        project.run_expecting("mutate -- verdict", Exit::TestsFailed).assert_says("verdict_fails").mutants(),
        ["one: 1 to 0: skipped"]
    );
}

#[test]
fn switches_keep_the_meaning_of_every_fixture() {
    for fixture in ["control_flow", "macro_input", "old_edition", "hidden_modules", "child_processes"] {
        let project = Project::fixture(fixture);
        // This fixture asserts a `column!()`, and a switch shifts the columns of what follows it on its line.
        if fixture == "control_flow" {
            project.replace("src/lib.rs", "column!()", "26");
        }
        let outcome = project.run("mutate --operators all --exclude-test own");
        assert!(outcome.mutants().iter().any(|mutant| mutant.ends_with("killed")), "{fixture}");
    }
}

/// A crate with one function and one test. `test_body` may use the function's `value`, and a `folder` to write in.
fn project_with_test(test_body: &str) -> Project {
    let project = Project::library("pub fn sum(n: u32) -> u32 { n + 2 }\n");
    let folder = project.outside("");
    let test = format!(
        "#[test] fn only() {{
             let value = sum(7);
             let folder = std::path::Path::new({folder:?});
             {test_body}
         }}"
    );
    project.append("src/lib.rs", &test);
    project
}

#[test]
fn a_test_that_also_fails_without_the_mutant_kills_nothing() {
    let outcome = project_with_test("std::fs::File::create_new(folder.join(\"once\")).unwrap();").run("mutate");
    assert_eq!(outcome.mutants().iter().filter(|mutant| mutant.ends_with("flaky")).count(), 4);
    outcome.assert_says("no mutant counts");
}

#[test]
fn an_interrupted_run_passes_no_gate_and_the_next_one_resumes() {
    // Each mutant that is tried creates the next of three files. The one that creates "3" waits to be interrupted.
    // It keeps waking, since a test that nothing can wake is stopped at once.
    let project = project_with_test(
        r#"let is_new = |name: &&str| std::fs::File::create_new(folder.join(name)).is_ok();
           if value != 9 && ["1", "2", "3"].into_iter().find(is_new) == Some("3") {
               loop { std::thread::sleep(std::time::Duration::from_millis(10)) }
           }
           assert_eq!(value, 9);"#,
    );
    let arguments = "mutate --jobs 1 --extra-time 600";
    let mut tool = project.spawn(arguments);
    wait_until("the third mutant runs", || project.exists("../3"));
    send_signal(&tool, "INT");
    assert_eq!(tool.wait().unwrap().code(), Some(Exit::Error as i32));
    let report = project.run_expecting("report --fail-under mutation=0", Exit::Error);
    report.assert_says("Gate missed").assert_says("2 skipped: the run was interrupted");

    let resumed = project.run(arguments);
    assert_eq!(resumed.at("/mutation/reused"), 2);
    resumed.assert_says("4 of 4");
}
