//! Builds the tests from an overlay of the source, with cargo running in the real workspace.

mod arguments;
mod diagnostics;
pub mod environment;
pub mod expansion;
pub mod launches;
pub mod leftovers;
mod memory;
mod mirror;
mod overlay;
pub mod plain;
mod provenance;
pub mod scratch;
pub mod switching;
mod toolkit;
pub mod weaving;
pub mod wrapper;

pub use launches::{DoctestTarget, TestBinary};
pub use overlay::Overlay;
pub use toolkit::Toolkit;
pub use wrapper::{Purpose, UnitReport};

use crate::process::{self, Limit, Role};
use crate::source;
use crate::workspace::{self, CargoFlags, Toolchain, Workspace};
use crate::{console, files};
use anyhow::{Context, Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, Message, Target};
use std::ffi::OsString;
use std::process::Command;

/// The project, and how the user wants it built.
pub struct Project {
    pub workspace: Workspace,
    pub toolchain: Toolchain,
    pub flags: CargoFlags,
    /// The `cfg` options that the user wants set in the workspace's crates.
    pub extra_cfgs: Vec<String>,
}

/// One kind of build of a project, which has an overlay and artifacts of its own.
pub struct Builder<'a> {
    pub project: &'a Project,
    pub folder: Utf8PathBuf,
    pub settings: wrapper::Settings,
    /// Holds the links that cargo divides at spaces, which the project's path may have.
    links: tempfile::TempDir,
    variables: Vec<(String, OsString)>,
    /// Values for `--config`, which win over the user's own.
    config: Vec<String>,
    /// On cargo and on rustdoc, where they compile mutated code.
    pub limit: Option<Limit>,
}

/// All that tells one kind of build from another.
pub struct Recipe<'a> {
    pub purpose: Purpose,
    pub macro_options: Vec<&'a str>,
    /// Is compiled in as the folder of the workspace.
    pub stand_in_root: Option<&'a Utf8Path>,
    pub stops_endless_constants: bool,
}

/// One run of rustc on a target of the workspace.
pub struct Unit {
    pub package: String,
    pub target: Target,
    pub report: UnitReport,
}

/// A build that succeeded.
#[derive(Default)]
pub struct Built {
    pub units: Vec<Unit>,
    pub binaries: Vec<TestBinary>,
    pub doctests: Vec<DoctestTarget>,
    /// The executables of the workspace, tests among them.
    pub executables: Vec<Artifact>,
}

/// What cargo said about the workspace's own packages.
#[derive(Default)]
struct Messages {
    units: Vec<Unit>,
    artifacts: Vec<Artifact>,
    sightings: Vec<launches::Sighting>,
}

/// A build that did not.
pub struct Rejected {
    /// Each with the name of the package being compiled.
    pub errors: Vec<(String, Diagnostic)>,
    /// What cargo itself said.
    pub complaint: String,
}

impl<'a> Builder<'a> {
    pub fn new(project: &'a Project, recipe: Recipe) -> Result<Self> {
        let Project { workspace, toolchain, flags, extra_cfgs } = project;
        let toolkit = Toolkit::prepare(toolchain, flags)?;
        let program = std::env::current_exe()?.metadata()?;
        // cargo hashes the wrapper's path and nothing else about it, so the path must tell all that matters.
        let identity = (
            (program.len(), program.modified()?, &toolkit),
            (&recipe.macro_options, extra_cfgs, recipe.stand_in_root, recipe.stops_endless_constants),
            (&workspace.root, &toolchain.wrapper, &toolchain.workspace_wrapper),
        );
        let name = format!("{}-{:016x}", recipe.purpose.folder_name(), files::fingerprint(identity));
        let folder = workspace.own_folder().join(name);

        let links = tempfile::Builder::new().prefix("ctxcov").tempdir().context("cannot make a temporary folder")?;
        let links_path = Utf8Path::from_path(links.path()).filter(|path| !path.as_str().contains(char::is_whitespace));
        let links_path = links_path
            .context("cargo cannot use a runner in this temporary folder; set TMPDIR to a path without spaces")?;
        process::guardian::remove_at_end(links_path);

        let mut macro_options = recipe.macro_options;
        macro_options.extend(toolkit.has_const_probes.then_some("const-probes"));
        let settings = wrapper::Settings {
            purpose: recipe.purpose,
            workspace_root: workspace.root.clone(),
            overlay_root: folder.join("overlay"),
            folder: folder.clone(),
            stand_in_root: recipe.stand_in_root.map(Utf8Path::to_owned),
            temporary_folder: links_path.join("wrapper"),
            roots: roots(workspace),
            weaving: macro_options.join(" "),
            extra_cfgs: extra_cfgs.clone(),
            stops_endless_constants: recipe.stops_endless_constants,
            outer_wrapper: toolchain.wrapper.clone(),
            inner_wrapper: toolchain.workspace_wrapper.clone(),
            toolkit,
        };
        settings.write()?;
        let mut builder =
            Self { project, folder, settings, links, variables: Vec::new(), config: Vec::new(), limit: None };
        builder.redirect_cargo()?;
        Ok(builder)
    }

