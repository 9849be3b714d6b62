//! How mutants relate to goals, and to each other.

use super::matrix::Matrix;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;

/// Each mutant's coupling: the share of a goal's tests that kill the mutant, for the goal where that share is highest.
///
/// If three tests cover a goal and two of them kill the mutant, covering that goal kills it with probability 2/3.
pub fn couplings(goals: &Matrix, kills: &Matrix) -> Vec<f64> {
    let test_counts = goals.columns.iter().map(|tests| tests.count_ones(..) as f64).collect_vec();
    let mut fewest_tests_first = (0..test_counts.len()).collect_vec();
    fewest_tests_first.sort_by(|one, other| test_counts[*one].total_cmp(&test_counts[*other]));
    let coupling = |killers: &FixedBitSet| {
        let covered_by_killers = goals.union(killers.ones());
        let killer_count = killers.count_ones(..) as f64;
        let mut best = 0.0_f64;
        for &goal in fewest_tests_first.iter().filter(|goal| covered_by_killers.contains(**goal)) {
            // The share if all killers cover the goal. Later goals have at least as many tests, so none can beat it.
            let upper_bound = (killer_count / test_counts[goal]).min(1.0);
            if best >= upper_bound {
                break;
            }
            best = best.max(goals.columns[goal].intersection_count(killers) as f64 / test_counts[goal]);
        }
        best
    };
    kills.columns.par_iter().map(coupling).collect()
}

/// The mutants that are hardest to kill: tests that kill them all also kill every other mutant. A mutant is left out if
/// its killers include all the killers of a mutant that is kept.
pub fn dominators(kills: &Matrix) -> Vec<usize> {
    let killers = &kills.columns;
    let mut dominators: Vec<usize> = Vec::new();
    for mutant in (0..killers.len()).sorted_by_cached_key(|mutant| killers[*mutant].count_ones(..)) {
        let is_subsumed = dominators.iter().any(|dominator| killers[*dominator].is_subset(&killers[mutant]));
        if !is_subsumed {
            dominators.push(mutant);
        }
    }
    dominators
}
