//! `--dataflow`: which pairs are recorded, and that no other figure changes.

use crate::common::{Exit, Outcome, Project, array_at, number_at, text_at, value_at};
use serde_json::Value;

/// Fixtures that between them have most forms of code.
const VARIED_FIXTURES: &[&str] = &[
    "false_flows",
    "control_flow",
    "macro_input",
    "old_edition",
    "macro_made_contexts",
    "state_readers",
    "own_allocator",
];

/// Names a pair as `origin > receiver`, by the comments at the ends of their lines.
fn pair_label(source: &str, origin_line: usize, receiver_line: usize) -> String {
    let comment = |number: usize| source.lines().nth(number - 1).unwrap().rsplit("// ").next().unwrap();
    format!("{} > {}", comment(origin_line), comment(receiver_line))
}

/// The pairs that the first test of a saved run hit. A pair is saved as a hit of the receiver's site, with the origin
/// as its context.
fn recorded_pairs(saved_run: &Value, source: &str) -> Vec<String> {
    let mut pairs = Vec::new();
    for hits in array_at(saved_run, "/run/tests/0/hits") {
        let Some(context_index) = hits["contexts"][0].as_u64() else { continue };
        let origin = value_at(saved_run, &format!("/run/contexts/{context_index}"));
        if origin["kind"] == "thread" {
            continue;
        }
        for site_index in array_at(hits, "/sites") {
            let receiver = value_at(saved_run, &format!("/run/sites/{site_index}"));
            pairs.push(pair_label(source, number_at(origin, "/place/line"), number_at(receiver, "/place/line")));
        }
    }
    pairs.sort();
    pairs
}

fn missed_pairs(outcome: &Outcome, source: &str) -> Vec<String> {
    let gaps = array_at(outcome.json(), "/gaps").iter().filter(|gap| gap["criterion"] == "dataflow.constructor");
    gaps.map(|gap| pair_label(source, number_at(gap, "/context_line"), number_at(gap, "/line"))).collect()
}

#[test]
fn no_false_pair_is_recorded() {
    let project = Project::fixture("false_flows");
    let outcome = project.run("--dataflow --save-run ../flows.run");
    assert_eq!(outcome.partly_measured(), [""; 0]);

    let source = project.read("src/lib.rs");
    let recorded = recorded_pairs(&project.read_json("../flows.run"), &source);
    let missed = missed_pairs(&outcome, &source);
    let listing = format!("ran:\n{}\n\nmissed:\n{}", recorded.join("\n"), missed.join("\n"));
    insta::assert_snapshot!(listing);

    project
        .run_expecting("report --fail-under dataflow.constructor=100", Exit::GateMissed)
        .assert_says("the `None` made at line 8 never reached the `let else` at line 18");
    project.run_expecting("report --fail-under dataflow.closure=1", Exit::Usage).assert_says("takes no gate");
}

#[test]
fn the_other_criteria_keep_their_figures_and_ids() {
    let is_dataflow_gap = |gap: &Value| ["expression", "dataflow.constructor"].contains(&text_at(gap, "/criterion"));
    for fixture in VARIED_FIXTURES {
        let project = Project::fixture(fixture);
        let plain = project.run("");
        let dataflow = project.run("--dataflow");
        assert_eq!(dataflow.tests(), plain.tests(), "{fixture}");

        let mut other_gaps = array_at(dataflow.json(), "/gaps").to_vec();
        other_gaps.retain(|gap| !is_dataflow_gap(gap));
        assert_eq!(other_gaps, array_at(plain.json(), "/gaps"), "{fixture}");

        let plain_figures = plain.at("/criteria").as_object().unwrap();
        assert!(!plain_figures.is_empty(), "{fixture}");
        for (criterion, figure) in plain_figures {
            assert_eq!(&dataflow.at("/criteria")[criterion], figure, "{criterion} in {fixture}");
        }

        // Each statement is also an expression goal.
        assert!(!plain.has_goals("expression"), "{fixture}");
        for count in ["covered", "total"] {
            let expressions = number_at(dataflow.json(), &format!("/criteria/expression/{count}"));
            let statements = number_at(plain.json(), &format!("/criteria/statement/{count}"));
            assert!(expressions >= statements, "{count} in {fixture}");
        }
    }
}
