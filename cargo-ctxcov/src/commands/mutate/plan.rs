//! The steps of a run of mutation: build, run the tests as they are, and try the mutants.

use super::campaign::Campaign;
use super::choice::Choice;
use super::inputs::Inputs;
use crate::build::switching;
use crate::cli::Mutating;
use crate::commands::session::Session;
use crate::console::{self, count};
use crate::run::{self, Mutation, Run, Seconds};
use crate::source::{SharedState, Sources};
use crate::testing::{self, doctests};
use crate::trials::{Bench, Depth, Journal, Limits, MutantVerdict, Scratch};
use crate::{process, stages};
use anyhow::Result;
use itertools::Itertools;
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
        let choice = Choice::new(&project.workspace, sources, packages, flags, settings, &presentation.scope)?;
        stages::end("finding mutants");
        Ok(Self { session, sources, choice, flags, depth, start })
    }

    fn mutation(&self) -> Mutation {
        Mutation {
            shard: self.flags.shard,
            is_sample: self.choice.is_sample,
            is_narrowed: self.session.presentation.scope.changes.is_some(),
            analysis_seed: (self.depth == Depth::EveryKiller).then_some(self.flags.seed),
            ..Mutation::default()
        }
    }

    pub fn leave_untried(&self, why: &str) -> Run {
        self.record(self.choice.verdicts.clone(), why, self.mutation(), Vec::new())
    }

    /// The caller holds the project's lock.
    pub fn carry_out(&self) -> Result<Run> {
        let (mut verdicts, mut mutation) = (self.choice.verdicts.clone(), self.mutation());
        let is_idle = mutation.is_narrowed && verdicts.is_empty();
        let tests = if is_idle { Vec::new() } else { self.try_all(&mut verdicts, &mut mutation)? };
        let why_untried = if process::is_interrupted() {
            "the run was interrupted"
        } else if !self.session.is_green(tests.iter().map(|test| test.outcome)) {
            RED_SUITE
        } else {
            mutation.is_sample |= verdicts.contains(&None);
            "the time budget ran out"
        };
        Ok(self.record(verdicts, why_untried, mutation, tests))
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

    /// Builds, runs the tests without any mutant, and if they pass tries the mutants. Gives how the tests did.
    fn try_all(&self, verdicts: &mut [Option<MutantVerdict>], mutation: &mut Mutation) -> Result<Vec<run::Test>> {
        let (Self { session, sources, choice, .. }, start) = (self, Instant::now());
        let Session { project, policy, measuring, .. } = session;
        let mut scratch = Scratch::plan(&project.workspace);
        let is_wanted = verdicts.iter().map(Option::is_none).collect_vec();
        let mut switched =
            switching::build(project, sources, &choice.found, &is_wanted, &mut scratch, measuring.fresh)?;
        switched.built.doctests.iter_mut().for_each(|target| scratch.move_launch(&mut target.rustdoc));
        let (built, arguments) = (&switched.built, &policy.arguments);
        let mut tests = testing::list(&built.binaries, arguments)?;
        tests.extend(doctests::compile(&built.doctests, &switched.builder, sources, arguments, policy.jobs)?.tests);
        crate::trials::move_tests(&mut tests, &scratch);
        let built_at = start.elapsed();
        stages::end("building");

        console::status("Running", format_args!("{} without any mutant", count(tests.len(), "test")));
        let results = &testing::run_all(&tests, policy, &Default::default(), &session.history())?;
        if session.is_green(results.iter().map(|result| result.outcome)) && !process::is_interrupted() {
            scratch.restore()?;
            let (scratch, switched, tests, limits) = (&scratch, &switched, tests.as_slice(), self.limits());
            let outputs = session.presentation.paths().filter_map(|path| camino::absolute_utf8(path).ok());
            let outputs = outputs.map(|path| crate::files::normalised(&path)).collect();
            let inputs = Inputs { project, sources, built, scratch, arguments, limits, results, outputs };
            let name = if self.depth == Depth::EveryKiller { "kill-matrix" } else { "verdicts" };
            let (path, keys) = (project.workspace.own_folder().join(name), tests.iter().map(testing::Test::key));
            let journal = &Journal::open(&path, inputs.fingerprint(), keys.collect(), measuring.fresh)?;
            let mut bench = Bench::new(tests, results, policy, limits, scratch);
            (bench.deadline, bench.depth) = (self.flags.time_budget.map(|budget| self.start + budget), self.depth);
            bench.shared_state = (self.depth == Depth::EveryKiller).then(|| SharedState::of(sources));
            let wanted = count(is_wanted.iter().filter(|is_wanted| **is_wanted).count(), "mutant");
            console::status("Trying", format_args!("{wanted}, {} at a time", policy.jobs));
            let campaign =
                Campaign { project, sources, choice, switched, tests, policy, scratch, bench: &bench, journal };
            match campaign.run(verdicts) {
                Ok(reused) => mutation.reused = reused,
                Err(_) if process::is_interrupted() => {}
                Err(error) => return Err(error),
            }
        }
        stages::end("trying mutants");
        mutation.seconds = Seconds {
            building: (built_at - switched.weeding).as_secs_f64(),
            weeding: switched.weeding.as_secs_f64(),
            running: (start.elapsed() - built_at).as_secs_f64(),
        };
        Ok(tests.iter().zip(results).map(|(test, result)| run::Test::of(test, result, Vec::new())).collect())
    }
}
