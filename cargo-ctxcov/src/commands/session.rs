//! What the commands that build have in common.

use super::present::Presentation;
use crate::build::Project;
use crate::cli::{Measuring, Reporting};
use crate::run::{self, Run};
use crate::settings::nextest::{self, Nextest};
use crate::settings::{Settings, or_setting};
use crate::source::Sources;
use crate::testing::{self, HarnessArguments, History, Policy, TestFilter};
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
        let unread = || Settings { ignore_nextest: true, ignore_cargo_mutants: true, ..Settings::default() };
        let settings = if reads_settings { Settings::load(&workspace.root)? } else { unread() };
        let nextest = if settings.ignore_nextest { Nextest::default() } else { nextest::load(&workspace.root) };
        nextest.passed_over.iter().for_each(console::warning);
        flags.default_to(&settings.features, settings.all_features, settings.no_default_features);
        measuring.auto_states |= settings.auto_states;
        measuring.count_seen |= settings.count_seen;
        measuring.dataflow |= settings.dataflow;
        measuring.cfg_coverage |= settings.cfg_coverage;
        process::os::enlarge_main_stacks(crate::build::environment::STACK_FACTOR);
        measuring.skip_failing |= settings.skip_failing;
        let extra_cfgs = Vec::from_iter(measuring.cfg_coverage.then(|| "coverage".to_owned()));
        Ok(Self {
            policy: policy(&measuring, &settings, nextest)?,
            presentation: Presentation::prepare(reporting, &settings, Some(&workspace), None)?,
            packages: workspace.selected(&flags)?,
            project: Project { workspace, toolchain: toolchain?, flags, extra_cfgs },
            measuring,
            settings,
        })
    }

    /// Takes the project's lock. Until the run is saved, `report` knows that its latest one is not the last.
    pub fn start_run(&self) -> Result<std::fs::File> {
        let workspace = &self.project.workspace;
        let lock = workspace.lock()?;
        run::store::Shelf::in_folder(&workspace.own_folder()).start_run()?;
        if self.policy.fresh {
            std::fs::remove_file(self.history_file()).ok();
        }
        Ok(lock)
    }

    fn history_file(&self) -> camino::Utf8PathBuf {
        self.project.workspace.own_folder().join("tests.json")
    }

    /// What earlier runs showed about the tests.
    pub fn history(&self) -> History {
        History::load(&self.history_file())
    }

    pub fn keep_history(&self, history: &History) -> Result<()> {
        history.save(&self.history_file())
    }

    /// Whether some test passed, and none failed that the run may not go on without.
    pub fn is_green(&self, mut outcomes: impl Iterator<Item = run::Outcome> + Clone) -> bool {
        outcomes.clone().any(|outcome| outcome == run::Outcome::Passed)
            && (self.measuring.skip_failing || !outcomes.any(run::Outcome::is_failure))
    }

    /// A run that says only how it was made.
    pub fn empty_run(&self, sources: &Sources) -> Run {
        let workspace = &self.project.workspace;
        Run {
            members: workspace.packages.iter().map(|package| package.name.to_string()).collect(),
            packages: self.packages.clone(),
            auto_states: self.measuring.auto_states,
            count_seen: self.measuring.count_seen,
            skip_failing: self.measuring.skip_failing,
            dataflow: self.measuring.dataflow,
            build_flags: self.project.flags.for_compiling(),
            runs_ignored: self.policy.arguments.ignored.is_some(),
            interrupted: process::is_interrupted(),
            ..Run::of_source(workspace, sources)
        }
    }
}

/// A flag wins over a setting, and that over nextest's.
fn policy(flags: &Measuring, settings: &Settings, nextest: Nextest) -> Result<Policy> {
    let arguments = HarnessArguments::parse(&[flags.test_name.as_slice(), &flags.harness].concat())?;
    let from_environment = || std::env::var("RUST_TEST_THREADS").ok()?.parse().ok().filter(|threads| *threads > 0);
    let jobs = flags.jobs.or(arguments.threads).or(settings.jobs).or_else(from_environment).or(nextest.jobs);
    let jobs = jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let filters = |flag: &[String], setting: &[String]| {
        or_setting(flag, setting)
            .iter()
            .map(|pattern| testing::name_pattern(pattern).map(TestFilter::Name))
            .collect::<Result<Vec<_>, _>>()
    };
    Ok(Policy {
        jobs: jobs.min(testing::MOST_JOBS).min(jobs_within_open_files()),
        fresh: flags.fresh,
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

/// Each test's process takes a few of our descriptors, of which `ulimit -n` may allow few.
fn jobs_within_open_files() -> usize {
    const OWN_DESCRIPTORS: usize = 32;
    const FOR_A_JOB: usize = 7;
    ((process::os::most_open_files() as usize).saturating_sub(OWN_DESCRIPTORS) / FOR_A_JOB).max(1)
}
