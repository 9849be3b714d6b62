//! `cargo ctxcov`: builds with probes, and runs the tests.

use super::session::Session;
use super::{hints, reporting, saved};
use crate::build::weaving::Weaver;
use crate::cli::{CoverageArguments, SettingsFiles};
use crate::collect::Collector;
use crate::console::{self, count};
use crate::exit::Exit;
use crate::run::{Kind, Run};
use crate::source::Sources;
use crate::stages;
use crate::testing::{self, doctests};
use anyhow::{Result, ensure};
use ctxcov_protocol::environment::Features;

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

/// Builds with probes, runs the tests, and collects their hits in a run. The caller holds the project's lock.
pub fn measure(session: &Session, sources: &Sources) -> Result<Run> {
    let Session { project, measuring, policy, .. } = session;
    let workspace = &project.workspace;
    stages::end("reading the source");

    let features = Features {
        auto_states: measuring.auto_states,
        instances: measuring.count_seen,
        assertions: measuring.count_assertions,
        dataflow: measuring.dataflow,
    };
    let mut weaver = Weaver::new(project, sources, features, policy.cache_use)?;
    let mut woven = weaver.build()?;
    weaver.cache_corrections(&woven.built)?;
    let mut doctests = doctests::compile(&woven.built.doctests, &weaver.builder, sources, policy)?;
    // Probes in an exported macro may break a doctest that calls it. If so, build again without them.
    if doctests.fail_inside_a_macro() && weaver.unmark_exported_macros(&woven.plan) {
        woven = weaver.build()?;
        doctests = doctests::compile(&woven.built.doctests, &weaver.builder, sources, policy)?;
        if !doctests.fail_inside_a_macro() {
            weaver.cache_corrections(&woven.built)?;
        }
    }
    stages::end("building");

    let (collector, tests) = rayon::join(
        || Collector::new(workspace, &woven, &weaver.corrections, &doctests.manifest),
        || testing::list(&woven.built.binaries, &policy.arguments),
    );
    let collector = collector?;
    let mut tests = tests?;
    testing::disable_backtraces(&mut tests, &woven.built.binaries);
    tests.extend(doctests.tests);
    stages::end("listing goals and tests");

    console::status("Running", format_args!("{}, {} at a time", count(tests.len(), "test"), policy.jobs));
    // Only `analyze` counts assertions. Its explorations must try the same inputs here as on the mutants, where there
    // is no coverage to guide them.
    let policy = testing::Policy { guides_exploration: !measuring.count_assertions, ..policy.clone() };
    let mut history = session.load_history();
    let results = testing::run_all(&tests, &policy, &collector.context_function_names(), &mut history)?;
    let build_fingerprint = crate::files::fingerprint((woven.built.stamp(), &policy.arguments));
    let varying_tests = history.compare_hits(build_fingerprint, &tests, &results);
    let varying_hint = hints::varying_tests(&varying_tests, "figures");
    session.save_history(&history)?;
    stages::end("running the tests");

    let Run { files, functions, sites, contexts, tests, notes, mut warnings, .. } = collector.finish(&tests, results);
    warnings.extend(hints::for_coverage(session, sources, &woven.built, &tests));
    warnings.extend(varying_hint);
    let run = Run { files, functions, sites, contexts, tests, notes, warnings, ..session.empty_run(sources) };
    ensure!(
        run.max_goal_count() <= MAX_GOALS,
        "the run would have more than {MAX_GOALS} goals; \
         measure fewer packages at once, or go without --count-seen or --auto-states"
    );
    stages::end("joining the hits");
    Ok(run)
}
