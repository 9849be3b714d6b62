//! `cargo ctxcov`: builds with probes, and runs the tests.

use super::present::{Presentation, keep};
use crate::build::Project;
use crate::build::weaving::{self, Weaver};
use crate::cli::{CoverageArguments, Measuring};
use crate::console::{self, count};
use crate::exit::Exit;
use crate::process;
use crate::run::{Collector, Run};
use crate::settings::Settings;
use crate::settings::nextest::{self, Nextest};
use crate::source::Sources;
use crate::testing::{self, HarnessArguments, Policy, TestFilter, doctests};
use crate::workspace::{Toolchain, Workspace};
use anyhow::Result;

pub fn coverage(
    CoverageArguments { reporting, mut measuring, cargo: mut flags }: CoverageArguments,
    reads_settings: bool,
) -> Result<Exit> {
    let (workspace, toolchain) = rayon::join(|| Workspace::load(&flags), || Toolchain::find(&flags));
    let workspace = workspace?;
    let settings = if reads_settings { Settings::load(&workspace.root)? } else { Settings::default() };
    let nextest =
        if reads_settings && !settings.ignore_nextest { nextest::load(&workspace.root) } else { Nextest::default() };
    nextest.passed_over.iter().for_each(console::warning);
    flags.default_to(&settings.features, settings.all_features, settings.no_default_features);
    measuring.auto_states |= settings.auto_states;
    measuring.count_seen |= settings.count_seen;
    measuring.skip_failing |= settings.skip_failing;
    let policy = policy(&measuring, &settings, nextest)?;
    let presentation = Presentation::prepare(&reporting, &settings, Some(&workspace.root), None)?;
    let packages = workspace.selected(&flags)?;

    let project = Project { workspace, toolchain: toolchain?, flags };
    let lock = project.workspace.lock()?;
    let run = Run { packages, ..measure(&project, &measuring, &policy)? };
    keep(&run, &project.workspace)?;
    drop(lock);
    presentation.present(&run)
}

/// A flag wins over a setting, and that over nextest's.
fn policy(flags: &Measuring, settings: &Settings, nextest: Nextest) -> Result<Policy> {
    let arguments = HarnessArguments::parse(&flags.harness)?;
    let from_environment = || std::env::var("RUST_TEST_THREADS").ok()?.parse().ok().filter(|threads| *threads > 0);
    let jobs = flags.jobs.map(usize::from).or(arguments.threads).or(settings.jobs).or_else(from_environment);
    let filters = |flag: &[String], setting: &[String]| {
        if flag.is_empty() { setting } else { flag }
            .iter()
            .map(|pattern| TestFilter::of_pattern(pattern))
            .collect::<Result<Vec<_>, _>>()
    };
    Ok(Policy {
        jobs: jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)),
        retries: flags
            .retries
            .or(settings.retries)
            .map_or(nextest.retries, |retries| vec![(TestFilter::All(Vec::new()), retries)]),
        serial_groups: [filters(&flags.serial, &settings.serial)?, nextest.serial_groups].concat(),
        excluded: filters(&flags.exclude_test, &settings.exclude_tests)?.into_iter().chain(nextest.excluded).collect(),
        time_limit: flags.test_timeout.or(settings.test_timeout),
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
        auto_states: measuring.auto_states,
        count_seen: measuring.count_seen,
        skip_failing: measuring.skip_failing,
        interrupted: process::is_interrupted(),
        ..collector.finish(&tests, results)
    })
}
