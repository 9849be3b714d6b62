//! The steps of a run of mutation: build, run the tests as they are, and try the mutants.

use super::campaign::Campaign;
use super::choice::Choice;
use super::inputs::Inputs;
use super::verify::Verifier;
use crate::build::switching::{self, Switched};
use crate::cli::Mutating;
use crate::commands::hints;
use crate::commands::session::Session;
use crate::console::{self, count};
use crate::process::{self, Limit};
use crate::run::{self, Mutation, Run, Seconds, Verification};
use crate::settings::cargo_mutants;
use crate::source::{SharedState, Sources};
use crate::stages;
use crate::testing::{self, Outcome, Test, TestResult, doctests};
use crate::trials::{Depth, Journal, Limits, MutantVerdict, Scratch, TrialRunner};
use anyhow::Result;
use globset::GlobSet;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Why no mutant is tried when a test fails.
pub const RED_SUITE: &str = "the tests do not pass without it";

pub struct Plan<'a> {
    pub(super) session: &'a Session<'a>,
    pub(super) sources: &'a Sources,
    pub(super) choice: Choice,
    flags: &'a Mutating,
    depth: Depth,
    /// Of the command, for the time budget.
    start: Instant,
}

/// All that a run has found out so far.
pub(super) struct Results {
    /// For each mutant.
    pub verdicts: Vec<Option<MutantVerdict>>,
    /// By the mutant's index.
    pub verifications: HashMap<usize, Verification>,
    pub mutation: Mutation,
    /// How they did without any mutant.
    pub tests: Vec<run::Test>,
    pub warnings: BTreeSet<String>,
}

/// A build with every switch, and its tests.
struct Prepared<'a> {
    switched: Switched<'a>,
    scratch: Scratch<'a>,
    tests: Vec<Test>,
    /// On each build with a real patch.
    build_limit: Limit,
    /// Is known once the tests have run without any mutant.
    tests_build_the_source: bool,
}

impl<'a> Plan<'a> {
    pub fn new(
        session: &'a Session,
        sources: &'a Sources,
        flags: &'a Mutating,
        depth: Depth,
        start: Instant,
    ) -> Result<Self> {
        let Session { project, packages, settings, presentation, .. } = session;
        stages::end("reading the source");
        let workspace = &project.workspace;
        let cargo_mutants =
            if settings.ignore_cargo_mutants { Default::default() } else { cargo_mutants::load(&workspace.root) };
        let choice = Choice::new(workspace, sources, packages, flags, settings, cargo_mutants, &presentation.scope)?;
        stages::end("finding mutants");
        Ok(Self { session, sources, choice, flags, depth, start })
    }

    fn no_results(&self) -> Results {
        let mutation = Mutation {
            shard: self.flags.shard,
            is_sample: self.choice.is_sample,
            is_narrowed: self.session.presentation.scope.changes.is_some(),
            analysis_seed: (self.depth == Depth::EveryKiller).then_some(self.flags.seed),
            ..Mutation::default()
        };
        Results {
            verdicts: self.choice.verdicts.clone(),
            verifications: HashMap::new(),
            mutation,
            tests: Vec::new(),
            warnings: self.choice.warnings.iter().cloned().collect(),
        }
    }

    pub fn leave_untried(&self, why: &str) -> Run {
        self.record(self.no_results(), why)
    }

    /// The caller holds the project's lock.
    pub fn carry_out(&self) -> Result<Run> {
        let mut results = self.no_results();
        let is_idle = results.mutation.is_narrowed && results.verdicts.is_empty();
        if !is_idle {
            self.try_all(&mut results)?;
        }
        let why_untried = if process::is_interrupted() {
            "the run was interrupted"
        } else if !self.session.is_green(results.tests.iter().map(|test| test.outcome)) {
            RED_SUITE
        } else {
            results.mutation.is_sample |= results.verdicts.contains(&None);
            "the time budget ran out"
        };
        Ok(self.record(results, why_untried))
    }

    fn limits(&self) -> Limits {
        let (flags, settings) = (self.flags, &self.session.settings);
        Limits {
            turns_factor: flags.turns_factor.or(settings.turns_factor).map_or(100, |factor| factor.get().into()),
            time_factor: flags.time_factor.or(settings.time_factor).map_or(5.0, |factor| factor.get().into()),
            extra_time: flags.extra_time.or(settings.extra_time).unwrap_or(Duration::from_secs(2)),
            memory: flags.memory_cap.or(settings.memory_cap).map_or(1024, |cap| u64::from(cap.get())) << 20,
        }
    }

    /// Builds, runs the tests without any mutant, and if they pass tries the mutants.
    fn try_all(&self, results: &mut Results) -> Result<()> {
        let start = Instant::now();
        let mut prepared = self.prepare(&results.verdicts.iter().map(Option::is_none).collect_vec())?;
        let built_at = start.elapsed();
        stages::end("building");

        let mut baseline = self.run_baseline(&mut prepared)?;
        results.tests = prepared
            .tests
            .iter()
            .zip(&baseline)
            .map(|(test, result)| run::Test::of(test, result, Vec::new()))
            .collect();
        results.warnings.extend(hints::for_mutation(
            self.session,
            self.sources,
            &prepared.switched.built,
            &results.tests,
        ));
        if self.session.is_green(baseline.iter().map(|result| result.outcome.into())) && !process::is_interrupted() {
            prepared.tests_build_the_source = prepared.scratch.holds_a_build_of_the_source();
            let tried = self.compare_with_second_run(&prepared, &mut baseline, results);
            let tried = tried.and_then(|()| self.try_mutants(&prepared, &baseline, results));
            if !process::is_interrupted() {
                tried?;
            }
        }
        stages::end("trying mutants");
        let weeding = prepared.switched.weeding;
        results.mutation.seconds = Seconds {
            building: (built_at - weeding).as_secs_f64(),
            weeding: weeding.as_secs_f64(),
            running: (start.elapsed() - built_at).as_secs_f64(),
        };
        Ok(())
    }