    /// Chooses the variables and the configuration that put our stand-ins and folders in place of the user's.
    fn redirect_cargo(&mut self) -> Result<()> {
        let Project { workspace, toolchain, .. } = self.project;
        let mut stand_ins = vec![("RUSTC_WORKSPACE_WRAPPER".to_owned(), Role::Rustc.link_in(&self.folder)?)];
        if toolchain.wrapper.is_some() {
            stand_ins.push(("RUSTC_WRAPPER".to_owned(), Role::OuterWrapper.link_in(&self.folder)?));
        }
        if self.settings.purpose != Purpose::Plain {
            stand_ins.push(("RUSTDOC".to_owned(), Role::Rustdoc.link_in(&self.folder)?));
            let runner = Role::Runner.link_in(self.scratch_folder())?;
            for platform in &toolchain.platforms {
                stand_ins.push((platform.runner_variable(), runner.clone()));
                self.config.extend(toolchain.config.runner_override(&platform.triple, runner.as_str()));
            }
        }
        self.variables = stand_ins.into_iter().map(|(name, link)| (name, link.into())).collect();

        // A quiet cargo has libtest print dots in place of names.
        self.config.push("term.quiet=false".to_owned());
        // cargo takes braces in the path for variables. Ours has none if the user's has none.
        let own_folder = if self.folder.as_str().contains(['{', '}']) { None } else { Some(self.target_folder()) };
        let build_folder = if self.shares_build_folder() { Some(workspace.build_folder.clone()) } else { own_folder };
        if let Some(folder) = build_folder {
            self.config.push(format!("build.build-dir={}", serde_json::to_string(&folder)?));
        }
        Ok(())
    }

    /// Whether the dependencies that `cargo test` built are reused. cargo's hashes then keep the rest apart.
    pub fn shares_build_folder(&self) -> bool {
        let workspace = &self.project.workspace;
        !workspace.has_unhashed_artifacts() && !workspace.build_folder.as_str().contains(['{', '}'])
    }

    /// Whether there are too many builds of this kind to show their progress.
    pub fn is_quiet(&self) -> bool {
        matches!(self.settings.purpose, Purpose::Patched | Purpose::Plain)
    }

    /// A short path without spaces, which is removed with the builder.
    pub fn scratch_folder(&self) -> &Utf8Path {
        Utf8Path::from_path(self.links.path()).expect("it was checked when it was made")
    }

    /// Where cargo puts the finished binaries, so that the user's own stay as they are.
    fn target_folder(&self) -> Utf8PathBuf {
        self.folder.join("cargo")
    }

    fn cargo(&self, arguments: impl IntoIterator<Item = String>) -> Command {
        let mut command = workspace::cargo();
        command.args(arguments).arg("--color=never").arg("--target-dir").arg(self.target_folder());
        command.args(self.config.iter().map(|value| format!("--config={value}")));
        command.envs(self.variables.iter().cloned());
        if self.settings.stand_in_root.is_some() {
            command.env(scratch::TARGET_FOLDER_VARIABLE, self.target_folder());
        }

        command
    }

    /// Runs `cargo test` on the overlay. Our runner and rustdoc only say how they were called.
    pub fn attempt(&self) -> Result<Result<Built, Rejected>> {
        // What the wrapper's runs shared was about the overlay as it was before.
        std::fs::remove_dir_all(&self.settings.temporary_folder).ok();
        let mut command = self.cargo(std::iter::once("test".to_owned()).chain(self.project.flags.for_testing()));
        let messages = match self.run(&mut command)? {
            Ok(messages) => messages,
            Err(rejected) => return Ok(Err(rejected)),
        };
        let Messages { mut units, artifacts, sightings } = messages;
        // cargo reports units as they finish, and figures must not depend on that.
        units.sort_by_cached_key(|unit| {
            (unit.package.clone(), unit.target.src_path.clone(), unit.report.options.clone())
        });
        provenance::check(&artifacts, &units, &sightings)?;
        let executables = artifacts.into_iter().filter(|artifact| artifact.executable.is_some()).collect();
        let mut built = Built { units, executables, ..Built::default() };
        sightings.into_iter().try_for_each(|sighting| sighting.add_to(&mut built, self))?;
        Ok(Ok(built))
    }

