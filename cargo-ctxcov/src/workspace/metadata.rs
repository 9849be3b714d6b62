//! The workspace as `cargo metadata` describes it: its folders and its packages.

use super::flags::CargoFlags;
use super::package_spec;
use super::programs::cargo;
use crate::exit::BadUsage;
use crate::process::{self, Finished};
use crate::{console, files};
use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{CrateType, Metadata, Package, PackageId, Target};
use std::collections::BTreeSet;
use std::process::Command;

/// The content of a `CACHEDIR.TAG`, which tells backup tools to skip its folder.
const CACHE_FOLDER_TAG: &[u8] = b"Signature: 8a477f597d28d172789f06886806bc55\n";

pub struct Workspace {
    pub root: Utf8PathBuf,
    pub target_folder: Utf8PathBuf,
    /// Where cargo keeps intermediate artifacts: `build.build-dir`, or else the target folder.
    pub build_folder: Utf8PathBuf,
    /// The members only, without their dependencies.
    pub packages: Vec<Package>,
    pub(super) default_members: Vec<PackageId>,
}

impl Workspace {
    /// Runs `cargo metadata`.
    pub fn load(flags: &CargoFlags) -> Result<Self> {
        let finished = process::run(&mut metadata_command(flags), |_| {})?;
        Self::from_metadata(parse_metadata(&finished)?, flags)
    }

    fn from_metadata(metadata: Metadata, flags: &CargoFlags) -> Result<Self> {
        // `cargo metadata` takes no `--target-dir`, so the flag is applied here.
        let target_folder = match &flags.target_dir {
            Some(folder) => files::normalised(&camino::absolute_utf8(folder)?),
            None => metadata.target_directory.clone(),
        };
        let separate_build_folder = metadata.build_directory.filter(|folder| *folder != metadata.target_directory);
        Ok(Self {
            root: metadata.workspace_root,
            build_folder: separate_build_folder.unwrap_or_else(|| target_folder.clone()),
            target_folder,
            packages: metadata.packages,
            default_members: metadata.workspace_default_members.to_vec(),
        })
    }

    /// The one folder in which ctxcov keeps its state.
    pub fn own_folder(&self) -> Utf8PathBuf {
        self.target_folder.join("ctxcov")
    }

    /// Takes the lock on [`Self::own_folder`], and makes that folder if need be.
    pub fn lock(&self) -> Result<std::fs::File> {
        // cargo writes `CACHEDIR.TAG` only if it creates the target folder itself, so ctxcov must write it here.
        if !self.target_folder.exists() {
            files::write_atomically(&self.target_folder.join("CACHEDIR.TAG"), CACHE_FOLDER_TAG)?;
        }
        files::lock(&self.own_folder())
    }

