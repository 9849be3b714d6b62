//! `--verify`: compares a sample of the verdicts with the results of plain `cargo test` on the real patches.

use super::choice::Choice;
use super::patch_tester::{LazyPatchTester, PatchTester, corrected_verdict};
use super::results::Results;
use crate::console::{self, count};
use crate::mutants::Mutant;
use crate::report::wording;
use crate::run::{Verification, VerificationResult};
use crate::trials::verification::{self, Comparison, PlainResult};
use crate::trials::{Journal, MutantStatus};
use anyhow::Result;

/// The time limit of each run with the patch, as a multiple of the time with no patch. A difference counts only if it
/// shows in all these runs, since tests may be flaky or slow.
const PATCHED_TIME_FACTORS: [u32; 3] = [2, 6, 18];
const UNPATCHED_TIME_FACTOR: u32 = 10;

/// Verifies up to `sample_size` verdicts, and corrects those that are wrong.
pub fn verify_sample(
    tester: &mut LazyPatchTester,
    choice: &Choice,
    journal: &Journal,
    results: &mut Results,
    sample_size: usize,
) -> Result<()> {
    let mutants = &choice.found.mutants;
    let statuses = choice.order.iter().filter_map(|index| Some((*index, results.verdicts[*index].as_ref()?.status)));
    let (patchable, unpatchable): (Vec<_>, Vec<_>) =
        statuses.partition(|(index, _)| tester.can_patch(&mutants[*index]));
    if !unpatchable.is_empty() {
        let amount = count(unpatchable.len(), "mutant");
        results.warn(format!(
            "{amount} cannot be verified: a patch to a file outside the workspace would change your own"
        ));
    }
    let sample = verification::spread(patchable.into_iter(), sample_size);
    if sample.is_empty() {
        return Ok(());
    }
    console::status("Verifying", format_args!("{} with plain `cargo test`", count(sample.len(), "verdict")));
    let tester = match tester.get()? {
        Ok(tester) => tester,
        Err(reason) => {
            results.warn(format!("no verdict was verified: with no patch, {reason}"));
            return Ok(());
        }
    };
    let progress = console::progress_bar("Verifying", sample.len(), ", about {eta} left")?;
    for index in progress.wrap_iter(sample.into_iter()) {
        let mutant = &mutants[index];
        let Some(verdict) = &mut results.verdicts[index] else { continue };
        let conclusion = verify(tester, mutant, verdict.status)?;
        let verification = conclusion.to_saved(verdict.status);
        if let Conclusion::Corrected(plain) = conclusion {
            *verdict = corrected_verdict(verdict, plain, tester.tests());
            journal.add(&mutant.id, verdict, None)?;
            let note = verification.note.as_deref().unwrap_or_default();
            results.warn(format!("a fault of ctxcov, which is worth reporting: the mutant {} {note}", mutant.id));
        }
        results.verifications.insert(index, verification);
    }
    progress.finish_and_clear();
    Ok(())
}

/// Runs `cargo test` as often as [`next_step`] asks.
fn verify(tester: &mut PatchTester, mutant: &Mutant, status: MutantStatus) -> Result<Conclusion> {
    let mut runs = Vec::new();
    loop {
        let result = match next_step(status, &runs) {
            Step::TestPatched { time_factor } => tester.test(Some(mutant), time_factor)?,
            Step::TestUnpatched => tester.test(None, UNPATCHED_TIME_FACTOR)?,
            Step::Conclude(conclusion) => return Ok(conclusion),
        };
        runs.push(result);
    }
}

#[derive(Debug, PartialEq)]
enum Step {
    TestPatched {
        time_factor: u32,
    },
    /// A control run. If the tests now fail without the patch too, the patch did not cause the difference.
    TestUnpatched,
    Conclude(Conclusion),
}

