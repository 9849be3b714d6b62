//! Checks each quick method against its definition, computed by brute force on small random matrices.

use super::{assert_close, compare_over_all, matrix};
use crate::statistics::summary::mean;
use crate::statistics::{Matrix, coupling, random_baseline, selection, set_cover};
use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;

/// The number of tests. It is small enough to try every order of them.
const TESTS: usize = 5;

/// One to six goals or mutants, each as a list of at least one test.
fn lists() -> impl Strategy<Value = Vec<Vec<u32>>> {
    vec(proptest::sample::subsequence((0..TESTS as u32).collect_vec(), 1..=TESTS), 1..7)
}

fn score(kills: &[Vec<u32>], tests: &[usize]) -> f64 {
    mean(kills.iter().map(|killers| f64::from(killers.iter().any(|test| tests.contains(&(*test as usize))))))
}

fn mean_score_of_all_subsets(kills: &[Vec<u32>], size: usize) -> f64 {
    mean((0..TESTS).combinations(size).map(|tests| score(kills, &tests)))
}

/// Selects an adequate set, then another from the tests that are left, and so on.
fn layers(goals: &[Vec<u32>], order: &[usize]) -> Vec<Vec<usize>> {
    let mut layers = Vec::new();
    let mut left = order.to_vec();
    while !left.is_empty() {
        let mut open_goals = goals.iter().collect_vec();
        let covers_open_goal =
            |test: &mut usize| open_goals.extract_if(.., |tests| tests.contains(&(*test as u32))).count() > 0;
        let layer = left.extract_if(.., covers_open_goal).collect_vec();
        layers.push(if layer.is_empty() { std::mem::take(&mut left) } else { layer });
    }
    layers
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 40, ..crate::seeded() })]

    #[test]
    fn the_random_score_is_the_mean_over_all_subsets(kills in lists()) {
        let killer_counts = kills.iter().map(Vec::len).collect_vec();
        let scores = random_baseline::scores(TESTS, &killer_counts);
        for (size, found) in (0..=TESTS).zip_eq(scores) {
            assert_close(found, mean_score_of_all_subsets(&kills, size), 1e-12);
        }
    }

    #[test]
    fn trials_come_near_the_mean_over_all_orders(own in lists(), plain in lists(), kills in lists()) {
        let found = compare_over_all(&matrix(TESTS, &own), Some(&matrix(TESTS, &plain)), &matrix(TESTS, &kills), 0);
        let all_goals = [own, plain.clone()].concat();
        let orders = (0..TESTS).permutations(TESTS).collect_vec();
        let sets = orders.iter().map(|order| layers(&all_goals, order).remove(0)).collect_vec();
        let stacks = orders.iter().map(|order| layers(&plain, order).concat());
        let stacked_scores = stacks.zip(&sets).map(|(stack, set)| score(&kills, &stack[..set.len()]));
        let random_scores = sets.iter().map(|set| mean_score_of_all_subsets(&kills, set.len()));
        assert_close(found.size, mean(sets.iter().map(|set| set.len() as f64)), 0.1);
        assert_close(found.score, mean(sets.iter().map(|set| score(&kills, set))), 0.05);
        assert_close(found.stacked_score.unwrap(), mean(stacked_scores), 0.05);
        assert_close(found.random_score, mean(random_scores), 0.05);
    }

    #[test]
    fn one_pass_stacks_as_many_would(goals in lists()) {
        let expected = layers(&goals, &(0..TESTS).collect_vec()).concat();
        prop_assert_eq!(selection::stacked(&matrix(TESTS, &goals).rows), expected);
    }

    #[test]
    fn coupling_is_as_defined_and_bounds_the_adequate_score(goals in lists(), kills in lists()) {
        let distinct = Matrix::distinct(TESTS, goals.iter().map(Vec::as_slice));
        let found = coupling::couplings(&distinct, &matrix(TESTS, &kills));
        for (found, killers) in found.iter().zip_eq(&kills) {
            let shares = goals.iter().map(|tests| mean(tests.iter().map(|test| f64::from(killers.contains(test)))));
            assert_close(*found, shares.fold(0.0, f64::max), 1e-12);
        }
        let exact = mean((0..TESTS).permutations(TESTS).map(|order| score(&kills, &layers(&goals, &order)[0])));
        prop_assert!(mean(found) <= exact + 1e-12);
    }

    #[test]
    fn dominators_contain_no_other(kills in lists()) {
        let contains = |one: &Vec<u32>, other: &Vec<u32>| other != one && other.iter().all(|test| one.contains(test));
        let minimal = kills.iter().filter(|one| !kills.iter().any(|other| contains(one, other)));
        let found = coupling::dominators(&matrix(TESTS, &kills)).into_iter().map(|mutant| &kills[mutant]);
        prop_assert_eq!(found.sorted().collect_vec(), minimal.sorted().dedup().collect_vec());
    }

    #[test]
    fn a_cover_is_whole_and_needs_each_test(goals in lists(), costs in vec(1.0..9.0, TESTS)) {
        let distinct = Matrix::distinct(TESTS, goals.iter().map(Vec::as_slice));
        let chosen = set_cover::greedy(&distinct, &costs);
        prop_assert_eq!(distinct.weight(distinct.union(chosen.clone()).ones()), goals.len());
        prop_assert_eq!(distinct.total_weight(), goals.len());
        for dropped in &chosen {
            let others = chosen.iter().copied().filter(|test| test != dropped);
            prop_assert!(!distinct.union(others).is_full());
        }
    }
}
