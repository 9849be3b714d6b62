//! The random order of the mutants, and their division by `--shard`.

use crate::files;
use crate::mutants::Mutant;
use itertools::Itertools;

/// The indices of `mutants`, shuffled by `seed`. Adding a mutant does not change the order of the others.
pub fn random_order(mutants: &[Mutant], seed: u64) -> Vec<usize> {
    (0..mutants.len()).sorted_by_cached_key(|index| files::digest(&format!("{seed} {}", mutants[*index].id))).collect()
}

/// For each of `mutants`, its shard from 1 to `shard_count`, or `None` if its index is not in `sample`.
///
/// Neighbours in the source cost about the same, so assigning them round-robin balances the shards.
/// Mutants that act at compile time need a build each, so they are assigned first, to spread them evenly.
pub fn assign_shards(mutants: &[Mutant], sample: &[usize], shard_count: usize) -> Vec<Option<usize>> {
    let by_cost = sample.iter().copied().sorted_by_key(|index| (!mutants[*index].acts_at_compile_time, *index));
    let mut shards = vec![None; mutants.len()];
    for (index, shard) in by_cost.zip((1..=shard_count).cycle()) {
        shards[index] = Some(shard);
    }
    shards
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::test_data::mutants_of;

    const SIX_MUTANTS: &str =
        "fn a() { x() } fn b() { x() } fn c() { x() } fn d() { x() } fn e() { x() } fn f() { x() }";

    #[test]
    fn the_order_depends_on_the_seed_and_not_on_other_mutants() {
        let mutants = mutants_of(SIX_MUTANTS, "body");
        let mut order = random_order(&mutants, 0);
        assert_eq!(order.iter().copied().sorted().collect_vec(), [0, 1, 2, 3, 4, 5]);
        assert_ne!(order, random_order(&mutants, 1));
        order.retain(|index| *index < 4);
        assert_eq!(order, random_order(&mutants[..4], 0));
    }

    #[test]
    fn mutants_that_need_a_build_go_to_different_shards() {
        let mut mutants = mutants_of(SIX_MUTANTS, "body");
        mutants[2].acts_at_compile_time = true;
        mutants[4].acts_at_compile_time = true;
        assert_eq!(assign_shards(&mutants, &[4, 0, 3, 1, 2], 2), [Some(1), Some(2), Some(1), Some(1), Some(2), None]);
    }
}
