//! The steps of a run of mutation: choose the mutants, build, run the tests with no mutant, and try each mutant.

use super::by_context::ByContext;
use super::campaign::Campaign;
use super::choice::Choice;
use super::comparisons::Comparisons;
use super::filters::Request;
use super::patch_tester::{LazyPatchTester, Setup};
use super::results::{Results, SkipReason};
use super::survivors::Survivors;
use super::switched_build::SwitchedBuild;
use super::{baseline, recheck, record, verify};
use crate::cli::MutationFlags;
use crate::commands::session::Session;
use crate::commands::{hints, source_watch};
use crate::console::{self, count};
use crate::files::CacheUse;
use crate::reuse::{Basis, ResultStore};
use crate::run::{self, Mutation, Run, Seconds};
use crate::settings::{Settings, cargo_mutants};
use crate::source::{SharedState, Sources};
use crate::testing::{Outcome, TestResult};
use crate::trials::{Depth, Journal, Limits, TrialRunner};
use crate::{files, process, stages};
use anyhow::Result;
use itertools::Itertools;
use std::time::{Duration, Instant};

const DEFAULT_TURNS_FACTOR: u64 = 100;
const DEFAULT_TIME_FACTOR: f64 = 5.0;
const DEFAULT_EXTRA_TIME: Duration = Duration::from_secs(2);
const DEFAULT_MEMORY_CAP_MIB: u64 = 1024;

/// A run of mutation whose mutants are chosen, and for which nothing is built yet.
pub struct Plan<'a> {
    session: &'a Session<'a>,
    sources: &'a Sources,
    choice: Choice,
    flags: &'a MutationFlags,
    depth: Depth,
    /// When the command started. The time budget counts from here.
    start: Instant,
}

impl<'a> Plan<'a> {
    pub fn new(
        session: &'a Session,
        sources: &'a Sources,
        flags: &'a MutationFlags,
        depth: Depth,
        start: Instant,
    ) -> Result<Self> {
        let Session { project, packages, settings, reports, .. } = session;
        stages::end("reading the source");
        let workspace = &project.workspace;
        let cargo_mutants =
            &if settings.ignore_cargo_mutants { Default::default() } else { cargo_mutants::load(&workspace.root) };
        let paths = &sources.files.iter().map(|file| workspace.relative(&file.path)).collect_vec();
        let request = Request { sources, paths, packages, flags, settings, cargo_mutants, scope: &reports.scope };
        let choice = Choice::new(request)?;
        stages::end("finding mutants");
        Ok(Self { session, sources, choice, flags, depth, start })
    }

    /// Whether the mutant with this index is to be tried, and not skipped by a filter, the sample or the shard.
    pub fn would_try(&self, mutant: usize) -> bool {
        self.choice.verdicts[mutant].is_none()
    }

    /// A run that lists the mutants, and has tried none.
    pub fn skip_all(&self, reason: SkipReason) -> Run {
        record::to_run(self.empty_results(), reason, &self.choice, self.sources)
    }

    /// Builds, and tries the mutants. The caller holds the project's lock.
    pub fn execute(&self) -> Result<Run> {
        let mut results = self.empty_results();
        let diff_has_no_mutants = results.mutation.is_narrowed && results.verdicts.is_empty();
        if !diff_has_no_mutants {
            self.build_and_test(&mut results)?;
        }
        results.run.interrupted = process::is_interrupted();
        let skip_reason = SkipReason::after_baseline(&results.run).unwrap_or(SkipReason::OutOfTime);
        Ok(record::to_run(results, skip_reason, &self.choice, self.sources))
    }

