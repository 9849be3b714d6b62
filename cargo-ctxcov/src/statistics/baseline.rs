//! What tests that are picked at random detect. It is computed, and never sampled.

use itertools::Itertools;

/// For each n from 0 to `tests`, the chance that n random tests include one of `killers`.
///
/// That is `1 - C(tests - killers, n) / C(tests, n)`, which stays the same when n and `killers` change places.
pub fn chances(tests: usize, killers: usize) -> impl Iterator<Item = f64> {
    (0..=tests).scan(1.0, move |all_miss, size| {
        let chance = 1.0 - *all_miss;
        *all_miss *= (tests - size).saturating_sub(killers) as f64 / (tests - size) as f64;
        Some(chance)
    })
}

/// For each n from 0 to `tests`, the mean score of n random tests over mutants with these numbers of killers.
pub fn scores(tests: usize, killers: &[usize]) -> Vec<f64> {
    let mut scores = vec![0.0; tests + 1];
    for (alike, each) in killers.iter().sorted_unstable().dedup_with_count() {
        let share = alike as f64 / killers.len() as f64;
        scores.iter_mut().zip(chances(tests, *each)).for_each(|(score, chance)| *score += share * chance);
    }
    scores
}
