//! Sets that are adequate for a criterion against as many other tests, and whether the difference could be chance.

use super::{Matrix, Purpose, baseline, mean, permutation, selection};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

pub const TRIALS: usize = 1000;
pub const SHUFFLES: usize = 199;
/// A criterion helps if no more shuffles than this gain as much, which chance does once in twenty.
const MOST_SHUFFLES_AS_GOOD: usize = 9;
pub const FEWEST_TESTS: usize = 10;
pub const FEWEST_MUTANTS: usize = 20;
/// Gains that differ by less differ only in rounding.
const NEGLIGIBLE: f64 = 1e-9;

/// The goals of a criterion.
#[derive(Clone, Copy)]
pub struct Goals<'a> {
    pub own: &'a Matrix,
    /// For a context criterion, those of the plain one that it refines.
    pub plain: Option<&'a Matrix>,
}

/// Some of the killable mutants, at least one, to give a score over.
pub struct Share {
    mutants: FixedBitSet,
    count: usize,
    /// By their number, the score of tests picked at random.
    random: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Helps,
    Unproven,
    TooFew,
}

/// Means over the trials. A range holds the middle 95% of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    pub mutants: usize,
    pub size: f64,
    pub size_range: [f64; 2],
    pub score: f64,
    pub score_range: [f64; 2],
    pub random_score: f64,
    /// That of the plain criterion, stacked to the same size.
    pub stacked_score: Option<f64>,
    /// Over the stacked score if there is one, and otherwise over the random one.
    pub gain: f64,
    pub shuffles_as_good: Option<usize>,
    pub verdict: Evidence,
}

impl Share {
    pub fn new(kills: &Matrix, mutants: impl IntoIterator<Item = usize>) -> Option<Self> {
        let mutants: FixedBitSet = mutants.into_iter().collect();
        let killers = mutants.ones().map(|mutant| kills.columns[mutant].count_ones(..)).collect_vec();
        let random = baseline::scores(kills.rows.len(), &killers);
        (!killers.is_empty()).then_some(Self { mutants, count: killers.len(), random })
    }

    fn score(&self, killed: &FixedBitSet) -> f64 {
        killed.intersection_count(&self.mutants) as f64 / self.count as f64
    }
}

impl Goals<'_> {
    /// The tests that are kept when they come in this `order`, and each has the own goals of the test that `donor` gives.
    pub(super) fn select(self, order: &[usize], plainly: &[usize], donor: impl Fn(usize) -> usize) -> Vec<usize> {
        // A test is kept if it is the first to cover some goal, whichever others are kept.
        let own = selection::adequate(order.iter().map(|test| &self.own.rows[donor(*test)]));
        own.iter().merge(plainly).dedup().map(|position| order[*position]).collect()
    }

    /// The positions in `order` that the plain goals keep.
    pub(super) fn select_plainly(self, order: &[usize]) -> Vec<usize> {
        self.plain.map_or_else(Vec::new, |plain| selection::adequate(order.iter().map(|test| &plain.rows[*test])))
    }

    fn stack(self, order: &[usize]) -> Option<Vec<usize>> {
        let plain = self.plain?;
        let positions = selection::stacked(order.iter().map(|test| &plain.rows[*test]));
        Some(positions.into_iter().map(|position| order[position]).collect())
    }
}

