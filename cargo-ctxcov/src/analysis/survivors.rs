//! Relates undetected mutants to gaps.

use super::pool::{Pool, PoolMutant};
use crate::criteria::{Criterion, Goal};
use crate::run::{Mutant, MutantStatus, Run, SiteKind, Why};
use itertools::Itertools;
use serde::Serialize;
use std::collections::{HashMap, HashSet};

/// Whether more mutants survive in the functions that have a gap of one context criterion than in the others.
///
/// Only functions whose statements and branches all ran are counted, so that no survivor is due to a plain gap.
#[derive(Default, Serialize)]
pub struct Survival {
    pub with_gap: SurvivorCount,
    pub without_gap: SurvivorCount,
}

#[derive(Default, Serialize)]
pub struct SurvivorCount {
    pub undetected: usize,
    pub mutants: usize,
}

impl Survival {
    pub fn of(pool: &Pool, criterion: Criterion) -> Self {
        let coverage = pool.coverage;
        let gaps = pool.goals_of(criterion).filter(|goal| !goal.covered);
        let functions_with_gap: HashSet<_> = gaps.map(|goal| coverage.function_of(goal)).collect();
        let mut survival = Self::default();
        for PoolMutant { mutant, function, .. } in &pool.mutants {
            let Some(function) = function.filter(|function| coverage.is_plainly_full(*function)) else {
                continue;
            };
            let has_gap = functions_with_gap.contains(&function);
            let count = if has_gap { &mut survival.with_gap } else { &mut survival.without_gap };
            count.undetected += usize::from(mutant.verdict.status.is_undetected());
            count.mutants += 1;
        }
        survival
    }
}

/// Why the survivors survived, in the functions that have goals of one criterion.
///
/// Where a function has no gap left, closing gaps of this criterion cannot help, whatever the cause.
#[derive(Default, Serialize)]
pub struct SurvivorCauses {
    pub with_gap: Causes,
    pub without_gap: Causes,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Causes {
    pub never_differs: usize,
    pub unchecked: usize,
    /// Those that are equivalent, or could not be compared.
    pub other: usize,
}

impl SurvivorCauses {
    pub fn of(pool: &Pool, criterion: Criterion) -> Self {
        let mut has_gap_by_function = HashMap::<_, bool>::new();
        for goal in pool.goals_of(criterion) {
            *has_gap_by_function.entry(pool.coverage.function_of(goal)).or_default() |= !goal.covered;
        }
        let mut all = Self::default();
        for survivor in pool.mutants.iter().filter(|each| each.mutant.verdict.status == MutantStatus::Survived) {
            let Some(has_gap) = survivor.function.and_then(|function| has_gap_by_function.get(&function)) else {
                continue;
            };
            let causes = if *has_gap { &mut all.with_gap } else { &mut all.without_gap };
            match survivor.mutant.why().filter(|_| survivor.mutant.equivalence().is_none()) {
                Some(Why::NeverDiffers) => causes.never_differs += 1,
                Some(Why::Unchecked) => causes.unchecked += 1,
                None => causes.other += 1,
            }
        }
        all
    }
}

/// Each survivor in a function that has a context gap, with the nearest such gap. The nearest pairs come first.
///
/// A context gap is a site that ran, but not in some context that it should run in.
pub fn in_context_gaps<'a>(pool: &Pool<'a>) -> Vec<(&'a Mutant, &'a Goal)> {
    let coverage = pool.coverage;
    let run = coverage.run;
    let context_gaps = coverage.gaps().filter(|goal| goal.context.is_some() && coverage.reach.has(goal.site, None));
    let gaps_by_function = context_gaps.into_group_map_by(|goal| coverage.function_of(goal));
    let with_nearest_gap = |survivor: &PoolMutant<'a>| {
        let gaps = gaps_by_function.get(&survivor.function?)?;
        let nearest = gaps.iter().min_by_key(|gap| Distance::between(run, survivor.mutant, gap))?;
        Some((survivor.mutant, *nearest))
    };
    let survivors = pool.mutants.iter().filter(|each| each.mutant.verdict.status == MutantStatus::Survived);
    survivors.filter_map(with_nearest_gap).sorted_by_key(|(mutant, gap)| Distance::between(run, mutant, gap)).collect()
}

/// How far a gap is from a mutant in the same function. The nearest sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    /// The function never ran in the context, so the gap includes the mutant's own line.
    WholeFunction,
    Lines(u32),
}

impl Distance {
    fn between(run: &Run, mutant: &Mutant, gap: &Goal) -> Self {
        let site = &run[gap.site];
        match site.kind {
            SiteKind::Function => Self::WholeFunction,
            _ => Self::Lines(site.place.line.abs_diff(mutant.place.line)),
        }
    }
}
