//! Runs cargo for one kind of build, with ctxcov's stand-ins for rustc, rustdoc and the test runner.

use super::cargo_messages::{self, CargoMessages, MemberNames};
use super::launches::Resolver;
use super::outcome::{Built, Rejected};
use super::overlay::Edit;
use super::project::Project;
use super::redirection::{self, Redirection};
use super::toolkit::Toolkit;
use super::wrapper::{LineTables, Purpose, Roots, Settings};
use super::{environment, provenance};
use crate::process::{self, Limit};
use crate::source::{SourceId, Sources};
use crate::{console, files, workspace};
use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use ctxcov_protocol::environment::Features;
use std::collections::HashMap;
use std::process::Command;
use tempfile::TempDir;

/// One kind of build of a project, which has an overlay and artifacts of its own.
pub struct Builder<'a> {
    pub project: &'a Project,
    /// Holds the overlay, the links to the stand-ins, and cargo's target folder.
    pub folder: Utf8PathBuf,
    pub settings: Settings,
    /// The limit on cargo and on rustdoc, where they compile mutated code.
    pub limit: Option<Limit>,
    /// Holds the link to the runner. cargo splits a runner's path at spaces, so the link cannot go in the project's
    /// folder, whose path may have some.
    temporary_folder: TempDir,
    redirection: Redirection,
}

/// The choices that differ between kinds of build.
pub struct Recipe<'a> {
    pub purpose: Purpose,
    /// The optional kinds of measurement that the macro weaves.
    pub features: Features,
    /// See [`Settings::scratch_root`].
    pub scratch_root: Option<&'a Utf8Path>,
    /// See [`Settings::stops_endless_constants`].
    pub stops_endless_constants: bool,
    pub line_tables: LineTables,
    /// Mutants' switches, for a coverage build that is to try mutants by context.
    pub switches: HashMap<SourceId, Vec<Edit>>,
}

impl Recipe<'_> {
    /// A build in the user's own workspace, with nothing optional.
    pub fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            features: Features::default(),
            scratch_root: None,
            stops_endless_constants: false,
            line_tables: LineTables::Stripped,
            switches: HashMap::new(),
        }
    }
}

impl<'a> Builder<'a> {
    pub fn new(project: &'a Project, sources: &Sources, recipe: Recipe) -> Result<Self> {
        let Project { workspace, toolchain, flags, extra_cfgs } = project;
        let toolkit = Toolkit::prepare(toolchain, flags, recipe.features)?;
        let folder = builder_folder(project, &recipe, &toolkit)?;

        let temporary_folder =
            tempfile::Builder::new().prefix("ctxcov").tempdir().context("cannot make a temporary folder")?;
        let temporary_path = Utf8Path::from_path(temporary_folder.path())
            .filter(|path| !path.as_str().contains(char::is_whitespace))
            .context("cargo cannot use a runner in this temporary folder; set TMPDIR to a path without spaces")?;
        process::guardian::remove_at_end(temporary_path);

        let settings = Settings {
            purpose: recipe.purpose,
            workspace_root: workspace.root.clone(),
            overlay_root: folder.join("overlay"),
            folder: folder.clone(),
            scratch_root: recipe.scratch_root.map(Utf8Path::to_owned),
            temporary_folder: temporary_path.join("wrapper"),
            roots: Roots::of(workspace.targets()),
            features: recipe.features,
            extra_cfgs: extra_cfgs.clone(),
            crates_naming_test: sources.crates_with_path_from("test"),
            stops_endless_constants: recipe.stops_endless_constants,
            line_tables: recipe.line_tables,
            outer_wrapper: toolchain.wrapper.clone(),
            inner_wrapper: toolchain.workspace_wrapper.clone(),
            toolkit,
        };
        settings.write()?;
        let redirection = Redirection::install(project, &settings, temporary_path)?;
        Ok(Self { project, folder, settings, limit: None, temporary_folder, redirection })
    }

    /// Whether the dependencies that the user's `cargo test` built are reused.
    pub fn shares_build_folder(&self) -> bool {
        redirection::shared_build_folder(&self.project.workspace).is_some()
    }

    /// Whether cargo's progress is hidden, because a run makes many builds of this kind.
    pub fn is_quiet(&self) -> bool {
        matches!(self.settings.purpose, Purpose::Patched | Purpose::Plain)
    }

    /// A temporary folder whose path is short and has no spaces. It is removed with the builder.
    pub fn temporary_folder(&self) -> &Utf8Path {
        Utf8Path::from_path(self.temporary_folder.path()).expect("`new` checked that the path is UTF-8")
    }

