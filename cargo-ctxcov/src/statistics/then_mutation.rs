//! "Coverage, then mutation": what an adequate set gains when it is extended with tests that kill its survivors.

use super::matrix::Matrix;
use super::random::{Purpose, permutation};
use super::random_baseline;
use super::selection::Goals;
use super::summary::mean;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

const TRIALS: usize = 200;

/// The figures of one trial, or their means over all trials.
///
/// A trial holds out the mutants of half the functions. It adds tests to kill the other mutants, and scores only the
/// held-out ones.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ThenMutation {
    /// The score of the adequate set alone.
    pub score_before: f64,
    /// The number of tests in the extended set.
    pub size: f64,
    /// The score of the extended set.
    pub score: f64,
    /// The expected score of `size` random tests.
    pub random_score: f64,
}

/// `None` if there are fewer than two functions, which cannot be split in halves.
pub fn measure(goals: Goals, kills: &Matrix, mutants_by_function: &[Vec<usize>], seed: u64) -> Option<ThenMutation> {
    if mutants_by_function.len() < 2 {
        return None;
    }
    let killer_counts = kills.columns.iter().map(|killers| killers.count_ones(..)).collect_vec();
    let run_trial = |index| {
        let functions = permutation(mutants_by_function.len(), seed, Purpose::Split, index);
        let first_half = &functions[..functions.len() / 2];
        let held_out = first_half.iter().flat_map(|function| &mutants_by_function[*function]).copied().collect();
        let order = permutation(kills.rows.len(), seed, Purpose::Order, index);
        trial(goals, kills, &killer_counts, &order, &held_out)
    };
    let trials: Vec<_> = (0..TRIALS).into_par_iter().map(run_trial).collect();
    Some(ThenMutation {
        score_before: mean(trials.iter().map(|trial| trial.score_before)),
        size: mean(trials.iter().map(|trial| trial.size)),
        score: mean(trials.iter().map(|trial| trial.score)),
        random_score: mean(trials.iter().map(|trial| trial.random_score)),
    })
}

pub(super) fn trial(
    goals: Goals,
    kills: &Matrix,
    killer_counts: &[usize],
    order: &[usize],
    held_out: &FixedBitSet,
) -> ThenMutation {
    let score = |killed: &FixedBitSet| killed.intersection_count(held_out) as f64 / held_out.count_ones(..) as f64;
    let adequate_set = goals.adequate_set(order);
    let mut size = adequate_set.len();
    let mut killed = kills.union(adequate_set);
    let score_before = score(&killed);

    let mut killed_or_held_out = &killed | held_out;
    for row in order.iter().map(|test| &kills.rows[*test]) {
        if !row.is_subset(&killed_or_held_out) {
            killed_or_held_out.union_with(row);
            killed.union_with(row);
            size += 1;
        }
    }

    // The probability is symmetric in the size and the number of killers, so one table serves every mutant.
    let by_killer_count = random_baseline::kill_probabilities(kills.rows.len(), size).collect_vec();
    let random_score = mean(held_out.ones().map(|mutant| by_killer_count[killer_counts[mutant]]));
    ThenMutation { score_before, size: size as f64, score: score(&killed), random_score }
}