/// One comparison for each of `shares`.
pub fn compare(goals: Goals, kills: &Matrix, shares: &[&Share], seed: u64) -> Vec<Comparison> {
    let tests = kills.rows.len();
    let scores = |chosen: &[usize]| {
        let killed = kills.union(chosen.iter().copied());
        shares.iter().map(|share| share.score(&killed)).collect_vec()
    };
    let trial = |index| {
        let order = permutation(tests, seed, Purpose::Order, index);
        let chosen = goals.select(&order, &goals.select_plainly(&order), |test| test);
        (chosen.len(), scores(&chosen), goals.stack(&order).map(|stack| scores(&stack[..chosen.len()])))
    };
    let trials: Vec<_> = (0..TRIALS).into_par_iter().map(trial).collect();
    let sizes = trials.iter().map(|(size, ..)| *size as f64).collect_vec();
    let as_good = (tests >= FEWEST_TESTS).then(|| shuffles_as_good(goals, kills, shares, seed));

    let summary = |(index, share): (usize, &&Share)| {
        let scores = trials.iter().map(|(_, scores, _)| scores[index]).collect_vec();
        let (score, random_score) = (mean(scores.clone()), mean(trials.iter().map(|(size, ..)| share.random[*size])));
        let stacked_score =
            goals.plain.map(|_| mean(trials.iter().flat_map(|(.., stacked)| stacked).map(|stacked| stacked[index])));
        let gain = score - stacked_score.unwrap_or(random_score);
        let shuffles_as_good = as_good.as_ref().filter(|_| share.count >= FEWEST_MUTANTS).map(|counts| counts[index]);
        Comparison {
            mutants: share.count,
            size: mean(sizes.clone()),
            size_range: middle(sizes.clone()),
            score,
            score_range: middle(scores),
            random_score,
            stacked_score,
            gain,
            shuffles_as_good,
            verdict: Evidence::of(gain, shuffles_as_good),
        }
    };
    shares.iter().enumerate().map(summary).collect()
}

impl Evidence {
    pub(super) fn of(gain: f64, shuffles_as_good: Option<usize>) -> Self {
        match shuffles_as_good {
            None => Self::TooFew,
            Some(..=MOST_SHUFFLES_AS_GOOD) if gain > NEGLIGIBLE => Self::Helps,
            Some(_) => Self::Unproven,
        }
    }
}

pub(super) fn middle(mut values: Vec<f64>) -> [f64; 2] {
    values.sort_by(f64::total_cmp);
    let tail = values.len() / 40;
    [values[tail], values[values.len() - 1 - tail]]
}

/// The permutation test is exact with any number of trials, so a large matrix gets few.
pub(super) fn trials_for_a_shuffle(tests: usize, columns: usize) -> usize {
    (128_000_000 / (tests * columns)).clamp(10, 100)
}

/// For each share, how many shuffles of the criterion's own goals among the tests gain as much as it does.
fn shuffles_as_good(goals: Goals, kills: &Matrix, shares: &[&Share], seed: u64) -> Vec<usize> {
    let tests = kills.rows.len();
    let prepare = |index| {
        let order = permutation(tests, seed, Purpose::Order, index);
        let stack = goals.stack(&order);
        let baseline = |share: &&Share| match &stack {
            Some(stack) => scores_by_size(kills, share, stack),
            None => share.random.clone(),
        };
        (goals.select_plainly(&order), shares.iter().map(baseline).collect_vec(), order)
    };
    let count = trials_for_a_shuffle(tests, goals.own.columns.len() + kills.columns.len());
    let trials: Vec<_> = (0..count).into_par_iter().map(prepare).collect();
    let gains = |donors: &[usize]| {
        let mut gains = vec![0.0; shares.len()];
        for (plainly, baselines, order) in &trials {
            let chosen = goals.select(order, plainly, |test| donors[test]);
            let killed = kills.union(chosen.iter().copied());
            for ((gain, share), baseline) in gains.iter_mut().zip(shares).zip(baselines) {
                *gain += share.score(&killed) - baseline[chosen.len()];
            }
        }
        gains
    };
    let real = gains(&(0..tests).collect_vec());
    let shuffled: Vec<_> =
        (0..SHUFFLES).into_par_iter().map(|index| gains(&permutation(tests, seed, Purpose::Shuffle, index))).collect();
    let as_good =
        |(index, real): (usize, f64)| shuffled.iter().filter(|gains| gains[index] + NEGLIGIBLE >= real).count();
    real.into_iter().enumerate().map(as_good).collect()
}

/// For each n, the score of the first n of `tests`.
fn scores_by_size(kills: &Matrix, share: &Share, tests: &[usize]) -> Vec<f64> {
    let scores = tests.iter().scan(kills.no_columns(), |killed, test| {
        killed.union_with(&kills.rows[*test]);
        Some(share.score(killed))
    });
    std::iter::once(0.0).chain(scores).collect()
}
