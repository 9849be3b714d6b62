//! `analyze` and `minimize`.

use crate::project::{Outcome, Project};
use serde_json::Value;

/// The first letters of the tests that kill the first mutant with this replacement in `function`.
fn killers(outcome: &Outcome, function: &str, replacement: &str) -> String {
    let mut mutants = outcome.json["mutants"].as_array().unwrap().iter();
    let mutant = mutants.find(|mutant| mutant["function"] == function && mutant["replacement"] == replacement).unwrap();
    let mut letters: Vec<_> =
        mutant["killed_by"].as_array().unwrap().iter().map(|name| &name.as_str().unwrap()[..1]).collect();
    letters.sort_unstable();
    letters.concat()
}

#[test]
fn the_matrix_has_every_killer_and_no_bystander() {
    let project = Project::fixture("kill_matrix");
    let outcome = project.run("analyze --matrix ../matrix.jsonl --fail-under branch=100 --fail-under mutation=50", 0);
    assert_eq!(killers(&outcome, "next", "0"), "acs");
    assert_eq!(killers(&outcome, "count_to", "*="), "ce");
    assert_eq!(killers(&outcome, "STEP", "*"), "acs");
    outcome.says("too few tests to tell").says("1 function can be removed, and no test fails: note");

    let lines: Vec<Value> =
        project.read("../matrix.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let assertions: Vec<_> = lines.iter().map(|line| line["assertions"].as_u64()).collect();
    assert_eq!(assertions, [Some(3), Some(0), Some(1), Some(1), Some(0), None]);

    assert_eq!(project.run("report", 0).json["analysis"], outcome.json["analysis"]);
    assert_ne!(project.run("report --seed 1", 0).json["analysis"]["criteria"], outcome.json["analysis"]["criteria"]);
    for shard in 1..=2 {
        project.run(&format!("analyze --shard {shard}/2 --save-run ../{shard}.run"), 0);
    }
    assert_eq!(project.run("merge ../1.run ../2.run", 0).json["analysis"], outcome.json["analysis"]);
    let killable = &outcome.json["analysis"]["killable"];
    project.run("minimize --keep mutation", 0).says(&format!("kills: {killable} of {killable}"));
}

#[test]
fn a_red_suite_gives_coverage_and_no_analysis() {
    let project = Project::fixture("kill_matrix");
    project.append("tests/all.rs", "#[test]\nfn fails() { assert_eq!(next(0), 0); }\n");
    let outcome = project.run("analyze --tests", 4);
    assert_eq!((outcome.figure("function"), &outcome.json["analysis"]), (Some((3, 3)), &Value::Null));
}

#[test]
fn the_smallest_set_has_the_coverage_that_it_promised() {
    let project = Project::fixture("kill_matrix");
    let whole = project.run("", 0);
    project.run("minimize --keep mutation", 2).says("run `cargo ctxcov analyze` first");
    project.run("report --matrix -", 2).says("need the full kill matrix");
    let command = project.run("minimize", 0).says("2 of 6 tests").stdout.clone();
    project.shell(&command);
    let part = project.run(command.strip_prefix("cargo test ").unwrap(), 0);
    assert_eq!((part.tests().len(), &part.json["criteria"]), (2, &whole.json["criteria"]));
}
