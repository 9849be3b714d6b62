//! Cases with known answers, and helpers for the other tests.

mod manual;
mod properties;

use super::comparison::{Comparison, Evidence, MutantSet, compare};
use super::random::{Purpose, generator, permutation};
use super::summary::mean;
use super::*;
use itertools::Itertools;
use rand::RngExt;

fn matrix(tests: usize, lists: &[Vec<u32>]) -> Matrix {
    Matrix::new(tests, lists.iter().map(Vec::as_slice))
}

fn compare_over_all(own: &Matrix, plain: Option<&Matrix>, kills: &Matrix, seed: u64) -> Comparison {
    let all = MutantSet::new(kills, 0..kills.columns.len()).unwrap();
    compare(Goals { own, plain }, kills, &[&all], seed).remove(0)
}

#[track_caller]
fn assert_close(found: f64, expected: f64, margin: f64) {
    assert!((found - expected).abs() <= margin, "{found} is not {expected}");
}

#[test]
fn the_published_values() {
    assert_close(random_baseline::kill_probabilities(6068, 23).nth(607).unwrap(), 0.911_856, 1e-6);
    assert_close(random_baseline::kill_probabilities(10, 2).nth(3).unwrap(), 8.0 / 15.0, 1e-12);
    for (probability, ceiling) in [(0.5, 0.797_885), (0.1, 0.584_994), (0.911_856, 0.563_983)] {
        assert_close(correlation::ceiling(probability), ceiling, 1e-6);
    }
    for (goal, expected) in [(vec![0], 1.0), (vec![0, 1], 0.5), (vec![2], 0.0)] {
        assert_eq!(coupling::couplings(&matrix(3, &[goal]), &matrix(3, &[vec![0]])), [expected]);
    }
    assert_close(
        correlation::tau_b(&[(1.0, 1.0), (2.0, 3.0), (2.0, 2.0), (3.0, 2.0), (4.0, 4.0)]).unwrap(),
        2.0 / 3.0,
        1e-12,
    );
}

#[test]
fn a_constant_has_no_correlation() {
    assert_eq!(correlation::tau_b(&[(1.0, 1.0), (1.0, 2.0)]), None);
    assert_eq!(correlation::point_biserial(&[(1.0, true), (1.0, false)]), None);
    assert_eq!(correlation::point_biserial(&[(1.0, true), (2.0, true)]), None);
    let found = correlation::point_biserial(&[(1.0, false), (2.0, false), (3.0, false), (6.0, true)]).unwrap();
    assert_close(found.value, (6.0_f64 / 7.0).sqrt(), 1e-12);
}

#[test]
fn strengths_have_their_bounds() {
    assert_eq!(
        [0.29, 0.3, -0.5, 0.8, 0.81].map(correlation::strength),
        ["very weak", "weak", "moderate", "moderate", "strong"]
    );
}

#[test]
fn a_verdict_needs_a_gain_that_few_shuffles_reach() {
    use Evidence::*;
    let verdicts = [(0.1, Some(9)), (0.1, Some(10)), (0.0, Some(0)), (0.1, None)];
    assert_eq!(verdicts.map(|(gain, as_good)| Evidence::of(gain, as_good)), [Helps, Unproven, Unproven, TooFew]);
    assert_eq!(summary::middle_95_percent((1..=1000).rev().map(f64::from).collect()), [26.0, 975.0]);
    let trials = [(10, 10), (2000, 2000), (5000, 70_000)];
    assert_eq!(trials.map(|(tests, columns)| comparison::trials_per_shuffle(tests, columns)), [100, 32, 10]);
}

const TESTS: usize = 30;

/// Lists of one to `max_length` random tests.
fn random_lists(count: usize, max_length: usize, seed: u64) -> Vec<Vec<u32>> {
    let mut random = generator(seed, Purpose::Suite, count);
    let list = |_| (0..random.random_range(1..=max_length)).map(|_| random.random_range(0..TESTS as u32)).collect();
    (0..count).map(list).collect()
}

fn planted_goals() -> Vec<Vec<u32>> {
    random_lists(8, 3, 1)
}

