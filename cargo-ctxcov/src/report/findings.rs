//! The gaps to put before a reviewer, for the formats that have room for only so many.

use super::{leads, wording};
use crate::criteria::{Coverage, Goal};
use crate::gates::Verdict;
use crate::run::{ContextKind, Place};
use itertools::Itertools;
use std::collections::HashSet;

pub struct Finding<'a> {
    pub goal: &'a Goal,
    /// Whether it counts against a gate that was missed.
    pub fails_gate: bool,
    pub message: String,
    /// Of its two places, the one that a reviewer is looking at.
    pub place: Place,
    pub other_place: Option<Place>,
}

/// A missed gate's gaps: first those that none of the others implies.
pub fn of_verdict<'a>(coverage: &'a Coverage, verdict: &Verdict<'a>) -> (Vec<&'a Goal>, Vec<&'a Goal>) {
    let edge = leads::unimplied(coverage, &verdict.gaps);
    let at_edge: HashSet<_> = edge.iter().copied().collect();
    let implied = verdict.gaps.iter().copied().filter(|goal| !at_edge.contains(goal)).collect_vec();
    if edge.is_empty() { (implied, edge) } else { (edge, implied) }
}

/// Those that fail a gate, then the most telling.
pub fn all<'a>(coverage: &'a Coverage, verdicts: &[Verdict<'a>]) -> Vec<Finding<'a>> {
    let failing = verdicts.iter().flat_map(|verdict| of_verdict(coverage, verdict).0).map(|goal| (goal, true));
    let others = leads::leads(coverage, false).into_iter().flat_map(|lead| lead.gaps).map(|goal| (goal, false));
    failing
        .chain(others)
        .unique_by(|(goal, _)| *goal)
        .map(|(goal, fails_gate)| finding(coverage, goal, fails_gate))
        .collect()
}

pub fn finding<'a>(coverage: &Coverage, goal: &'a Goal, fails_gate: bool) -> Finding<'a> {
    let run = coverage.run;
    let (code, context) = (run[goal.site].place, goal.context.and_then(|context| run[context].place));
    let prefers_context = match &coverage.scope.changes {
        Some(changes) => !changes.touches(&run[code.file].path, code.line, code.end_line),
        None => goal.criterion.context_kind() == Some(ContextKind::Implementor),
    };
    let (place, other_place) =
        context.filter(|_| prefers_context).map_or((code, context), |context| (context, Some(code)));
    Finding { goal, fails_gate, message: wording::gap(run, goal), place, other_place }
}
