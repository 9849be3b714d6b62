//! Applies a mutant's real patch to the scratch copy, and runs plain `cargo test` there, with no switch or probe.

use super::switched_build::SwitchedBuild;
use crate::build::plain::PlainCargo;
use crate::build::{Project, Rejected};
use crate::files;
use crate::mutants::Mutant;
use crate::process::{Exceeded, Limit};
use crate::source::Sources;
use crate::testing::doctests::without_line;
use crate::testing::{HarnessArguments, Outcome, Policy, Test, TestResult};
use crate::trials::verification::{PlainResult, Transcript};
use crate::trials::{Limits, MutantStatus, MutantVerdict};
use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant, SystemTime};

/// What a [`PatchTester`] works with.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub project: &'a Project,
    pub sources: &'a Sources,
    pub build: &'a SwitchedBuild<'a>,
    pub policy: &'a Policy,
    /// How each test did without any mutant.
    pub baseline: &'a [TestResult],
    pub limits: Limits,
}

impl Setup<'_> {
    /// The path of a mutant's file in the scratch copy. `None` if that path only links to the user's own file.
    fn copy_of(&self, mutant: &Mutant) -> Option<Utf8PathBuf> {
        self.build.scratch.own_copy_of(&self.sources[mutant.file].path)
    }
}

/// Starts a [`PatchTester`] when one is first needed, since that costs a build and a run of all tests.
pub struct LazyPatchTester<'a> {
    setup: Setup<'a>,
    started: Option<Result<PatchTester<'a>, String>>,
}

impl<'a> LazyPatchTester<'a> {
    pub fn new(setup: Setup<'a>) -> Self {
        Self { setup, started: None }
    }

    pub fn can_patch(&self, mutant: &Mutant) -> bool {
        self.setup.copy_of(mutant).is_some()
    }

    /// Returns the tester, and starts it on the first call. The inner error says why plain cargo fails even with no
    /// patch, in which case it can judge no mutant.
    pub fn get(&mut self) -> Result<&mut Result<PatchTester<'a>, String>> {
        let started = match self.started.take() {
            Some(started) => started,
            None => PatchTester::start(self.setup)?,
        };
        Ok(self.started.insert(started))
    }

    /// Restores the scratch copy, to remove the patches and whatever their tests wrote.
    pub fn finish(self) -> Result<()> {
        match self.started {
            Some(Ok(_)) => self.setup.build.scratch.restore(),
            _ => Ok(()),
        }
    }
}

/// Plain cargo in the scratch copy, where the tests are known to pass with no patch.
pub struct PatchTester<'a> {
    setup: Setup<'a>,
    cargo: PlainCargo<'a>,
    /// The arguments of `cargo test`, after the user's own flags.
    arguments: Vec<String>,
    uncounted_tests: BTreeSet<&'a str>,
    /// How many test binaries print their summary with no patch.
    unpatched_summaries: usize,
    /// How long `cargo test` takes with no patch.
    unpatched_time: Duration,
    modified_times: ModifiedTimes,
}

impl<'a> PatchTester<'a> {
    /// Builds and tests with no patch. The inner error says why that failed.
    fn start(setup: Setup<'a>) -> Result<Result<Self, String>> {
        let Setup { project, sources, build, policy, baseline, .. } = setup;
        let uncounted_tests = uncounted_tests(&build.tests, baseline);
        // cargo may still hold a patched build from an earlier run, so treat every file as recently patched.
        let patched = sources.files.iter().filter_map(|file| build.scratch.own_copy_of(&file.path)).collect();
        let mut tester = Self {
            setup,
            cargo: PlainCargo::new(project, sources, &build.scratch)?,
            arguments: test_arguments(&policy.arguments, &build.tests, &uncounted_tests),
            uncounted_tests,
            unpatched_summaries: 0,
            unpatched_time: Duration::ZERO,
            modified_times: ModifiedTimes { patched, restored_at: HashMap::new() },
        };
        tester.remove_patch()?;
        match tester.cargo.build(Limit::generous())? {
            Ok(Ok(())) => {}
            Ok(Err(rejected)) => {
                return Ok(Err(format!("the scratch copy does not build: {}", rejected.stderr.trim())));
            }
            Err(exceeded) => return Ok(Err(format!("the build was stopped: {exceeded}"))),
        }
        let start = Instant::now();
        let transcript = match tester.cargo.test(&tester.arguments, Limit::generous())? {
            Ok(finished) => Transcript::read(&finished.stdout, finished.status),
            Err(exceeded) => return Ok(Err(format!("`cargo test` was stopped: {exceeded}"))),
        };
        tester.unpatched_time = start.elapsed();
        tester.unpatched_summaries = transcript.summaries;
        // Both our cargo and any cargo that a test runs have now compiled the files without a patch.
        tester.modified_times.restored_at.clear();
        Ok(match transcript.result(tester.unpatched_summaries, &tester.uncounted_tests) {
            PlainResult::Fails(names) => Err(format!("`cargo test` fails in the scratch copy: {}", names.join(", "))),
            _ => Ok(tester),
        })
    }

