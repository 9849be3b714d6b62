//! `--verify`: applies some patches to the scratch copy for real, and has plain `cargo test` judge them.

use super::campaign::Campaign;
use super::plan::Results;
use crate::build::plain::PlainCargo;
use crate::build::switching;
use crate::console::{self, count};
use crate::files;
use crate::mutants::Mutant;
use crate::process::{Exceeded, Limit};
use crate::report::wording;
use crate::run::{Verification, VerificationResult};
use crate::testing::{Outcome, TestResult};
use crate::trials::verification::{self, Comparison, PlainResult, Transcript};
use crate::trials::{Limits, MutantStatus, MutantVerdict};
use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant, SystemTime};

/// A difference must show this many times, since tests may be random.
const TRIES: u32 = 3;

pub struct Verifier<'a> {
    pub campaign: &'a Campaign<'a>,
    /// How each test did without any mutant.
    pub baseline: &'a [TestResult],
    pub limits: Limits,
}

/// Plain cargo, and what it does with no patch.
pub(super) struct Reference<'a> {
    cargo: PlainCargo<'a>,
    arguments: Vec<String>,
    /// The tests that are excluded, or fail without any mutant.
    uncounted: BTreeSet<&'a str>,
    summaries: usize,
    time: Duration,
    /// The files that cargo may have last compiled with a patch.
    stale: Vec<Utf8PathBuf>,
    /// When each file lost its patch. A cargo that a test runs may not have looked at it since.
    restored_at: HashMap<Utf8PathBuf, SystemTime>,
}

impl<'a> Verifier<'a> {
    pub fn run(&self, wanted: usize, results: &mut Results) -> Result<()> {
        let Campaign { choice, journal, .. } = self.campaign;
        let with_status =
            choice.order.iter().filter_map(|index| Some((*index, results.verdicts[*index].as_ref()?.status)));
        let (patchable, behind_links): (Vec<_>, Vec<_>) =
            with_status.partition(|(index, _)| self.can_patch(&choice.found.mutants[*index]));
        let chosen = verification::spread(patchable.into_iter(), wanted);
        if !behind_links.is_empty() {
            let mutants = count(behind_links.len(), "mutant");
            results.warnings.insert(format!(
                "{mutants} cannot be verified: a patch to a file outside the workspace would change your own"
            ));
        }
        if chosen.is_empty() {
            return Ok(());
        }
        console::status("Verifying", format_args!("{} with plain `cargo test`", count(chosen.len(), "verdict")));
        let mut reference = match self.reference()? {
            Ok(reference) => reference,
            Err(reason) => {
                results.warnings.insert(format!("no verdict was verified: with no patch, {reason}"));
                return Ok(());
            }
        };
        let progress = console::progress_bar("Verifying", chosen.len(), ", about {eta} left")?;
        for index in progress.wrap_iter(chosen.into_iter()) {
            let mutant = &choice.found.mutants[index];
            let Some(verdict) = &mut results.verdicts[index] else { continue };
            let verification = self.verify(&mut reference, mutant, verdict)?;
            if verification.result == VerificationResult::Corrected {
                journal.add(&mutant.id, verdict)?;
                let note = verification.note.as_deref().unwrap_or_default();
                results
                    .warnings
                    .insert(format!("a fault of ctxcov, which is worth reporting: the mutant {} {note}", mutant.id));
            }
            results.verifications.insert(index, verification);
        }
        progress.finish_and_clear();
        self.campaign.scratch.restore()
    }

    /// Corrects the verdict if it is wrong.
    fn verify(&self, reference: &mut Reference, mutant: &Mutant, verdict: &mut MutantVerdict) -> Result<Verification> {
        let ended = |result, note: &str| Ok(Verification { result, note: Some(note.to_owned()) });
        let mut plain = PlainResult::Passes;
        for attempt in 0..TRIES {
            // A mutant that seems only to be slow gets more time.
            plain = self.try_patch(reference, Some(mutant), 2 * 3_u32.pow(attempt))?;
            match verification::compare(verdict.status, &plain) {
                Comparison::Differs => {}
                Comparison::Allowed(rule) => return ended(VerificationResult::Allowed, rule),
                Comparison::Agrees if attempt == 0 => {
                    return Ok(Verification { result: VerificationResult::Agrees, note: None });
                }
                Comparison::Agrees => {
                    return ended(VerificationResult::Inconclusive, "`cargo test` agrees only on some runs");
                }
            }
        }
        if self.try_patch(reference, None, 10)? != PlainResult::Passes {
            return ended(VerificationResult::Inconclusive, "`cargo test` also fails without the patch");
        }
        let [old, new] = [verdict.status, plain.status()].map(|status| wording::status(status.into()));
        *verdict = self.corrected(verdict, plain);
        ended(VerificationResult::Corrected, &format!("was {old}, and is {new} under `cargo test`"))
    }

    pub(super) fn corrected(&self, old: &MutantVerdict, plain: PlainResult) -> MutantVerdict {
        let status = plain.status();
        let failed = match plain {
            PlainResult::DoesNotBuild(complaint) | PlainResult::LosesAType(complaint) => {
                return MutantVerdict::untried(MutantStatus::Unviable, complaint);
            }
            PlainResult::Fails(names) => names,
            _ => Vec::new(),
        };
        let has_failed = |name: &str| {
            failed.iter().any(|other| verification::without_line(other) == verification::without_line(name))
        };
        let killed_by =
            self.campaign.tests.iter().positions(|test| has_failed(&test.name)).map(|test| test as u32).collect_vec();
        let reached_by = old.reached_by.iter().chain(&killed_by).copied().sorted().dedup().collect();
        MutantVerdict { status, reason: None, killed_by, reached_by }
    }

