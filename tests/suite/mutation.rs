//! `mutate`: a verdict is that of the patch.

use crate::project::{Project, eventually};
use std::process::Stdio;

#[test]
fn each_verdict_is_reached_and_a_patch_applies() {
    let project = Project::fixture("every_verdict");
    project.write("src/lib.rs", format!("\u{feff}{}", project.read("src/lib.rs").replace('\n', "\r\n")));
    let outcome = project.run("mutate --operators cargo-mutants --fail-under mutation=100", 3);
    insta::assert_snapshot!(outcome.mutants().join("\n"));
    outcome.says("+ pub fn is_adult(age: u32) -> bool { age >= 17 }\n    reached by ages\n");

    assert_eq!(
        project.run("mutate --function never_expanded --operators bitwise", 0).mutants(),
        ["never_expanded: << to >>: not_built"]
    );

    let survivor =
        outcome.json["mutants"].as_array().unwrap().iter().find(|mutant| mutant["replacement"] == ">=").unwrap();
    project.write("../survivor.diff", project.run(&format!("explain {}", survivor["id"].as_str().unwrap()), 0).stdout);
    project.shell("git apply ../survivor.diff && grep -q 'age >= 17' src/lib.rs");
}

#[test]
fn mutants_that_do_harm_are_stopped_and_kill_no_other() {
    let outcome = Project::fixture("harmful_mutants").run("mutate --jobs 4 --memory-cap 100 --time-factor 50", 0);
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
    assert!(mutants.iter().filter(|mutant| mutant.starts_with("unchecked")).all(|mutant| mutant.ends_with("survived")));
}

#[test]
fn a_test_that_fails_outranks_one_that_runs_away_whichever_goes_first() {
    let project = Project::fixture("every_verdict");
    for (endless, failing) in [("a", "b"), ("b", "a")] {
        let source = format!(
            "pub fn next(n: u64) -> u64 {{ n + 1 }}
             #[test] fn {endless}() {{ let mut n = 0; while n < 3 {{ n = next(n); }} }}
             #[test] fn {failing}() {{ assert_eq!(next(1), 2); }}"
        );
        project.write("src/lib.rs", source);
        let mutants = project.run("mutate --lib --fresh --operators arithmetic", 0).mutants();
        assert!(mutants.contains(&"next: + to *: killed".to_owned()), "{mutants:?}");
    }
}

#[test]
fn a_verdict_is_reused_until_a_test_or_a_data_file_changes() {
    let (project, command) = (Project::fixture("every_verdict"), "mutate --function is_adult --operators comparison");
    let reused = || project.run(command, 0).json["mutation"]["reused"].as_u64().unwrap();
    assert_eq!([reused(), reused()], [0, 3]);
    project.write("data.txt", "new");
    assert_eq!(reused(), 0);
    project.write(
        "src/lib.rs",
        project.read("src/lib.rs").replace("assert_eq!([is_adult(40), is_adult(4)], [true, false]);", "is_adult(40);"),
    );
    assert!(project.run(command, 0).mutants().iter().all(|mutant| mutant.ends_with("survived")));
}

#[test]
fn shards_merge_into_the_whole_and_only_all_together() {
    let project = Project::fixture("two_members");
    let whole = project.run("mutate", 0);
    for shard in 1..=3 {
        project.run(&format!("mutate --shard {shard}/3 --save-run ../{shard}.run"), 0);
    }
    assert_eq!(project.run("merge ../3.run ../1.run ../2.run", 0).mutants(), whole.mutants());
    project.run("merge ../1.run ../3.run", 1).says("these are missing: 2");
    project.run("merge ../1.run ../2.run ../3.run ../2.run", 1).says("both shard 2/3");
    project.run("mutate --sample 8", 0).says("with 95% confidence");
    project.run("mutate --time-budget 0.001", 0).says("skipped: the time budget ran out");
    whole.says("its function never ran in state");
}

#[test]
fn a_baseline_and_a_diff_hold_only_new_survivors_against_a_change() {
    let project = Project::fixture("two_members");
    project.run("--write-baseline ../known", 0);
    project.run("mutate --write-baseline ../known", 0);
    project.run("--baseline ../known", 0).says("no new gap\n");
    project.shell("git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm start");
    project.run("mutate --since HEAD --fail-under mutation=100", 0).says("The diff touches no mutant");

    project.append("api/src/lib.rs", "pub fn added() -> bool { true }\n");
    project.run("mutate --baseline ../known", 3).says("baseline: 2 new survivors");
    assert_eq!(project.run("mutate --since HEAD", 0).mutants(), ["added: true to false: uncovered"; 2]);
}

#[test]
fn mutation_does_not_start_on_a_red_suite_and_listing_builds_nothing() {
    let project = Project::fixture("unruly_tests");
    project.append("src/lib.rs", "pub fn one() -> u8 { 1 }\n");
    project.run("mutate --list", 0).says("in `one`, the body becomes `0`");
    assert!(!project.root.join("target").exists());
    assert_eq!(project.run("mutate -- verdict", 4).says("verdict_fails").mutants(), ["one: 1 to 0: skipped"]);
}

#[test]
fn switches_keep_the_meaning_of_every_fixture() {
    for fixture in ["control_flow", "macro_input", "old_edition", "hidden_modules", "child_processes"] {
        let project = Project::fixture(fixture);
        // A switch moves what follows it on its line.
        if fixture == "control_flow" {
            project.write("src/lib.rs", project.read("src/lib.rs").replace("column!()", "26"));
        }
        let outcome = project.run("mutate --operators all --exclude-test own", 0);
        assert!(outcome.mutants().iter().any(|mutant| mutant.ends_with("killed")), "{fixture}");
    }
}

/// A crate with one function, whose one test does `action` with the function's `value` and a `folder` outside the crate.
fn with_test(action: &str) -> Project {
    let project = Project::fixture("own_allocator");
    let test = format!("let (value, folder) = (sum(7), std::path::Path::new({:?})); {action}", project.beside(""));
    project.write("src/lib.rs", format!("pub fn sum(n: u32) -> u32 {{ n + 2 }}\n#[test]\nfn only() {{ {test} }}\n"));
    project
}

#[test]
fn a_test_that_also_fails_without_the_mutant_kills_nothing() {
    let outcome = with_test("std::fs::File::create_new(folder.join(\"once\")).unwrap();").run("mutate", 0);
    assert_eq!(outcome.mutants().iter().filter(|mutant| mutant.ends_with("flaky")).count(), 4);
    outcome.says("no mutant counts");
}

#[test]
fn an_interrupted_run_passes_no_gate_and_the_next_one_resumes() {
    // The third mutant to be tried waits for the interruption, the first time round.
    let project = with_test(
        "let is_new = |name: &&str| std::fs::File::create_new(folder.join(name)).is_ok();
         if value != 9 && [\"1\", \"2\", \"3\"].into_iter().find(is_new) == Some(\"3\") { loop { std::thread::park() } }
         assert_eq!(value, 9);",
    );
    let command = "mutate --jobs 1 --extra-time 600";
    let mut tool = project.tool().args(command.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| std::path::Path::new(&project.beside("3")).exists()));
    project.shell(&format!("kill -INT {}", tool.id()));
    assert_eq!(tool.wait().unwrap().code(), Some(1));
    project.run("report --fail-under mutation=0", 1).says("Gate missed").says("2 skipped: the run was interrupted");

    let resumed = project.run(command, 0);
    assert_eq!(resumed.json["mutation"]["reused"], 2);
    resumed.says("4 of 4");
}
