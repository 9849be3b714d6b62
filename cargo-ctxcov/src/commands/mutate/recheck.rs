//! Tries each undetected mutant again with its real patch.
//!
//! A test that runs cargo, as trybuild does, compiles the source in the scratch copy. That source has no switches, so
//! such a test sees a mutant only if the patch is applied.

use super::choice::Choice;
use super::patch_tester::{LazyPatchTester, corrected_verdict};
use super::results::Results;
use crate::console::{self, count};
use crate::trials::Journal;
use crate::trials::verification::PlainResult;
use anyhow::Result;
use itertools::Itertools;

const CAVEAT: &str = "tests that run cargo may kill mutants that are shown as undetected";
/// The time that the tests get, as a multiple of their time with no patch.
const FIRST_TIME_FACTOR: u32 = 2;
const CONFIRMING_TIME_FACTOR: u32 = 6;

pub fn recheck_undetected(
    tester: &mut LazyPatchTester,
    choice: &Choice,
    journal: &Journal,
    results: &mut Results,
    is_out_of_time: impl Fn() -> bool,
) -> Result<()> {
    let mutants = &choice.found.mutants;
    let is_undetected =
        |index: &usize| results.verdicts[*index].as_ref().is_some_and(|verdict| verdict.status.is_undetected());
    let undetected = choice.order.iter().copied().filter(is_undetected);
    let (patchable, unpatchable): (Vec<_>, Vec<_>) = undetected.partition(|index| tester.can_patch(&mutants[*index]));
    if !unpatchable.is_empty() {
        results.warn(format!("{CAVEAT}, in the files that lie outside the workspace"));
    }
    if patchable.is_empty() {
        return Ok(());
    }
    let amount = count(patchable.len(), "undetected mutant");
    console::status("Patching", format_args!("the source for {amount}, since a test builds it with cargo"));
    let tester = match tester.get()? {
        Ok(tester) => tester,
        Err(reason) => {
            results.warn(format!("{CAVEAT}: with no patch, {reason}"));
            return Ok(());
        }
    };
    // Take all these verdicts out first, so that a run that stops early reports only the rechecked ones.
    let pending = patchable.iter().filter_map(|index| Some((*index, results.verdicts[*index].take()?))).collect_vec();
    let progress = console::progress_bar("Patching", pending.len(), ", about {eta} left")?;
    for (index, mut verdict) in progress.wrap_iter(pending.into_iter()) {
        if is_out_of_time() {
            break;
        }
        let mutant = &mutants[index];
        if let Some(plain) = confirmed_detection(|time_factor| tester.test(Some(mutant), time_factor))? {
            verdict = corrected_verdict(&verdict, plain, tester.tests());
        }
        journal.add(&mutant.id, &verdict, None)?;
        results.verdicts[index] = Some(verdict);
    }
    progress.finish_and_clear();
    tester.remove_patch()
}

/// How the tests detect a patch, or `None` if they do not. `test` runs them with the given time factor.
///
/// A test may be flaky or slow, so the patch must be detected twice. The second run gets a longer time limit.
fn confirmed_detection(mut test: impl FnMut(u32) -> Result<PlainResult>) -> Result<Option<PlainResult>> {
    if !test(FIRST_TIME_FACTOR)?.status().is_detected() {
        return Ok(None);
    }
    let second = test(CONFIRMING_TIME_FACTOR)?;
    Ok(second.status().is_detected().then_some(second))
}

#[cfg(test)]
mod tests {
    use super::*;
    use PlainResult::{DoesNotBuild, DoesNotEnd, Fails, Passes};

    #[test]
    fn a_detection_must_repeat_with_more_time() {
        // What each run of `cargo test` gives, and the detection that counts.
        for (runs, expected) in [
            (vec![Passes], None),
            (vec![DoesNotBuild(String::new())], None),
            (vec![DoesNotEnd, Passes], None),
            (vec![DoesNotEnd, Fails(Vec::new())], Some(Fails(Vec::new()))),
        ] {
            let mut time_factors = Vec::new();
            let detection = confirmed_detection(|time_factor| {
                time_factors.push(time_factor);
                Ok(runs[time_factors.len() - 1].clone())
            });
            assert_eq!(detection.unwrap(), expected);
            assert_eq!(time_factors, [2, 6][..runs.len()]);
        }
    }
}
