//! Compares a criterion's adequate sets with other sets of the same size, and tests whether the gain could be chance.
//! An adequate set is a set of tests that covers every goal that the pool covers.

use super::matrix::Matrix;
use super::random::{Purpose, permutation};
use super::random_baseline;
use super::selection::Goals;
use super::summary::{mean, middle_95_percent};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

/// How many adequate sets are selected, each from another order of the tests.
pub const TRIALS: usize = 1000;
/// How many times the permutation test shuffles the goals among the tests.
pub const SHUFFLES: usize = 199;
/// A criterion helps if at most this many shuffles gain as much as it does. That is p ≤ (9 + 1) / (199 + 1) = 0.05.
const MAX_SHUFFLES_AS_GOOD: usize = 9;
/// With fewer tests, the verdict is [`Evidence::TooFew`].
pub const FEWEST_TESTS: usize = 10;
/// With fewer mutants, the verdict is [`Evidence::TooFew`].
pub const FEWEST_MUTANTS: usize = 20;
/// The tolerance for comparing gains. A smaller difference is a rounding error.
const EPSILON: f64 = 1e-9;

/// The killable mutants, or some of them, over which a score is taken. It is never empty.
pub struct MutantSet {
    mutants: FixedBitSet,
    count: usize,
    /// For each n, the expected score of n random tests.
    random_scores: Vec<f64>,
}

/// The verdict on a criterion. The variants go from the most informative to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Helps,
    /// There is no gain, or chance could explain it.
    Unproven,
    /// There are too few tests or mutants to tell.
    TooFew,
}

/// How a criterion's adequate sets score. Sizes and scores are means over the trials, and each range holds the middle
/// 95% of the trials.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// How many mutants the scores are over.
    pub mutants: usize,
    /// The number of tests in an adequate set.
    pub size: f64,
    pub size_range: [f64; 2],
    pub score: f64,
    pub score_range: [f64; 2],
    /// The expected score of the same number of random tests.
    pub random_score: f64,
    /// For a criterion that refines a plain one, the score of the same number of tests chosen by the plain criterion.
    /// They come from one plain adequate set after another, until there are enough.
    pub stacked_score: Option<f64>,
    /// `score - stacked_score`, or `score - random_score` if there is no stacked score.
    pub gain: f64,
    /// How many shuffles gain at least as much as the real goals. `None` if there are too few tests or mutants.
    pub shuffles_as_good: Option<usize>,
    pub verdict: Evidence,
}

/// One adequate set. Each list has a score for each [`MutantSet`].
struct Trial {
    size: usize,
    scores: Vec<f64>,
    stacked_scores: Option<Vec<f64>>,
}

/// The part of a trial that is the same for every shuffle.
struct ShuffleTrial {
    order: Vec<usize>,
    plain_positions: Vec<usize>,
    /// For each [`MutantSet`] and each size, the score to beat: the stacked one, or else the random one.
    baselines: Vec<Vec<f64>>,
}

impl MutantSet {
    /// `mutants` are columns of `kills`. `None` if there are none.
    pub fn new(kills: &Matrix, mutants: impl IntoIterator<Item = usize>) -> Option<Self> {
        let mutants: FixedBitSet = mutants.into_iter().collect();
        let killer_counts = mutants.ones().map(|mutant| kills.columns[mutant].count_ones(..)).collect_vec();
        let random_scores = random_baseline::scores(kills.rows.len(), &killer_counts);
        (!killer_counts.is_empty()).then_some(Self { mutants, count: killer_counts.len(), random_scores })
    }

    fn score(&self, killed: &FixedBitSet) -> f64 {
        killed.intersection_count(&self.mutants) as f64 / self.count as f64
    }

    /// For each n, the score of the first n of `tests`.
    fn prefix_scores(&self, kills: &Matrix, tests: &[usize]) -> Vec<f64> {
        let mut killed = kills.empty_row();
        let mut scores = vec![0.0];
        for test in tests {
            killed.union_with(&kills.rows[*test]);
            scores.push(self.score(&killed));
        }
        scores
    }
}

impl Evidence {
    pub(super) fn of(gain: f64, shuffles_as_good: Option<usize>) -> Self {
        match shuffles_as_good {
            None => Self::TooFew,
            Some(..=MAX_SHUFFLES_AS_GOOD) if gain > EPSILON => Self::Helps,
            Some(_) => Self::Unproven,
        }
    }
}

