//! Each format's text for a small saved run. The names of the run's states hold characters that formats must escape.

use super::alerts::Alert;
use super::detail::Detail;
use super::*;
use crate::criteria::Coverage;
use crate::gates::{self, Area, Gate, Verdict};
use crate::run::tests::{saved, saved_with_states, saved_with_survivors};
use crate::run::{Outcome, Run};
use insta::assert_snapshot;

/// What `write` makes of a run that is held to `gate`.
fn render_with_gate(run: &Run, gate: &str, write: impl Fn(&Coverage, &[Verdict], &[Alert]) -> String) -> String {
    samples::render(run, |coverage| {
        let verdicts = gates::judge(&[Gate::parse(Area::Whole, gate).unwrap()], coverage);
        write(coverage, &verdicts, &alerts::all(coverage, &verdicts))
    })
}

/// What `write` makes of the saved run, with a gate that it misses.
fn render(write: impl Fn(&Coverage, &[Verdict], &[Alert]) -> String) -> String {
    render_with_gate(&saved(), "state.function=100", write)
}

#[test]
fn terminal_short_and_full() {
    for (name, detail) in [("terminal_short", Detail::Short), ("terminal_full", Detail::Full)] {
        let text = render(|coverage, verdicts, _| terminal::report(coverage, verdicts, detail));
        assert_snapshot!(name, text);
    }
}

#[test]
fn explanations() {
    let subjects = ["Shape", "Polygon", "Shape::describe", "shapes/src/lib.rs:24", "painter", "lib.rs:4", "Shap"];
    let explain = |coverage: &Coverage, subject| {
        let text = terminal::explain(coverage, subject, Detail::Short).unwrap_or_else(|error| format!("{error}\n"));
        format!("$ {subject}\n{text}")
    };
    assert_snapshot!(render(|coverage, _, _| subjects.map(|subject| explain(coverage, subject)).join("\n")));
}

#[test]
fn lcov_and_cobertura() {
    assert_snapshot!("lcov", render(|coverage, _, _| lcov::write(coverage).unwrap()));
    assert_snapshot!("cobertura", render(|coverage, _, _| cobertura::write(coverage, "/R&D", 0).unwrap()));
}

#[test]
fn junit_keeps_output_as_text() {
    let mut run = saved();
    for test in &mut run.tests {
        test.seconds = 0.5;
    }
    run.tests[0].name = "a<\"b\">&".into();
    run.tests[0].outcome = Outcome::Failed;
    run.tests[0].output = "\u{1b}[1m]]></failure>".into();
    assert_snapshot!(junit::write(&run).unwrap());
}

#[test]
fn formats_for_reviewers() {
    let sarif = render(|coverage, _, alerts| {
        let with_contexts = alerts.iter().filter(|alert| alert.fails_gate || alert.other_place.is_some()).cloned();
        sarif::write(coverage, &with_contexts.collect::<Vec<_>>(), "my repo".into()).unwrap()
    });
    assert_snapshot!("sarif", sarif);
    let annotations =
        render(|coverage, verdicts, alerts| annotations::write(coverage.run, alerts, verdicts, "a,b".into()));
    assert_snapshot!("annotations", annotations);
    assert_snapshot!("markdown", render(|coverage, verdicts, alerts| markdown::write(coverage, alerts, verdicts)));
}

#[test]
fn undetected_mutants_count_against_a_gate_on_the_score() {
    let text = render_with_gate(&samples::with_mutants(), "mutation=90", |coverage, verdicts, alerts| {
        assert!(alerts.iter().all(|alert| alert.fails_gate) && alerts.len() == 3);
        terminal::report(coverage, verdicts, Detail::Short) + &markdown::write(coverage, alerts, &[])
    });
    assert_snapshot!(text);
}

#[test]
fn survivors_and_mutants_by_context_in_each_format() {
    let text = render_with_gate(&saved_with_survivors(), "mutation.context=100", |coverage, verdicts, alerts| {
        let explained = ["free", "is_adult"].map(|name| terminal::explain_mutants_in(coverage, name));
        let failing = alerts.iter().filter(|alert| alert.fails_gate).cloned().collect::<Vec<_>>();
        let sections = [
            terminal::report(coverage, verdicts, Detail::Short),
            explained.join("\n"),
            markdown::write(coverage, &failing, verdicts),
        ];
        sections.join("\n")
    });
    assert_snapshot!(text);
}

#[test]
fn many_alerts_keep_within_each_readers_limits() {
    render(|coverage, verdicts, alerts| {
        let long_alert =
            |index: usize| Alert { message: "<".repeat(999), fails_gate: index.is_multiple_of(2), ..alerts[0].clone() };
        let many: Vec<_> = (0..6000).map(long_alert).collect();
        assert!(markdown::write(coverage, &many, verdicts).len() < 65_536);
        assert_eq!(sarif::write(coverage, &many, "".into()).unwrap().matches("ruleId").count(), 5000);
        let annotations = annotations::write(coverage.run, &many, verdicts, "".into());
        let counts = ["::error", "::warning", "5981 more gaps"].map(|text| annotations.matches(text).count());
        assert_eq!(counts, [10, 10, 1]);
        annotations
    });
}

