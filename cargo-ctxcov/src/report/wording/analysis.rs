//! Words for what `analyze` found.

use super::goals::enumeration;
use crate::analysis::Analysis;
use crate::console::count;
use crate::criteria::Criterion;
use crate::run::Need;
use crate::statistics::comparison::{Evidence, FEWEST_MUTANTS, FEWEST_TESTS};
use itertools::Itertools;
use std::cmp::Ordering;

/// Writes 0.25 as "25.0%".
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A difference of two shares in percentage points: 0.025 is "+2.5".
pub fn points(difference: f64) -> String {
    // A tiny negative difference rounds to -0.0, which would print as "-0.0". Adding 0.0 makes it positive.
    format!("{:+.1}", (1000.0 * difference).round() / 10.0 + 0.0)
}

pub fn evidence(verdict: Evidence) -> &'static str {
    match verdict {
        Evidence::Helps => "helps",
        Evidence::Unproven => "no evidence",
        Evidence::TooFew => "unknown",
    }
}

/// The amount of data behind an analysis, such as "30 tests and 27 killable mutants".
pub fn basis(analysis: &Analysis) -> String {
    format!("{} and {}", count(analysis.pool.tests.len(), "test"), count(analysis.killable, "killable mutant"))
}

/// What to do about this crate's tests, in whole sentences.
pub fn conclusions(analysis: &Analysis) -> Vec<String> {
    let best = analysis.best_criteria();
    let best_names = best.iter().map(|criterion| format!("`{criterion}`")).collect_vec();
    let is_unknown = analysis.criteria.values().all(|each| each.best().verdict == Evidence::TooFew);
    let mut sentences = vec![match &best[..] {
        [] if is_unknown => {
            "There are too few tests or killed mutants to tell which coverage is worth a gate.".to_owned()
        }
        [] => "No kind of coverage is shown to help here. Gate on the mutation score instead.".to_owned(),
        _ => format!(
            "Gate on {}. Tests that were picked for that coverage killed more mutants than as many other tests.",
            enumeration(&best_names, "and")
        ),
    }];
    let has_contexts = |criterion: &Criterion| criterion.context_kind().is_some();
    if !is_unknown && analysis.criteria.keys().any(has_contexts) && !best.iter().any(has_contexts) {
        sentences.push("No context criterion is shown to be worth a gate here.".to_owned());
    }
    sentences.extend(what_to_improve(analysis));
    sentences
}

/// Whether more survivors need another input or an assertion, and what follows. `None` if none needs either.
pub fn what_to_improve(analysis: &Analysis) -> Option<String> {
    let needs = analysis.pool.mutants.iter().filter_map(|each| each.mutant.need()).counts();
    let [inputs, assertions] = [Need::Input, Need::Assertion].map(|need| needs.get(&need).copied().unwrap_or(0));
    let explained = count(inputs + assertions, "explained survivor");
    match inputs.cmp(&assertions) {
        _ if needs.is_empty() => None,
        Ordering::Greater => Some(format!("Add inputs first: that is what {inputs} of {explained} need.")),
        Ordering::Less => Some(format!("Strengthen assertions first: that is what {assertions} of {explained} need.")),
        Ordering::Equal => Some(format!("Of {explained}, as many need another input as need an assertion.")),
    }
}

/// Says how many more mutants are killed by tests that are picked for `criterion`. A plain criterion is compared with
/// random tests, and a context criterion with tests that are picked for the plain criterion that it refines.
pub fn gain(analysis: &Analysis, criterion: Criterion) -> String {
    let evaluation = &analysis.criteria[&criterion];
    let overall = &evaluation.adequate;
    if analysis.pool.tests.len() < FEWEST_TESTS {
        return format!("too few tests to tell; it takes {FEWEST_TESTS}");
    }
    if overall.verdict == Evidence::TooFew {
        return format!("too few killable mutants to tell; it takes {FEWEST_MUTANTS}");
    }
    let overall_gain = points(overall.gain);
    let Some(plain) = criterion.refines() else {
        let score = percent(overall.score);
        let tests = count(overall.size.round() as usize, "test");
        let random_score = percent(overall.random_score);
        return format!("{overall_gain} points: {score} with {tests}, against {random_score} at random");
    };
    match &evaluation.where_it_applies {
        Some(local) if local.verdict != Evidence::TooFew => format!(
            "{} points over `{plain}` on the {} mutants where it applies; {overall_gain} on all",
            points(local.gain),
            local.mutants
        ),
        _ => format!("{overall_gain} points over `{plain}`"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_difference_that_rounds_to_zero_is_not_negative() {
        assert_eq!([-0.0001, -0.025, 0.025].map(super::points), ["+0.0", "-2.5", "+2.5"]);
    }
}
