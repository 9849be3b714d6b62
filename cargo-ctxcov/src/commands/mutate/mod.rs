//! `cargo ctxcov mutate`: builds every mutant at once, and runs the tests that reach each.

mod campaign;
mod choice;
mod inputs;
mod record;

use super::measure;
use super::present::keep;
use super::session::Session;
use crate::build::switching;
use crate::cli::{MutateArguments, Mutating};
use crate::console::{self, count};
use crate::exit::Exit;
use crate::mutants::operators;
use crate::process;
use crate::report::terminal;
use crate::run::{Mutation, Seconds};
use crate::settings::Settings;
use crate::source::Sources;
use crate::testing::{self, doctests};
use crate::trials::{Bench, Journal, Limits, MutantVerdict, Scratch};
use anyhow::Result;
use campaign::Campaign;
use choice::Choice;
use itertools::Itertools;
use std::time::{Duration, Instant};

pub fn mutate(MutateArguments { mutating, common }: MutateArguments, reads_settings: bool) -> Result<Exit> {
    let start = Instant::now();
    if mutating.list_operators {
        console::results(
            &operators::all()
                .map(|operator| format!("{:<12} {:<14} {}\n", operator.name, operator.tier.preset(), operator.meaning))
                .join(""),
        )?;
        return Ok(Exit::Done);
    }
    let session = Session::open(common.cargo, common.measuring, &common.reporting, reads_settings)?;
    session.presentation.check_kind(true)?;
    let workspace = &session.project.workspace;
    let sources = Sources::of(workspace);
    let choice =
        Choice::new(workspace, &sources, &session.packages, &mutating, &session.settings, &session.presentation.scope)?;
    let mut verdicts = choice.verdicts.clone();
    let mut mutation = Mutation {
        shard: mutating.shard,
        is_sample: choice.is_sample,
        is_narrowed: session.presentation.scope.changes.is_some(),
        ..Mutation::default()
    };
    if mutating.list {
        let run = record::run(&session, &sources, &choice, verdicts, "it was only listed", mutation, Vec::new());
        session.presentation.list(&run, &terminal::list(&run, |index| choice.verdicts[index].is_none()))?;
        return Ok(Exit::Done);
    }

    let _lock = workspace.lock()?;
    let is_idle = mutation.is_narrowed && choice.found.mutants.is_empty();
    let tests = if is_idle {
        Vec::new()
    } else {
        try_all(&session, &sources, &choice, &mutating, start, &mut verdicts, &mut mutation)?
    };
    let why_untried = match () {
        () if process::is_interrupted() => "the run was interrupted",
        () if !is_green(&session, tests.iter().map(|test| test.outcome)) => "the tests do not pass without it",
        () => "the time budget ran out",
    };
    mutation.is_sample |= why_untried.contains("budget") && verdicts.contains(&None);
    let mut run = record::run(&session, &sources, &choice, verdicts, why_untried, mutation, tests);
    if mutating.time_budget.is_none()
        && !run.interrupted
        && record::may_have_context_gaps(&session, &sources, &choice, &run)
    {
        console::status("Measuring", "coverage, for the context gaps of the survivors");
        match measure::measure(&session, &sources) {
            Ok(coverage) => record::add_context_gaps(&mut run, &coverage, &sources, &choice),
            Err(error) => console::warning(format_args!("the survivors' context gaps are not shown: {error:#}")),
        }
    }
    keep(&run, workspace)?;
    session.presentation.present(&run)
}

fn is_green(session: &Session, outcomes: impl Iterator<Item = testing::Outcome> + Clone) -> bool {
    outcomes.clone().any(|outcome| outcome == testing::Outcome::Passed)
        && (session.measuring.skip_failing || !outcomes.into_iter().any(testing::Outcome::is_failure))
}

fn limits(flags: &Mutating, settings: &Settings) -> Limits {
    Limits {
        turns_factor: flags.turns_factor.or(settings.turns_factor).map_or(100, |factor| factor.get().into()),
        time_factor: flags.time_factor.or(settings.time_factor).map_or(5.0, |factor| factor.get().into()),
        extra_time: flags.extra_time.or(settings.extra_time).unwrap_or(Duration::from_secs(2)),
        memory: flags.memory_cap.or(settings.memory_cap).map_or(1024, |cap| u64::from(cap.get())) << 20,
    }
}

/// Builds, runs the tests without any mutant, and if they pass tries the mutants. Gives how the tests did.
fn try_all(
    session: &Session,
    sources: &Sources,
    choice: &Choice,
    flags: &Mutating,
    start: Instant,
    verdicts: &mut [Option<MutantVerdict>],
    mutation: &mut Mutation,
) -> Result<Vec<crate::run::Test>> {
    let Session { project, policy, measuring, .. } = session;
    let mut scratch = Scratch::plan(&project.workspace);
    let is_wanted = verdicts.iter().map(Option::is_none).collect_vec();
    let mut switched = switching::build(project, sources, &choice.found, &is_wanted, &mut scratch, measuring.fresh)?;
    switched.built.doctests.iter_mut().for_each(|target| scratch.move_launch(&mut target.rustdoc));
    let mut tests = testing::list(&switched.built.binaries, &policy.arguments)?;
    tests.extend(
        doctests::compile(&switched.built.doctests, &switched.builder, sources, &policy.arguments, policy.jobs)?.tests,
    );
    crate::trials::move_tests(&mut tests, &scratch);
    let built_at = start.elapsed();

    console::status("Running", format_args!("{} without any mutant", count(tests.len(), "test")));
    let results = testing::run_all(&tests, policy, &Default::default(), &session.history())?;
    if is_green(session, results.iter().map(|result| result.outcome)) && !process::is_interrupted() {
        scratch.restore()?;
        let limits = limits(flags, &session.settings);
        let outputs = session
            .presentation
            .paths()
            .filter_map(|path| camino::absolute_utf8(path).ok())
            .map(|path| crate::files::normalised(&path))
            .collect();
        let inputs = inputs::Inputs {
            project,
            sources,
            built: &switched.built,
            scratch: &scratch,
            arguments: &policy.arguments,
            limits,
            results: &results,
            outputs,
        };
        let journal = Journal::open(
            &project.workspace.own_folder().join("verdicts"),
            inputs.fingerprint(),
            tests.iter().map(testing::Test::key).collect(),
            measuring.fresh,
        )?;
        let mut bench = Bench::new(&tests, &results, policy, limits, &scratch);
        bench.deadline = flags.time_budget.map(|budget| start + budget);
        console::status(
            "Trying",
            format_args!(
                "{}, {} at a time",
                count(is_wanted.iter().filter(|is_wanted| **is_wanted).count(), "mutant"),
                policy.jobs
            ),
        );
        match (Campaign {
            project,
            sources,
            choice,
            switched: &switched,
            tests: &tests,
            policy,
            scratch: &scratch,
            bench: &bench,
            journal: &journal,
        })
        .run(verdicts)
        {
            Ok(reused) => mutation.reused = reused,
            Err(_) if process::is_interrupted() => {}
            Err(error) => return Err(error),
        }
    }
    let seconds = |duration: Duration| duration.as_secs_f64();
    mutation.seconds = Seconds {
        building: seconds(built_at - switched.weeding),
        weeding: seconds(switched.weeding),
        running: seconds(start.elapsed() - built_at),
    };
    Ok(tests.iter().zip(&results).map(|(test, result)| crate::run::Test::of(test, result, Vec::new())).collect())
}
