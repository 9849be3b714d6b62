//! Goals covered over goals in all.

use super::{Criterion, Goal};
use itertools::Itertools;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Figure {
    pub covered: usize,
    pub total: usize,
}

impl Figure {
    pub fn add(&mut self, is_covered: bool) {
        self.covered += usize::from(is_covered);
        self.total += 1;
    }

    pub fn is_full(self) -> bool {
        self.covered == self.total
    }

    pub fn share(self) -> f64 {
        self.covered as f64 / self.total as f64
    }

    /// Wilson's 95% interval, in percent, for the share in the whole that these are a sample of.
    pub fn interval(self) -> Option<[f64; 2]> {
        const Z: f64 = 1.959_964;
        let (hits, size) = (self.covered as f64, self.total as f64);
        let half = Z * (hits * (size - hits) / size + Z * Z / 4.0).sqrt();
        (self.total > 0)
            .then(|| [-half, half].map(|half| (100.0 * (hits + Z * Z / 2.0 + half) / (size + Z * Z)).clamp(0.0, 100.0)))
    }

    /// Rounded down, so that only a full figure shows as 100%.
    pub fn percent(self) -> String {
        let tenths = (self.covered * 1000).checked_div(self.total).unwrap_or(0);
        format!("{}.{}%", tenths / 10, tenths % 10)
    }
}

impl FromIterator<bool> for Figure {
    fn from_iter<I: IntoIterator<Item = bool>>(goals: I) -> Self {
        let mut figure = Self::default();
        goals.into_iter().for_each(|is_covered| figure.add(is_covered));
        figure
    }
}

pub fn by_criterion(goals: &[Goal]) -> BTreeMap<Criterion, Figure> {
    let mut figures = BTreeMap::<_, Figure>::new();
    goals.iter().for_each(|goal| figures.entry(goal.criterion).or_default().add(goal.covered));
    figures
}

/// The mutants detected, over those that count.
pub fn mutation_score<'a>(mutants: impl IntoIterator<Item = &'a crate::run::Mutant>) -> Figure {
    mutants
        .into_iter()
        .map(|mutant| mutant.verdict.status)
        .filter(|status| status.is_scored())
        .map(|status| status.is_detected())
        .collect()
}

/// Of the operators with a mutant that counts, those with most undetected ones first.
pub fn scores_by_operator<'a>(mutants: &[&'a crate::run::Mutant]) -> Vec<(&'a str, Figure)> {
    let by_operator = mutants.iter().copied().into_group_map_by(|mutant| mutant.operator.as_str());
    let scores = by_operator.into_iter().map(|(operator, own)| (operator, mutation_score(own)));
    scores
        .filter(|(_, score)| score.total > 0)
        .sorted_by_key(|(operator, score)| (std::cmp::Reverse(score.total - score.covered), *operator))
        .collect()
}
