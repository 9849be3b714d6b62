//! How a measure of random suites, such as their coverage, correlates with the mutants that they kill.

use super::matrix::Matrix;
use super::normal;
use super::random::{Purpose, permutation};
use super::summary::mean;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

const SUITE_SIZES: [usize; 5] = [3, 10, 30, 100, 300];
const SUITES_PER_SIZE: usize = 100;

/// Tests that were drawn at random.
pub struct Suite {
    pub tests: Vec<usize>,
    killed: FixedBitSet,
    /// The share of all mutants that the suite kills.
    pub raw_score: f64,
    /// The mutants that the suite kills, as a share of those that it reaches. `None` if it reaches none.
    normalized_score: Option<f64>,
}

/// The correlations of one measure, over the suites of one size.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Correlation {
    /// `None` for all sizes pooled.
    pub size: Option<usize>,
    /// Kendall's τ-b with the raw score. `None` if either side is constant.
    pub raw: Option<f64>,
    /// Kendall's τ-b with the normalized score. `None` if either side is constant.
    pub normalized: Option<f64>,
    /// The mean over the mutants that some suites kill and some do not. `None` for all sizes pooled.
    pub point_biserial: Option<PointBiserial>,
}

/// The correlation between the measure and whether a suite kills one mutant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PointBiserial {
    pub value: f64,
    /// See [`ceiling`].
    pub ceiling: f64,
}

/// A suite, and its value of the measure.
struct Observation<'a> {
    measure: f64,
    suite: &'a Suite,
}

/// Draws random suites from `pool`, of each size that is smaller than the pool. `kills` must have at least one mutant.
pub fn suites(pool: &[usize], kills: &Matrix, reaches: &Matrix, seed: u64) -> Vec<Suite> {
    let possible_sizes = SUITE_SIZES.into_iter().filter(|size| *size < pool.len());
    let sizes = possible_sizes.flat_map(|size| [size; SUITES_PER_SIZE]).collect_vec();
    let draw = |(index, size): (usize, usize)| {
        let order = permutation(pool.len(), seed, Purpose::Suite, index);
        let tests = order[..size].iter().map(|position| pool[*position]).collect_vec();
        let killed = kills.union(tests.iter().copied());
        let killed_count = killed.count_ones(..) as f64;
        let reached_count = reaches.union(tests.iter().copied()).union_count(&killed);
        Suite {
            tests,
            killed,
            raw_score: killed_count / kills.columns.len() as f64,
            normalized_score: (reached_count > 0).then(|| killed_count / reached_count as f64),
        }
    };
    sizes.into_par_iter().enumerate().map(draw).collect()
}

/// For each suite, how many items its tests cover, summed over `matrices`.
pub fn measures(suites: &[Suite], matrices: &[&Matrix]) -> Vec<f64> {
    let measure = |suite: &Suite| {
        let counts = matrices.iter().map(|matrix| matrix.weight(matrix.union(suite.tests.iter().copied()).ones()));
        counts.sum::<usize>() as f64
    };
    suites.par_iter().map(measure).collect()
}

/// One correlation for each size, and then a pooled one if there are several sizes.
///
/// The point-biserial figure is over `mutants`.
pub fn correlate(suites: &[Suite], measures: &[f64], mutants: &[usize]) -> Vec<Correlation> {
    let all = suites.iter().zip(measures).map(|(suite, &measure)| Observation { measure, suite }).collect_vec();
    let of_one_size = |observations: &[Observation]| Correlation {
        size: Some(observations[0].suite.tests.len()),
        point_biserial: mean_point_biserial(observations, mutants),
        ..rank_correlations(observations)
    };
    let mut correlations = all.chunks(SUITES_PER_SIZE).map(of_one_size).collect_vec();
    if correlations.len() > 1 {
        correlations.push(rank_correlations(&all));
    }
    correlations
}

/// A correlation that has only the two values of τ-b.
fn rank_correlations(observations: &[Observation]) -> Correlation {
    let tau_with = |score: fn(&Suite) -> Option<f64>| {
        let points = observations.iter().filter_map(|each| Some((each.measure, score(each.suite)?)));
        tau_b(&points.collect_vec())
    };
    Correlation {
        size: None,
        raw: tau_with(|suite| Some(suite.raw_score)),
        normalized: tau_with(|suite| suite.normalized_score),
        point_biserial: None,
    }
}

fn mean_point_biserial(observations: &[Observation], mutants: &[usize]) -> Option<PointBiserial> {
    let of_mutant = |mutant: &usize| {
        let points = observations.iter().map(|each| (each.measure, each.suite.killed.contains(*mutant)));
        point_biserial(&points.collect_vec())
    };
    let by_mutant = mutants.iter().filter_map(of_mutant).collect_vec();
    (!by_mutant.is_empty()).then(|| PointBiserial {
        value: mean(by_mutant.iter().map(|each| each.value)),
        ceiling: mean(by_mutant.iter().map(|each| each.ceiling)),
    })
}

/// Kendall's τ-b of points `(x, y)`. `None` if x or y is constant.
pub(super) fn tau_b(points: &[(f64, f64)]) -> Option<f64> {
    let mut concordant_less_discordant = 0;
    let mut untied_in_x = 0;
    let mut untied_in_y = 0;
    for ((x1, y1), (x2, y2)) in points.iter().tuple_combinations() {
        let x_sign = x1.total_cmp(x2) as i64;
        let y_sign = y1.total_cmp(y2) as i64;
        concordant_less_discordant += x_sign * y_sign;
        untied_in_x += x_sign.abs();
        untied_in_y += y_sign.abs();
    }
    let scale = ((untied_in_x * untied_in_y) as f64).sqrt();
    (scale > 0.0).then(|| concordant_less_discordant as f64 / scale)
}

/// Pearson's correlation of points `(x, y)`, with y as 0 or 1. `None` if x or y is constant.
pub(super) fn point_biserial(points: &[(f64, bool)]) -> Option<PointBiserial> {
    if points.iter().map(|(x, _)| x).all_equal() || points.iter().map(|(_, y)| y).all_equal() {
        return None;
    }
    let mean_x = mean(points.iter().map(|(x, _)| *x));
    let mean_y = mean(points.iter().map(|(_, y)| f64::from(*y)));
    let variance_x = mean(points.iter().map(|(x, _)| (x - mean_x).powi(2)));
    let covariance = mean(points.iter().map(|(x, y)| (x - mean_x) * f64::from(*y)));
    let value = covariance / (variance_x * mean_y * (1.0 - mean_y)).sqrt();
    Some(PointBiserial { value, ceiling: ceiling(mean_y) })
}

/// The largest point-biserial correlation that a normal variable can have with an event of this probability.
pub(super) fn ceiling(probability: f64) -> f64 {
    let threshold = normal::absolute_quantile(probability);
    normal::density(threshold) / (probability * (1.0 - probability)).sqrt()
}

/// The word that reports put beside a value of τ-b.
pub fn strength(tau: f64) -> &'static str {
    match tau.abs() {
        ..0.3 => "very weak",
        ..0.5 => "weak",
        ..=0.8 => "moderate",
        _ => "strong",
    }
}
