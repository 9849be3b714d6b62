//! Suggests gates for `ctxcov.toml`, on the criteria that the analysis found to help.

use super::evaluation::Evaluation;
use crate::criteria::{Criterion, Figure, Plain};
use crate::run::{ContextKind, Run};
use itertools::Itertools;
use std::collections::BTreeMap;

/// What a further gate must add to the score. A smaller gain can be beyond chance, and still not be worth its tests.
const MIN_GAIN: f64 = 0.01;
/// No other criterion pointed at more real faults. See `docs/study.md`.
const FIRST_GATE: Criterion = Criterion::Plain(Plain::Statement);
/// Their gaps did no better than chance on real faults, so a gain on mutants is no reason for a gate.
const KINDS_NOT_WORTH_A_GATE: [ContextKind; 3] =
    [ContextKind::Implementor, ContextKind::Expansion, ContextKind::Instance];

/// A criterion that helps. `merit` is its score if it has no contexts, and otherwise its gain.
struct Candidate {
    criterion: Criterion,
    merit: f64,
}

/// The criteria to gate on, in the order of reports.
pub fn best_criteria(results: &BTreeMap<Criterion, Evaluation>) -> Vec<Criterion> {
    let helpful = results.iter().filter(|(criterion, evaluation)| evaluation.helps() && !criterion.is_count());
    let candidates = helpful.map(|(&criterion, evaluation)| {
        let merit = if criterion.context_kind().is_none() { evaluation.adequate.score } else { evaluation.best().gain };
        Candidate { criterion, merit }
    });
    choose(&candidates.collect_vec())
}

/// [`FIRST_GATE`], and the best of the plain criteria and of each kind of context if it gains enough. A tie goes to the
/// first candidate.
fn choose(candidates: &[Candidate]) -> Vec<Criterion> {
    let first_gate = candidates.iter().find(|each| each.criterion == FIRST_GATE);
    let mut chosen = Vec::from_iter(first_gate.map(|each| each.criterion));
    for (kind, group) in &candidates.iter().chunk_by(|each| each.criterion.context_kind()) {
        if kind.is_some_and(|kind| KINDS_NOT_WORTH_A_GATE.contains(&kind)) {
            continue;
        }
        let merit_to_beat = first_gate.filter(|_| kind.is_none()).map_or(0.0, |each| each.merit);
        // `min_by` with the order reversed gives a tie to the first criterion. `max_by` would give it to the last.
        let best = group.min_by(|one, other| other.merit.total_cmp(&one.merit));
        chosen.extend(best.filter(|each| each.merit - merit_to_beat >= MIN_GAIN).map(|each| each.criterion));
    }
    chosen.sort();
    chosen
}

/// Lines for `ctxcov.toml`: the settings that give `criteria` their goals, and a gate on each at its present figure.
pub fn settings(run: &Run, criteria: &[Criterion], figures: &BTreeMap<Criterion, Figure>) -> Vec<String> {
    let kinds = criteria.iter().filter_map(|criterion| criterion.context_kind()).collect_vec();
    let mut lines = Vec::new();
    if run.auto_states && kinds.contains(&ContextKind::State) {
        lines.push("auto-states = true".to_owned());
    }
    if run.infer_states && kinds.contains(&ContextKind::State) {
        lines.push("infer-states = true".to_owned());
    }
    if criteria.contains(&Criterion::Mcdc) {
        lines.push("mcdc = true".to_owned());
    }
    if kinds.iter().any(|kind| kind.counts_when_seen()) {
        lines.push("count-seen = true".to_owned());
    }
    if criteria.iter().any(|criterion| criterion.needs_dataflow()) {
        lines.push("dataflow = true".to_owned());
    }
    if !criteria.is_empty() {
        lines.push("[fail-under]".to_owned());
    }
    for criterion in criteria {
        let figure = figures[criterion];
        lines.push(format!("\"{criterion}\" = {}", figure.covered * 100 / figure.total));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gate_beside_statements_must_gain_a_point() {
        let table: [(&[(&str, f64)], &str); 7] = [
            (&[], ""),
            (&[("statement", 0.90), ("branch", 0.905)], "statement"),
            (&[("statement", 0.90), ("branch", 0.93), ("condition", 0.93)], "statement branch"),
            (&[("function", 0.7), ("branch", 0.8)], "branch"),
            (&[("statement", 0.9), ("state.branch", 0.001)], "statement"),
            (&[("statement", 0.9), ("instance.branch", 0.03)], "statement"),
            (&[("statement", 0.9), ("state.function", 0.02), ("state.branch", 0.03)], "statement state.branch"),
        ];
        for (merits, expected) in table {
            let candidate = |&(name, merit)| Candidate { criterion: Criterion::parse(name).unwrap(), merit };
            let chosen = choose(&merits.iter().map(candidate).collect_vec());
            assert_eq!(chosen.iter().join(" "), expected, "{merits:?}");
        }
    }

    #[test]
    fn gates_are_rounded_down_and_come_with_the_settings_that_they_need() {
        let run = Run { auto_states: true, ..Run::default() };
        let figures = Criterion::all().map(|criterion| (criterion, Figure { covered: 2, total: 3 })).collect();
        let lines = |names: &[&str]| {
            let criteria = names.iter().map(|name| Criterion::parse(name).unwrap()).collect_vec();
            settings(&run, &criteria, &figures).join("\n")
        };
        assert_eq!(lines(&[]), "");
        assert_eq!(lines(&["branch"]), "[fail-under]\n\"branch\" = 66");
        insta::assert_snapshot!(lines(&["expression", "state.branch", "thread.statement"]), @r#"
        auto-states = true
        count-seen = true
        dataflow = true
        [fail-under]
        "expression" = 66
        "state.branch" = 66
        "thread.statement" = 66
        "#);
    }
}