    /// Runs a cargo command that builds, and reads its messages.
    fn run(&self, command: &mut Command) -> Result<Result<Messages, Rejected>> {
        let workspace = &self.project.workspace;
        let on_stderr = if self.is_quiet() { |_: &str| {} } else { show_progress };
        let finished = process::run_within(command.arg("--message-format=json"), self.limit, on_stderr)?;
        let mut messages = Messages::default();
        let mut errors = Vec::new();
        for line in finished.stdout.lines() {
            messages.sightings.extend(launches::Sighting::parse(line));
            match serde_json::from_str(line) {
                Ok(Message::CompilerArtifact(artifact)) if workspace.package(&artifact.package_id).is_some() => {
                    messages.artifacts.push(artifact)
                }
                Ok(Message::BuildScriptExecuted(script)) if workspace.package(&script.package_id).is_some() => {
                    let named = script
                        .out_dir
                        .parent()
                        .and_then(|folder| Some((folder, folder.file_name()?.rsplit('-').next()?)));
                    named.into_iter().try_for_each(|(folder, hash)| leftovers::note(&self.folder, folder, hash))?;
                }
                Ok(Message::CompilerMessage(message)) => {
                    let package = workspace.package(&message.package_id);
                    let package = package.map(|package| package.name.to_string()).unwrap_or_default();
                    if let Some(report) = UnitReport::parse(&message.message.message) {
                        messages.units.push(Unit { package, target: message.target, report: report? });
                    } else if matches!(message.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice) {
                        errors.push((package, message.message));
                    }
                }
                _ => {}
            }
        }
        if finished.status.success() {
            return Ok(Ok(messages));
        }
        let complaint = finished.stderr.lines().filter(|line| progress(line).is_none()).collect::<Vec<_>>().join("\n");
        Ok(Err(Rejected { errors, complaint }))
    }

    /// Fails, with what cargo says, if the user's own source does not compile.
    pub fn check_original(&self) -> Result<()> {
        console::status("Checking", "whether the source compiles without probes");
        let mut command = workspace::cargo();
        let flags = &self.project.flags;
        command
            .args(flags.for_plain_build())
            .args(flags.target_dir.iter().map(|folder| format!("--target-dir={folder}")));
        command.arg(if anstream::AutoStream::choice(&std::io::stderr()) == anstream::ColorChoice::Never {
            "--color=never"
        } else {
            "--color=always"
        });
        let finished = process::run(&mut command, |_| {})?;
        if finished.status.success() {
            return Ok(());
        }
        console::aside(finished.stderr.trim_end());
        Err(anyhow!(
            "`cargo {}` fails too, so there is nothing to measure yet",
            self.project.flags.for_plain_build().join(" ")
        ))
    }
}

fn roots(workspace: &Workspace) -> wrapper::Roots {
    let of = |is_wanted: fn(&Target) -> bool| {
        workspace
            .targets()
            .filter(|target| is_wanted(target))
            .map(|target| files::normalised(&target.src_path))
            .collect()
    };
    wrapper::Roots { products: of(source::is_product), build_scripts: of(Target::is_custom_build), all: of(|_| true) }
}

impl Rejected {
    /// A full disk or a killed linker says nothing about the code. A proc-macro that crashes rustc does.
    pub fn is_about_the_code(&self) -> bool {
        let has_crashed = ["SIGSEGV", "SIGABRT"].iter().any(|signal| self.complaint.contains(signal));
        self.errors.iter().any(|(_, error)| !error.spans.is_empty() || error.code.is_some())
            || self.complaint.contains("custom build command")
            || has_crashed
    }

    pub fn first_message(&self) -> &str {
        self.errors.first().map_or("a build script or a macro fails", |(_, error)| &error.message)
    }

    /// The errors as rustc prints them.
    pub fn rendered(&self) -> String {
        self.errors.iter().filter_map(|(_, error)| error.rendered.as_deref()).collect()
    }
}

fn progress(line: &str) -> Option<(&str, &str)> {
    const VERBS: &[&str] = &["Adding", "Blocking", "Compiling", "Downloaded", "Downloading", "Locking", "Updating"];
    line.trim_start().split_once(' ').filter(|(verb, _)| VERBS.contains(verb))
}

/// The rest of what cargo says is about errors that may be rolled back, or tests that it is not really running.
fn show_progress(line: &str) {
    if let Some((verb, message)) = progress(line) {
        console::status(verb, message);
    }
}
