//! How a measure of random suites goes with their kills.

use super::{Matrix, Purpose, mean, normal, permutation};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

const SIZES: [usize; 5] = [3, 10, 30, 100, 300];
const SUITES_OF_A_SIZE: usize = 100;

pub struct Suite {
    pub tests: Vec<usize>,
    killed: FixedBitSet,
    /// The share of all mutants that it kills.
    pub raw: f64,
    /// The share of those that it reaches, if it reaches any.
    normalized: Option<f64>,
}

/// Kendall's τ-b. It is undefined where either side is constant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Correlation {
    /// Nothing for all sizes pooled.
    pub size: Option<usize>,
    pub raw: Option<f64>,
    pub normalized: Option<f64>,
    pub point_biserial: Option<PointBiserial>,
}

/// Between the measure and the detection of one mutant: means over those that some suites detect and some do not.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PointBiserial {
    pub value: f64,
    pub ceiling: f64,
}

/// Suites of each size that is below the number of tests in the `pool`. There is at least one mutant.
pub fn suites(pool: &[usize], kills: &Matrix, reaches: &Matrix, seed: u64) -> Vec<Suite> {
    let sizes = SIZES.into_iter().filter(|size| *size < pool.len()).flat_map(|size| [size; SUITES_OF_A_SIZE]);
    let draw = |(index, size): (usize, usize)| {
        let order = permutation(pool.len(), seed, Purpose::Suite, index);
        let tests = order[..size].iter().map(|position| pool[*position]).collect_vec();
        let killed = kills.union(tests.iter().copied());
        let (count, reached) =
            (killed.count_ones(..) as f64, reaches.union(tests.iter().copied()).union_count(&killed));
        let normalized = (reached > 0).then(|| count / reached as f64);
        Suite { tests, killed, raw: count / kills.columns.len() as f64, normalized }
    };
    sizes.collect_vec().into_par_iter().enumerate().map(draw).collect()
}

/// For each suite, how many of the things in all `matrices` it has.
pub fn measures(suites: &[Suite], matrices: &[&Matrix]) -> Vec<f64> {
    let measure = |suite: &Suite| {
        matrices.iter().map(|matrix| matrix.weight(matrix.union(suite.tests.iter().copied()).ones())).sum::<usize>()
    };
    suites.par_iter().map(|suite| measure(suite) as f64).collect()
}

/// For each size, and then pooled. The point-biserial figure is over `mutants`.
pub fn correlate(suites: &[Suite], measures: &[f64], mutants: &[usize]) -> Vec<Correlation> {
    let all = measures.iter().copied().zip(suites).collect_vec();
    let of = |size: Option<usize>, suites: &[(f64, &Suite)]| {
        let tau = |effect: fn(&Suite) -> Option<f64>| {
            tau_b(&suites.iter().filter_map(|(measure, suite)| Some((*measure, effect(suite)?))).collect_vec())
        };
        let for_mutant = |mutant: &usize| {
            point_biserial(
                &suites.iter().map(|(measure, suite)| (*measure, suite.killed.contains(*mutant))).collect_vec(),
            )
        };
        let each = mutants.iter().filter(|_| size.is_some()).filter_map(for_mutant).collect_vec();
        let point_biserial = each.first().map(|_| PointBiserial {
            value: mean(each.iter().map(|one| one.value)),
            ceiling: mean(each.iter().map(|one| one.ceiling)),
        });
        Correlation {
            size,
            raw: tau(|suite| Some(suite.raw)),
            normalized: tau(|suite| suite.normalized),
            point_biserial,
        }
    };
    let by_size = all.chunks(SUITES_OF_A_SIZE).map(|suites| of(Some(suites[0].1.tests.len()), suites));
    by_size.chain((all.len() > SUITES_OF_A_SIZE).then(|| of(None, &all))).collect()
}

pub(super) fn tau_b(points: &[(f64, f64)]) -> Option<f64> {
    let sign = |one: f64, other: f64| one.total_cmp(&other) as i64;
    let (mut agreement, mut untied_x, mut untied_y) = (0, 0, 0);
    for (one, other) in points.iter().tuple_combinations() {
        let (x, y) = (sign(one.0, other.0), sign(one.1, other.1));
        agreement += x * y;
        untied_x += x.abs();
        untied_y += y.abs();
    }
    let scale = ((untied_x * untied_y) as f64).sqrt();
    (scale > 0.0).then(|| agreement as f64 / scale)
}

pub(super) fn point_biserial(points: &[(f64, bool)]) -> Option<PointBiserial> {
    if points.iter().map(|(x, _)| x).all_equal() || points.iter().map(|(_, y)| y).all_equal() {
        return None;
    }
    let (centre, share) = (mean(points.iter().map(|(x, _)| *x)), mean(points.iter().map(|(_, y)| f64::from(*y))));
    let variance = mean(points.iter().map(|(x, _)| (x - centre).powi(2)));
    let covariance = mean(points.iter().map(|(x, y)| (x - centre) * f64::from(*y)));
    Some(PointBiserial { value: covariance / (variance * share * (1.0 - share)).sqrt(), ceiling: ceiling(share) })
}

/// The largest point-biserial correlation that a normal variable can have with an event of this chance.
pub(super) fn ceiling(chance: f64) -> f64 {
    let threshold = normal::absolute_quantile(chance);
    normal::density(threshold) / (chance * (1.0 - chance)).sqrt()
}

pub fn strength(tau: f64) -> &'static str {
    match tau.abs() {
        ..0.3 => "very weak",
        ..0.5 => "weak",
        ..=0.8 => "moderate",
        _ => "strong",
    }
}