/// One of its observations has a result that holds HTML, Markdown and an escape of GitHub's.
#[test]
fn a_hunt_in_each_format() {
    type Write<'a> = &'a dyn Fn(&Coverage, &[Verdict], &[Alert]) -> String;
    let run = crate::run::tests::saved_hunt();
    let render = |write: Write| {
        samples::render(&run, |coverage| {
            let verdicts = [gates::judge_findings(coverage)];
            write(coverage, &verdicts, &alerts::all(coverage, &verdicts))
        })
    };
    let in_terminal = render(&|coverage, verdicts, _| terminal::report(coverage, verdicts, Detail::Short));
    assert_snapshot!("hunt_terminal", in_terminal);
    assert_snapshot!(
        "hunt_markdown",
        render(&|coverage, verdicts, alerts| markdown::write(coverage, alerts, verdicts))
    );
    let for_ci = render(&|coverage, verdicts, alerts| {
        let annotations = annotations::write(&run, &alerts[3..], verdicts, "".into());
        annotations + &sarif::write(coverage, &alerts[3..], "".into()).unwrap()
    });
    assert_snapshot!("hunt_annotations_and_sarif", for_ci);
}

#[test]
fn states_transitions_expansions_and_decisions_in_each_report() {
    let run = saved_with_states();
    let terminal = render_with_gate(&run, "state.transition=50", |coverage, verdicts, _| {
        terminal::report(coverage, verdicts, Detail::Full)
    });
    assert_snapshot!("states_in_the_terminal", terminal);
    let markdown = render_with_gate(&run, "state.transition=50", |coverage, verdicts, alerts| {
        markdown::write(coverage, alerts, verdicts)
    });
    assert_snapshot!("states_in_markdown", markdown);
    let explained = samples::render(&run, |coverage| {
        ["Link", "Link::send", "bits"]
            .map(|subject| terminal::explain(coverage, subject, Detail::Short).unwrap())
            .join("\n")
    });
    assert_snapshot!("states_explained", explained);
    assert_snapshot!(
        "attribute",
        samples::render(&run, |coverage| transitions_attribute::write(coverage, None).unwrap())
    );
}

#[test]
fn a_states_name_stays_text_in_a_diagram() {
    let mut run = saved_with_states();
    for ends in run.contexts.iter_mut().filter_map(|context| context.ends.as_mut()) {
        ends.from = "\"])\n```<img>%%".into();
    }
    let diagram = samples::render(&run, |coverage| mermaid::diagram(&run, &machines::Machine::all(coverage)[0]));
    assert!(diagram.contains("([\"#34;#93;)#10;#96;#96;#96;#60;img#62;#37;#37;\"])"), "{diagram}");
}

#[test]
fn what_hunt_noticed_comes_first() {
    let first_heading = |run: &Run| {
        samples::render(run, |coverage| headings::of(coverage, &suggestions::all(coverage, Detail::Short)[0]))
    };
    let mut run = saved_with_states();
    assert!(!first_heading(&run).contains("is_open"));
    run.noticed_by_hunt.insert(("Link::is_open".into(), "Closed".into()));
    assert!(first_heading(&run).contains("is_open"), "{}", first_heading(&run));
}

#[test]
fn a_gap_in_a_long_function_comes_before_more_missed_code_in_a_short_one() {
    let run = samples::with_functions(&[
        ("A::short", 8, 1),
        ("B::fmt", 90, 1),
        ("C::long", 90, 89),
        ("D::one", 1, 0),
        ("D::two", 1, 0),
        ("D::three", 1, 0),
        ("E::alone", 1, 0),
        ("F::middling", 25, 24),
    ]);
    let json = samples::render(&run, |coverage| json::write(coverage, None, &[]).unwrap());
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let listed = json["suggestions"].as_array().unwrap();
    let headings: Vec<_> = listed.iter().map(|each| each["heading"].as_str().unwrap()).collect();
    assert_snapshot!(headings.join("\n"), @r"
    In `C::long`, this statement never ran
    In `D`, `one`, `two` and `three` never ran
    In `F::middling`, this statement never ran
    `E::alone` never ran
    In `B::fmt`, this statement never ran
    In `A::short`, this statement never ran
    ");
    let first_gap = &listed[0]["gaps"][0];
    assert!(json["gaps"].as_array().unwrap().iter().any(|gap| gap["id"] == *first_gap && gap["function"] == "C::long"));
}