    /// The survivors in a `run` that this plan made.
    pub fn survivors(&self, run: &Run) -> Survivors<'a> {
        Survivors::of(run, &self.choice.found.mutants, self.sources)
    }

    fn empty_results(&self) -> Results {
        let mutation = Mutation {
            shard: self.flags.shard,
            is_by_context: self.flags.by_context,
            is_narrowed: self.session.reports.scope.changes.is_some(),
            analysis_seed: (self.depth == Depth::EveryKiller).then_some(self.flags.seed),
            ..Mutation::default()
        };
        Results::new(&self.choice, self.session.empty_run(self.sources), mutation)
    }

    /// Builds, runs the tests without any mutant, and if they pass tries the mutants.
    fn build_and_test(&self, results: &mut Results) -> Result<()> {
        let Self { session, sources, choice, .. } = self;
        let start = Instant::now();
        let is_wanted = results.verdicts.iter().map(Option::is_none).collect_vec();
        let mut build = SwitchedBuild::new(session, sources, &choice.found, &is_wanted)?;
        let build_time = start.elapsed();
        stages::end("building");

        let store = self.result_store(&build);
        let may_reuse = session.policy.cache_use == CacheUse::Reuse && self.depth == Depth::FirstKiller;
        let reused =
            if may_reuse { baseline::reusable(&store, &build, &choice.found, sources) } else { Default::default() };
        let watched = source_watch::paths(Some(&store), sources, Some(&build.scratch));
        let baseline = baseline::run(session, &mut build, &reused, &watched)?;
        let saved_tests =
            build.tests.iter().zip(&baseline).map(|(test, result)| run::Test::of(test, result, Vec::new()));
        results.run.tests = saved_tests.collect();
        results.run.warnings.extend(hints::for_mutation(session, sources, &build.switched.built, &results.run.tests));
        results.run.interrupted = process::is_interrupted();
        if SkipReason::after_baseline(&results.run).is_none() {
            let tried = self.try_mutants(&build, baseline, store, results);
            let tried = tried.and_then(|fingerprint| self.try_by_context(&mut build, fingerprint, results));
            // An interruption makes the running step fail. The verdicts so far are still saved.
            if !process::is_interrupted() {
                tried?;
            }
        }
        stages::end("trying mutants");

        let removing_unviable = build.switched.removing_unviable;
        results.mutation.seconds = Seconds {
            building: (build_time - removing_unviable).as_secs_f64(),
            removing_unviable: removing_unviable.as_secs_f64(),
            running: (start.elapsed() - build_time).as_secs_f64(),
        };
        Ok(())
    }

    fn result_store(&self, build: &SwitchedBuild) -> ResultStore {
        let SwitchedBuild { switched, scratch, .. } = build;
        let is_tracked = |function| self.choice.found.records_calls_of(function);
        let basis = self.session.basis((&switched.builder, &switched.built), self.sources, scratch, is_tracked);
        ResultStore::new(switched.builder.folder.join("results.json"), basis, None)
    }

    /// Returns the fingerprint of all that could change a verdict.
    fn try_mutants(
        &self,
        build: &SwitchedBuild,
        mut baseline: Vec<TestResult>,
        store: ResultStore,
        results: &mut Results,
    ) -> Result<u64> {
        let Self { session, sources, choice, flags, .. } = self;
        let Session { project, policy, settings, .. } = session;
        // Check this before the scratch copy is restored, which removes what the baseline's tests built there.
        let tests_build_the_source = build.scratch.holds_a_build_of_the_source();
        let second =
            if flags.time_budget.is_none() { baseline::run_again(session, build, &baseline)? } else { Vec::new() };
        let recording = baseline::recording(&baseline, &second);
        let varying = baseline::merge_second_run(&build.tests, &mut baseline, &recording);
        results.run.warnings.extend(hints::varying_tests(&varying, "verdicts"));
        let comparisons = &Comparisons::new(recording, build, &choice.found, sources);
        build.scratch.restore()?;
        let baseline = &baseline;
        let limits = limits(flags, settings);
        let basis = self.basis_of_verdicts(&store.basis, build, baseline, limits);
        let fingerprint = files::fingerprint(&basis);
        store.save(&build.tests, baseline, &varying)?;
        let name = if self.depth == Depth::EveryKiller { "kill-matrix" } else { "verdicts" };
        let path = project.workspace.own_folder().join(name);
        let journal = &Journal::open(&path, basis, &build.tests, baseline, policy.cache_use)?;

        let mut runner = TrialRunner::new(&build.tests, baseline, policy, limits, &build.scratch);
        runner.deadline = self.deadline();
        runner.depth = self.depth;
        runner.shared_state = (self.depth == Depth::EveryKiller).then(|| SharedState::of(sources));
        let untried = results.verdicts.iter().filter(|verdict| verdict.is_none()).count();
        console::status("Trying", format_args!("{}, {} at a time", count(untried, "mutant"), policy.jobs));
        let campaign = Campaign { project, sources, choice, build, policy, runner: &runner, journal, comparisons };
        let reused = campaign.run(&mut results.verdicts);
        // The survivors of an interrupted run are explained too.
        comparisons.explain(results, self.depth);
        results.mutation.reused = reused?;

        let mut tester = LazyPatchTester::new(Setup { project, sources, build, policy, baseline, limits });
        if tests_build_the_source {
            recheck::recheck_undetected(&mut tester, choice, journal, results, || runner.is_out_of_time())?;
        }
        if let Some(sample_size) = flags.verify {
            verify::verify_sample(&mut tester, choice, journal, results, sample_size.get())?;
        }
        tester.finish()?;
        Ok(fingerprint)
    }

    fn try_by_context(&self, build: &mut SwitchedBuild, fingerprint: u64, results: &mut Results) -> Result<()> {
        let Self { session, sources, choice, flags, .. } = self;
        if !flags.by_context {
            return Ok(());
        }
        let limits = limits(flags, &session.settings);
        ByContext { session, sources, found: &choice.found, limits, deadline: self.deadline(), fingerprint }
            .run(build, results)
    }

    /// When the time budget is spent.
    fn deadline(&self) -> Option<Instant> {
        self.flags.time_budget.map(|budget| self.start + budget)
    }

    /// Verdicts rest on more than the baseline does: on the limits, and on which tests are left out.
    fn basis_of_verdicts(
        &self,
        basis: &Basis,
        build: &SwitchedBuild,
        baseline: &[TestResult],
        limits: Limits,
    ) -> Basis {
        let results = build.tests.iter().zip(baseline);
        let left_out = results.filter(|(_, result)| !matches!(result.outcome, Outcome::Passed | Outcome::Ignored));
        let left_out = left_out.map(|(test, _)| test.key()).collect_vec();
        let selection = &self.session.policy.arguments.selection;
        let inputs = files::fingerprint((basis.inputs, format!("{limits:?}"), selection, left_out));
        Basis { inputs, snapshot: basis.snapshot.clone() }
    }
}