    /// Builds and tests with the patch of `mutant`, or with none.
    /// The tests may take `time_factor` times as long as they do with no patch.
    pub fn test(&mut self, mutant: Option<&Mutant>, time_factor: u32) -> Result<PlainResult> {
        let Setup { build, baseline, limits, .. } = self.setup;
        self.remove_patch()?;
        if let Some(mutant) = mutant {
            self.apply_patch(mutant)?;
        }
        match self.cargo.build(build.patched_build_limit)? {
            Ok(Ok(())) => {}
            Ok(Err(rejected)) => return result_of_errors(&rejected, mutant.map_or("", |mutant| &mutant.replacement)),
            Err(exceeded) => return Ok(PlainResult::DoesNotBuild(format!("its build was stopped: {exceeded}"))),
        }
        // Under plain cargo the tests share a process, and one of them may run the compiler.
        let memory_of_tests = baseline.iter().map(|result| result.peak_memory).sum::<u64>() + limits.memory;
        let limit = Limit {
            time: time_factor * (self.unpatched_time + limits.extra_time),
            memory: memory_of_tests.max(build.patched_build_limit.memory),
        };
        Ok(match self.cargo.test(&self.arguments, limit)? {
            Ok(finished) => {
                let transcript = Transcript::read(&finished.stdout, finished.status);
                transcript.result(self.unpatched_summaries, &self.uncounted_tests)
            }
            Err(Exceeded::Time(_)) => PlainResult::DoesNotEnd,
            Err(Exceeded::Memory(_)) => PlainResult::OutOfMemory,
        })
    }

    /// The list that the test indices in a verdict refer to.
    pub fn tests(&self) -> &'a [Test] {
        &self.setup.build.tests
    }

    /// Restores the user's source in the scratch copy. What tests have built there is kept, so later runs stay quick.
    pub fn remove_patch(&mut self) -> Result<()> {
        self.setup.build.scratch.restore_all_but_builds()?;
        Ok(self.modified_times.touch_restored_files()?)
    }

    fn apply_patch(&mut self, mutant: &Mutant) -> Result<()> {
        let Some(path) = self.setup.copy_of(mutant) else { return Ok(()) };
        files::write_atomically(&path, patched_file(mutant, self.setup.sources).as_bytes())?;
        self.modified_times.patched.push(path);
        Ok(())
    }
}

/// Makes cargo notice that a patch is gone.
///
/// Restoring a file also restores its old modification time, so cargo would keep what it built from the patch.
struct ModifiedTimes {
    /// The files that cargo may have last compiled with a patch.
    patched: Vec<Utf8PathBuf>,
    /// When each file's patch was removed. Every restore resets the modification time, so this time is applied again
    /// each time: a cargo that a test runs may not have seen the change yet.
    restored_at: HashMap<Utf8PathBuf, SystemTime>,
}

impl ModifiedTimes {
    fn touch_restored_files(&mut self) -> std::io::Result<()> {
        self.restored_at.extend(self.patched.drain(..).map(|path| (path, SystemTime::now())));
        for (path, time) in &self.restored_at {
            std::fs::File::open(path)?.set_modified(*time)?;
        }
        Ok(())
    }
}

/// The whole text of the mutant's file, with the patch.
fn patched_file(mutant: &Mutant, sources: &Sources) -> String {
    let text = &sources[mutant.file].tokens.text;
    let byte_order_mark = if text.had_byte_order_mark { "\u{feff}" } else { "" };
    format!("{byte_order_mark}{}", mutant.patched(text.as_str(), 0..text.as_str().len()))
}

/// The names of the tests that cannot kill a mutant, because they are excluded or fail even with no mutant.
fn uncounted_tests<'a>(tests: &'a [Test], baseline: &[TestResult]) -> BTreeSet<&'a str> {
    let is_uncounted = |result: &TestResult| result.outcome == Outcome::Excluded || result.outcome.is_failure();
    tests.iter().zip(baseline).filter(|(_, result)| is_uncounted(result)).map(|(test, _)| test.name.as_str()).collect()
}

/// The arguments with which `cargo test` runs the tests that ctxcov counts.
fn test_arguments(harness: &HarnessArguments, tests: &[Test], uncounted: &BTreeSet<&str>) -> Vec<String> {
    let mut arguments = Vec::new();
    if !uncounted.is_empty() {
        arguments.push("--no-fail-fast".to_owned());
    }
    arguments.push("--".to_owned());
    arguments.extend(harness.for_libtest().cloned());
    arguments.extend(harness.threads.map(|threads| format!("--test-threads={threads}")));
    // An excluded test may hang or do harm, so pass `--skip` for it, unless that would skip another test too.
    // `--skip` matches any part of a name, and rustdoc splits its arguments at spaces.
    let can_skip =
        |name: &str| !name.contains(' ') && tests.iter().filter(|test| test.name.contains(name)).count() == 1;
    arguments.extend(uncounted.iter().filter(|name| can_skip(name)).map(|name| format!("--skip={name}")));
    arguments
}

