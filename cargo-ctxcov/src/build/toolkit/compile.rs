//! Compiles the macro with cargo, and the runtime with rustc.

use super::sources;
use crate::workspace::{self, CargoFlags, Toolchain};
use crate::{console, files, process};
use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Message;
use std::fs;
use std::process::Command;
use std::time::Instant;

/// One way to get the macro's dependencies.
struct Fetch {
    /// Whether cargo reads the project's configuration, which may name vendored sources or a mirror.
    uses_project_config: bool,
    flags: &'static [&'static str],
}

/// In the order in which they are tried. Without `--locked`, any compatible versions that are at hand will do.
const FETCHES: [Fetch; 5] = [
    Fetch { uses_project_config: false, flags: &["--locked", "--offline"] },
    Fetch { uses_project_config: true, flags: &["--locked", "--offline"] },
    Fetch { uses_project_config: true, flags: &["--locked"] },
    Fetch { uses_project_config: true, flags: &["--offline"] },
    Fetch { uses_project_config: false, flags: &["--locked"] },
];

pub struct ToolkitCompiler<'a> {
    pub toolchain: &'a Toolchain,
    pub flags: &'a CargoFlags,
    /// Where the sources are unpacked.
    pub source_folder: Utf8PathBuf,
    /// cargo's target folder. All releases of ctxcov share it, so that an update need not compile syn again.
    pub target_folder: Utf8PathBuf,
}

impl ToolkitCompiler<'_> {
    pub fn build_macro(&self, library: &Utf8Path) -> Result<()> {
        if let Some(compiled) = sources::installed_macro(&self.toolchain.version) {
            return files::write_atomically(library, compiled);
        }
        let compiler = self.toolchain.version.lines().next().unwrap_or_default();
        console::status(
            "Preparing",
            format_args!("ctxcov's macro for {compiler}; this is done once, and takes up to half a minute"),
        );
        let start = Instant::now();
        // If the library exists, it is being rebuilt because it is damaged. cargo's files may be damaged too.
        if library.exists() {
            fs::remove_dir_all(&self.target_folder).ok();
        }
        let mut command = self.cargo("build", self.fetch()?);
        command.arg("--message-format=json-render-diagnostics");
        command.env("CARGO_TARGET_DIR", &self.target_folder).env("CARGO_BUILD_BUILD_DIR", &self.target_folder);
        let finished = process::run(&mut command, |_| {})?;
        let Some(built) = built_macro(&finished.stdout).filter(|_| finished.status.success()) else {
            bail!("cannot build ctxcov's macro:\n{}", finished.stderr.trim_end());
        };
        files::write_atomically(library, &fs::read(built)?)?;
        console::status("Prepared", format_args!("in {:.1} s", start.elapsed().as_secs_f64()));
        Ok(())
    }

    /// `target` is empty for the host.
    pub fn build_runtime(&self, target: &str, library: &Utf8Path) -> Result<()> {
        sources::unpack(&self.source_folder)?;
        let marker = no_const_probes_marker(library);
        // Probes in a `const fn` need an unstable intrinsic, which a later compiler may change.
        let mut with_const_probes = self.rustc("runtime", target, library);
        with_const_probes.arg("--cfg=ctxcov_const_probes").env("RUSTC_BOOTSTRAP", "1");
        if process::run(&mut with_const_probes, |_| {})?.status.success() {
            fs::remove_file(marker).ok();
            return Ok(());
        }
        process::output_of(&mut self.rustc("runtime", target, library)).context("cannot build ctxcov's runtime")?;
        files::write_atomically(&marker, b"")
    }

    /// The stand-in for libtest. If a later compiler rejects it, `library` is left empty, and tests are not forked.
    pub fn build_harness(&self, target: &str, library: &Utf8Path) -> Result<()> {
        sources::unpack(&self.source_folder)?;
        let mut command = self.rustc("harness", target, library);
        if process::run(command.env("RUSTC_BOOTSTRAP", "1"), |_| {})?.status.success() {
            return Ok(());
        }
        process::fail_if_interrupted()?;
        files::write_atomically(library, b"")
    }

    /// The protocol as a library for `target`, with the messages of `hunt`.
    pub fn build_protocol(&self, target: &str, library: &Utf8Path) -> Result<()> {
        console::status("Preparing", "the code that hunts inside a test; this is done once");
        sources::unpack(&self.source_folder)?;
        process::output_of(self.rustc("protocol", target, library).arg("--cfg=feature=\"hunt\"")).map(drop)
    }

    pub fn build_hunt(&self, target: &str, library: &Utf8Path, [protocol, runtime]: [&Utf8Path; 2]) -> Result<()> {
        sources::unpack(&self.source_folder)?;
        let mut command = self.rustc("hunt", target, library);
        command.args([format!("--extern=ctxcov_protocol={protocol}"), format!("--extern=ctxcov_runtime={runtime}")]);
        command.env("RUSTC_BOOTSTRAP", "1");
        process::output_of(&mut command).context(
            "this toolchain cannot build the code for `hunt`; update cargo-ctxcov, or try another toolchain",
        )?;
        Ok(())
    }

    /// Fetches the macro's dependencies, and gives the first way that works.
    fn fetch(&self) -> Result<&'static Fetch> {
        let is_allowed = |fetch: &&Fetch| !self.flags.is_offline() || fetch.flags.contains(&"--offline");
        for fetch in FETCHES.iter().filter(is_allowed) {
            // A try without `--locked` may have changed the lock file.
            sources::unpack(&self.source_folder)?;
            if process::run(&mut self.cargo("fetch", fetch), |_| {})?.status.success() {
                return Ok(fetch);
            }
        }
        sources::unpack(&self.source_folder)?;
        let manifest = process::quoted(self.source_folder.join("Cargo.toml").as_str());
        bail!(
            "ctxcov's macro needs the crates syn, quote, proc-macro2 and unicode-ident; with the network, run \
             `cargo fetch --manifest-path {manifest}` outside the project, or `cargo vendor --sync {manifest}` in it"
        )
    }

    fn cargo(&self, subcommand: &str, fetch: &Fetch) -> Command {
        let mut command = workspace::cargo();
        command.arg(subcommand).args(fetch.flags).arg("--manifest-path").arg(self.source_folder.join("Cargo.toml"));
        if fetch.uses_project_config {
            command.args(self.flags.config.iter().map(|value| format!("--config={value}")));
        } else {
            command.current_dir(&self.source_folder);
        }
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(configures_the_users_build) {
                command.env_remove(name);
            }
        }
        command.env("RUSTC_WORKSPACE_WRAPPER", "").env("CARGO_ENCODED_RUSTFLAGS", "");
        command.env("RUSTC", &self.toolchain.rustc);
        command
    }

    /// `name` is that of the library's folder among the sources.
    fn rustc(&self, name: &str, target: &str, library: &Utf8Path) -> Command {
        let mut command = Command::new(&self.toolchain.rustc);
        command.arg(format!("--crate-name=ctxcov_{name}")).args(["--crate-type=rlib", "--edition=2024"]);
        command.args(["--cap-lints=allow", "-Copt-level=3", "--cfg=ctxcov_toolkit"]);
        // Keeps the runtime's symbols apart from those of a `ctxcov-runtime` that the user depends on.
        command.arg(format!("-Cmetadata={}", sources::fingerprint()));
        command.arg(self.source_folder.join(name).join("lib.rs")).arg("-o").arg(library);
        command.args((!target.is_empty()).then(|| format!("--target={target}")));
        command
    }
}

