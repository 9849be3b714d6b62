//! Builds the tests from an overlay of the source, with cargo running in the real workspace.

mod arguments;
mod diagnostics;
mod expansion;
pub mod launches;
pub mod leftovers;
mod mirror;
mod overlay;
pub mod scratch;
pub mod switching;
mod toolkit;
pub mod weaving;
pub mod wrapper;

pub use launches::{DoctestTarget, TestBinary};
pub use overlay::Overlay;
pub use toolkit::Toolkit;
pub use wrapper::UnitReport;

use crate::process::{self, Role};
use crate::workspace::{self, CargoFlags, Toolchain, Workspace};
use crate::{console, files};
use anyhow::{Context, Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, Message, Target};
use std::ffi::OsString;

/// The project, and how the user wants it built.
pub struct Project {
    pub workspace: Workspace,
    pub toolchain: Toolchain,
    pub flags: CargoFlags,
}

/// One kind of build of a project, which has an overlay and artifacts of its own.
pub struct Builder<'a> {
    pub project: &'a Project,
    pub folder: Utf8PathBuf,
    pub settings: wrapper::Settings,
    /// Holds the links that cargo divides at spaces, which the project's path may have.
    links: tempfile::TempDir,
    variables: Vec<(String, OsString)>,
    /// Whether to keep cargo's progress to itself.
    pub is_quiet: bool,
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
}

/// A build that did not.
pub struct Rejected {
    /// Each with the name of the package being compiled.
    pub errors: Vec<(String, Diagnostic)>,
    /// What cargo itself said.
    pub complaint: String,
}

impl<'a> Builder<'a> {
    /// `options` are for the macro, and tell this kind of build from the others.
    /// `stand_in_root` is compiled in as the folder of the workspace.
    pub fn new(project: &'a Project, kind: &str, options: &[&str], stand_in_root: Option<&Utf8Path>) -> Result<Self> {
        let toolkit = Toolkit::prepare(&project.toolchain, project.flags.is_offline())?;
        let program = std::env::current_exe()?.metadata()?;
        // cargo hashes the wrapper's path and nothing else about it, so the path must tell all that matters.
        let identity = (
            program.len(),
            program.modified()?,
            &toolkit,
            options,
            &project.workspace.root,
            &project.toolchain.workspace_wrapper,
        );
        let folder = project.workspace.own_folder().join(format!("{kind}-{:016x}", files::fingerprint(identity)));
        let settings = wrapper::Settings {
            workspace_root: project.workspace.root.clone(),
            overlay_root: folder.join("overlay"),
            folder: folder.clone(),
            stand_in_root: stand_in_root.map(Utf8Path::to_owned),
            weaving: options
                .iter()
                .copied()
                .chain(toolkit.has_const_probes.then_some("const-probes"))
                .collect::<Vec<_>>()
                .join(" "),
            inner_wrapper: project.toolchain.workspace_wrapper.clone(),
            toolkit,
        };
        settings.write()?;

        let links = tempfile::Builder::new().prefix("ctxcov").tempdir().context("cannot make a temporary folder")?;
        let links_path = Utf8Path::from_path(links.path()).filter(|path| !path.as_str().contains(char::is_whitespace));
        let links_path = links_path
            .context("cargo cannot use a runner in this temporary folder; set TMPDIR to a path without spaces")?;
        process::guardian::remove_at_end(links_path);
        let runner = Role::Runner.link_in(links_path)?;
        let mut variables = vec![
            ("RUSTC_WORKSPACE_WRAPPER".to_owned(), Role::Rustc.link_in(&folder)?.into()),
            ("RUSTDOC".to_owned(), Role::Rustdoc.link_in(&folder)?.into()),
        ];
        variables.extend(
            project.toolchain.platforms.iter().map(|platform| (platform.runner_variable(), runner.clone().into())),
        );
        Ok(Self { project, folder, settings, links, variables, is_quiet: false })
    }

    /// A short path without spaces, which is removed with the builder.
    pub fn scratch_folder(&self) -> &Utf8Path {
        Utf8Path::from_path(self.links.path()).expect("it was checked when it was made")
    }

    /// Where cargo puts the finished binaries, so that the user's own stay as they are.
    fn target_folder(&self) -> Utf8PathBuf {
        self.folder.join("cargo")
    }

    /// Runs `cargo test` on the overlay. Our runner and rustdoc only say how they were called.
    pub fn attempt(&self) -> Result<Result<Built, Rejected>> {
        let Project { workspace, flags, .. } = self.project;
        let mut command = workspace::cargo();
        command.args(["test", "--message-format=json", "--color=never"]).args(flags.for_testing());
        command.arg("--target-dir").arg(self.target_folder()).envs(self.variables.iter().cloned());
        // Sharing it reuses the dependencies that `cargo test` built. cargo takes braces in it for variables.
        if !workspace.build_folder.as_str().contains(['{', '}']) {
            command.arg("--config").arg(format!("build.build-dir={}", serde_json::to_string(&workspace.build_folder)?));
        }
        let finished = process::run(&mut command, if self.is_quiet { |_: &str| {} } else { show_progress })?;

        let (mut built, mut errors, mut artifacts) = (Built::default(), Vec::new(), Vec::<Artifact>::new());
        for line in finished.stdout.lines() {
            if let Some(sighting) = launches::Sighting::parse(line) {
                sighting.add_to(&mut built, &artifacts, self)?;
                continue;
            }
            match serde_json::from_str(line) {
                Ok(Message::CompilerArtifact(artifact)) if artifact.executable.is_some() => artifacts.push(artifact),
                Ok(Message::BuildScriptExecuted(script)) if workspace.package(&script.package_id).is_some() => {
                    let named = script
                        .out_dir
                        .parent()
                        .and_then(|folder| Some((folder, folder.file_name()?.rsplit('-').next()?)));
                    named.into_iter().try_for_each(|(folder, hash)| leftovers::note(&self.folder, folder, hash))?;
                }
                Ok(Message::CompilerMessage(message)) => {
                    let package = workspace
                        .package(&message.package_id)
                        .map(|package| package.name.to_string())
                        .unwrap_or_default();
                    if let Some(report) = UnitReport::parse(&message.message.message) {
                        built.units.push(Unit { package, target: message.target, report: report? });
                    } else if matches!(message.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice) {
                        errors.push((package, message.message));
                    }
                }
                _ => {}
            }
        }
        if !finished.status.success() {
            let complaint =
                finished.stderr.lines().filter(|line| progress(line).is_none()).collect::<Vec<_>>().join("\n");
            return Ok(Err(Rejected { errors, complaint }));
        }
        // cargo reports units as they finish, and figures must not depend on that.
        built.units.sort_by_cached_key(|unit| {
            (unit.package.clone(), unit.target.src_path.clone(), unit.report.options.clone())
        });
        Ok(Ok(built))
    }

    /// Fails, with what cargo says, if the user's own source does not compile.
    pub fn check_original(&self) -> Result<()> {
        console::status("Checking", "whether the source compiles without probes");
        let mut command = workspace::cargo();
        command.args(self.project.flags.for_plain_build());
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
