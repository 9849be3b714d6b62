//! `locate`: ranks the functions that failing tests ran, by Ochiai's score.

use crate::run::{ContextId, ContextKind, Outcome, Run, SiteId, TEST_ROLE, Test};
use itertools::Itertools;
use std::cmp::Ordering;

/// The most suspicious site of one function.
pub struct Suspect {
    pub site: SiteId,
    /// `None` if no context is more suspicious than the site by itself.
    pub context: Option<ContextId>,
    /// How many failing tests ran the site in the context.
    pub failed: usize,
    /// How many passing tests ran the site in the context.
    pub passed: usize,
    pub score: f64,
}

/// One suspect for each function that a failing test ran. The likeliest comes first.
pub fn suspects(run: &Run) -> Vec<Suspect> {
    let mut suspects = score_all_pairs(run);
    // Within a function, a context is named only if it raises the score, so on a tie the bare site wins.
    let tie_breaker =
        |suspect: &Suspect| (suspect.context.is_some(), run[suspect.site].place, suspect.site, suspect.context);
    suspects.sort_by(|one, other| highest_first(one, other).then_with(|| tie_breaker(one).cmp(&tie_breaker(other))));
    let mut suspects = suspects.into_iter().unique_by(|suspect| run[suspect.site].function).collect_vec();
    // If two functions tie, the suspect that has a context comes first, since it says more about the fault.
    suspects.sort_by(|one, other| highest_first(one, other).then(one.context.is_none().cmp(&other.context.is_none())));
    suspects
}

fn highest_first(one: &Suspect, other: &Suspect) -> Ordering {
    other.score.total_cmp(&one.score)
}

/// Scores each site that a failing test ran, by itself and in each of its contexts.
fn score_all_pairs(run: &Run) -> Vec<Suspect> {
    // Nearly all code runs on the test's own thread, so that context says nothing about a fault.
    let is_test_thread =
        |context: ContextId| run[context].kind == ContextKind::Thread && run[context].name == TEST_ROLE;
    let informative_pairs =
        |test: &Test| test.pairs().filter(|(_, context)| !context.is_some_and(is_test_thread)).unique().collect_vec();
    let failing_tests = run.tests.iter().filter(|test| test.outcome.is_failure()).collect_vec();
    let failed_counts = failing_tests.iter().copied().flat_map(informative_pairs).counts();

    let suspect_pairs =
        |test: &Test| test.pairs().filter(|pair| failed_counts.contains_key(pair)).unique().collect_vec();
    let passing_tests = run.tests.iter().filter(|test| test.outcome == Outcome::Passed);
    let passed_counts = passing_tests.flat_map(suspect_pairs).counts();

    let suspects = failed_counts.iter().map(|(&(site, context), &failed)| {
        let passed = passed_counts.get(&(site, context)).copied().unwrap_or(0);
        Suspect { site, context, failed, passed, score: ochiai(failed, passed, failing_tests.len()) }
    });
    suspects.collect()
}

/// Ochiai's score for code that was run by `failed` failing tests and `passed` passing tests.
fn ochiai(failed: usize, passed: usize, all_failing: usize) -> f64 {
    failed as f64 / ((all_failing * (failed + passed)) as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use super::ochiai;

    #[test]
    fn the_scores_in_the_manual() {
        assert_eq!(ochiai(2, 6, 2), 0.5);
        assert_eq!(ochiai(2, 0, 2), 1.0);
        assert_eq!(format!("{:.2}", ochiai(1, 0, 2)), "0.71");
    }
}
