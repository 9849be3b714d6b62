//! Runs for the tests of every stage, and the tests of this one.

mod combining;
mod queries;
mod saved_format;

use super::{Outcome, Run, Test, store};
use crate::criteria::{Coverage, Scope};

/// The fixture `two_members`, as the first release saved it. Never write it anew.
pub const FORMAT_1: &str = include_str!("../../../testdata/run-format-1.json");

/// A run of coverage on the packages `api` and `shapes`, with the tests `painter` and `square`.
pub fn saved() -> Run {
    store::decode(FORMAT_1).unwrap()
}

/// A run of `mutate` in format 1, with 13 killed mutants, 9 undetected ones and 12 that do not count.
/// Never write it anew.
pub fn saved_mutation() -> Run {
    store::decode(include_str!("../../../testdata/mutation-format-1.json")).unwrap()
}

/// A run of `analyze --dataflow` on the fixture `false_flows`, with a trait and a generic function added.
/// Never write it anew.
pub fn saved_with_flows() -> Run {
    store::decode(include_str!("../../../testdata/run-format-2.json")).unwrap()
}

/// A run of `hunt --lib` on the fixture `broken_laws`, in format 4. Never write it anew.
pub fn saved_hunt() -> Run {
    store::decode(include_str!("../../../testdata/run-format-4.json")).unwrap()
}

/// A run of `--mcdc --infer-states` on the fixture `state_machines`, in format 5. Never write it anew.
pub fn saved_with_states() -> Run {
    store::decode(include_str!("../../../testdata/run-format-5.json")).unwrap()
}

/// A run of `mutate --by-context` on the fixture `checked_contexts`, with some comparisons added, in format 6.
/// Never write it anew.
pub fn saved_with_survivors() -> Run {
    store::decode(include_str!("../../../testdata/run-format-6.json")).unwrap()
}

/// A test that passed in one second, and hit nothing.
pub fn passed_test(suite: &str, name: &str) -> Test {
    Test {
        name: name.to_owned(),
        suite: suite.to_owned(),
        outcome: Outcome::Passed,
        whole_binary: false,
        reused: false,
        pass_condition: None,
        seconds: 1.0,
        output: String::new(),
        hits: Vec::new(),
        assertions: None,
        explorations: Vec::new(),
        transitions: [].into(),
        evaluations: [].into(),
    }
}

/// Without the suggestions, since any release may rank them anew.
fn json_report(run: &Run) -> String {
    let scope = Scope::default();
    let report = crate::report::json::write(&Coverage::new(run, &scope), None, &[]).unwrap();
    let keys = report.split("\n  \"").filter(|key_and_value| !key_and_value.starts_with("suggestions\""));
    keys.collect::<Vec<_>>().join("\n  \"")
}

#[test]
fn format_1_opens_whole() {
    insta::assert_snapshot!(json_report(&saved()));
}

#[test]
fn a_run_of_mutation_in_format_1_opens_whole() {
    insta::assert_snapshot!(json_report(&saved_mutation()));
}

#[test]
fn format_2_opens_whole() {
    let run = saved_with_flows();
    let scope = Scope::default();
    let coverage = Coverage::new(&run, &scope);
    let gap_line =
        |goal| format!("{} {} {}\n", coverage.id(goal), goal.criterion, crate::report::wording::gap(&coverage, goal));
    let gaps: String = coverage.gaps().map(gap_line).collect();
    let matrix = crate::report::matrix::write(&crate::analysis::Pool::of(&coverage)).unwrap();
    insta::assert_snapshot!(gaps + matrix.lines().last().unwrap());
}

/// A run of `analyze --verify 4` on a small crate whose macro writes one method for two types. Never write it anew.
#[test]
fn format_3_opens_whole() {
    let run = store::decode(include_str!("../../../testdata/run-format-3.json")).unwrap();
    insta::assert_snapshot!(json_report(&run));
}

#[test]
fn format_4_opens_whole() {
    let mut report: serde_json::Value = serde_json::from_str(&json_report(&saved_hunt())).unwrap();
    // The other formats' tests show the gaps, which this one has many of.
    report["gaps"] = report["gaps"].as_array().unwrap().len().into();
    insta::assert_snapshot!(serde_json::to_string_pretty(&report).unwrap());
}

#[test]
fn format_5_opens_whole() {
    let mut report: serde_json::Value = serde_json::from_str(&json_report(&saved_with_states())).unwrap();
    let is_new = |gap: &serde_json::Value| {
        ["mcdc", "state.transition", "expansion.function"].map(Some).contains(&gap["criterion"].as_str())
    };
    report["gaps"].as_array_mut().unwrap().retain(is_new);
    insta::assert_snapshot!(serde_json::to_string_pretty(&report).unwrap());
}

#[test]
fn format_6_opens_whole() {
    let report: serde_json::Value = serde_json::from_str(&json_report(&saved_with_survivors())).unwrap();
    let mutants = report["mutants"].as_array().unwrap().iter().filter(|mutant| mutant["status"] == "survived");
    let lines = mutants.chain(report["context_mutants"].as_array().unwrap()).map(|each| format!("{each}\n"));
    insta::assert_snapshot!(lines.collect::<String>());
}