    /// Whether any target is a dynamic library. cargo puts no hash in such a library's file name, so two different
    /// builds in one folder would overwrite each other's file.
    pub fn has_unhashed_artifacts(&self) -> bool {
        let mut crate_types = self.targets().flat_map(|target| &target.crate_types);
        crate_types.any(|crate_type| matches!(crate_type, CrateType::CDyLib | CrateType::DyLib))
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

    /// The names of the packages that `cargo test` would test with these flags.
    pub fn selected(&self, flags: &CargoFlags) -> Result<BTreeSet<String>> {
        let mut names = Vec::new();
        if flags.workspace {
            names.extend(self.package_names());
            for spec in &flags.exclude {
                let excluded = package_spec::matching(&self.packages, spec)?;
                names.retain(|name| !excluded.contains(name));
            }
        } else if flags.package.is_empty() {
            let packages = self.default_members.iter().filter_map(|id| self.package(id));
            names.extend(packages.map(|package| package.name.as_str()));
        } else {
            for spec in &flags.package {
                names.extend(self.required_members(spec)?);
            }
        }
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    /// The names of the members that `spec` matches. It is an error if there are none.
    fn required_members(&self, spec: &str) -> Result<Vec<&str>, BadUsage> {
        let names = package_spec::matching(&self.packages, spec)?;
        if names.is_empty() {
            let nearest = console::nearest(spec, self.package_names());
            let hint = nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
            return Err(BadUsage(format!("`{spec}` is no member of the workspace at {}{hint}", self.root)));
        }
        Ok(names)
    }

    fn package_names(&self) -> impl Iterator<Item = &str> {
        self.packages.iter().map(|package| package.name.as_str())
    }

    /// A path relative to the workspace's root, which is how reports name a file.
    pub fn relative(&self, path: &Utf8Path) -> Utf8PathBuf {
        pathdiff::diff_utf8_paths(path, &self.root).unwrap_or_else(|| path.to_owned())
    }
}

fn metadata_command(flags: &CargoFlags) -> Command {
    let mut command = cargo();
    command.args(["metadata", "--format-version=1", "--no-deps"]).args(flags.for_any_command());
    command
}

fn parse_metadata(finished: &Finished) -> Result<Metadata> {
    if !finished.status.success() {
        // ctxcov prints its own `error: ` before the message.
        bail!("{}", finished.stderr.trim().trim_start_matches("error: "));
    }
    serde_json::from_str(&finished.stdout).context("cannot read what `cargo metadata` wrote")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;
    use crate::workspace::tests::{finished, flags, package, target, workspace};
    use itertools::Itertools;

    /// A workspace in `/w` with the members `app`, `core` and `util`, of which `app` is the default.
    fn load(build_folder: &str, arguments: &str) -> Workspace {
        let packages = ["app", "core", "util"].map(|name| package(name, &Utf8Path::new("/w").join(name)));
        let json = serde_json::json!({
            "version": 1,
            "packages": packages,
            "workspace_members": packages.each_ref().map(|package| &package.id),
            "workspace_default_members": [packages[0].id],
            "workspace_root": "/w",
            "target_directory": "/w/target",
            "build_directory": build_folder,
        });
        let metadata = parse_metadata(&finished(0, &json.to_string(), "")).unwrap();
        Workspace::from_metadata(metadata, &flags(arguments)).unwrap()
    }

    #[test]
    fn cargo_metadata_gets_only_the_flags_that_it_takes() {
        let command = metadata_command(&flags("--offline --release --target-dir out"));
        assert_eq!(command.get_args().collect_vec(), ["metadata", "--format-version=1", "--no-deps", "--offline"]);
    }

    #[test]
    fn a_failure_of_cargo_is_given_in_its_own_words() {
        let message = |finished| parse_metadata(&finished).unwrap_err().to_string();
        assert_eq!(message(finished(101, "", "error: could not find `Cargo.toml`\n")), "could not find `Cargo.toml`");
        assert_eq!(message(finished(0, "not JSON", "")), "cannot read what `cargo metadata` wrote");
    }

    #[test]
    fn the_build_folder_follows_the_target_folder_unless_it_is_configured() {
        let moved = load("/w/target", "--target-dir /w/../out");
        assert_eq!(moved.own_folder(), "/out/ctxcov");
        assert_eq!(moved.build_folder, "/out");
        assert_eq!(load("/scratch", "--target-dir /out").build_folder, "/scratch");
    }

    #[test]
    fn packages_are_selected_as_cargo_selects_them() {
        let selected = |arguments| load("/w/target", "").selected(&flags(arguments));
        for (arguments, expected) in [
            ("", "app"),
            ("--workspace", "app core util"),
            ("--workspace --exclude c* --exclude absent", "app util"),
            ("-p util -p core", "core util"),
        ] {
            assert_eq!(selected(arguments).unwrap().iter().join(" "), expected, "{arguments}");
        }
        let error = selected("-p cor").unwrap_err().downcast::<BadUsage>().unwrap();
        assert_eq!(error.0, "`cor` is no member of the workspace at /w; did you mean `core`?");
    }

    #[test]
    fn only_dynamic_libraries_have_unhashed_artifacts() {
        let is_unhashed = |kind| {
            let mut package = package("app", "/w".into());
            package.targets.push(target("app", kind, "/w/lib.rs".into()));
            workspace("/w".into(), vec![package]).has_unhashed_artifacts()
        };
        assert_eq!(["lib", "bin", "cdylib", "dylib"].map(is_unhashed), [false, false, true, true]);
    }

    #[test]
    fn locking_tags_the_target_folder_only_if_it_is_new() {
        let is_tagged_after_locking = |files| {
            let folder = Folder::with(files);
            workspace(folder.path(), Vec::new()).lock().unwrap();
            folder.join("target/CACHEDIR.TAG").exists()
        };
        assert!(is_tagged_after_locking(&[]));
        assert!(!is_tagged_after_locking(&[("target/old", "")]));
    }

    #[test]
    fn the_repository_and_the_files_may_be_above_the_root() {
        let folder = Folder::with(&[(".git/HEAD", "")]);
        let workspace = workspace(&folder.join("rust"), Vec::new());
        assert_eq!(workspace.repository(), Some(folder.path()));
        assert_eq!(workspace.relative(&folder.join("sibling/a.rs")), "../sibling/a.rs");
    }
}