    fn prepare(&self, is_wanted: &[bool]) -> Result<Prepared<'_>> {
        let Self { session, sources, choice, .. } = self;
        let Session { project, policy, settings, .. } = session;
        let mut scratch =
            Scratch::plan(&project.workspace, sources, GlobSet::new(&settings.exclude_from_copy)?, policy.fresh);
        for folder in &scratch.unneeded {
            console::status(
                "Leaving",
                format_args!("{folder} out of the scratch copy: it is large, and git ignores it"),
            );
        }
        let mut switched = switching::build(project, sources, &choice.found, is_wanted, &mut scratch, policy.fresh)?;
        let doctests = loop {
            switched.built.doctests.iter_mut().for_each(|target| scratch.move_launch(&mut target.rustdoc));
            let doctests = doctests::compile(&switched.built.doctests, &switched.builder, sources, policy)?;
            if !switched.mend_for_doctests(doctests.complaints())? {
                break doctests;
            }
        };
        scratch.add_programs(sources, &switched.builder, &switched.built)?;
        let mut tests = testing::list(&switched.built.binaries, &policy.arguments)?;
        tests.extend(doctests.tests);
        crate::trials::move_tests(&mut tests, &scratch);

        let reports = switched.built.units.iter().map(|unit| &unit.report);
        let time = reports.clone().map(|report| report.time).sum::<Duration>() + doctests.time;
        let memory = reports.map(|report| report.peak_memory).max().unwrap_or(0);
        let build_limit = Limit { time: 5 * time + Duration::from_secs(20), memory: 2 * memory + (2 << 30) };
        Ok(Prepared { switched, scratch, tests, build_limit, tests_build_the_source: false })
    }

    fn run_baseline(&self, prepared: &mut Prepared) -> Result<Vec<TestResult>> {
        console::status("Running", format_args!("{} without any mutant", count(prepared.tests.len(), "test")));
        let mut history = self.session.history();
        loop {
            let results = testing::run_all(&prepared.tests, &self.session.policy, &HashMap::new(), &mut history)?;
            if prepared.scratch.unneeded.is_empty() || !results.iter().any(|result| result.outcome.is_failure()) {
                self.session.keep_history(&history)?;
                return Ok(results);
            }
            console::status("Retrying", "with the folders that were left out, since a test fails without them");
            prepared.scratch.unneeded.clear();
            prepared.scratch.create()?;
        }
    }

    /// Names the tests that do not do the same each time. They count as reaching what they reached in either run.
    fn compare_with_second_run(
        &self,
        prepared: &Prepared,
        baseline: &mut [TestResult],
        results: &mut Results,
    ) -> Result<()> {
        if self.flags.time_budget.is_some() {
            return Ok(());
        }
        prepared.scratch.restore()?;
        let second = testing::run_again(&prepared.tests, baseline, &self.session.policy, &self.session.history())?;
        let mut varying = Vec::new();
        for ((test, first), second) in prepared.tests.iter().zip(baseline).zip(second) {
            let differs = first.hits.slots() != second.hits.slots() || first.hits.turns != second.hits.turns;
            if second.outcome == Outcome::Passed && differs {
                varying.push(test);
                first.hits = Arc::new(first.hits.joined_with(&second.hits));
            }
        }
        results.warnings.extend(hints::varying_tests(&varying, "verdicts"));
        Ok(())
    }

    fn try_mutants(&self, prepared: &Prepared, baseline: &[TestResult], results: &mut Results) -> Result<()> {
        let Self { session, sources, choice, .. } = self;
        let Session { project, policy, .. } = session;
        let Prepared { switched, scratch, tests, build_limit, .. } = prepared;
        scratch.restore()?;
        let limits = self.limits();
        let outputs = session.presentation.paths().filter_map(|path| camino::absolute_utf8(path).ok());
        let outputs = outputs.map(|path| crate::files::normalised(&path)).collect();
        let built = &switched.built;
        let inputs = Inputs {
            project,
            sources,
            built,
            scratch,
            arguments: &policy.arguments,
            limits,
            results: baseline,
            outputs,
        };
        let name = if self.depth == Depth::EveryKiller { "kill-matrix" } else { "verdicts" };
        let keys = tests.iter().map(Test::key).collect();
        let journal =
            &Journal::open(&project.workspace.own_folder().join(name), inputs.fingerprint(), keys, policy.fresh)?;

        let mut runner = TrialRunner::new(tests, baseline, policy, limits, scratch);
        runner.deadline = self.flags.time_budget.map(|budget| self.start + budget);
        runner.depth = self.depth;
        runner.shared_state = (self.depth == Depth::EveryKiller).then(|| SharedState::of(sources));
        let wanted = count(results.verdicts.iter().filter(|verdict| verdict.is_none()).count(), "mutant");
        console::status("Trying", format_args!("{wanted}, {} at a time", policy.jobs));
        let build_limit = *build_limit;
        let campaign = Campaign {
            project,
            sources,
            choice,
            switched,
            tests,
            policy,
            scratch,
            runner: &runner,
            build_limit,
            journal,
        };
        results.mutation.reused = campaign.run(&mut results.verdicts)?;
        let verifier = Verifier { campaign: &campaign, baseline, limits };
        if prepared.tests_build_the_source {
            verifier.recheck_undetected(results)?;
        }
        match self.flags.verify {
            Some(count) => verifier.run(count.get(), results),
            None => Ok(()),
        }
    }
}
