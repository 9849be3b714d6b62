//! `cargo ctxcov`: builds with probes, and runs the tests.

use super::present::present;
use crate::build::Project;
use crate::build::weaving::{self, Weaver};
use crate::cli::{Measuring, Reporting};
use crate::console::{self, count};
use crate::exit::Exit;
use crate::process;
use crate::run::{Collector, Run};
use crate::source::Sources;
use crate::testing::{self, HarnessArguments, Policy, TestFilter, doctests};
use crate::workspace::{CargoFlags, Toolchain, Workspace};
use anyhow::Result;

pub fn coverage(flags: CargoFlags, measuring: &Measuring, reporting: &Reporting) -> Result<Exit> {
    let policy = policy(measuring)?;
    let (workspace, toolchain) = rayon::join(|| Workspace::load(&flags), || Toolchain::find(&flags));
    let project = Project { workspace: workspace?, toolchain: toolchain?, flags };
    let packages = project.workspace.selected(&project.flags)?;
    let _lock = project.workspace.lock()?;
    let run = Run { packages, ..measure(&project, measuring, &policy)? };
    present(&run, reporting)
}

fn policy(measuring: &Measuring) -> Result<Policy> {
    let arguments = HarnessArguments::parse(&measuring.harness)?;
    let threads = arguments
        .threads
        .or_else(|| std::env::var("RUST_TEST_THREADS").ok()?.parse().ok().filter(|threads| *threads > 0));
    let filters = |patterns: &[String]| {
        patterns.iter().map(|pattern| TestFilter::of_pattern(pattern)).collect::<Result<Vec<_>, _>>()
    };
    Ok(Policy {
        jobs: measuring
            .jobs
            .map(usize::from)
            .or(threads)
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)),
        retries: measuring.retries.map(|retries| (TestFilter::All(Vec::new()), retries)).into_iter().collect(),
        serial_groups: filters(&measuring.serial)?,
        excluded: filters(&measuring.exclude_test)?,
        time_limit: measuring.test_timeout,
        arguments,
    })
}

fn measure(project: &Project, measuring: &Measuring, policy: &Policy) -> Result<Run> {
    let workspace = &project.workspace;
    let sources = Sources::of(workspace);
    let options = weaving::Options { auto_states: measuring.auto_states, instances: measuring.count_seen };
    let mut weaver = Weaver::new(project, &sources, options, measuring.fresh)?;
    let mut woven = weaver.build()?;
    weaver.keep_lessons()?;
    let mut doctests =
        doctests::compile(&woven.built.doctests, &weaver.builder, &sources, &policy.arguments, policy.jobs)?;
    if doctests.fail_inside_a_macro() && weaver.unmark_exported_macros(&woven.plan) {
        woven = weaver.build()?;
        doctests = doctests::compile(&woven.built.doctests, &weaver.builder, &sources, &policy.arguments, policy.jobs)?;
        if !doctests.fail_inside_a_macro() {
            weaver.keep_lessons()?;
        }
    }
    let (collector, tests) = rayon::join(
        || Collector::new(workspace, &woven, &weaver.lessons, &doctests.manifest),
        || testing::list(&woven.built.binaries, &policy.arguments),
    );
    let (collector, mut tests) = (collector?, tests?);
    tests.extend(doctests.tests);

    let history = workspace.own_folder().join("tests.json");
    if measuring.fresh {
        std::fs::remove_file(&history).ok();
    }
    console::status("Running", format_args!("{}, {} at a time", count(tests.len(), "test"), policy.jobs));
    let results = testing::run_all(&tests, policy, &collector.reader_names, &history)?;
    Ok(Run {
        members: workspace.packages.iter().map(|package| package.name.to_string()).collect(),
        count_seen: measuring.count_seen,
        skip_failing: measuring.skip_failing,
        interrupted: process::is_interrupted(),
        ..collector.finish(&tests, results)
    })
}
