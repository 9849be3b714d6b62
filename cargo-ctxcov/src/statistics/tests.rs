use super::comparison::{Comparison, Evidence, Goals, Share, compare};
use super::*;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use proptest::prelude::*;
use rand::RngExt;

fn matrix(tests: usize, lists: &[Vec<u32>]) -> Matrix {
    Matrix::new(tests, lists.iter().map(Vec::as_slice))
}

fn over_all(own: &Matrix, plain: Option<&Matrix>, kills: &Matrix, seed: u64) -> Comparison {
    let all = Share::new(kills, 0..kills.columns.len()).unwrap();
    compare(Goals { own, plain }, kills, &[&all], seed).remove(0)
}

#[track_caller]
fn close(found: f64, expected: f64, margin: f64) {
    assert!((found - expected).abs() <= margin, "{found} is not {expected}");
}

#[test]
fn the_published_values() {
    close(baseline::chances(6068, 23).nth(607).unwrap(), 0.911_856, 1e-6);
    close(baseline::chances(10, 2).nth(3).unwrap(), 8.0 / 15.0, 1e-12);
    for (chance, ceiling) in [(0.5, 0.797_885), (0.1, 0.584_994), (0.911_856, 0.563_983)] {
        close(correlation::ceiling(chance), ceiling, 1e-6);
    }
    for (goal, expected) in [(vec![0], 1.0), (vec![0, 1], 0.5), (vec![2], 0.0)] {
        assert_eq!(coupling::couplings(&matrix(3, &[goal]), &matrix(3, &[vec![0]])), [expected]);
    }
    close(correlation::tau_b(&[(1.0, 1.0), (2.0, 3.0), (2.0, 2.0), (3.0, 2.0), (4.0, 4.0)]).unwrap(), 2.0 / 3.0, 1e-12);
}

#[test]
fn a_constant_has_no_correlation() {
    assert_eq!(correlation::tau_b(&[(1.0, 1.0), (1.0, 2.0)]), None);
    assert_eq!(correlation::point_biserial(&[(1.0, true), (1.0, false)]), None);
    assert_eq!(correlation::point_biserial(&[(1.0, true), (2.0, true)]), None);
    let found = correlation::point_biserial(&[(1.0, false), (2.0, false), (3.0, false), (6.0, true)]).unwrap();
    close(found.value, (6.0_f64 / 7.0).sqrt(), 1e-12);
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
    assert_eq!(comparison::middle((1..=1000).rev().map(f64::from).collect()), [26.0, 975.0]);
    let trials = [(10, 10), (2000, 2000), (5000, 70_000)];
    assert_eq!(trials.map(|(tests, columns)| comparison::trials_for_a_shuffle(tests, columns)), [100, 32, 10]);
}

const TESTS: usize = 30;

/// Lists of one to `most` random tests.
fn random_lists(count: usize, most: usize, seed: u64) -> Vec<Vec<u32>> {
    let mut chance = generator(seed, Purpose::Suite, count);
    let list = |_| (0..chance.random_range(1..=most)).map(|_| chance.random_range(0..TESTS as u32)).collect();
    (0..count).map(list).collect()
}

/// Eight goals, and for each three mutants that its tests kill.
fn planted() -> (Vec<Vec<u32>>, Matrix) {
    let goals = random_lists(8, 3, 1);
    let kills = matrix(TESTS, &[goals.clone(), goals.clone(), goals.clone()].concat());
    (goals, kills)
}

#[test]
fn a_planted_effect_is_found() {
    let ((goals, kills), unrelated) = (planted(), matrix(TESTS, &random_lists(5, 9, 2)));
    for plain in [None, Some(&unrelated)] {
        let found = over_all(&matrix(TESTS, &goals), plain, &kills, 0);
        assert_eq!((found.verdict, found.score, found.shuffles_as_good), (Evidence::Helps, 1.0, Some(0)));
        close(found.gain, 1.0 - found.stacked_score.unwrap_or(found.random_score), 1e-12);
    }
    // Beside a plain criterion that already has the effect, other goals add nothing.
    let found = over_all(&unrelated, Some(&matrix(TESTS, &goals)), &kills, 0);
    assert_eq!((found.verdict, found.gain, found.shuffles_as_good), (Evidence::Unproven, 0.0, Some(199)));
}

