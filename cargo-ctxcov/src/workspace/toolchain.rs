//! The compiler, and the programs around it, that cargo's configuration picks.

use super::config::{self, CargoConfig};
use super::flags::CargoFlags;
use super::programs::{beside_cargo, cargo_path};
use super::rustc_version::RustcVersion;
use crate::process;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Toolchain {
    pub rustc: PathBuf,
    pub rustdoc: PathBuf,
    /// The whole output of `rustc -vV`.
    pub version: String,
    /// The user's `RUSTC_WRAPPER`.
    pub wrapper: Option<PathBuf>,
    /// The user's `RUSTC_WORKSPACE_WRAPPER`.
    pub workspace_wrapper: Option<PathBuf>,
    pub config: CargoConfig,
    host_triple: String,
    /// The platforms that tests are built for. There is at least one.
    pub platforms: Vec<Platform>,
}

/// A platform to build for, which cargo calls a target triple. In ctxcov, a "target" is a library, binary or test.
#[derive(Debug, PartialEq, Eq)]
pub struct Platform {
    pub triple: String,
    /// The value of rustc's `--target`. `None` if the user named no platform, so that cargo passes no such flag.
    pub target: Option<String>,
}

impl Toolchain {
    /// Reads cargo's configuration, and asks rustc for its version.
    pub fn find(flags: &CargoFlags) -> Result<Self> {
        let config = CargoConfig::load(&flags.config).context("cannot read cargo's configuration")?;
        Self::resolve(config, flags, &cargo_path(), |rustc| process::output_of(Command::new(rustc).arg("-vV")))
    }

    /// `version_of` gives what a rustc prints for `-vV`.
    fn resolve(
        config: CargoConfig,
        flags: &CargoFlags,
        cargo: &Path,
        version_of: impl FnOnce(&Path) -> Result<String>,
    ) -> Result<Self> {
        let program = |name| config.tool(name).unwrap_or_else(|| beside_cargo(cargo, name));
        let rustc = program("rustc");
        let version = version_of(&rustc)?;
        let parsed = RustcVersion::parse(&version)?;
        parsed.ensure_supported()?;

        let names = if flags.target.is_empty() { config.targets() } else { flags.target.clone() };
        let platforms = if names.is_empty() {
            vec![Platform { triple: parsed.host.to_owned(), target: None }]
        } else {
            names.iter().map(|name| Platform::named(name, parsed.host)).collect()
        };
        Ok(Self {
            platforms,
            host_triple: parsed.host.to_owned(),
            rustdoc: program("rustdoc"),
            wrapper: config.tool("rustc-wrapper"),
            workspace_wrapper: config.tool("rustc-workspace-wrapper"),
            config,
            rustc,
            version,
        })
    }

    /// The user's runner and its arguments, for a test that rustc built with this `--target` and these `cfg` options.
    /// Empty if there is no runner.
    pub fn runner(&self, target: Option<&str>, options: &BTreeSet<String>) -> Vec<OsString> {
        let platform = Platform::named(target.unwrap_or(&self.host_triple), &self.host_triple);
        self.config.runner(&platform.triple, options)
    }
}

impl Platform {
    /// `name` is a triple, `host-tuple`, or the path of a target specification such as `boards/custom.json`.
    fn named(name: &str, host_triple: &str) -> Self {
        let name = if name.trim() == "host-tuple" { host_triple } else { name.trim() };
        let Some(stem) = name.strip_suffix(".json") else {
            return Self { triple: name.to_owned(), target: Some(name.to_owned()) };
        };
        let path = std::fs::canonicalize(name).unwrap_or_else(|_| name.into());
        let triple = stem.rsplit('/').next().unwrap_or(stem);
        Self { triple: triple.to_owned(), target: Some(path.to_string_lossy().into_owned()) }
    }

    /// The environment variable that sets this platform's runner.
    pub fn runner_variable(&self) -> String {
        config::variable_for(&["target", &self.triple, "runner"])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;
    use crate::workspace::tests::{config_in, flags};

    fn resolve(folder: &Folder, arguments: &str) -> Toolchain {
        let flags = flags(arguments);
        let config = config_in(folder, &[], &flags.config);
        let version_of = |rustc: &Path| Ok(format!("{}\nhost: some-host\nrelease: 1.91.0\n", rustc.display()));
        Toolchain::resolve(config, &flags, folder.join("bin/cargo").as_std_path(), version_of).unwrap()
    }

    #[test]
    fn a_configured_program_wins_over_one_beside_cargo_and_that_over_the_path() {
        let folder = Folder::with(&[("bin/rustc", "")]);
        let default = resolve(&folder, "");
        assert_eq!(default.rustc, folder.join("bin/rustc"));
        assert_eq!(default.rustdoc, Path::new("rustdoc"));
        let configured = resolve(&folder, "--config build.rustc='own-rustc'");
        assert_eq!(configured.version.lines().next(), Some("own-rustc"));
    }

    #[test]
    fn the_platform_is_the_flags_or_the_configured_one_or_the_host() {
        let folder = Folder::with(&[]);
        for (arguments, triple, target) in [
            ("", "some-host", None),
            ("--config build.target='configured'", "configured", Some("configured")),
            ("--config build.target='configured' --target flag", "flag", Some("flag")),
            ("--target host-tuple", "some-host", Some("some-host")),
            ("--target boards/custom.json", "custom", Some("boards/custom.json")),
        ] {
            let expected = Platform { triple: triple.to_owned(), target: target.map(str::to_owned) };
            assert_eq!(resolve(&folder, arguments).platforms, [expected], "{arguments}");
        }
    }

    #[test]
    fn a_test_built_without_a_target_gets_the_hosts_runner() {
        let toolchain = resolve(&Folder::with(&[]), "--config target.some-host.runner='valgrind'");
        assert_eq!(toolchain.runner(None, &BTreeSet::new()), ["valgrind"]);
        assert!(toolchain.runner(Some("other"), &BTreeSet::new()).is_empty());
        assert_eq!(toolchain.platforms[0].runner_variable(), "CARGO_TARGET_SOME_HOST_RUNNER");
    }
}
