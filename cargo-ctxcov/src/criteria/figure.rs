//! Figures: covered goals out of all goals, or detected mutants out of all scored ones.

use super::criterion::Criterion;
use super::goals::Goal;
use crate::run::{Mutant, MutantVerdict};
use itertools::Itertools;
use serde::Serialize;
use std::cmp::Reverse;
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

    /// From 0 to 1. NaN if the total is 0.
    pub fn share(self) -> f64 {
        self.covered as f64 / self.total as f64
    }

    /// Wilson's 95% confidence interval in percent, taking this figure as a sample. `None` if the total is 0.
    pub fn interval(self) -> Option<[f64; 2]> {
        /// The normal distribution's 97.5% quantile.
        const Z: f64 = 1.959_964;
        if self.total == 0 {
            return None;
        }
        let hits = self.covered as f64;
        let size = self.total as f64;
        let centre = hits + Z * Z / 2.0;
        let margin = Z * (hits * (size - hits) / size + Z * Z / 4.0).sqrt();
        let to_percent = |bound: f64| (100.0 * bound / (size + Z * Z)).clamp(0.0, 100.0);
        Some([to_percent(centre - margin), to_percent(centre + margin)])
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
        for is_covered in goals {
            figure.add(is_covered);
        }
        figure
    }
}

pub fn by_criterion(goals: &[Goal]) -> BTreeMap<Criterion, Figure> {
    let mut figures = BTreeMap::<_, Figure>::new();
    for goal in goals {
        figures.entry(goal.criterion).or_default().add(goal.covered);
    }
    figures
}

/// The detected mutants, out of the scored ones.
pub fn mutation_score<'a>(mutants: impl IntoIterator<Item = &'a Mutant>) -> Figure {
    score(mutants.into_iter().map(|mutant| &mutant.verdict))
}

/// As [`mutation_score`], over the verdicts that the mutants have in single contexts.
pub fn context_score<'a>(mutants: impl IntoIterator<Item = &'a Mutant>) -> Figure {
    score(mutants.into_iter().flat_map(|mutant| &mutant.by_context).map(|each| &each.verdict))
}

fn score<'a>(verdicts: impl Iterator<Item = &'a MutantVerdict>) -> Figure {
    let scored = verdicts.map(|verdict| verdict.status).filter(|status| status.is_scored());
    scored.map(|status| status.is_detected()).collect()
}

/// The score of each operator that has a scored mutant. Operators with the most undetected mutants come first.
pub fn scores_by_operator<'a>(mutants: &[&'a Mutant]) -> Vec<(&'a str, Figure)> {
    let by_operator = mutants.iter().copied().into_group_map_by(|mutant| mutant.operator.as_str());
    let scores = by_operator.into_iter().map(|(operator, own)| (operator, mutation_score(own)));
    scores
        .filter(|(_, score)| score.total > 0)
        .sorted_by_key(|(operator, score)| (Reverse(score.total - score.covered), *operator))
        .collect()
}