/// The planted goals, shuffled among the tests with each seed: as a plain criterion, and as a context.
fn shuffled(seeds: u64) -> [Vec<Comparison>; 2] {
    let ((goals, kills), unrelated) = (planted(), matrix(TESTS, &random_lists(5, 9, 2)));
    [None, Some(&unrelated)].map(|plain| {
        let compare = |seed: u64| {
            let moved = permutation(TESTS, seed, Purpose::Split, 0);
            let shuffled = goals.iter().map(|list| list.iter().map(|test| moved[*test as usize] as u32).collect());
            over_all(&matrix(TESTS, &shuffled.collect_vec()), plain, &kills, seed)
        };
        (0..seeds).map(compare).collect()
    })
}

#[test]
fn shuffled_goals_rank_in_the_middle_of_the_shuffles() {
    for found in shuffled(12) {
        // Three standard errors of the mean of twelve even ranks.
        close(mean(found.iter().map(|each| each.shuffles_as_good.unwrap() as f64)), 99.5, 50.0);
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
    let verdict =
        |tests, mutants| over_all(&matrix(tests, &[vec![0]]), None, &matrix(tests, &vec![vec![0]; mutants]), 0).verdict;
    assert_eq!(
        [verdict(9, 20), verdict(10, 19), verdict(10, 20)],
        [Evidence::TooFew, Evidence::TooFew, Evidence::Unproven]
    );
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let (goals, kills) = (matrix(TESTS, &random_lists(9, 9, 3)), planted().1);
    let with = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| over_all(&goals, None, &kills, seed))
    };
    assert_eq!(with(1, 7), with(3, 7));
    assert_ne!(with(1, 7), with(1, 8));
}

#[test]
fn mutants_that_are_goals_are_not_scored() {
    let (own, kills) = (matrix(4, &[vec![0]]), matrix(4, &[vec![1], vec![2], vec![1], vec![2]]));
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
    close(suites[0].raw, kills.union(suites[0].tests.clone()).count_ones(..) as f64 / 40.0, 0.0);

    let everywhere = matrix(TESTS, &vec![(0..TESTS as u32).collect(); 40]);
    let suites = correlation::suites(&(0..10).collect_vec(), &kills, &everywhere, 0);
    let found = correlation::correlate(&suites, &correlation::measures(&suites, &[&kills]), &[]);
    assert_eq!(found.iter().map(|each| each.normalized).collect_vec(), [Some(1.0)]);
}

#[test]
fn a_cover_prefers_gain_over_cost_and_drops_what_became_redundant() {
    let goals = matrix(3, &[vec![0, 2], vec![1, 2]]);
    assert_eq!(cover::greedy(&goals, &[1.0, 1.0, 1.9]), [2]);
    assert_eq!(cover::greedy(&goals, &[1.0, 1.0, 2.1]), [0, 1]);
    assert_eq!(cover::greedy(&goals, &[1.0, 9.0, 2.1]), [2]);
}

#[test]
fn of_two_tests_that_make_each_other_redundant_the_dearer_goes() {
    let goals = matrix(4, &[vec![0, 1], vec![0, 2], vec![1, 3], vec![2], vec![3]]);
    assert_eq!(cover::greedy(&goals, &[1.0, 1.1, 9.0, 8.0]), [0, 2, 3]);
    assert_eq!(cover::greedy(&goals, &[1.1, 1.0, 9.0, 8.0]), [1, 2, 3]);
}

#[test]
fn a_test_is_added_only_for_a_mutant_that_is_a_goal_and_still_alive() {
    let (own, kills) = (matrix(3, &[vec![0]]), matrix(3, &[vec![1, 2], vec![1, 2], vec![0, 1], vec![0, 1]]));
    let found = then_mutation::measure(Goals { own: &own, plain: None }, &kills, &[vec![0, 2], vec![1, 3]], 0).unwrap();
    assert_eq!([found.score_before, found.size, found.score], [0.5, 2.0, 1.0]);
}

#[test]
fn a_larger_set_is_no_gain_by_its_size_alone() {
    // Every test kills a mutant of its own, so all sets of one size are as good.
    let kills = matrix(TESTS, &(0..TESTS as u32).map(|test| vec![test]).collect_vec());
    let [own, plain] = [5, 6].map(|seed| matrix(TESTS, &random_lists(9, 3, seed)));
    let found = over_all(&own, Some(&plain), &kills, 0);
    assert_eq!((found.gain, found.shuffles_as_good), (0.0, Some(comparison::SHUFFLES)));
}

#[test]
fn a_suite_that_reaches_nothing_has_no_normalized_score() {
    let (kills, reaches) = (matrix(TESTS, &[vec![0], vec![1]]), matrix(TESTS, &[vec![0, 1], vec![0, 1]]));
    let suites = correlation::suites(&(0..10).collect_vec(), &kills, &reaches, 0);
    let found = correlation::correlate(&suites, &correlation::measures(&suites, &[&kills]), &[]);
    assert_eq!(found[0].normalized, Some(1.0));
}

