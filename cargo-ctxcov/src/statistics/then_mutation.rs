//! What it adds to go on from an adequate set with mutants as goals.

use super::comparison::Goals;
use super::{Matrix, Purpose, baseline, mean, permutation};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

const TRIALS: usize = 200;

/// Means over the trials. In each, the mutants of half the functions are goals, and only the others are scored.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ThenMutation {
    /// Of the adequate set alone.
    pub score_before: f64,
    pub size: f64,
    pub score: f64,
    pub random_score: f64,
}

/// `functions` lists the mutants of each. Fewer than two cannot be split.
pub fn measure(goals: Goals, kills: &Matrix, functions: &[Vec<usize>], seed: u64) -> Option<ThenMutation> {
    if functions.len() < 2 {
        return None;
    }
    let tests = kills.rows.len();
    let killers = kills.columns.iter().map(|column| column.count_ones(..)).collect_vec();
    let trial = |index| {
        let split = permutation(functions.len(), seed, Purpose::Split, index);
        let scored: FixedBitSet =
            split[..split.len() / 2].iter().flat_map(|function| &functions[*function]).copied().collect();
        let score = |killed: &FixedBitSet| killed.intersection_count(&scored) as f64 / scored.count_ones(..) as f64;

        let order = permutation(tests, seed, Purpose::Order, index);
        let chosen = goals.select(&order, &goals.select_plainly(&order), |test| test);
        let (mut size, mut killed) = (chosen.len(), kills.union(chosen));
        let (score_before, mut no_goals) = (score(&killed), &killed | &scored);
        for row in order.iter().map(|test| &kills.rows[*test]) {
            if !row.is_subset(&no_goals) {
                no_goals.union_with(row);
                killed.union_with(row);
                size += 1;
            }
        }
        let by_killers = baseline::chances(tests, size).collect_vec();
        [score_before, size as f64, score(&killed), mean(scored.ones().map(|mutant| by_killers[killers[mutant]]))]
    };
    let trials: Vec<_> = (0..TRIALS).into_par_iter().map(trial).collect();
    let [score_before, size, score, random_score] =
        std::array::from_fn(|part| mean(trials.iter().map(|trial| trial[part])));
    Some(ThenMutation { score_before, size, score, random_score })
}
