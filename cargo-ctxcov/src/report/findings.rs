//! The gaps and survivors to put before a reviewer, for the formats that have room for only so many.

use super::{leads, wording};
use crate::criteria::{Coverage, Goal};
use crate::gates::{MUTATION, Verdict};
use crate::run::{ContextKind, Mutant, MutantStatus, Place};
use itertools::Itertools;
use std::collections::HashSet;

#[derive(Clone)]
pub struct Finding {
    pub id: String,
    /// A criterion's name, or `mutation`.
    pub rule: String,
    /// Whether it counts against a gate that was missed.
    pub fails_gate: bool,
    /// Whether line coverage would not show it.
    pub is_hidden: bool,
    pub message: String,
    /// Of its two places, the one that a reviewer is looking at.
    pub place: Place,
    pub other_place: Option<Place>,
}

/// What counts against a missed gate: first what nothing else of it implies, and then the rest.
pub fn of_verdict<'a>(coverage: &'a Coverage, verdict: &Verdict<'a>) -> (Vec<Finding>, Vec<&'a Goal>) {
    let mut edge = leads::unimplied(coverage, &verdict.gaps);
    let at_edge: HashSet<_> = edge.iter().copied().collect();
    let mut implied = verdict.gaps.iter().copied().filter(|goal| !at_edge.contains(goal)).collect_vec();
    if edge.is_empty() {
        std::mem::swap(&mut edge, &mut implied);
    }
    (
        edge.into_iter()
            .map(|goal| of_gap(coverage, goal, true))
            .chain(verdict.survivors.iter().map(|mutant| of_survivor(mutant, true)))
            .collect(),
        implied,
    )
}

/// Those that fail a gate, then the most telling.
pub fn all<'a>(coverage: &'a Coverage, verdicts: &[Verdict<'a>]) -> Vec<Finding> {
    let failing = verdicts.iter().flat_map(|verdict| of_verdict(coverage, verdict).0);
    let gaps =
        leads::leads(coverage, false).into_iter().flat_map(|lead| lead.gaps).map(|goal| of_gap(coverage, goal, false));
    let undetected = coverage.mutants().filter(|mutant| mutant.verdict.status.is_undetected());
    let survivors = undetected
        .sorted_by_key(|mutant| (mutant.verdict.status, mutant.context_gaps.is_empty()))
        .map(|mutant| of_survivor(mutant, false));
    failing.chain(gaps).chain(survivors).unique_by(|finding| finding.id.clone()).collect()
}

pub fn of_gap(coverage: &Coverage, goal: &Goal, fails_gate: bool) -> Finding {
    let run = coverage.run;
    let (code, context) = (run[goal.site].place, goal.context.and_then(|context| run[context].place));
    let prefers_context = match &coverage.scope.changes {
        Some(changes) => !changes.touches(&run[code.file].path, code.line, code.end_line),
        None => goal.criterion.context_kind() == Some(ContextKind::Implementor),
    };
    let (place, other_place) =
        context.filter(|_| prefers_context).map_or((code, context), |context| (context, Some(code)));
    Finding {
        id: coverage.id(goal),
        rule: goal.criterion.to_string(),
        fails_gate,
        is_hidden: goal.context.is_some(),
        message: wording::gap(run, goal),
        place,
        other_place,
    }
}

fn of_survivor(mutant: &Mutant, fails_gate: bool) -> Finding {
    let is_hidden = mutant.verdict.status == MutantStatus::Survived;
    Finding {
        id: mutant.id.clone(),
        rule: MUTATION.to_owned(),
        fails_gate,
        is_hidden,
        message: wording::survivor(mutant),
        place: mutant.place,
        other_place: None,
    }
}