/// The result of a patch that did not build. Fails if the cause is not the code, as with a full disk.
fn result_of_errors(rejected: &Rejected, replacement: &str) -> Result<PlainResult> {
    ensure!(rejected.is_about_the_code(), "cannot build with a mutant's patch:\n{}", rejected.stderr);
    let errors = rejected.errors.iter().map(|(_, error)| error).filter(|error| !error.spans.is_empty());
    let codes = errors.map(|error| error.code.as_ref().map(|code| code.code.clone()).unwrap_or_default());
    Ok(PlainResult::of_errors(rejected.first_message().to_owned(), &codes.collect_vec(), replacement))
}

/// The verdict that replaces `old` when plain `cargo test` has shown it to be wrong.
pub fn corrected_verdict(old: &MutantVerdict, plain: PlainResult, tests: &[Test]) -> MutantVerdict {
    let status = plain.status();
    let failed = match plain {
        PlainResult::DoesNotBuild(error_text) | PlainResult::LosesAType(error_text) => {
            return MutantVerdict::untried(MutantStatus::Unviable, error_text);
        }
        PlainResult::Fails(names) => names,
        _ => Vec::new(),
    };
    let failed: BTreeSet<_> = failed.iter().map(|name| without_line(name)).collect();
    let has_failed = |test: &Test| failed.contains(without_line(&test.name));
    let killed_by = tests.iter().positions(has_failed).map(|test| test as u32).collect_vec();
    let reached_by = old.reached_by.iter().chain(&killed_by).copied().sorted().dedup().collect();
    MutantVerdict { status, reason: None, killed_by, reached_by }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::mutate::choice::tests::choose;
    use crate::commands::test_data::{test, verdict};
    use crate::files::tests::Folder;

    #[test]
    fn an_uncounted_test_is_skipped_only_if_its_name_matches_no_other() {
        let tests = ["hangs", "parse", "parse_all", "a.rs - f (line 1)"].map(test);
        let harness = HarnessArguments::parse(&["filter".to_owned(), "--test-threads=2".to_owned()]).unwrap();
        let arguments = |outcomes: [Outcome; 4]| {
            test_arguments(&harness, &tests, &uncounted_tests(&tests, &outcomes.map(TestResult::without_running)))
                .join(" ")
        };
        assert_eq!(arguments([Outcome::Passed; 4]), "-- filter --test-threads=2");
        assert_eq!(
            arguments([Outcome::Excluded, Outcome::Failed, Outcome::Passed, Outcome::Failed]),
            "--no-fail-fast -- filter --test-threads=2 --skip=hangs"
        );
    }

    #[test]
    fn a_corrected_verdict_names_the_tests_that_failed_even_if_a_doctest_moved() {
        let tests = ["a.rs - f (line 1)", "reaches", "other"].map(test);
        let old = MutantVerdict { reached_by: vec![1], ..verdict(MutantStatus::Survived, &[]) };
        let corrected = |plain| corrected_verdict(&old, plain, &tests);

        let killed = MutantVerdict { reached_by: vec![0, 1], ..verdict(MutantStatus::Killed, &[0]) };
        assert_eq!(corrected(PlainResult::Fails(vec!["a.rs - f (line 2)".to_owned()])), killed);
        assert_eq!(corrected(PlainResult::DoesNotEnd), MutantVerdict { status: MutantStatus::Timeout, ..old.clone() });
        let unviable = MutantVerdict::untried(MutantStatus::Unviable, "error");
        assert_eq!(corrected(PlainResult::DoesNotBuild("error".to_owned())), unviable);
    }

    #[test]
    fn a_patched_file_keeps_its_byte_order_mark() {
        let sources = crate::source::tests::sources(&[("lib.rs", "\u{feff}fn f() { x() }\r\n")]);
        assert_eq!(patched_file(&choose(&sources, "").found.mutants[0], &sources), "\u{feff}fn f() { () }\r\n");
    }

    #[test]
    fn a_file_that_had_a_patch_stays_newer_after_each_restore() {
        let folder = Folder::with(&[]);
        let path = folder.write("lib.rs", "");
        let mut times = ModifiedTimes { patched: vec![path.clone()], restored_at: HashMap::new() };
        let mut restore = || {
            std::fs::File::open(&path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            times.touch_restored_files().unwrap();
            path.metadata().unwrap().modified().unwrap()
        };
        let first = restore();
        assert!(first > SystemTime::UNIX_EPOCH);
        assert_eq!(restore(), first);
    }

    #[test]
    fn a_build_that_fails_without_an_error_in_the_code_is_no_verdict() {
        let rejected = Rejected { errors: Vec::new(), stderr: "No space left on device".to_owned() };
        assert!(result_of_errors(&rejected, "").unwrap_err().to_string().ends_with("No space left on device"));
    }
}