/// The limits on a test that runs a mutant. A flag wins over a setting.
fn limits(flags: &MutationFlags, settings: &Settings) -> Limits {
    let turns_factor = flags.turns_factor.or(settings.turns_factor);
    let time_factor = flags.time_factor.or(settings.time_factor);
    let memory_cap_mib = flags.memory_cap.or(settings.memory_cap);
    Limits {
        turns_factor: turns_factor.map_or(DEFAULT_TURNS_FACTOR, |factor| factor.get().into()),
        time_factor: time_factor.map_or(DEFAULT_TIME_FACTOR, |factor| factor.get().into()),
        extra_time: flags.extra_time.or(settings.extra_time).unwrap_or(DEFAULT_EXTRA_TIME),
        memory: memory_cap_mib.map_or(DEFAULT_MEMORY_CAP_MIB, |cap| cap.get().into()) << 20,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::tests::mutation_flags;
    use std::num::NonZeroU32;

    #[test]
    fn each_limit_comes_from_a_flag_or_a_setting_or_its_default() {
        let settings =
            Settings { turns_factor: NonZeroU32::new(7), memory_cap: NonZeroU32::new(8), ..Settings::default() };
        let limits = limits(&mutation_flags("--turns-factor 3"), &settings);
        assert_eq!(limits.turns_factor, 3);
        assert_eq!(limits.memory, 8 << 20);
        assert_eq!(limits.time_factor, 5.0);
        assert_eq!(limits.extra_time, Duration::from_secs(2));
    }
}