/// One comparison for each of `sets`. All use the same trials.
pub fn compare(goals: Goals, kills: &Matrix, sets: &[&MutantSet], seed: u64) -> Vec<Comparison> {
    let trials = run_trials(goals, kills, sets, seed);
    let sizes = trials.iter().map(|trial| trial.size as f64).collect_vec();
    let shuffle_counts = (kills.rows.len() >= FEWEST_TESTS).then(|| count_shuffles_as_good(goals, kills, sets, seed));

    let summarize = |(index, set): (usize, &&MutantSet)| {
        let scores = trials.iter().map(|trial| trial.scores[index]).collect_vec();
        let score = mean(scores.iter().copied());
        let random_score = mean(trials.iter().map(|trial| set.random_scores[trial.size]));
        let stacked_scores = trials.iter().flat_map(|trial| &trial.stacked_scores).map(|scores| scores[index]);
        let stacked_score = goals.plain.is_some().then(|| mean(stacked_scores));
        let gain = score - stacked_score.unwrap_or(random_score);
        let has_enough_mutants = set.count >= FEWEST_MUTANTS;
        let shuffles_as_good = shuffle_counts.as_ref().filter(|_| has_enough_mutants).map(|counts| counts[index]);
        Comparison {
            mutants: set.count,
            size: mean(sizes.iter().copied()),
            size_range: middle_95_percent(sizes.clone()),
            score,
            score_range: middle_95_percent(scores),
            random_score,
            stacked_score,
            gain,
            shuffles_as_good,
            verdict: Evidence::of(gain, shuffles_as_good),
        }
    };
    sets.iter().enumerate().map(summarize).collect()
}

fn run_trials(goals: Goals, kills: &Matrix, sets: &[&MutantSet], seed: u64) -> Vec<Trial> {
    let scores_of = |tests: &[usize]| {
        let killed = kills.union(tests.iter().copied());
        sets.iter().map(|set| set.score(&killed)).collect_vec()
    };
    let run_trial = |index| {
        let order = permutation(kills.rows.len(), seed, Purpose::Order, index);
        let adequate_set = goals.adequate_set(&order);
        let size = adequate_set.len();
        let stacked_scores = goals.plain_stack(&order).map(|stack| scores_of(&stack[..size]));
        Trial { size, scores: scores_of(&adequate_set), stacked_scores }
    };
    (0..TRIALS).into_par_iter().map(run_trial).collect()
}

/// How many trials each shuffle gets. A large matrix gets fewer to save time, since the permutation test is exact with
/// any number.
pub(super) fn trials_per_shuffle(test_count: usize, column_count: usize) -> usize {
    const CELLS_PER_SHUFFLE: usize = 128_000_000;
    (CELLS_PER_SHUFFLE / (test_count * column_count)).clamp(10, 100)
}

/// The permutation test, which shuffles the criterion's own goals among the tests. For each of `sets`, this counts the
/// shuffles that gain at least as much as the real goals do.
fn count_shuffles_as_good(goals: Goals, kills: &Matrix, sets: &[&MutantSet], seed: u64) -> Vec<usize> {
    let test_count = kills.rows.len();
    let trials = prepare_shuffle_trials(goals, kills, sets, seed);
    // For each set, the sum of the gains of all trials, if each test has the own goals of `donors[test]`.
    let total_gains = |donors: &[usize]| {
        let mut gains = vec![0.0; sets.len()];
        for trial in &trials {
            let adequate_set = goals.shuffled_adequate_set(&trial.order, &trial.plain_positions, |test| donors[test]);
            let killed = kills.union(adequate_set.iter().copied());
            for ((gain, set), baseline) in gains.iter_mut().zip(sets).zip(&trial.baselines) {
                *gain += set.score(&killed) - baseline[adequate_set.len()];
            }
        }
        gains
    };
    let real_gains = total_gains(&(0..test_count).collect_vec());
    let shuffles = (0..SHUFFLES).into_par_iter().map(|index| permutation(test_count, seed, Purpose::Shuffle, index));
    let shuffled_gains: Vec<_> = shuffles.map(|donors| total_gains(&donors)).collect();
    let count_as_good =
        |set: usize| shuffled_gains.iter().filter(|gains| gains[set] + EPSILON >= real_gains[set]).count();
    (0..sets.len()).map(count_as_good).collect()
}

fn prepare_shuffle_trials(goals: Goals, kills: &Matrix, sets: &[&MutantSet], seed: u64) -> Vec<ShuffleTrial> {
    let test_count = kills.rows.len();
    let prepare = |index| {
        let order = permutation(test_count, seed, Purpose::Order, index);
        let stack = goals.plain_stack(&order);
        let baseline = |set: &&MutantSet| match &stack {
            Some(stack) => set.prefix_scores(kills, stack),
            None => set.random_scores.clone(),
        };
        let baselines = sets.iter().map(baseline).collect();
        ShuffleTrial { plain_positions: goals.plain_positions(&order), baselines, order }
    };
    let trial_count = trials_per_shuffle(test_count, goals.own.columns.len() + kills.columns.len());
    (0..trial_count).into_par_iter().map(prepare).collect()
}
