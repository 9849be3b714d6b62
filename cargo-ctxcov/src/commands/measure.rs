//! `cargo ctxcov`: builds with probes, and runs the tests.

use super::session::Session;
use super::{hints, noticed, reporting, saved, scratch_copy, source_watch};
use crate::build::scratch::Scratch;
use crate::build::weaving::{Weaver, Woven};
use crate::build::{Builder, Purpose, Recipe};
use crate::cli::{CoverageArguments, SettingsFiles};
use crate::collect::Collector;
use crate::console::{self, count};
use crate::exit::Exit;
use crate::files::CacheUse;
use crate::hunting::Catalog;
use crate::reuse::{ResultStore, WovenIds};
use crate::run::{ContextId, Kind, Run};
use crate::source::Sources;
use crate::testing::doctests::{self, Doctests};
use crate::testing::{self, Policy, Test, TestResult};
use crate::{process, stages, trials};
use anyhow::{Result, ensure};
use ctxcov_protocol::environment::Features;
use ctxcov_runtime::map::ContextFilter;
use globset::GlobSet;
use std::collections::HashMap;

/// The most goals that a run may have. This many take about a gigabyte of memory.
const MAX_GOALS: usize = 20_000_000;

pub fn coverage(arguments: CoverageArguments, settings_files: SettingsFiles) -> Result<Exit> {
    let session = Session::open(arguments.cargo, arguments.measuring, &arguments.reporting, settings_files)?;
    session.reports.check_kind(Kind::Coverage)?;
    let workspace = &session.project.workspace;
    let lock = session.start_run()?;
    let run = measure(&session, &Sources::of(workspace))?;
    saved::save(&run, workspace)?;
    drop(lock);
    reporting::present(&session.reports, &run)
}

/// A run of coverage, with what it takes to run its tests again.
pub struct Measurement<'a> {
    pub run: Run,
    /// In the order of the run's tests.
    pub tests: Vec<Test>,
    pub catalog: Catalog,
    /// What each test recorded.
    pub results: Vec<TestResult>,
    /// How the runtime knows each implementor and state.
    pub context_filters: HashMap<ContextId, ContextFilter>,
    pub builder: Builder<'a>,
    /// `None` for a build with switches.
    pub store: Option<ResultStore>,
}

/// The optional kinds of measurement that the flags and settings ask for.
pub fn features(session: &Session) -> Features {
    let measuring = &session.measuring;
    Features {
        auto_states: measuring.auto_states,
        infer_states: measuring.infer_states,
        mcdc: measuring.mcdc,
        instances: measuring.count_seen,
        assertions: measuring.count_assertions,
        dataflow: measuring.dataflow,
        hunt: false,
    }
}

/// Builds with probes, runs the tests, and collects their hits in a run. The caller holds the project's lock.
pub fn measure(session: &Session, sources: &Sources) -> Result<Run> {
    let recipe = Recipe { features: features(session), ..Recipe::new(Purpose::Coverage) };
    Ok(measure_with(session, sources, recipe, None)?.run)
}

