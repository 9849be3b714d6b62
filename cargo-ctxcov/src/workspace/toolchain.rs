//! The compiler, and the programs around it, that cargo's configuration picks.

use super::CargoFlags;
use crate::process;
use anyhow::{Context, Result, ensure};
use cargo_config2::Config;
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
    pub workspace_wrapper: Option<PathBuf>,
    /// The platforms that tests are built for.
    pub platforms: Vec<Platform>,
}

pub struct Platform {
    pub triple: String,
    /// What rustc gets as `--target`. For the host it gets nothing.
    pub target: Option<String>,
    /// The user's runner and its arguments, or nothing.
    pub runner: Vec<OsString>,
}

impl Toolchain {
    pub fn find(flags: &CargoFlags) -> Result<Self> {
        let config = Config::load().context("cannot read cargo's configuration")?;
        // Beside cargo lie the real programs, which start faster than rustup's proxies and ignore the folder.
        let beside_cargo = |name: &str| {
            let program = Path::new(config.cargo()).with_file_name(name);
            if program.is_absolute() && program.exists() { program } else { name.into() }
        };
        let rustc = config.build.rustc.clone().unwrap_or_else(|| beside_cargo("rustc"));
        let version = process::output_of(Command::new(&rustc).arg("-vV"))?;
        let field = |name| {
            version.lines().find_map(|line| line.strip_prefix(name)).context("cannot read what `rustc -vV` wrote")
        };
        let (release, host) = (field("release: ")?, field("host: ")?);
        ensure!(
            release.split('.').nth(1).and_then(|minor| minor.parse().ok()) >= Some(LEAST_MINOR_VERSION),
            "this project builds with Rust {release}, and ctxcov needs 1.{LEAST_MINOR_VERSION} or later; run `cargo +stable ctxcov`"
        );

        let asked_for = config.build_target_for_cli(&flags.target)?;
        let targets = if asked_for.is_empty() { vec![None] } else { asked_for.into_iter().map(Some).collect() };
        let platforms = targets.into_iter().map(|target: Option<String>| {
            let triple = target.as_deref().unwrap_or(host);
            let runner = config.runner(triple)?.map(|runner| [vec![runner.path.into()], runner.args].concat());
            Ok(Platform { triple: triple.to_owned(), runner: runner.unwrap_or_default(), target })
        });
        Ok(Self {
            platforms: platforms.collect::<Result<_>>()?,
            rustdoc: config.build.rustdoc.clone().unwrap_or_else(|| beside_cargo("rustdoc")),
            workspace_wrapper: config.build.rustc_workspace_wrapper.clone().filter(|path| !path.as_os_str().is_empty()),
            rustc,
            version,
        })
    }
}

impl Platform {
    /// The variable by which cargo is told the platform's runner.
    pub fn runner_variable(&self) -> String {
        format!("CARGO_TARGET_{}_RUNNER", self.triple.to_uppercase().replace(['-', '.'], "_"))
    }
}
