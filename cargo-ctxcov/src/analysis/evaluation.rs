//! Evaluates one criterion against the killable mutants, by every method of `statistics`.

use super::pool::{Pool, PoolMutant};
use super::survivors::{Survival, SurvivorCauses};
use crate::criteria::Criterion;
use crate::statistics::comparison::{self, Comparison, Evidence, MutantSet};
use crate::statistics::correlation::{self, Correlation, Suite};
use crate::statistics::then_mutation::{self, ThenMutation};
use crate::statistics::{Goals, Matrix, coupling};
use itertools::Itertools;
use serde::Serialize;
use std::collections::HashSet;

/// The results for one criterion. The JSON report has them under these names.
#[derive(Serialize)]
pub struct Evaluation {
    /// The mean coupling of the killable mutants. See [`coupling::couplings`].
    pub coupling: f64,
    /// How the criterion's adequate sets compare with other tests, scored over all killable mutants.
    pub adequate: Comparison,
    pub over_dominators: Comparison,
    /// The same comparison, scored over only the mutants in functions that have goals of the criterion. `None` if the
    /// criterion refines no plain one, or if none of those mutants is killable.
    pub where_it_applies: Option<Comparison>,
    pub then_mutation: Option<ThenMutation>,
    /// `None` for a criterion without contexts.
    pub survival: Option<Survival>,
    pub survivors: SurvivorCauses,
    pub correlation: Vec<Correlation>,
    /// For each random suite: its size, its share of the goals that the pool covers, and its score.
    #[serde(skip)]
    pub suites: Vec<(usize, f64, f64)>,
}

impl Evaluation {
    /// `where_it_applies` if its verdict is at least as informative as that of `adequate`, and otherwise `adequate`.
    pub fn best(&self) -> &Comparison {
        match &self.where_it_applies {
            Some(local) if local.verdict <= self.adequate.verdict => local,
            _ => &self.adequate,
        }
    }

    pub fn helps(&self) -> bool {
        self.best().verdict == Evidence::Helps
    }
}

/// Holds what is the same for every criterion. A mutant's index is its position in `killable`.
pub struct Evaluator<'a> {
    pool: &'a Pool<'a>,
    seed: u64,
    killable: Vec<&'a PoolMutant<'a>>,
    kills: Matrix,
    killable_set: MutantSet,
    dominators: Vec<usize>,
    dominator_set: MutantSet,
    mutants_by_function: Vec<Vec<usize>>,
    suites: Vec<Suite>,
}

impl<'a> Evaluator<'a> {
    /// `None` if no mutant is killable.
    pub fn new(pool: &'a Pool<'a>, seed: u64) -> Option<Self> {
        let killable = pool.killable().collect_vec();
        let kills = pool.kill_matrix(&killable);
        let killable_set = MutantSet::new(&kills, 0..killable.len())?;
        let dominators = coupling::dominators(&kills);
        let dominator_set = MutantSet::new(&kills, dominators.iter().copied())?;
        let all_tests = (0..pool.tests.len()).collect_vec();
        let suites = correlation::suites(&all_tests, &kills, &pool.reach_matrix(&killable), seed);
        let mutants_by_function = group_by_function(&killable);
        Some(Self { pool, seed, killable, kills, killable_set, dominators, dominator_set, mutants_by_function, suites })
    }

    pub fn dominator_count(&self) -> usize {
        self.dominators.len()
    }

    pub fn evaluate(&self, criterion: Criterion) -> Evaluation {
        let own = self.pool.goal_matrix(criterion);
        let plain = criterion.refines().map(|plain| self.pool.goal_matrix(plain));
        let goals = Goals { own: &own, plain: plain.as_ref() };
        let goal_matrices = plain.iter().chain([&own]).collect_vec();

        let local_set = if plain.is_some() { self.mutants_where_it_applies(criterion) } else { None };
        let sets = [&self.killable_set, &self.dominator_set].into_iter().chain(&local_set).collect_vec();
        let mut comparisons = comparison::compare(goals, &self.kills, &sets, self.seed);
        let adequate = comparisons.remove(0);
        let over_dominators = comparisons.remove(0);
        let where_it_applies = comparisons.pop();

        let covered_by_suite = correlation::measures(&self.suites, &goal_matrices);
        let covered_by_pool: usize = goal_matrices.iter().map(|matrix| matrix.total_weight()).sum();
        let plot_point =
            |(suite, covered): (&Suite, &f64)| (suite.tests.len(), covered / covered_by_pool as f64, suite.raw_score);
        Evaluation {
            coupling: self.mean_coupling(&goal_matrices),
            adequate,
            over_dominators,
            where_it_applies,
            then_mutation: then_mutation::measure(goals, &self.kills, &self.mutants_by_function, self.seed),
            survival: criterion.context_kind().map(|_| Survival::of(self.pool, criterion)),
            survivors: SurvivorCauses::of(self.pool, criterion),
            correlation: correlation::correlate(&self.suites, &covered_by_suite, &self.dominators),
            suites: self.suites.iter().zip(&covered_by_suite).map(plot_point).collect(),
        }
    }

    /// The killable mutants in the functions that have a goal of `criterion`.
    fn mutants_where_it_applies(&self, criterion: Criterion) -> Option<MutantSet> {
        let functions: HashSet<_> =
            self.pool.goals_of(criterion).map(|goal| self.pool.coverage.function_of(goal)).collect();
        let is_inside = |mutant: &&PoolMutant| mutant.function.is_some_and(|function| functions.contains(&function));
        MutantSet::new(&self.kills, self.killable.iter().positions(is_inside))
    }

    /// The mean over the killable mutants of each one's highest coupling with a goal in any of the matrices.
    fn mean_coupling(&self, goal_matrices: &[&Matrix]) -> f64 {
        let by_matrix = goal_matrices.iter().map(|goals| coupling::couplings(goals, &self.kills)).collect_vec();
        let best = |mutant: usize| by_matrix.iter().map(|couplings| couplings[mutant]).fold(0.0, f64::max);
        (0..self.killable.len()).map(best).sum::<f64>() / self.killable.len() as f64
    }
}

/// The positions in `mutants`, grouped by function. The groups are sorted so that the same seed always splits the
/// functions into the same halves.
fn group_by_function(mutants: &[&PoolMutant]) -> Vec<Vec<usize>> {
    let groups = (0..mutants.len()).into_group_map_by(|index| {
        let mutant = mutants[*index].mutant;
        (mutant.place.file, &mutant.function)
    });
    groups.into_values().sorted().collect()
}
