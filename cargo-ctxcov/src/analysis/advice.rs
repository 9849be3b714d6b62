//! Suggests gates for `ctxcov.toml`, on the criteria that the analysis found to help.

use super::evaluation::Evaluation;
use crate::criteria::{Criterion, Figure};
use crate::run::{ContextKind, Run};
use itertools::Itertools;
use std::collections::BTreeMap;

/// The best of the criteria that help. Of those without contexts, the best has the highest score. Of those for each
/// kind of context, the best has the highest gain. A tie goes to the first in the order of reports.
pub fn best_criteria(results: &BTreeMap<Criterion, Evaluation>) -> Vec<Criterion> {
    let helpful = results.iter().filter(|(criterion, evaluation)| evaluation.helps() && !criterion.is_count());
    let mut best = Vec::new();
    for (kind, group) in &helpful.chunk_by(|(criterion, _)| criterion.context_kind()) {
        let merit =
            |evaluation: &Evaluation| if kind.is_none() { evaluation.adequate.score } else { evaluation.best().gain };
        // `min_by` with the order reversed gives a tie to the first criterion. `max_by` would give it to the last.
        let winner = group.min_by(|(_, one), (_, other)| merit(other).total_cmp(&merit(one)));
        best.extend(winner.map(|(criterion, _)| *criterion));
    }
    best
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
