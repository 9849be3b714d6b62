//! Stands in for rustc on the workspace's crates, and compiles the overlay in their place.

mod compile;
mod report;
mod settings;

pub use report::{UnitReport, artifact_digest};
pub use settings::{Purpose, Roots, Settings};

use super::arguments::Arguments;
use super::leftovers;
use super::overlay::twin;
use crate::process::{self, Role, os};
use crate::{console, files};
use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

/// On a hit these run no macro, so no manifest would be written.
const COMPILER_CACHES: &[&str] = &["sccache", "cachepot", "kache"];

/// rustc, behind the user's own wrappers.
struct Compiler<'a> {
    settings: &'a Settings,
    words: Vec<OsString>,
}

/// Stands in for the user's `RUSTC_WRAPPER`, which cargo would put in front of ours, and which may not call ours.
///
/// Dependencies still go through it. For the workspace's crates ours comes first.
pub fn route() -> Result<ExitCode> {
    let settings = Settings::read()?;
    let given: Vec<_> = std::env::args_os().skip(1).collect();
    let is_member = given.first().is_some_and(|program| Role::of_link(Path::new(program)) == Some(Role::Rustc));
    let mut words = settings.outer_wrapper.filter(|_| !is_member).map(Into::into).into_iter().chain(given);
    let program = words.next().unwrap_or_default();
    let mut command = Command::new(&program);
    // Our runner has a new path in each run, and sccache has every `CARGO_` variable in its key.
    for (name, value) in std::env::vars_os() {
        if Role::of_link(Path::new(&value)) == Some(Role::Runner) {
            command.env_remove(name);
        }
    }
    let error = os::become_program(command.args(words));
    Err(error).with_context(|| format!("cannot start {}", program.display()))
}

pub fn main() -> Result<ExitCode> {
    let settings = Settings::read()?;
    let mut given = std::env::args_os().skip(1);
    let is_cache = |path: &Path| COMPILER_CACHES.iter().any(|name| path.ends_with(name));
    let wrappers = settings.outer_wrapper.iter().chain(&settings.inner_wrapper).filter(|path| !is_cache(path));
    let compiler = Compiler { settings: &settings, words: wrappers.map(Into::into).chain(given.next()).collect() };
    let mut arguments = Arguments::read(given)?;

    // The rest are questions that cargo or a build script asks, and crates that a test has cargo build.
    let is_from_cargo = arguments.values("--json").next().is_some();
    let root_index = arguments.root().filter(|_| is_from_cargo);
    let root = root_index.map(|index| (index, files::normalised(&settings.workspace_root.join(&arguments.0[index]))));
    let Some((index, root)) = root.filter(|(_, root)| settings.roots.all.contains(root)) else {
        return Err(os::become_program(&mut compiler.command(&arguments)?).into());
    };
    keep_apart_from_the_users(&settings, &mut arguments)?;
    let has_script_name = arguments.values("--crate-name").any(|name| name.starts_with("build_script_"));
    if settings.purpose == Purpose::Plain {
        arguments.remove("--cap-lints", "");
        arguments.0.push("--cap-lints=allow".to_owned());
        arguments.0.extend(settings.cfg_arguments());
        return compiler.run(compiler.command(&arguments)?, |_| false);
    } else if has_script_name && settings.roots.build_scripts.contains(&root) {
        return Err(os::become_program(&mut compiler.command(&arguments)?).into());
    }
    arguments.0[index] = twin(&settings.overlay_root, &root).into();
    compile::overlay(&compiler, arguments, &root)
}

/// Refuses to write a file that the user's own build has too, and notes where the others go.
fn keep_apart_from_the_users(settings: &Settings, arguments: &mut Arguments) -> Result<()> {
    if let Some(folder) = arguments.values("--out-dir").next().map(Utf8Path::new) {
        // In cargo's newer layout, the hash names the folder above and not the file.
        let is_hash = |name: &&str| name.len() == 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        let hashed_folder =
            folder.parent().and_then(|parent| Some((parent.parent()?, parent.file_name().filter(is_hash)?)));
        match hashed_folder.or(arguments.file_suffix().map(|suffix| (folder, suffix))) {
            Some((folder, hash)) => leftovers::note(&settings.folder, folder, hash)?,
            None => ensure!(
                folder.starts_with(&settings.folder),
                "cargo gives this crate no hash, so its build would overwrite your own in {folder}; pass --target-dir"
            ),
        }
    }
    if arguments.values("-C").any(|option| option.starts_with("incremental=")) {
        arguments.remove("-C", "incremental=");
        arguments.0.push(format!("-Cincremental={}", settings.folder.join("incremental")));
    }
    Ok(())
}

impl Compiler<'_> {
    fn command(&self, arguments: &Arguments) -> Result<Command> {
        let mut command = Command::new(self.words.first().cloned().unwrap_or_default());
        command.args(self.words.iter().skip(1)).args(arguments.for_command(&self.settings.temporary_folder)?);
        Ok(command)
    }

    /// Passes on each line of rustc's messages, but those that `takes` keeps for itself.
    fn run(&self, mut rustc: Command, mut takes: impl FnMut(&str) -> bool) -> Result<ExitCode> {
        // With lints capped, the one that stops an endless constant can only warn.
        const LINT: &str = "long_running_const_eval";
        if self.settings.stops_endless_constants {
            rustc.args(["--force-warn", LINT]);
        }
        let mut child = rustc.stderr(Stdio::piped()).spawn().context("cannot start rustc")?;
        for line in child.stderr.take().into_iter().flat_map(process::lines).filter(|line| !takes(line)) {
            if line.contains(&format!(r#""code":"{LINT}""#)) {
                console::raw_line(&line.replacen(r#""level":"warning""#, r#""level":"error""#, 1))?;
                child.kill()?;
                child.wait()?;
                return Ok(ExitCode::FAILURE);
            }
            console::raw_line(&line)?;
        }
        let status = child.wait()?;
        ensure!(status.code().is_some(), "rustc ended with {status}");
        Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
