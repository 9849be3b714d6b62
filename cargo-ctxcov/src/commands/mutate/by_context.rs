//! `--by-context`: tries each detected mutant again, with it on in one implementor or state at a time.
//!
//! The build is that of coverage, with the mutants' switches in it. A switch there knows the contexts of its call.

use super::context_pairs::{ContextPair, PairFinder};
use super::results::{Results, SkipReason};
use super::survivors;
use super::switched_build::SwitchedBuild;
use super::workers::{Workers, until_no_killer_is_flaky};
use crate::build::switching::Splicer;
use crate::build::{Purpose, Recipe};
use crate::commands::measure::{self, Measurement};
use crate::commands::session::Session;
use crate::console::{self, count};
use crate::mutants::Found;
use crate::reuse::Basis;
use crate::run::{self, ContextVerdict};
use crate::source::Sources;
use crate::testing::{Outcome, Test};
use crate::trials::{Journal, Limits, MutantStatus, MutantVerdict, Trial, TrialRunner};
use anyhow::Result;
use ctxcov_protocol::environment::Features;
use itertools::Itertools;
use std::collections::HashMap;
use std::time::Instant;

pub struct ByContext<'a> {
    pub session: &'a Session<'a>,
    pub sources: &'a Sources,
    pub found: &'a Found,
    pub limits: Limits,
    pub deadline: Option<Instant>,
    /// Of all that could change a verdict.
    pub fingerprint: u64,
}

impl ByContext<'_> {
    /// Adds to `results` the verdicts of its detected mutants in each of their contexts.
    pub fn run(&self, build: &mut SwitchedBuild, results: &mut Results) -> Result<()> {
        let Self { session, sources, found, .. } = *self;
        let Features { auto_states, infer_states, .. } = measure::features(session);
        let features = Features { auto_states, infer_states, ..Features::default() };
        let may_have_contexts = |index: &usize| {
            let function = found.mutants[*index].function;
            function.is_some_and(|function| survivors::may_have_contexts(sources, function, features))
        };
        let is_detected = |verdict: &Option<MutantVerdict>| verdict.as_ref().is_some_and(|it| it.status.is_detected());
        let wanted = results.verdicts.iter().positions(is_detected).filter(may_have_contexts).collect_vec();
        if wanted.is_empty() {
            return Ok(());
        }

        console::status(
            "Measuring",
            format_args!("the contexts that reach {}", count(wanted.len(), "detected mutant")),
        );
        let fates = build.switched.fates.with_only(&wanted);
        let splicer = Splicer { sources, found };
        let scratch_root = build.scratch.root.clone();

        let recipe = Recipe {
            features,
            scratch_root: Some(&scratch_root),
            switches: sources.ids().map(|file| (file, splicer.switched_by_context(file, &fates))).collect(),
            ..Recipe::new(Purpose::Coverage)
        };
        build.scratch.restore()?;
        let measurement = measure::measure_with(session, sources, recipe, Some(&mut build.scratch))?;
        build.scratch.restore()?;

        let finder = PairFinder::new(&measurement, sources, &session.project.workspace);
        let numbers = &build.switched.numbers;
        let pairs = wanted.iter().flat_map(|index| finder.pairs(*index, &found.mutants[*index], numbers[*index]));
        let pairs = pairs.collect_vec();
        let verdicts = match first_new_failure(&measurement, &results.run) {
            Some(test) => {
                let reason = format!("`{}` fails in the build that tells contexts apart", test.name);
                vec![Some(MutantVerdict::untried(MutantStatus::Skipped, reason)); pairs.len()]
            }
            None => self.try_pairs(&pairs, &measurement, build)?,
        };
        save(results, &pairs, verdicts, &measurement, &build.tests);
        Ok(())
    }

    /// A verdict is `None` if the time budget ran out.
    fn try_pairs(
        &self,
        pairs: &[ContextPair],
        measurement: &Measurement,
        build: &SwitchedBuild,
    ) -> Result<Vec<Option<MutantVerdict>>> {
        let Session { project, policy, .. } = self.session;
        let Measurement { run, tests, results: baseline, .. } = measurement;
        let mut runner = TrialRunner::new(tests, baseline, policy, self.limits, &build.scratch);
        runner.deadline = self.deadline;
        let fingerprint = crate::files::fingerprint((self.fingerprint, run.auto_states, run.infer_states));
        let path = project.workspace.own_folder().join("context-verdicts");
        // The fingerprint covers the source too, so these verdicts outlast no edit.
        let basis = Basis { inputs: fingerprint, ..Basis::default() };
        let journal = Journal::open(&path, basis, tests, baseline, policy.cache_use)?;
        let id_of = |pair: &ContextPair| format!("{} {}", self.found.mutants[pair.mutant].id, run[pair.context].path);

        let known = |pair: &ContextPair| {
            pair.known_verdict().or_else(|| journal.reusable(&id_of(pair), &pair.reaching, runner.depth))
        };
        let mut verdicts = pairs.iter().map(known).collect_vec();
        let untried = verdicts.iter().filter(|verdict| verdict.is_none()).count();
        console::status("Trying", format_args!("{} in one context each", count(untried, "mutant")));
        let judge = |index: usize| {
            let pair = &pairs[index];
            let id = id_of(pair);
            let trial = Trial {
                number: pair.number,
                context: pair.filter,
                // The tests that kill in one context seldom do in another.
                item: &format!("{} {}", self.found.mutants[pair.mutant].item, run[pair.context].path),
                old_killer: journal.old_killers.get(&id).copied(),
                ..Trial::default()
            };
            let verdict = runner.judge(&trial, &pair.reaching, &|test| &tests[test])?;
            verdict.iter().try_for_each(|verdict| journal.add(&id, verdict, None))?;
            Ok(verdict)
        };
        until_no_killer_is_flaky(&mut verdicts, &runner, |verdicts| {
            let untried = verdicts.iter().positions(Option::is_none).collect_vec();
            Workers::new(verdicts, &runner, untried.len())?.run(untried, policy.jobs, &judge, || Ok(()))
        })?;
        Ok(verdicts)
    }
}

