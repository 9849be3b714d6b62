//! How mutants relate to goals, and to each other.

use super::Matrix;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;

/// For each mutant, the largest share of one goal's tests that kill it.
pub fn couplings(goals: &Matrix, kills: &Matrix) -> Vec<f64> {
    let sizes = goals.columns.iter().map(|tests| tests.count_ones(..) as f64).collect_vec();
    let smallest_first = (0..sizes.len()).sorted_by(|one, other| sizes[*one].total_cmp(&sizes[*other])).collect_vec();
    let coupling = |killers: &FixedBitSet| {
        let (touched, count, mut best) = (goals.union(killers.ones()), killers.count_ones(..) as f64, 0.0_f64);
        for &goal in smallest_first.iter().filter(|goal| touched.contains(**goal)) {
            // No later goal can do better, even if all the killers cover it.
            if best >= (count / sizes[goal]).min(1.0) {
                break;
            }
            best = best.max(goals.columns[goal].intersection_count(killers) as f64 / sizes[goal]);
        }
        best
    };
    kills.columns.par_iter().map(coupling).collect()
}

/// One mutant for each distinct set of killers that contains no other.
pub fn dominators(kills: &Matrix) -> Vec<usize> {
    let mut found: Vec<usize> = Vec::new();
    for mutant in (0..kills.columns.len()).sorted_by_cached_key(|mutant| kills.columns[*mutant].count_ones(..)) {
        if !found.iter().any(|smaller| kills.columns[*smaller].is_subset(&kills.columns[mutant])) {
            found.push(mutant);
        }
    }
    found
}
