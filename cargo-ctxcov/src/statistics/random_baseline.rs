//! The mutation score of tests that are picked at random. It is computed exactly, and never sampled.

use itertools::Itertools;

/// For each n from 0 to `test_count`, the probability that n random tests include one of a mutant's killers.
///
/// That is `1 - C(test_count - killer_count, n) / C(test_count, n)`, which is symmetric in n and `killer_count`.
pub fn kill_probabilities(test_count: usize, killer_count: usize) -> impl Iterator<Item = f64> {
    (0..=test_count).scan(1.0, move |all_miss, size| {
        let probability = 1.0 - *all_miss;
        let remaining = test_count - size;
        *all_miss *= remaining.saturating_sub(killer_count) as f64 / remaining as f64;
        Some(probability)
    })
}

/// For each n from 0 to `test_count`, the expected score of n random tests. `killer_counts` has one entry per mutant.
pub fn scores(test_count: usize, killer_counts: &[usize]) -> Vec<f64> {
    let mut scores = vec![0.0; test_count + 1];
    for (mutant_count, killer_count) in killer_counts.iter().sorted_unstable().dedup_with_count() {
        let weight = mutant_count as f64 / killer_counts.len() as f64;
        for (score, probability) in scores.iter_mut().zip(kill_probabilities(test_count, *killer_count)) {
            *score += weight * probability;
        }
    }
    scores
}
