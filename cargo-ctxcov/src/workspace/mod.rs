//! What cargo knows about the user's project: its packages, folders and toolchain.

mod config;
mod flags;
mod toolchain;

pub use flags::CargoFlags;
pub use toolchain::Toolchain;

use crate::exit::BadUsage;
use crate::{files, process};
use anyhow::{Context, Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{CrateType, Metadata, Package, PackageId, Target};
use std::collections::BTreeSet;
use std::process::Command;

pub struct Workspace {
    pub root: Utf8PathBuf,
    pub target_folder: Utf8PathBuf,
    /// Where cargo keeps what it builds on the way.
    pub build_folder: Utf8PathBuf,
    pub packages: Vec<Package>,
    default_members: Vec<PackageId>,
}

/// The cargo that started this subcommand.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

impl Workspace {
    pub fn load(flags: &CargoFlags) -> Result<Self> {
        let mut command = cargo();
        command.args(["metadata", "--format-version=1", "--no-deps"]).args(flags.for_any_command());
        let finished = process::run(&mut command, |_| {})?;
        if !finished.status.success() {
            return Err(anyhow!("{}", finished.stderr.trim().trim_start_matches("error: ")));
        }
        let metadata: Metadata =
            serde_json::from_str(&finished.stdout).context("cannot read what `cargo metadata` wrote")?;
        let target_folder = match &flags.target_dir {
            Some(folder) => files::normalised(&camino::absolute_utf8(folder)?),
            None => metadata.target_directory.clone(),
        };
        let own_build_folder = metadata.build_directory.filter(|folder| *folder != metadata.target_directory);
        Ok(Self {
            root: metadata.workspace_root,
            build_folder: own_build_folder.unwrap_or_else(|| target_folder.clone()),
            target_folder,
            packages: metadata.packages,
            default_members: metadata.workspace_default_members.to_vec(),
        })
    }

    /// The one folder in which the tool keeps its state.
    pub fn own_folder(&self) -> Utf8PathBuf {
        self.target_folder.join("ctxcov")
    }

    /// Takes the lock on [`Self::own_folder`].
    pub fn lock(&self) -> Result<std::fs::File> {
        // cargo tags the target folder for backup tools only if it is the one to make it.
        if !self.target_folder.exists() {
            files::write_atomically(
                &self.target_folder.join("CACHEDIR.TAG"),
                b"Signature: 8a477f597d28d172789f06886806bc55\n",
            )?;
        }
        files::lock(&self.own_folder())
    }

    /// Whether cargo gives some of its artifacts no hash, so that two builds in one folder would overwrite each other.
    pub fn has_unhashed_artifacts(&self) -> bool {
        self.targets()
            .any(|target| target.crate_types.iter().any(|kind| matches!(kind, CrateType::CDyLib | CrateType::DyLib)))
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.packages.iter().flat_map(|package| &package.targets)
    }

    /// The root of the git repository that the workspace is in.
    pub fn repository(&self) -> Option<&Utf8Path> {
        self.root.ancestors().find(|folder| folder.join(".git").exists())
    }

    pub fn package(&self, id: &PackageId) -> Option<&Package> {
        self.packages.iter().find(|package| package.id == *id)
    }

    /// The names of the packages that `cargo test` would test.
    pub fn selected(&self, flags: &CargoFlags) -> Result<BTreeSet<String>> {
        let chosen: BTreeSet<_> = if flags.workspace {
            let excluded = flags.exclude.iter().map(|spec| self.matching(spec)).collect::<Result<Vec<_>>>()?.concat();
            self.packages.iter().map(|package| package.name.as_str()).filter(|name| !excluded.contains(name)).collect()
        } else if flags.package.is_empty() {
            self.default_members.iter().filter_map(|id| self.package(id)).map(|package| package.name.as_str()).collect()
        } else {
            flags
                .package
                .iter()
                .map(|spec| self.member(spec))
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect()
        };
        Ok(chosen.into_iter().map(str::to_owned).collect())
    }

    fn member(&self, spec: &str) -> Result<Vec<&str>> {
        let names = self.matching(spec)?;
        if names.is_empty() {
            let nearest = crate::console::nearest(spec, self.packages.iter().map(|package| package.name.as_str()));
            let hint = nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
            return Err(BadUsage(format!("`{spec}` is no member of the workspace at {}{hint}", self.root)).into());
        }
        Ok(names)
    }

    /// `spec` is a name or glob, with or without `@version`, or a package id.
    fn matching(&self, spec: &str) -> Result<Vec<&str>> {
        let name = if spec.contains("://") { spec } else { spec.split(['@', ':']).next().unwrap_or(spec) };
        let glob = globset::Glob::new(name).map_err(|error| BadUsage(error.to_string()))?.compile_matcher();
        let is_its_id = |id: &str| {
            id.strip_prefix("path+").is_some_and(|url| {
                [id, url].iter().any(|id| {
                    *id == spec || id.split(['#', '@']).next() == Some(spec) || id.split('@').next() == Some(spec)
                })
            })
        };
        let matches = |package: &&Package| glob.is_match(package.name.as_str()) || is_its_id(&package.id.repr);
        Ok(self.packages.iter().filter(matches).map(|package| package.name.as_str()).collect())
    }

    /// How reports name a file.
    pub fn relative(&self, path: &Utf8Path) -> Utf8PathBuf {
        pathdiff::diff_utf8_paths(path, &self.root).unwrap_or_else(|| path.to_owned())
    }
}