/// As [`measure`], with another build. The tests run in the `scratch` copy if there is one.
pub fn measure_with<'a>(
    session: &'a Session,
    sources: &'a Sources,
    recipe: Recipe,
    mut scratch: Option<&mut Scratch>,
) -> Result<Measurement<'a>> {
    let Session { project, measuring, policy, .. } = session;
    let workspace = &project.workspace;
    stages::end("reading the source");

    // Only `analyze` counts assertions. An exploration must try the same inputs here as on the mutants, where there is
    // no coverage to guide it.
    let guides_exploration = !measuring.count_assertions && recipe.switches.is_empty();
    // The hits of a build with switches name those by number, and no other build has the same numbers.
    let keeps_results = recipe.switches.is_empty();
    let mut weaver = Weaver::new(project, sources, recipe, policy.cache_use)?;
    let Build { woven, doctests, store } = build(&mut weaver, session, scratch.as_deref())?;
    stages::end("building");

    let empty_run = session.empty_run(sources);
    let (collector, (tests, store)) = rayon::join(
        || Collector::new(empty_run, workspace, &woven, &weaver.corrections, &doctests.manifest),
        || {
            let new_store = || result_store(session, &weaver.builder, &woven, scratch.as_deref());
            let store = store.or_else(|| keeps_results.then(new_store));
            (testing::list(&woven.built.binaries, &policy.arguments), store)
        },
    );
    let collector = collector?;
    let mut tests = tests?;
    testing::disable_backtraces(&mut tests, &woven.built.binaries);
    tests.extend(doctests.tests);
    if let Some(scratch) = &mut scratch {
        scratch.add_programs(sources, &weaver.builder, &woven.built)?;
        trials::move_tests(&mut tests, scratch);
    }
    stages::end("listing goals and tests");

    let reused = store.as_ref().filter(|_| measuring.reuse).map(|store| store.reusable(&tests)).unwrap_or_default();
    if measuring.reuse {
        console::status("Reusing", format_args!("{} that no edit can affect", count(reused.len(), "test")));
    }
    console::status(
        "Running",
        format_args!("{}, {} at a time", count(tests.len() - reused.len(), "test"), policy.jobs),
    );
    let policy = Policy { guides_exploration, ..policy.clone() };
    let mut history = session.load_history();
    let run_all = || testing::run_all(&tests, &reused, &policy, &collector.context_function_names(), &mut history);
    let results = match scratch {
        Some(scratch) => scratch_copy::run_tests(scratch, run_all)?,
        None => source_watch::run_tests(&source_watch::paths(store.as_ref(), sources, None), run_all)?,
    };
    let build_fingerprint = crate::files::fingerprint((woven.built.stamp(), &policy.arguments));
    let varying_tests = history.compare_hits(build_fingerprint, &tests, &results);
    let varying_hint = hints::varying_tests(&varying_tests, "figures");
    session.save_history(&history)?;
    stages::end("running the tests");

    let context_filters = collector.context_filters();
    let save_results = || store.as_ref().map(|store| store.save(&tests, &results, &varying_tests)).transpose();
    let ((mut run, catalog), saved) = rayon::join(|| collector.finish(&tests, &results), save_results);
    saved?;
    run.interrupted = process::is_interrupted();
    run.warnings.extend(hints::for_coverage(session, sources, &woven.built, &run.tests));
    run.warnings.extend(varying_hint);
    run.noticed_by_hunt = noticed::recall(&run.source_digest, workspace);
    ensure!(
        run.max_goal_count() <= MAX_GOALS,
        "the run would have more than {MAX_GOALS} goals; \
         measure fewer packages at once, or go without --count-seen or --auto-states"
    );
    stages::end("joining the hits");
    Ok(Measurement { run, tests, catalog, results, context_filters, builder: weaver.builder, store })
}

/// Takes its fingerprints before any test runs, since a test may write in the workspace.
fn result_store(session: &Session, builder: &Builder, woven: &Woven, scratch: Option<&Scratch>) -> ResultStore {
    let sources = woven.overlay.sources;
    let (ids, probed) = WovenIds::of(woven, sources);
    let basis_with =
        |scratch: &Scratch| session.basis((builder, &woven.built), sources, scratch, |id| probed.contains(&id));
    let basis = match scratch {
        Some(scratch) => basis_with(scratch),
        None => basis_with(&Scratch::plan(&session.project.workspace, sources, GlobSet::empty(), CacheUse::Ignore)),
    };
    ResultStore::new(builder.folder.join("results.json"), basis, Some(ids))
}

/// What is compiled for a run of coverage.
struct Build<'a> {
    woven: Woven<'a>,
    doctests: Doctests,
    /// `None` unless it was needed to choose the doctests to compile.
    store: Option<ResultStore>,
}

fn build<'a>(weaver: &mut Weaver<'a>, session: &Session, scratch: Option<&Scratch>) -> Result<Build<'a>> {
    let woven = weaver.build()?;
    weaver.cache_corrections(&woven.built)?;
    let mut build = with_doctests(woven, &weaver.builder, session, scratch)?;
    // Probes in an exported macro may break a doctest that calls it. If so, build again without them.
    if build.doctests.fail_inside_a_macro() && weaver.unmark_exported_macros(&build.woven.plan) {
        build = with_doctests(weaver.build()?, &weaver.builder, session, scratch)?;
        if !build.doctests.fail_inside_a_macro() {
            weaver.cache_corrections(&build.woven.built)?;
        }
    }
    Ok(build)
}

fn with_doctests<'a>(
    mut woven: Woven<'a>,
    builder: &Builder,
    session: &Session,
    scratch: Option<&Scratch>,
) -> Result<Build<'a>> {
    let (sources, policy) = (woven.overlay.sources, &session.policy);
    if let Some(scratch) = scratch {
        woven.built.doctests.iter_mut().for_each(|target| scratch.move_launch(&mut target.rustdoc));
    }
    let targets = &woven.built.doctests;
    // A run in the scratch copy starts its tests again later, and so needs them all.
    if !session.measuring.reuse || targets.is_empty() || scratch.is_some() {
        let doctests = doctests::compile(targets, builder, sources, policy)?;
        return Ok(Build { woven, doctests, store: None });
    }
    let store = result_store(session, builder, &woven, None);
    let doctests = doctests::compile_unless_reusable(targets, builder, sources, policy, |tests| store.reusable(tests))?;
    Ok(Build { woven, doctests, store: Some(store) })
}
