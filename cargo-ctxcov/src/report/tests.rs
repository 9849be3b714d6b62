use super::*;
use crate::criteria::{Coverage, Scope};
use crate::gates::{self, Area, Gate};
use crate::run::tests::saved;
use crate::run::{Outcome, Run};
use insta::assert_snapshot;

/// The saved run, with a missed gate. Its states are named with every character that a format could trip on.
fn check(run: &Run, write: impl Fn(&Coverage, &[gates::Verdict], &[findings::Finding]) -> String) -> String {
    let scope = Scope::default();
    let coverage = Coverage::new(run, &scope);
    let verdicts = gates::judge(&[Gate::parse(Area::Whole, "state.function=100").unwrap()], &coverage);
    anstream::adapter::strip_str(&write(&coverage, &verdicts, &findings::all(&coverage, &verdicts))).to_string()
}

#[test]
fn terminal_short_and_full() {
    for (name, everything) in [("terminal_short", false), ("terminal_full", true)] {
        assert_snapshot!(
            name,
            check(&saved(), |coverage, verdicts, _| terminal::report(coverage, everything)
                + &terminal::gates(coverage, verdicts, everything))
        );
    }
}

#[test]
fn explanations() {
    let subjects = ["Shape", "Polygon", "Shape::describe", "shapes/src/lib.rs:24", "painter", "lib.rs:4", "Shap"];
    let explain = |coverage: &Coverage, subject| {
        terminal::explain(coverage, subject, false).unwrap_or_else(|error| format!("{error}\n"))
    };
    assert_snapshot!(check(&saved(), |coverage, _, _| subjects
        .map(|subject| format!("$ {subject}\n{}", explain(coverage, subject)))
        .join("\n")));
}

#[test]
fn lcov_and_cobertura() {
    assert_snapshot!("lcov", check(&saved(), |coverage, _, _| lcov::write(coverage).unwrap()));
    assert_snapshot!("cobertura", check(&saved(), |coverage, _, _| cobertura::write(coverage, "/R&D", 0).unwrap()));
}

#[test]
fn junit_keeps_output_as_text() {
    let mut run = saved();
    run.tests.iter_mut().for_each(|test| test.seconds = 0.5);
    (run.tests[0].name, run.tests[0].outcome, run.tests[0].output) =
        ("a<\"b\">&".into(), Outcome::Failed, "\u{1b}[1m]]></failure>".into());
    assert_snapshot!(junit::write(&run).unwrap());
}

#[test]
fn formats_for_reviewers() {
    let run = saved();
    assert_snapshot!(
        "sarif",
        check(&run, |coverage, _, findings| sarif::write(coverage, &findings[..3], "my repo".into()).unwrap())
    );
    assert_snapshot!(
        "annotations",
        check(&run, |_, verdicts, findings| annotations::write(&run, findings, verdicts, "a,b".into()))
    );
    assert_snapshot!(
        "markdown",
        check(&run, |coverage, verdicts, findings| markdown::write(coverage, findings, verdicts))
    );
}

#[test]
fn many_gaps_keep_within_each_readers_limits() {
    let run = saved();
    check(&run, |coverage, verdicts, findings| {
        let long = |index: usize| findings::Finding {
            message: "<".repeat(999),
            fails_gate: index.is_multiple_of(2),
            ..findings[0].clone()
        };
        let many: Vec<_> = (0..6000).map(long).collect();
        assert!(markdown::write(coverage, &many, verdicts).len() < 65_536);
        assert_eq!(sarif::write(coverage, &many, "".into()).unwrap().matches("ruleId").count(), 5000);
        let annotations = annotations::write(&run, &many, verdicts, "".into());
        assert_eq!(
            ["::error", "::warning", "5981 more gaps"].map(|level| annotations.matches(level).count()),
            [10, 10, 1]
        );
        annotations
    });
}