/// The path of an empty file beside the runtime. The file exists if that runtime cannot be called from a `const fn`.
pub fn no_const_probes_marker(runtime: &Utf8Path) -> Utf8PathBuf {
    runtime.with_extension("plain")
}

fn configures_the_users_build(variable: &str) -> bool {
    let prefixes = ["CARGO_BUILD_", "CARGO_PROFILE_", "CARGO_INCREMENTAL"];
    prefixes.iter().any(|prefix| variable.starts_with(prefix)) || variable.ends_with("RUSTFLAGS")
}

/// The proc-macro's library, from cargo's JSON messages.
fn built_macro(messages: &str) -> Option<Utf8PathBuf> {
    messages.lines().find_map(|line| match serde_json::from_str(line) {
        Ok(Message::CompilerArtifact(artifact)) if artifact.target.is_proc_macro() => {
            artifact.filenames.into_iter().next()
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_variables_that_reach_the_registry_pass_to_the_toolkits_build() {
        for variable in ["CARGO_BUILD_TARGET", "CARGO_PROFILE_DEV_LTO", "RUSTFLAGS", "CARGO_TARGET_X_RUSTFLAGS"] {
            assert!(configures_the_users_build(variable), "{variable}");
        }
        for variable in ["CARGO_HOME", "CARGO_NET_OFFLINE", "CARGO_HTTP_PROXY"] {
            assert!(!configures_the_users_build(variable), "{variable}");
        }
    }
}
