//! The setup that `cargo ctxcov`, `mutate` and `analyze` share.

use super::policy::{self, Host};
use super::reporting::ReportRequest;
use crate::build::scratch::Scratch;
use crate::build::{Builder, Built, Project};
use crate::cli::{MeasureFlags, ReportFlags, SettingsFiles};
use crate::exit::BadUsage;
use crate::files::{self, CacheUse};
use crate::reuse::{Basis, Inputs, Snapshot, Targets};
use crate::run::{Run, store};
use crate::settings::Settings;
use crate::settings::nextest::{self, Nextest};
use crate::source::{DeclarationId, Sources};
use crate::testing::{History, Policy};
use crate::workspace::{CargoFlags, FeatureChoice, Toolchain, Workspace};
use crate::{console, process};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeSet;

/// Everything that a command needs before it builds, gathered from the flags, the settings and cargo.
pub struct Session<'a> {
    pub project: Project,
    /// The measuring flags, including any that ctxcov.toml turns on.
    pub measuring: MeasureFlags,
    pub settings: Settings,
    pub policy: Policy,
    pub reports: ReportRequest<'a>,
    /// The names of the selected packages.
    pub packages: BTreeSet<String>,
}

impl<'a> Session<'a> {
    pub fn open(
        mut flags: CargoFlags,
        mut measuring: MeasureFlags,
        reporting: &'a ReportFlags,
        settings_files: SettingsFiles,
    ) -> Result<Self> {
        let (workspace, toolchain) = rayon::join(|| Workspace::load(&flags), || Toolchain::find(&flags));
        let workspace = workspace?;
        let settings = load_settings(&workspace.root, settings_files)?;
        let nextest = if settings.ignore_nextest { Nextest::default() } else { nextest::load(&workspace.root) };
        for warning in &nextest.warnings {
            console::warning(warning);
        }
        flags.default_to(FeatureChoice {
            features: settings.features.clone(),
            all_features: settings.all_features,
            no_default_features: settings.no_default_features,
        });
        turn_on_from_settings(&mut measuring, &settings);
        process::os::enlarge_main_stacks(crate::build::environment::STACK_FACTOR);

        let policy = policy::resolve(&measuring, &settings, nextest, &Host::current())?;
        let reports = ReportRequest::read(reporting, &settings, Some(&workspace), None)?;
        let packages = workspace.selected(&flags)?;
        let extra_cfgs = if measuring.cfg_coverage { vec!["coverage".to_owned()] } else { Vec::new() };
        let project = Project { workspace, toolchain: toolchain?, flags, extra_cfgs };
        Ok(Self { project, measuring, settings, policy, reports, packages })
    }

    /// Takes the project's lock, and marks a run as unfinished until it is saved, so that `report` can warn of it.
    pub fn start_run(&self) -> Result<std::fs::File> {
        let workspace = &self.project.workspace;
        let lock = workspace.lock()?;
        store::RunStore::in_folder(&workspace.own_folder()).start_run()?;
        if self.policy.cache_use == CacheUse::Ignore {
            std::fs::remove_file(self.history_file()).ok();
        }
        Ok(lock)
    }

    fn history_file(&self) -> Utf8PathBuf {
        self.project.workspace.own_folder().join("tests.json")
    }

    /// What earlier runs showed about the tests.
    pub fn load_history(&self) -> History {
        History::load(&self.history_file())
    }

    pub fn save_history(&self, history: &History) -> Result<()> {
        history.save(&self.history_file())
    }

    /// What the results of a build rest on. `is_tracked` says whether that build records each call of a function.
    pub fn basis(
        &self,
        (builder, built): (&Builder, &Built),
        sources: &Sources,
        scratch: &Scratch,
        is_tracked: impl Fn(DeclarationId) -> bool,
    ) -> Basis {
        let outputs = self.reports.output_paths().filter_map(|path| camino::absolute_utf8(path).ok());
        let outputs = outputs.map(|path| files::normalised(&path)).collect();
        let inputs = Inputs { builder, sources, built, scratch, policy: &self.policy, outputs }.fingerprint();
        Basis { inputs, snapshot: Snapshot::of(sources, &Targets::of(&self.project.workspace), is_tracked) }
    }

    /// A run with no results yet, which records only the source and the options.
    pub fn empty_run(&self, sources: &Sources) -> Run {
        let workspace = &self.project.workspace;
        Run {
            members: workspace.packages.iter().map(|package| package.name.to_string()).collect(),
            packages: self.packages.clone(),
            auto_states: self.measuring.auto_states,
            infer_states: self.measuring.infer_states,
            mcdc: self.measuring.mcdc,
            has_format_5_goals: true,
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

fn load_settings(root: &Utf8Path, settings_files: SettingsFiles) -> Result<Settings, BadUsage> {
    match settings_files {
        SettingsFiles::Read => Settings::load(root),
        SettingsFiles::Ignore => {
            Ok(Settings { ignore_nextest: true, ignore_cargo_mutants: true, ..Settings::default() })
        }
    }
}

/// These options are on if either the flag or the setting is.
fn turn_on_from_settings(flags: &mut MeasureFlags, settings: &Settings) {
    flags.auto_states |= settings.auto_states;
    flags.infer_states |= settings.infer_states;
    flags.mcdc |= settings.mcdc;
    flags.count_seen |= settings.count_seen;
    flags.dataflow |= settings.dataflow;
    flags.cfg_coverage |= settings.cfg_coverage;
    flags.skip_failing |= settings.skip_failing;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;

    #[test]
    fn settings_add_to_the_flags_unless_they_are_ignored() {
        let project = Folder::with(&[]);
        project.write("ctxcov.toml", "dataflow = true");

        let mut flags = MeasureFlags { auto_states: true, ..MeasureFlags::default() };
        turn_on_from_settings(&mut flags, &load_settings(project.path(), SettingsFiles::Read).unwrap());
        assert!(flags.auto_states && flags.dataflow && !flags.count_seen);

        let ignored = load_settings(project.path(), SettingsFiles::Ignore).unwrap();
        assert!(!ignored.dataflow && ignored.ignore_nextest && ignored.ignore_cargo_mutants);
    }
}