    /// Runs `cargo test` on the overlay. No test runs: the stand-ins only report how cargo called them.
    pub fn attempt(&self) -> Result<Result<Built, Rejected>> {
        // Drop the wrapper's cache of expanded crates, since the overlay may have changed since the last attempt.
        std::fs::remove_dir_all(&self.settings.temporary_folder).ok();
        let mut command = self.cargo_test(&self.project.flags);
        let messages = match self.run(&mut command)? {
            Ok(messages) => messages,
            Err(rejected) => return Ok(Err(rejected)),
        };
        provenance::check(&messages.artifacts, &messages.units, &messages.invocations)?;

        let Project { workspace, toolchain, .. } = self.project;
        let resolver = Resolver {
            settings: &self.settings,
            redirection: &self.redirection,
            members: &self.member_names(),
            build_folder: &workspace.build_folder,
            rustdoc: &toolchain.rustdoc,
            runner: &|target, options| toolchain.runner(target, options),
        };
        let executables = messages.artifacts.into_iter().filter(|artifact| artifact.executable.is_some()).collect();
        let CargoMessages { units, build_scripts, dependencies, invocations, .. } = messages;
        let mut built = Built { units, executables, build_scripts, dependencies, ..Built::default() };
        for invocation in invocations {
            resolver.add(invocation, &mut built)?;
        }
        Ok(Ok(built))
    }

    /// Fails, with what cargo says, if the user's own source does not compile.
    pub fn check_original(&self) -> Result<()> {
        console::status("Checking", "whether the source compiles without probes");
        let flags = &self.project.flags;
        let arguments = flags.for_plain_build();
        let mut command = workspace::cargo();
        command.args(&arguments);
        if let Some(folder) = &flags.target_dir {
            command.arg(format!("--target-dir={folder}"));
        }
        command.arg(match anstream::AutoStream::choice(&std::io::stderr()) {
            anstream::ColorChoice::Never => "--color=never",
            _ => "--color=always",
        });
        let finished = process::run(&mut command, |_| {})?;
        if finished.status.success() {
            return Ok(());
        }
        console::to_stderr(finished.stderr.trim_end());
        bail!("`cargo {}` fails too, so there is nothing to measure yet", arguments.join(" "))
    }

    /// `cargo test` with these flags, and with this build's stand-ins and folders.
    pub(super) fn cargo_test(&self, flags: &workspace::CargoFlags) -> Command {
        self.cargo(std::iter::once("test".to_owned()).chain(flags.for_testing()))
    }

    /// cargo with these arguments, and with this build's stand-ins and folders.
    pub(super) fn cargo(&self, arguments: impl IntoIterator<Item = String>) -> Command {
        let target_folder = self.settings.target_folder();
        let mut command = workspace::cargo();
        command.args(arguments).arg("--color=never").arg("--target-dir").arg(&target_folder);
        self.redirection.apply_to(&mut command);
        if self.settings.scratch_root.is_some() {
            command.env(environment::TARGET_FOLDER_VARIABLE, target_folder);
        }
        command
    }

    /// Runs a cargo command that builds, and reads its messages.
    pub(super) fn run(&self, command: &mut Command) -> Result<Result<CargoMessages, Rejected>> {
        let is_quiet = self.is_quiet();
        // Show only progress. cargo's other lines are about errors that a later round may correct, or about tests that
        // it is not really running.
        let show_progress = |line: &str| {
            if !is_quiet && let Some(progress) = cargo_messages::progress(line) {
                console::status(progress.verb, progress.subject);
            }
        };
        command.arg("--message-format=json");
        let finished = process::run_within(command, self.limit, show_progress)?;
        let messages = CargoMessages::read(&finished.stdout, &self.member_names())?;
        for outputs in &messages.build_script_outputs {
            outputs.record(&self.folder)?;
        }
        if finished.status.success() {
            return Ok(Ok(messages));
        }
        Ok(Err(Rejected { errors: messages.errors, stderr: cargo_messages::without_progress(&finished.stderr) }))
    }

    fn member_names(&self) -> MemberNames {
        let packages = self.project.workspace.packages.iter();
        packages.map(|package| (package.id.clone(), package.name.to_string())).collect()
    }
}

/// The builder's own folder, such as `target/ctxcov/coverage-0123456789abcdef`.
///
/// The link to the wrapper is in this folder. cargo tells wrappers apart only by path, so the folder's name includes a
/// hash of everything that changes what the wrapper builds.
fn builder_folder(project: &Project, recipe: &Recipe, toolkit: &Toolkit) -> Result<Utf8PathBuf> {
    let Project { workspace, toolchain, extra_cfgs, .. } = project;
    let program = std::env::current_exe()?.metadata()?;
    let hash = files::fingerprint((
        (program.len(), program.modified()?, toolkit),
        (recipe.features, extra_cfgs, recipe.scratch_root, recipe.stops_endless_constants, recipe.line_tables),
        (&workspace.root, &toolchain.wrapper, &toolchain.workspace_wrapper),
    ));
    Ok(workspace.own_folder().join(format!("{}-{hash:016x}", recipe.purpose.folder_name())))
}