    /// An error says why plain cargo can judge nothing.
    pub(super) fn reference(&self) -> Result<Result<Reference<'a>, String>> {
        let Campaign { project, sources, tests, policy, scratch, .. } = self.campaign;
        let is_uncounted = |result: &TestResult| result.outcome == Outcome::Excluded || result.outcome.is_failure();
        let uncounted = tests.iter().zip(self.baseline).filter(|(_, result)| is_uncounted(result));
        let uncounted: BTreeSet<_> = uncounted.map(|(test, _)| test.name.as_str()).collect();
        let mut arguments = Vec::from_iter(uncounted.first().map(|_| "--no-fail-fast".to_owned()));
        arguments.push("--".to_owned());
        arguments.extend(policy.arguments.for_libtest().cloned());
        arguments.extend(policy.arguments.threads.map(|threads| format!("--test-threads={threads}")));
        // An excluded test may never end, or do harm. `--skip` takes a part of a name, so it serves only for some.
        let can_skip =
            |name: &str| !name.contains(' ') && tests.iter().filter(|test| test.name.contains(name)).count() == 1;
        arguments.extend(uncounted.iter().filter(|name| can_skip(name)).map(|name| format!("--skip={name}")));

        let mut reference = Reference {
            cargo: PlainCargo::new(project, scratch, !switching::allows_long_constants(project, sources))?,
            arguments,
            uncounted,
            summaries: 0,
            time: Duration::ZERO,
            stale: sources.files.iter().filter_map(|file| scratch.own_copy_of(&file.path)).collect(),
            restored_at: HashMap::new(),
        };
        self.apply(&mut reference, None)?;
        match reference.cargo.build(Limit::generous())? {
            Ok(Ok(())) => {}
            Ok(Err(rejected)) => {
                return Ok(Err(format!("the scratch copy does not build: {}", rejected.complaint.trim())));
            }
            Err(exceeded) => return Ok(Err(format!("the build was stopped: {exceeded}"))),
        }
        let start = Instant::now();
        let transcript = match reference.cargo.test(&reference.arguments, Limit::generous())? {
            Ok(finished) => Transcript::read(&finished.stdout, finished.status.success()),
            Err(exceeded) => return Ok(Err(format!("`cargo test` was stopped: {exceeded}"))),
        };
        reference.time = start.elapsed();
        reference.restored_at.clear();
        reference.summaries = transcript.summaries;
        Ok(match transcript.result(reference.summaries, &reference.uncounted) {
            PlainResult::Fails(names) => Err(format!("`cargo test` fails in the scratch copy: {}", names.join(", "))),
            _ => Ok(reference),
        })
    }

    /// The tests have `patience` times the time that they take with no patch.
    pub(super) fn try_patch(
        &self,
        reference: &mut Reference,
        mutant: Option<&Mutant>,
        patience: u32,
    ) -> Result<PlainResult> {
        self.apply(reference, mutant)?;
        let build_limit = self.campaign.build_limit;
        match reference.cargo.build(build_limit)? {
            Ok(Ok(())) => {}
            Ok(Err(rejected)) => {
                ensure!(rejected.is_about_the_code(), "cannot build with a mutant's patch:\n{}", rejected.complaint);
                let errors = rejected.errors.iter().map(|(_, error)| error).filter(|error| !error.spans.is_empty());
                let codes = errors.map(|error| error.code.as_ref().map(|code| code.code.clone()).unwrap_or_default());
                let replacement = mutant.map(|mutant| mutant.replacement.as_str()).unwrap_or_default();
                let complaint = rejected.first_message().to_owned();
                return Ok(PlainResult::of_errors(complaint, &codes.collect_vec(), replacement));
            }
            Err(exceeded) => {
                return Ok(PlainResult::DoesNotBuild(format!("its build was stopped: {exceeded}")));
            }
        }
        let of_tests = self.baseline.iter().map(|result| result.peak_memory).sum::<u64>() + self.limits.memory;
        let limit = Limit {
            time: patience * (reference.time + self.limits.extra_time),
            memory: of_tests.max(build_limit.memory),
        };
        Ok(match reference.cargo.test(&reference.arguments, limit)? {
            Ok(finished) => Transcript::read(&finished.stdout, finished.status.success())
                .result(reference.summaries, &reference.uncounted),
            Err(Exceeded::Time(_)) => PlainResult::DoesNotEnd,
            Err(Exceeded::Memory(_)) => PlainResult::OutOfMemory,
        })
    }

    pub(super) fn can_patch(&self, mutant: &Mutant) -> bool {
        self.copy_of(mutant).is_some()
    }

    fn copy_of(&self, mutant: &Mutant) -> Option<Utf8PathBuf> {
        self.campaign.scratch.own_copy_of(&self.campaign.sources[mutant.file].path)
    }

    /// Makes the scratch copy the user's source, with at most this one patch.
    fn apply(&self, reference: &mut Reference, mutant: Option<&Mutant>) -> Result<()> {
        self.campaign.scratch.restore_all_but_builds()?;
        // A restored file has its old time again, so cargo would keep what it built from the patch.
        reference.restored_at.extend(reference.stale.drain(..).map(|path| (path, SystemTime::now())));
        for (path, time) in &reference.restored_at {
            std::fs::File::open(path)?.set_modified(*time)?;
        }
        let Some((mutant, path)) = mutant.and_then(|mutant| Some((mutant, self.copy_of(mutant)?))) else {
            return Ok(());
        };
        let text = &self.campaign.sources[mutant.file].tokens.text;
        let mark = if text.had_byte_order_mark { "\u{feff}" } else { "" };
        let patched = mutant.patched(text.as_str(), 0..text.as_str().len());
        files::write_atomically(&path, [mark, &patched].concat().as_bytes())?;
        reference.stale.push(path);
        Ok(())
    }
}
