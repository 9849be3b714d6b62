//! What to do about the results: the gates to set, and the survivors that a gap explains.

use super::{Analysis, Pool};
use crate::criteria::{Criterion, Figure, Goal};
use crate::run::{ContextKind, Mutant, MutantStatus, SiteKind};
use itertools::Itertools;
use serde::Serialize;
use std::collections::HashSet;

/// Among the functions whose statements and branches all ran: the mutants of those with a gap of one criterion, and
/// of the others.
#[derive(Default, Serialize)]
pub struct Survival {
    pub with_gap: Survivors,
    pub without_gap: Survivors,
}

#[derive(Default, Serialize)]
pub struct Survivors {
    pub undetected: usize,
    pub mutants: usize,
}

impl Survival {
    pub fn of(pool: &Pool, criterion: Criterion) -> Self {
        let (coverage, mut survival) = (pool.coverage, Self::default());
        let gaps = pool.goals[&criterion].iter().map(|goal| &coverage.goals[*goal]).filter(|goal| !goal.covered);
        let with_gap: HashSet<_> = gaps.map(|goal| coverage.function_of(goal)).collect();
        for tried in &pool.mutants {
            let Some(function) = tried.function.filter(|function| coverage.is_plainly_full(*function)) else {
                continue;
            };
            let side = if with_gap.contains(&function) { &mut survival.with_gap } else { &mut survival.without_gap };
            side.undetected += usize::from(tried.mutant.verdict.status.is_undetected());
            side.mutants += 1;
        }
        survival
    }
}

/// Those whose whole function missed a context come first, and then those whose own line did.
pub fn survivors_in_gaps<'a>(pool: &Pool<'a>) -> Vec<(&'a Mutant, &'a Goal)> {
    let (coverage, run) = (pool.coverage, pool.coverage.run);
    let gaps = coverage.gaps().filter(|goal| goal.context.is_some() && coverage.reach.has(goal.site, None));
    let gaps = gaps.into_group_map_by(|goal| coverage.function_of(goal));
    let distance = |mutant: &Mutant, goal: &Goal| {
        let site = &run[goal.site];
        (site.kind != SiteKind::Function).then(|| site.place.line.abs_diff(mutant.place.line))
    };
    let survivors = pool.mutants.iter().filter(|tried| tried.mutant.verdict.status == MutantStatus::Survived);
    let paired = survivors.filter_map(|tried| {
        Some((tried.mutant, *gaps.get(&tried.function?)?.iter().min_by_key(|goal| distance(tried.mutant, goal))?))
    });
    paired.sorted_by_key(|(mutant, goal)| distance(mutant, goal)).collect()
}

impl Analysis<'_> {
    /// Of the plain criteria that help, the one whose sets kill most; of each kind of context, the one that gains most.
    fn supported(&self) -> Vec<(Criterion, Figure)> {
        let figures = self.pool.coverage.figures();
        let helpful = self.criteria.iter().filter(|(criterion, worth)| worth.helps() && !criterion.is_count());
        let by_kind = helpful.chunk_by(|(criterion, _)| criterion.context_kind());
        let best = by_kind.into_iter().filter_map(|(kind, alike)| {
            let merit = |worth: &super::Worth| if kind.is_none() { worth.adequate.score } else { worth.best().gain };
            alike.min_by(|(_, one), (_, other)| merit(other).total_cmp(&merit(one)))
        });
        best.map(|(criterion, _)| (*criterion, figures[criterion])).collect()
    }

    /// Lines for `ctxcov.toml` that hold those criteria at today's figures. None if no criterion helps.
    pub fn gate(&self) -> Vec<String> {
        let (run, supported) = (self.pool.coverage.run, self.supported());
        let kinds = supported.iter().filter_map(|(criterion, _)| criterion.context_kind()).collect_vec();
        let counts_seen =
            |kind: &ContextKind| matches!(kind, ContextKind::Thread | ContextKind::User | ContextKind::Instance);
        let heading = [
            ("auto-states = true", run.auto_states && kinds.contains(&ContextKind::State)),
            ("count-seen = true", kinds.iter().any(counts_seen)),
            ("dataflow = true", supported.iter().any(|(criterion, _)| criterion.needs_dataflow())),
            ("[fail-under]", !supported.is_empty()),
        ];
        let gates = supported
            .iter()
            .map(|(criterion, figure)| format!("\"{criterion}\" = {}", figure.covered * 100 / figure.total));
        heading.into_iter().filter(|(_, is_needed)| *is_needed).map(|(line, _)| line.to_owned()).chain(gates).collect()
    }
}