const FEW: usize = 5;

fn lists() -> impl Strategy<Value = Vec<Vec<u32>>> {
    proptest::collection::vec(proptest::sample::subsequence((0..FEW as u32).collect_vec(), 1..=FEW), 1..7)
}

fn score(kills: &[Vec<u32>], tests: &[usize]) -> f64 {
    mean(kills.iter().map(|killers| f64::from(killers.iter().any(|test| tests.contains(&(*test as usize))))))
}

/// Selects as the definition reads: again and again, among the tests that are left.
fn layers(goals: &[Vec<u32>], order: &[usize]) -> Vec<Vec<usize>> {
    let (mut layers, mut left) = (Vec::new(), order.to_vec());
    while !left.is_empty() {
        let mut open = goals.iter().collect_vec();
        let mut is_new = |test: &mut usize| open.extract_if(.., |tests| tests.contains(&(*test as u32))).count() > 0;
        let layer = left.extract_if(.., &mut is_new).collect_vec();
        layers.push(if layer.is_empty() { std::mem::take(&mut left) } else { layer });
    }
    layers
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 40, ..crate::seeded() })]

    #[test]
    fn the_baseline_is_the_mean_over_all_subsets(kills in lists()) {
        for (size, found) in baseline::scores(FEW, &kills.iter().map(Vec::len).collect_vec()).into_iter().enumerate() {
            close(found, mean((0..FEW).combinations(size).map(|tests| score(&kills, &tests))), 1e-12);
        }
    }

    #[test]
    fn trials_come_near_the_mean_over_all_orders(own in lists(), plain in lists(), kills in lists()) {
        let found = over_all(&matrix(FEW, &own), Some(&matrix(FEW, &plain)), &matrix(FEW, &kills), 0);
        let orders = (0..FEW).permutations(FEW).collect_vec();
        let sets = orders.iter().map(|order| layers(&[own.clone(), plain.clone()].concat(), order).remove(0)).collect_vec();
        let stacked = orders.iter().zip(&sets).map(|(order, set)| score(&kills, &layers(&plain, order).concat()[..set.len()]));
        let random = |set: &Vec<usize>| mean((0..FEW).combinations(set.len()).map(|tests| score(&kills, &tests)));
        close(found.size, mean(sets.iter().map(|set| set.len() as f64)), 0.1);
        close(found.score, mean(sets.iter().map(|set| score(&kills, set))), 0.05);
        close(found.stacked_score.unwrap(), mean(stacked), 0.05);
        close(found.random_score, mean(sets.iter().map(random)), 0.05);
    }

    #[test]
    fn one_pass_stacks_as_many_would(goals in lists()) {
        prop_assert_eq!(selection::stacked(&matrix(FEW, &goals).rows), layers(&goals, &(0..FEW).collect_vec()).concat());
    }

    #[test]
    fn coupling_is_as_defined_and_bounds_the_adequate_score(goals in lists(), kills in lists()) {
        let found = coupling::couplings(&Matrix::distinct(FEW, goals.iter().map(Vec::as_slice)), &matrix(FEW, &kills));
        for (found, killers) in found.iter().zip(&kills) {
            let shares = goals.iter().map(|tests| mean(tests.iter().map(|test| f64::from(killers.contains(test)))));
            close(*found, shares.fold(0.0, f64::max), 1e-12);
        }
        let exact = mean((0..FEW).permutations(FEW).map(|order| score(&kills, &layers(&goals, &order)[0])));
        prop_assert!(mean(found) <= exact + 1e-12);
    }

    #[test]
    fn dominators_contain_no_other(kills in lists()) {
        let contains_other = |one: &&Vec<u32>| kills.iter().any(|other| other != *one && other.iter().all(|test| one.contains(test)));
        let expected = kills.iter().filter(|one| !contains_other(one)).sorted().dedup().collect_vec();
        let found = coupling::dominators(&matrix(FEW, &kills)).into_iter().map(|mutant| &kills[mutant]).sorted();
        prop_assert_eq!(found.collect_vec(), expected);
    }

    #[test]
    fn a_cover_is_whole_and_needs_each_test(goals in lists(), costs in proptest::collection::vec(1.0..9.0, FEW)) {
        let distinct = Matrix::distinct(FEW, goals.iter().map(Vec::as_slice));
        let chosen = cover::greedy(&distinct, &costs);
        prop_assert_eq!(distinct.weight(distinct.union(chosen.clone()).ones()), goals.len());
        for without in &chosen {
            prop_assert!(!FixedBitSet::is_full(&distinct.union(chosen.iter().copied().filter(|test| test != without))));
        }
    }
}
