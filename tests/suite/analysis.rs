//! `analyze` and `minimize`.

use crate::common::{Exit, Outcome, Project, array_at};
use serde_json::Value;

/// The tests that kill the first mutant with this replacement in `function`, as the sorted initials of their names.
fn killer_initials(outcome: &Outcome, function: &str, replacement: &str) -> String {
    let is_wanted = |mutant: &&Value| mutant["function"] == function && mutant["replacement"] == replacement;
    let mutant = outcome.mutant_records().iter().find(is_wanted).unwrap();
    let mut initials: Vec<_> = array_at(mutant, "/killed_by").iter().map(|name| &name.as_str().unwrap()[..1]).collect();
    initials.sort_unstable();
    initials.concat()
}

#[test]
fn the_matrix_has_every_test_that_kills_a_mutant_and_no_other() {
    let project = Project::fixture("kill_matrix");
    let outcome = project.run("analyze --matrix ../matrix.jsonl --fail-under branch=100 --fail-under mutation=50");
    assert_eq!(killer_initials(&outcome, "next", "0"), "acs");
    assert_eq!(killer_initials(&outcome, "count_to", "*="), "ce");
    assert_eq!(killer_initials(&outcome, "STEP", "*"), "acs");
    outcome.assert_says("too few tests to tell").assert_says("1 function can be removed, and no test fails: note");

    let lines: Vec<Value> =
        project.read("../matrix.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let assertion_counts: Vec<_> = lines.iter().map(|line| line["assertions"].as_u64()).collect();
    assert_eq!(assertion_counts, [Some(3), Some(0), Some(1), Some(1), Some(0), None]);

    assert_eq!(project.run("report").at("/analysis"), outcome.at("/analysis"));
    assert_ne!(project.run("report --seed 1").at("/analysis/criteria"), outcome.at("/analysis/criteria"));
    for shard in 1..=2 {
        project.run(&format!("analyze --shard {shard}/2 --save-run ../{shard}.run"));
    }
    assert_eq!(project.run("merge ../1.run ../2.run").at("/analysis"), outcome.at("/analysis"));
    let killable = outcome.at("/analysis/killable");
    project.run("minimize --keep mutation").assert_says(&format!("kills: {killable} of {killable}"));
}

#[test]
fn a_failing_suite_gives_coverage_and_no_analysis() {
    let project = Project::fixture("kill_matrix");
    project.append("tests/all.rs", "#[test]\nfn fails() { assert_eq!(next(0), 0); }\n");
    let outcome = project.run_expecting("analyze --tests", Exit::TestsFailed);
    assert_eq!(outcome.figure("function"), "3 of 3");
    assert_eq!(outcome.json()["analysis"], Value::Null);
}

#[test]
fn the_minimized_suite_has_the_coverage_of_the_whole() {
    let project = Project::fixture("kill_matrix");
    let whole = project.run("");
    project.run_expecting("minimize --keep mutation", Exit::Usage).assert_says("run `cargo ctxcov analyze` first");
    project.run_expecting("report --matrix -", Exit::Usage).assert_says("need the full kill matrix");

    let advice = project.run("minimize");
    advice.assert_says("2 of 6 tests");
    let cargo_test_command = advice.stdout;
    project.shell(&cargo_test_command);
    let minimized = project.run(cargo_test_command.strip_prefix("cargo test ").unwrap());
    assert_eq!(minimized.tests().len(), 2);
    assert_eq!(minimized.at("/criteria"), whole.at("/criteria"));
}