/// For each planted goal, three mutants whose killers are exactly the tests that cover the goal.
fn planted_kills() -> Matrix {
    matrix(TESTS, &[planted_goals(), planted_goals(), planted_goals()].concat())
}

fn unrelated_goals() -> Matrix {
    matrix(TESTS, &random_lists(5, 9, 2))
}

#[test]
fn a_planted_effect_is_found() {
    let goals = planted_goals();
    let kills = planted_kills();
    let unrelated = unrelated_goals();
    for plain in [None, Some(&unrelated)] {
        let found = compare_over_all(&matrix(TESTS, &goals), plain, &kills, 0);
        assert_eq!((found.verdict, found.score, found.shuffles_as_good), (Evidence::Helps, 1.0, Some(0)));
        assert_close(found.gain, 1.0 - found.stacked_score.unwrap_or(found.random_score), 1e-12);
    }
    // If the plain criterion already has the planted goals, unrelated context goals gain nothing.
    let found = compare_over_all(&unrelated, Some(&matrix(TESTS, &goals)), &kills, 0);
    assert_eq!((found.verdict, found.gain, found.shuffles_as_good), (Evidence::Unproven, 0.0, Some(199)));
}

/// The planted goals, shuffled among the tests with each seed: as a plain criterion, and as a context.
fn shuffled(seeds: u64) -> [Vec<Comparison>; 2] {
    let goals = planted_goals();
    let kills = planted_kills();
    let unrelated = unrelated_goals();
    [None, Some(&unrelated)].map(|plain| {
        let compare = |seed: u64| {
            let moved = permutation(TESTS, seed, Purpose::Split, 0);
            let shuffled = goals.iter().map(|list| list.iter().map(|test| moved[*test as usize] as u32).collect());
            compare_over_all(&matrix(TESTS, &shuffled.collect_vec()), plain, &kills, seed)
        };
        (0..seeds).map(compare).collect()
    })
}

#[test]
fn shuffled_goals_rank_in_the_middle_of_the_shuffles() {
    for found in shuffled(12) {
        // The tolerance of 50 is three standard errors of the mean of twelve uniformly distributed ranks.
        assert_close(mean(found.iter().map(|each| each.shuffles_as_good.unwrap() as f64)), 99.5, 50.0);
    }
}

#[test]
#[ignore = "slow without --release"]
fn shuffled_goals_seem_to_help_once_in_twenty() {
    let claims = shuffled(1000).map(|found| found.iter().filter(|each| each.verdict == Evidence::Helps).count());
    println!("{claims:?} of 1000");
    assert!(claims.iter().all(|claims| *claims <= 70));
}

#[test]
fn few_tests_or_mutants_tell_nothing() {
    let verdict = |tests, mutants| {
        compare_over_all(&matrix(tests, &[vec![0]]), None, &matrix(tests, &vec![vec![0]; mutants]), 0).verdict
    };
    assert_eq!(
        [verdict(9, 20), verdict(10, 19), verdict(10, 20)],
        [Evidence::TooFew, Evidence::TooFew, Evidence::Unproven]
    );
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let goals = matrix(TESTS, &random_lists(9, 9, 3));
    let kills = planted_kills();
    let with = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| compare_over_all(&goals, None, &kills, seed))
    };
    assert_eq!(with(1, 7), with(3, 7));
    assert_ne!(with(1, 7), with(1, 8));
}

#[test]
fn mutants_that_are_goals_are_not_scored() {
    let own = matrix(4, &[vec![0]]);
    let kills = matrix(4, &[vec![1], vec![2], vec![1], vec![2]]);
    let measure = |functions: &[Vec<usize>]| {
        let found = then_mutation::measure(Goals { own: &own, plain: None }, &kills, functions, 0)?;
        Some([found.score_before, found.size, found.score, found.random_score])
    };
    assert_eq!(measure(&[vec![0, 2], vec![1, 3]]), Some([0.0, 2.0, 0.0, 0.5]));
    assert_eq!(measure(&[vec![0, 1], vec![2, 3]]), Some([0.0, 3.0, 1.0, 0.75]));
    assert_eq!(measure(&[vec![0, 1, 2, 3]]), None);
}

