//! The compiler, and the programs around it, that cargo's configuration picks.

use super::CargoFlags;
use super::config::{self, CargoConfig};
use crate::process;
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// cargo learnt to keep its build folder apart from its target folder in this release.
const LEAST_MINOR_VERSION: u32 = 91;

pub struct Toolchain {
    pub rustc: PathBuf,
    pub rustdoc: PathBuf,
    /// All of `rustc -vV`.
    pub version: String,
    pub wrapper: Option<PathBuf>,
    pub workspace_wrapper: Option<PathBuf>,
    pub config: CargoConfig,
    host: String,
    /// The platforms that tests are built for.
    pub platforms: Vec<Platform>,
}

pub struct Platform {
    pub triple: String,
    /// What rustc gets as `--target`. For the host it gets nothing.
    pub target: Option<String>,
}

impl Toolchain {
    pub fn find(flags: &CargoFlags) -> Result<Self> {
        let config = CargoConfig::load(&flags.config).context("cannot read cargo's configuration")?;
        // Beside cargo lie the real programs, which start faster than rustup's proxies and ignore the folder.
        let beside_cargo = |name: &str| {
            let program = Path::new(super::cargo().get_program()).with_file_name(name);
            if program.is_absolute() && program.exists() { program } else { name.into() }
        };
        let rustc = config.tool("rustc").unwrap_or_else(|| beside_cargo("rustc"));
        let version = process::output_of(Command::new(&rustc).arg("-vV"))?;
        let field = |name| {
            version.lines().find_map(|line| line.strip_prefix(name)).context("cannot read what `rustc -vV` wrote")
        };
        let (release, host) = (field("release: ")?, field("host: ")?);
        ensure!(
            release.split('.').nth(1).and_then(|minor| minor.parse().ok()) >= Some(LEAST_MINOR_VERSION),
            "this project builds with Rust {release}, and ctxcov needs 1.{LEAST_MINOR_VERSION} or later; run `cargo +stable ctxcov`"
        );

        let asked_for = if flags.target.is_empty() { config.targets() } else { flags.target.clone() };
        let mut platforms = asked_for.iter().map(|target| Platform::named(target, host)).collect_vec();
        if platforms.is_empty() {
            platforms.push(Platform { triple: host.to_owned(), target: None });
        }
        Ok(Self {
            platforms,
            host: host.to_owned(),
            rustdoc: config.tool("rustdoc").unwrap_or_else(|| beside_cargo("rustdoc")),
            wrapper: config.tool("rustc-wrapper"),
            workspace_wrapper: config.tool("rustc-workspace-wrapper"),
            config,
            rustc,
            version,
        })
    }

    /// The user's runner and its arguments for what rustc built with this `--target` and these `cfg` options.
    pub fn runner(&self, target: Option<&str>, options: &BTreeSet<String>) -> Vec<OsString> {
        let platform = Platform::named(target.unwrap_or(&self.host), &self.host);
        self.config.runner(&platform.triple, options)
    }
}

impl Platform {
    /// `name` is a triple, `host-tuple`, or the path of a target's description.
    fn named(name: &str, host: &str) -> Self {
        let name = if name.trim() == "host-tuple" { host } else { name.trim() };
        let Some(stem) = name.strip_suffix(".json") else {
            return Self { triple: name.to_owned(), target: Some(name.to_owned()) };
        };
        let path = std::fs::canonicalize(name).unwrap_or_else(|_| name.into());
        let triple = stem.rsplit('/').next().unwrap_or(stem);
        Self { triple: triple.to_owned(), target: Some(path.to_string_lossy().into_owned()) }
    }

    /// The variable by which cargo is told the platform's runner.
    pub fn runner_variable(&self) -> String {
        config::variable_for(&["target", &self.triple, "runner"])
    }
}
