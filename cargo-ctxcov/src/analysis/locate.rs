//! Ranks the functions that failing tests ran, by Ochiai's score.

use crate::run::{ContextId, ContextKind, Outcome, Run, SiteId, TEST_ROLE, Test};
use itertools::Itertools;
use std::collections::HashMap;

/// The most suspicious pairing of a site and a context in one function.
pub struct Suspect {
    pub site: SiteId,
    /// Nothing where no context is more suspicious than the site by itself.
    pub context: Option<ContextId>,
    pub failed: usize,
    pub passed: usize,
    pub score: f64,
}

/// The likeliest first.
pub fn suspects(run: &Run) -> Vec<Suspect> {
    let is_telling = |(_, context): &(SiteId, Option<ContextId>)| {
        context.is_none_or(|context| run[context].kind != ContextKind::Thread || run[context].name != TEST_ROLE)
    };
    let failing = run.tests.iter().filter(|test| test.outcome.is_failure()).collect_vec();
    let failed = failing.iter().flat_map(|test| test.pairs().filter(is_telling).unique()).counts();
    let passing = run.tests.iter().filter(|test| test.outcome == Outcome::Passed);
    let in_failures = |test: &'_ Test| test.pairs().filter(|pair| failed.contains_key(pair)).unique().collect_vec();
    let passed: HashMap<_, _> = passing.flat_map(in_failures).counts();

    let all = failed.iter().map(|(&(site, context), &failed)| {
        let passed = passed.get(&(site, context)).copied().unwrap_or(0);
        let score = failed as f64 / ((failing.len() * (failed + passed)) as f64).sqrt();
        Suspect { site, context, failed, passed, score }
    });
    let plainest =
        |suspect: &Suspect| (suspect.context.is_some(), run[suspect.site].place, suspect.site, suspect.context);
    let by_score = |one: &Suspect, other: &Suspect| other.score.total_cmp(&one.score);
    // Within a function a context must add to the suspicion. Among functions, one that does is the sharper lead.
    all.sorted_by(|one, other| by_score(one, other).then_with(|| plainest(one).cmp(&plainest(other))))
        .unique_by(|suspect| run[suspect.site].function)
        .sorted_by(|one, other| by_score(one, other).then(one.context.is_none().cmp(&other.context.is_none())))
        .collect()
}
