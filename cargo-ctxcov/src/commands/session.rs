//! What the commands that build have in common.

use super::present::Presentation;
use crate::build::Project;
use crate::cli::{Measuring, Reporting};
use crate::run::{self, Run};
use crate::settings::nextest::{self, Nextest};
use crate::settings::{Settings, or_setting};
use crate::source::Sources;
use crate::testing::{self, HarnessArguments, Policy, TestFilter};
use crate::workspace::{CargoFlags, Toolchain, Workspace};
use crate::{console, process};
use anyhow::Result;
use std::collections::BTreeSet;

/// All that a command which builds needs to know, from flags, settings and cargo.
pub struct Session<'a> {
    pub project: Project,
    pub measuring: Measuring,
    pub settings: Settings,
    pub policy: Policy,
    pub presentation: Presentation<'a>,
    /// The names of the selected packages.
    pub packages: BTreeSet<String>,
}

impl<'a> Session<'a> {
    pub fn open(
        mut flags: CargoFlags,
        mut measuring: Measuring,
        reporting: &'a Reporting,
        reads_settings: bool,
    ) -> Result<Self> {
        let (workspace, toolchain) = rayon::join(|| Workspace::load(&flags), || Toolchain::find(&flags));
        let workspace = workspace?;
        let settings = if reads_settings { Settings::load(&workspace.root)? } else { Settings::default() };
        let nextest = if reads_settings && !settings.ignore_nextest {
            nextest::load(&workspace.root)
        } else {
            Nextest::default()
        };
        nextest.passed_over.iter().for_each(console::warning);
        flags.default_to(&settings.features, settings.all_features, settings.no_default_features);
        measuring.auto_states |= settings.auto_states;
        measuring.count_seen |= settings.count_seen;
        measuring.dataflow |= settings.dataflow;
        measuring.skip_failing |= settings.skip_failing;
        Ok(Self {
            policy: policy(&measuring, &settings, nextest)?,
            presentation: Presentation::prepare(reporting, &settings, Some(&workspace), None)?,
            packages: workspace.selected(&flags)?,
            project: Project { workspace, toolchain: toolchain?, flags },
            measuring,
            settings,
        })
    }

    /// The file of what earlier runs showed about the tests. With `--fresh` it is emptied.
    pub fn history(&self) -> camino::Utf8PathBuf {
        let path = self.project.workspace.own_folder().join("tests.json");
        if self.measuring.fresh {
            std::fs::remove_file(&path).ok();
        }
        path
    }

    /// Whether some test passed, and none failed that the run may not go on without.
    pub fn is_green(&self, mut outcomes: impl Iterator<Item = testing::Outcome> + Clone) -> bool {
        outcomes.clone().any(|outcome| outcome == testing::Outcome::Passed)
            && (self.measuring.skip_failing || !outcomes.any(testing::Outcome::is_failure))
    }

    /// A run that says only how it was made.
    pub fn empty_run(&self, sources: &Sources) -> Run {
        let workspace = &self.project.workspace;
        Run {
            source_digest: run::source_digest(workspace, sources),
            members: workspace.packages.iter().map(|package| package.name.to_string()).collect(),
            packages: self.packages.clone(),
            auto_states: self.measuring.auto_states,
            count_seen: self.measuring.count_seen,
            skip_failing: self.measuring.skip_failing,
            dataflow: self.measuring.dataflow,
            build_flags: self.project.flags.for_compiling(),
            runs_ignored: self.policy.arguments.ignored.is_some(),
            interrupted: process::is_interrupted(),
            ..Run::default()
        }
    }
}

/// A flag wins over a setting, and that over nextest's.
fn policy(flags: &Measuring, settings: &Settings, nextest: Nextest) -> Result<Policy> {
    let arguments = HarnessArguments::parse(&flags.harness)?;
    let from_environment = || std::env::var("RUST_TEST_THREADS").ok()?.parse().ok().filter(|threads| *threads > 0);
    let jobs = flags.jobs.map(usize::from).or(arguments.threads).or(settings.jobs).or_else(from_environment);
    let filters = |flag: &[String], setting: &[String]| {
        or_setting(flag, setting)
            .iter()
            .map(|pattern| testing::name_pattern(pattern).map(TestFilter::Name))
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
        guides_exploration: false,
    })
}
