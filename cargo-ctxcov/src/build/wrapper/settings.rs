//! What the subcommand tells the wrapper, in a file beside its link.

use crate::build::Toolkit;
use crate::files;
use crate::process::Role;
use anyhow::Result;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::PathBuf;

const FILE_NAME: &str = "wrapper.json";

#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub purpose: Purpose,
    pub workspace_root: Utf8PathBuf,
    /// The builder's own.
    pub folder: Utf8PathBuf,
    pub overlay_root: Utf8PathBuf,
    /// Is compiled in as the workspace's root, where tests run in a copy.
    pub stand_in_root: Option<Utf8PathBuf>,
    /// Is gone when the build is. Runs of the wrapper share their work through it.
    pub temporary_folder: Utf8PathBuf,
    pub roots: Roots,
    pub toolkit: Toolkit,
    /// The macro's options.
    pub weaving: String,
    /// `cfg` options to set besides `ctxcov`.
    pub extra_cfgs: Vec<String>,
    /// Whether a constant whose evaluation does not end fails the build, though lints are capped.
    pub stops_endless_constants: bool,
    /// The user's own `RUSTC_WRAPPER`.
    pub outer_wrapper: Option<PathBuf>,
    /// The user's own `RUSTC_WORKSPACE_WRAPPER`.
    pub inner_wrapper: Option<PathBuf>,
}

/// The kinds of build. Each has an overlay and artifacts of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    Coverage,
    /// All mutants, behind switches.
    Switched,
    /// One mutant's real patch, with turns counted.
    Patched,
    /// The scratch copy as it is, with nothing changed but that lints are capped.
    Plain,
}

/// The root files of the workspace's targets.
#[derive(Default, Serialize, Deserialize)]
pub struct Roots {
    /// Of libraries and binaries.
    pub products: BTreeSet<Utf8PathBuf>,
    pub build_scripts: BTreeSet<Utf8PathBuf>,
    pub all: BTreeSet<Utf8PathBuf>,
}

impl Purpose {
    pub fn folder_name(self) -> &'static str {
        match self {
            Self::Coverage => "coverage",
            Self::Switched => "switched",
            Self::Patched => "patched",
            Self::Plain => "plain",
        }
    }
}

impl Settings {
    pub fn cfg_arguments(&self) -> impl Iterator<Item = String> {
        self.extra_cfgs.iter().map(|option| format!("--cfg={option}"))
    }

    pub fn write(&self) -> Result<()> {
        files::write_if_changed(&self.folder.join(FILE_NAME), &serde_json::to_vec(self)?)
    }

    /// Those of the builder that this process stands in for.
    pub fn read() -> Result<Self> {
        Ok(serde_json::from_slice(&std::fs::read(Role::link_of_this_process().with_file_name(FILE_NAME))?)?)
    }

    /// The arguments that let a crate expand woven code.
    pub fn externs(&self, target: Option<&str>) -> Result<[String; 2]> {
        Ok([
            format!("--extern=__ctxcov={}", self.toolkit.macros),
            format!("--extern=__ctxcov_runtime={}", self.toolkit.runtime(target)?),
        ])
    }

    /// The variables that turn the macro on.
    pub fn variables(&self, options: &BTreeSet<String>) -> [(&'static str, String); 2] {
        [("CTXCOV_WEAVE", self.weaving.clone()), ("CTXCOV_CFG", itertools::join(options, "\n"))]
    }
}