/// A test that passed in the mutation build, and does not in this one. Without it, a mutant might seem to survive.
fn first_new_failure<'a>(measurement: &'a Measurement, mutated: &run::Run) -> Option<&'a Test> {
    let has_passed = |test: &Test| {
        let mut passed = mutated.tests.iter().filter(|other| other.outcome == run::Outcome::Passed);
        passed.any(|other| other.name == test.name && other.suite == test.suite.label())
    };
    let tests = measurement.tests.iter().zip(&measurement.results);
    tests.filter(|(_, result)| result.outcome != Outcome::Passed).map(|(test, _)| test).find(|test| has_passed(test))
}

/// The saved verdicts name tests by their indices in `saved_tests`.
fn save(
    results: &mut Results,
    pairs: &[ContextPair],
    verdicts: Vec<Option<MutantVerdict>>,
    measurement: &Measurement,
    saved_tests: &[Test],
) {
    let indices_by_key: HashMap<_, _> = saved_tests.iter().map(Test::key).zip(0..).collect();
    let saved_indices = measurement.tests.iter().map(|test| indices_by_key.get(&test.key()).copied()).collect_vec();
    for (pair, verdict) in pairs.iter().zip(verdicts) {
        let out_of_time = || MutantVerdict::untried(MutantStatus::Skipped, SkipReason::OutOfTime.message());
        let mut verdict = run::MutantVerdict::from(verdict.unwrap_or_else(out_of_time));
        for tests in [&mut verdict.killed_by, &mut verdict.reached_by] {
            *tests = tests.iter().filter_map(|test| saved_indices[*test as usize]).collect();
        }
        let run::Context { kind, name, owner, .. } = measurement.run[pair.context].clone();
        let saved = ContextVerdict { kind, owner: owner.unwrap_or_default(), context: name, verdict };
        results.by_context.entry(pair.mutant).or_default().push(saved);
    }
}
