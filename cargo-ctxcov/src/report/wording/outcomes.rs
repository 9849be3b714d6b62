//! The phrases for how the tests went.

use crate::console::count;
use crate::run::{Outcome, Run};
use itertools::Itertools;

/// Such as "3 tests passed" and "1 ignored", each with its outcome. The passed tests are always there, and first.
pub fn outcome_counts(run: &Run) -> Vec<(Outcome, String)> {
    let counts = run.tests.iter().counts_by(|test| test.outcome);
    let passed = counts.get(&Outcome::Passed).copied().unwrap_or(0);
    let mut phrases = vec![(Outcome::Passed, format!("{} passed", count(passed, "test")))];
    for (outcome, words) in [
        (Outcome::Failed, "failed"),
        (Outcome::TimedOut, "timed out"),
        (Outcome::Exited, "exited early"),
        (Outcome::Ignored, "ignored"),
        (Outcome::Excluded, "excluded"),
        (Outcome::NotRun, "not run"),
    ] {
        phrases.extend(counts.get(&outcome).map(|number| (outcome, format!("{number} {words}"))));
    }
    phrases
}
