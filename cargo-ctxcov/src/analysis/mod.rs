//! Relates each criterion to kills, and answers other questions about a run's tests. Nothing here does I/O.

mod advice;
pub mod locate;
pub mod minimize;
mod oracles;
mod pool;
#[cfg(test)]
pub mod tests;

pub use advice::Survival;
pub use pool::Pool;

use crate::criteria::{Criterion, Goal};
use crate::run::Mutant;
use crate::statistics::comparison::{self, Comparison, Evidence, Goals, Share};
use crate::statistics::correlation::{self, Correlation, Suite};
use crate::statistics::then_mutation::{self, ThenMutation};
use crate::statistics::{Matrix, coupling};
use itertools::Itertools;
use oracles::Oracles;
use pool::Tried;
use serde::Serialize;
use std::collections::{BTreeMap, HashSet};

pub struct Analysis<'a> {
    pub pool: &'a Pool<'a>,
    pub seed: u64,
    pub killable: usize,
    pub dominators: usize,
    /// Empty if no mutant is killable.
    pub criteria: BTreeMap<Criterion, Worth>,
    pub oracles: Oracles<'a>,
    /// Each survivor in a function that has a context gap, with the nearest such gap.
    pub survivors_in_gaps: Vec<(&'a Mutant, &'a Goal)>,
}

/// What one criterion is worth.
#[derive(Serialize)]
pub struct Worth {
    pub coupling: f64,
    pub adequate: Comparison,
    pub over_dominators: Comparison,
    /// Over the mutants in the functions that a context criterion applies to, if any is killable.
    pub where_it_applies: Option<Comparison>,
    pub then_mutation: Option<ThenMutation>,
    pub survival: Option<Survival>,
    pub correlation: Vec<Correlation>,
    /// For each random suite: its size, its share of the goals that the pool covers, and its score.
    #[serde(skip)]
    pub suites: Vec<(usize, f64, f64)>,
}

/// The killable mutants, which are the same for every criterion.
struct Faults<'a> {
    mutants: Vec<&'a Tried<'a>>,
    kills: Matrix,
    all: Share,
    dominators: Vec<usize>,
    dominating: Share,
    by_function: Vec<Vec<usize>>,
    suites: Vec<Suite>,
}

impl<'a> Analysis<'a> {
    pub fn of(pool: &'a Pool<'a>, seed: u64) -> Self {
        let faults = Faults::of(pool, seed);
        let criteria = faults
            .iter()
            .flat_map(|faults| pool.criteria().map(move |criterion| (criterion, faults.worth(pool, criterion, seed))));
        Self {
            pool,
            seed,
            killable: pool.killable().count(),
            dominators: faults.as_ref().map_or(0, |faults| faults.dominators.len()),
            criteria: criteria.collect(),
            oracles: Oracles::of(pool, seed),
            survivors_in_gaps: advice::survivors_in_gaps(pool),
        }
    }
}

impl Worth {
    /// The comparison that says most: one that shows help, else one that could have.
    pub fn best(&self) -> &Comparison {
        let has_more_to_say = |local: &&Comparison| local.verdict <= self.adequate.verdict;
        self.where_it_applies.as_ref().filter(has_more_to_say).unwrap_or(&self.adequate)
    }

    pub fn helps(&self) -> bool {
        self.best().verdict == Evidence::Helps
    }
}

impl<'a> Faults<'a> {
    fn of(pool: &'a Pool<'a>, seed: u64) -> Option<Self> {
        let mutants = pool.killable().collect_vec();
        let [kills, reaches] = pool.matrices(&mutants);
        let dominators = coupling::dominators(&kills);
        let by_function = (0..mutants.len())
            .into_group_map_by(|index| (mutants[*index].mutant.place.file, &mutants[*index].mutant.function));
        Some(Self {
            all: Share::new(&kills, 0..mutants.len())?,
            dominating: Share::new(&kills, dominators.iter().copied())?,
            by_function: by_function.into_values().sorted().collect(),
            suites: correlation::suites(&(0..pool.tests.len()).collect_vec(), &kills, &reaches, seed),
            mutants,
            kills,
            dominators,
        })
    }

    fn worth(&self, pool: &Pool, criterion: Criterion, seed: u64) -> Worth {
        let (coverage, kills) = (pool.coverage, &self.kills);
        let (own, plain) = (pool.matrix(criterion), criterion.refines().map(|plain| pool.matrix(plain)));
        let (goals, both) = (Goals { own: &own, plain: plain.as_ref() }, plain.iter().chain([&own]).collect_vec());

        let functions: HashSet<_> =
            pool.goals[&criterion].iter().map(|goal| Some(coverage.function_of(&coverage.goals[*goal]))).collect();
        let in_those = self.mutants.iter().positions(|tried| functions.contains(&tried.function));
        let local = Share::new(kills, in_those).filter(|_| plain.is_some());
        let shares = [&self.all, &self.dominating].into_iter().chain(&local).collect_vec();
        let mut comparisons = comparison::compare(goals, kills, &shares, seed);

        let couplings = both.iter().map(|goals| coupling::couplings(goals, kills)).collect_vec();
        let largest = |mutant: usize| couplings.iter().map(|each| each[mutant]).fold(0.0, f64::max);
        let measures = correlation::measures(&self.suites, &both);
        let coverable: usize = both.iter().map(|goals| goals.weight(0..goals.columns.len())).sum();
        let suites = self.suites.iter().zip(&measures);
        Worth {
            coupling: (0..self.mutants.len()).map(largest).sum::<f64>() / self.mutants.len() as f64,
            adequate: comparisons.remove(0),
            over_dominators: comparisons.remove(0),
            where_it_applies: comparisons.pop(),
            then_mutation: then_mutation::measure(goals, kills, &self.by_function, seed),
            survival: criterion.context_kind().map(|_| Survival::of(pool, criterion)),
            correlation: correlation::correlate(&self.suites, &measures, &self.dominators),
            suites: suites.map(|(suite, measure)| (suite.tests.len(), measure / coverable as f64, suite.raw)).collect(),
        }
    }
}