#[test]
fn kills_as_the_measure_correlate_fully_but_not_once_normalized() {
    let kills = matrix(TESTS, &random_lists(40, 2, 4));
    let suites = correlation::suites(&(0..TESTS).collect_vec(), &kills, &kills, 0);
    let found = correlation::correlate(&suites, &correlation::measures(&suites, &[&kills]), &[0, 1]);
    assert_eq!(
        found.iter().map(|each| (each.size, each.raw, each.normalized, each.point_biserial.is_some())).collect_vec(),
        [(Some(3), Some(1.0), None, true), (Some(10), Some(1.0), None, true), (None, Some(1.0), None, false)]
    );
    assert_close(suites[0].raw_score, kills.union(suites[0].tests.clone()).count_ones(..) as f64 / 40.0, 0.0);

    let everywhere = matrix(TESTS, &vec![(0..TESTS as u32).collect(); 40]);
    let suites = correlation::suites(&(0..10).collect_vec(), &kills, &everywhere, 0);
    let found = correlation::correlate(&suites, &correlation::measures(&suites, &[&kills]), &[]);
    assert_eq!(found.iter().map(|each| each.normalized).collect_vec(), [Some(1.0)]);
}

#[test]
fn a_cover_prefers_gain_over_cost_and_drops_what_became_redundant() {
    let goals = matrix(3, &[vec![0, 2], vec![1, 2]]);
    assert_eq!(set_cover::greedy(&goals, &[1.0, 1.0, 1.9]), [2]);
    assert_eq!(set_cover::greedy(&goals, &[1.0, 1.0, 2.1]), [0, 1]);
    assert_eq!(set_cover::greedy(&goals, &[1.0, 9.0, 2.1]), [2]);
}

#[test]
fn of_two_tests_that_make_each_other_redundant_the_more_costly_goes() {
    let goals = matrix(4, &[vec![0, 1], vec![0, 2], vec![1, 3], vec![2], vec![3]]);
    assert_eq!(set_cover::greedy(&goals, &[1.0, 1.1, 9.0, 8.0]), [0, 2, 3]);
    assert_eq!(set_cover::greedy(&goals, &[1.1, 1.0, 9.0, 8.0]), [1, 2, 3]);
}

#[test]
fn a_test_is_added_only_for_a_mutant_that_is_a_goal_and_still_alive() {
    let own = matrix(3, &[vec![0]]);
    let kills = matrix(3, &[vec![1, 2], vec![1, 2], vec![0, 1], vec![0, 1]]);
    let found = then_mutation::measure(Goals { own: &own, plain: None }, &kills, &[vec![0, 2], vec![1, 3]], 0).unwrap();
    assert_eq!([found.score_before, found.size, found.score], [0.5, 2.0, 1.0]);
}

#[test]
fn a_larger_set_is_no_gain_by_its_size_alone() {
    // Every test kills a mutant of its own, so all sets of one size are as good.
    let kills = matrix(TESTS, &(0..TESTS as u32).map(|test| vec![test]).collect_vec());
    let own = matrix(TESTS, &random_lists(9, 3, 5));
    let plain = matrix(TESTS, &random_lists(9, 3, 6));
    let found = compare_over_all(&own, Some(&plain), &kills, 0);
    assert_eq!((found.gain, found.shuffles_as_good), (0.0, Some(comparison::SHUFFLES)));
}

#[test]
fn a_suite_that_reaches_nothing_has_no_normalized_score() {
    let kills = matrix(TESTS, &[vec![0], vec![1]]);
    let reaches = matrix(TESTS, &[vec![0, 1], vec![0, 1]]);
    let suites = correlation::suites(&(0..10).collect_vec(), &kills, &reaches, 0);
    let found = correlation::correlate(&suites, &correlation::measures(&suites, &[&kills]), &[]);
    assert_eq!(found[0].normalized, Some(1.0));
}
