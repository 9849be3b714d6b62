//! The worked examples in `docs/analysis.md`.

use super::{assert_close, matrix};
use crate::statistics::comparison::{Comparison, Evidence, MutantSet, compare};
use crate::statistics::{Goals, Matrix, correlation, coupling, set_cover, then_mutation};
use itertools::Itertools;

const A: u32 = 0;
const B: u32 = 1;
const C: u32 = 2;
const D: u32 = 3;

/// The manual gives exact means, which 1,000 random trials only come near.
const SAMPLING_ERROR: f64 = 0.02;

fn branches() -> Matrix {
    matrix(4, &[vec![A, B, D], vec![C]])
}

fn state_branches() -> Matrix {
    matrix(4, &[vec![A, D], vec![B]])
}

/// The mutants m1, m2 and m3.
fn kills() -> Matrix {
    matrix(4, &[vec![A, B], vec![B], vec![C]])
}

fn compare_over(goals: Goals, mutants: &[usize]) -> Comparison {
    let set = MutantSet::new(&kills(), mutants.iter().copied()).unwrap();
    compare(goals, &kills(), &[&set], 0).remove(0)
}

#[test]
fn the_plain_criterion() {
    let goals = Goals { own: &branches(), plain: None };
    let found = compare_over(goals, &[0, 1, 2]);
    assert_eq!(found.size, 2.0);
    assert_close(found.score, 2.0 / 3.0, SAMPLING_ERROR);
    assert_close(found.random_score, 11.0 / 18.0, 1e-12);

    assert_eq!(coupling::dominators(&kills()), [1, 2]);
    let over_dominators = compare_over(goals, &[1, 2]);
    assert_close(over_dominators.score, 2.0 / 3.0, SAMPLING_ERROR);
    assert_close(over_dominators.random_score, 0.5, 1e-12);

    assert_eq!(coupling::couplings(&branches(), &kills()), [2.0 / 3.0, 1.0 / 3.0, 1.0]);
}

#[test]
fn the_context_criterion() {
    let goals = Goals { own: &state_branches(), plain: Some(&branches()) };
    let found = compare_over(goals, &[0, 1, 2]);
    assert_eq!([found.size, found.score], [3.0, 1.0]);
    assert_close(found.stacked_score.unwrap(), 8.0 / 9.0, SAMPLING_ERROR);
    assert_close(compare_over(goals, &[0, 1]).gain, 1.0 / 6.0, SAMPLING_ERROR);
}

#[test]
fn the_selections_in_one_order() {
    let goals = Goals { own: &state_branches(), plain: Some(&branches()) };
    let order = [A, D, B, C].map(|test| test as usize);
    assert_eq!(goals.adequate_set(&order), [A, B, C].map(|test| test as usize));
    assert_eq!(goals.plain_stack(&order).unwrap()[..3], [A, C, D].map(|test| test as usize));
}

#[test]
fn the_verdicts() {
    assert_eq!(Evidence::of(0.127, Some(4)), Evidence::Helps);
    assert_eq!(Evidence::of(0.085, Some(34)), Evidence::Unproven);
    assert_eq!(compare_over(Goals { own: &branches(), plain: None }, &[0, 1, 2]).verdict, Evidence::TooFew);
}

#[test]
fn a_shuffle_that_swaps_the_goals_of_b_and_d_always_keeps_d() {
    let goals = Goals { own: &state_branches(), plain: Some(&branches()) };
    let donors = [A, D, C, B];
    let keeps_d = |order: &Vec<usize>| {
        let kept = goals.shuffled_adequate_set(order, &goals.plain_positions(order), |test| donors[test] as usize);
        kept.contains(&(D as usize))
    };
    assert_eq!((0..4).permutations(4).filter(keeps_d).count(), 24);
}

#[test]
fn coverage_then_mutation() {
    let goals = Goals { own: &branches(), plain: None };
    let order = [D, B, C, A].map(|test| test as usize);
    let only_m3 = [2].into_iter().collect();
    let found = then_mutation::trial(goals, &kills(), &[2, 1, 1], &order, &only_m3);
    assert_eq!([found.score_before, found.size, found.score], [1.0, 3.0, 1.0]);
    assert_close(found.random_score, 0.75, 1e-12);
}

#[test]
fn the_correlations() {
    let suites = [[A, B], [A, C], [B, C], [A, D]].map(|suite| suite.map(|test| test as usize));
    let covered = suites.map(|suite| branches().union(suite).count_ones(..) as f64);
    let killed = suites.map(|suite| kills().union(suite));
    let with_kill_counts = covered.iter().zip(&killed).map(|(x, killed)| (*x, killed.count_ones(..) as f64));
    assert_close(correlation::tau_b(&with_kill_counts.collect_vec()).unwrap(), 0.67, 0.005);

    let point_biserial = |mutant| {
        let points = covered.iter().zip(&killed).map(|(x, killed)| (*x, killed.contains(mutant)));
        correlation::point_biserial(&points.collect_vec()).unwrap()
    };
    assert_eq!([point_biserial(1).value, point_biserial(2).value], [0.0, 1.0]);
    assert_close(point_biserial(1).ceiling, 0.80, 0.005);
}

#[test]
fn the_smaller_suites() {
    let seconds = [1.0, 3.0, 1.0, 2.0];
    assert_eq!(set_cover::greedy(&branches(), &seconds), [A as usize, C as usize]);
    assert_eq!(set_cover::greedy(&kills(), &seconds), [B as usize, C as usize]);
}