/// How a verdict compares with plain `cargo test`.
#[derive(Debug, PartialEq)]
enum Conclusion {
    Agrees,
    /// The results differ in a way that `docs/mutation.md` allows. The text says which way.
    Allowed(&'static str),
    /// `cargo test` is not reliable, for this reason.
    Inconclusive(&'static str),
    /// The verdict was wrong, and this is the right result.
    Corrected(PlainResult),
}

/// What to do next to verify a verdict of `status`. `runs` has the result of each step so far.
fn next_step(status: MutantStatus, runs: &[PlainResult]) -> Step {
    let (patched, unpatched) = runs.split_at(runs.len().min(PATCHED_TIME_FACTORS.len()));
    let Some(latest) = patched.last() else { return Step::TestPatched { time_factor: PATCHED_TIME_FACTORS[0] } };
    match verification::compare(status, latest) {
        Comparison::Agrees if patched.len() == 1 => return Step::Conclude(Conclusion::Agrees),
        Comparison::Agrees => return Step::Conclude(Conclusion::Inconclusive("`cargo test` agrees only on some runs")),
        Comparison::Allowed(rule) => return Step::Conclude(Conclusion::Allowed(rule)),
        Comparison::Differs => {}
    }
    if let Some(&time_factor) = PATCHED_TIME_FACTORS.get(patched.len()) {
        return Step::TestPatched { time_factor };
    }
    match unpatched.first() {
        None => Step::TestUnpatched,
        Some(PlainResult::Passes) => Step::Conclude(Conclusion::Corrected(latest.clone())),
        Some(_) => Step::Conclude(Conclusion::Inconclusive("`cargo test` also fails without the patch")),
    }
}

impl Conclusion {
    /// `status` is the mutant's status before any correction.
    fn to_saved(&self, status: MutantStatus) -> Verification {
        let with_note = |result, note: &str| Verification { result, note: Some(note.to_owned()) };
        match self {
            Self::Agrees => Verification { result: VerificationResult::Agrees, note: None },
            Self::Allowed(rule) => with_note(VerificationResult::Allowed, rule),
            Self::Inconclusive(reason) => with_note(VerificationResult::Inconclusive, reason),
            Self::Corrected(plain) => {
                let old = wording::status(status.into());
                let new = wording::status(plain.status().into());
                with_note(VerificationResult::Corrected, &format!("was {old}, and is {new} under `cargo test`"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use MutantStatus::{Killed, Survived, Timeout};
    use PlainResult::{DoesNotEnd, Passes};

    const FAILS: PlainResult = PlainResult::Fails(Vec::new());

    #[test]
    fn a_difference_is_tried_three_times_with_more_time_and_then_without_the_patch() {
        let runs = [FAILS; 3];
        assert_eq!(
            [0, 1, 2, 3].map(|done| next_step(Survived, &runs[..done])),
            [
                Step::TestPatched { time_factor: 2 },
                Step::TestPatched { time_factor: 6 },
                Step::TestPatched { time_factor: 18 },
                Step::TestUnpatched
            ]
        );
    }

    #[test]
    fn each_series_of_runs_has_its_conclusion() {
        let table: [(MutantStatus, &[PlainResult], &str); 9] = [
            (Survived, &[Passes], "Agrees: "),
            (Killed, &[DoesNotEnd], "Agrees: "),
            (Timeout, &[Passes], "Allowed: a test passes, but past its limit"),
            (Survived, &[DoesNotEnd, Passes], "Inconclusive: `cargo test` agrees only on some runs"),
            (Killed, &[Passes, Passes, FAILS], "Inconclusive: `cargo test` agrees only on some runs"),
            (Survived, &[FAILS, FAILS, FAILS, FAILS], "Inconclusive: `cargo test` also fails without the patch"),
            (Survived, &[FAILS, FAILS, FAILS, DoesNotEnd], "Inconclusive: `cargo test` also fails without the patch"),
            (
                Survived,
                &[DoesNotEnd, FAILS, FAILS, Passes],
                "Corrected: was survived, and is killed under `cargo test`",
            ),
            (Killed, &[Passes, Passes, Passes, Passes], "Corrected: was killed, and is survived under `cargo test`"),
        ];
        for (status, runs, expected) in table {
            let Step::Conclude(conclusion) = next_step(status, runs) else { panic!("no conclusion after {runs:?}") };
            let Verification { result, note } = conclusion.to_saved(status);
            assert_eq!(format!("{result:?}: {}", note.unwrap_or_default()), expected);
        }
    }
}
