//! The message from the main process to the wrapper: a file beside the link through which cargo starts the wrapper.

use crate::build::toolkit::{HuntLibraries, Toolkit};
use crate::process::Role;
use crate::{files, source};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Target;
use ctxcov_protocol::environment::{Compilation, Features};
use ctxcov_protocol::names::{HUNT_CRATE, MACRO_CRATE, RUNTIME_CRATE};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const FILE_NAME: &str = "wrapper.json";

/// All that the wrapper knows about the build that it is part of.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub purpose: Purpose,
    pub workspace_root: Utf8PathBuf,
    /// The builder's own folder.
    pub folder: Utf8PathBuf,
    pub overlay_root: Utf8PathBuf,
    /// The workspace's root in the scratch copy, if tests run there. `env!("CARGO_MANIFEST_DIR")` then leads into it.
    pub scratch_root: Option<Utf8PathBuf>,
    /// Where runs of the wrapper share their work. It is emptied before each build.
    pub temporary_folder: Utf8PathBuf,
    pub roots: Roots,
    pub toolkit: Toolkit,
    /// The optional kinds of measurement that the macro weaves.
    pub features: Features,
    /// `cfg` options to set besides `ctxcov`.
    pub extra_cfgs: Vec<String>,
    /// The crates with a path that starts at `test`. The stand-in for libtest would make that name ambiguous.
    pub crates_naming_test: BTreeSet<String>,
    /// Whether a constant whose evaluation does not end fails the build, though lints are capped.
    pub stops_endless_constants: bool,
    pub line_tables: LineTables,
    /// The user's own `RUSTC_WRAPPER`.
    pub outer_wrapper: Option<PathBuf>,
    /// The user's own `RUSTC_WORKSPACE_WRAPPER`.
    pub inner_wrapper: Option<PathBuf>,
}

/// The kinds of build. Each has an overlay and artifacts of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// With probes.
    Coverage,
    /// With all mutants, behind switches.
    Switched,
    /// With the real patches of one or more mutants, and counters that stop an endless loop.
    Patched,
    /// The scratch copy as it is, with only its lints capped.
    Plain,
}

/// Whether a backtrace from the build has files and lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LineTables {
    Stripped,
    Kept,
}

/// The root files of the workspace's targets.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Roots {
    /// The roots of libraries and binaries.
    pub products: BTreeSet<Utf8PathBuf>,
    pub build_scripts: BTreeSet<Utf8PathBuf>,
    pub all: BTreeSet<Utf8PathBuf>,
}

impl Purpose {
    /// The start of the name of the builder's folder.
    pub fn folder_name(self) -> &'static str {
        match self {
            Self::Coverage => "coverage",
            Self::Switched => "switched",
            Self::Patched => "patched",
            Self::Plain => "plain",
        }
    }
}

impl Roots {
    pub fn of<'a>(targets: impl IntoIterator<Item = &'a Target>) -> Self {
        let mut roots = Self::default();
        for target in targets {
            let root = files::normalised(&target.src_path);
            if source::is_product(target) {
                roots.products.insert(root.clone());
            }
            if target.is_custom_build() {
                roots.build_scripts.insert(root.clone());
            }
            roots.all.insert(root);
        }
        roots
    }
}

impl Settings {
    pub fn write(&self) -> Result<()> {
        files::write_if_changed(&self.folder.join(FILE_NAME), &serde_json::to_vec(self)?)
    }

    /// The settings of the builder whose link started this process.
    pub fn read() -> Result<Self> {
        Self::read_beside(&Role::link_of_this_process())
    }

    fn read_beside(link: &Path) -> Result<Self> {
        let json = std::fs::read(link.with_file_name(FILE_NAME))?;
        Ok(serde_json::from_slice(&json)?)
    }

    /// Where cargo puts this build's finished programs, so that the user's own stay as they are.
    pub fn target_folder(&self) -> Utf8PathBuf {
        self.folder.join("cargo")
    }

    /// Where a path of the workspace lies under [`Self::scratch_root`]. `None` for other paths, or with no such root.
    pub fn in_scratch_copy(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        let inside = path.strip_prefix(&self.workspace_root).ok()?;
        Some(files::normalised(&self.scratch_root.as_ref()?.join(inside)))
    }

    /// The arguments that set [`Self::extra_cfgs`].
    pub fn cfg_arguments(&self) -> impl Iterator<Item = String> {
        self.extra_cfgs.iter().map(|option| format!("--cfg={option}"))
    }

    /// The arguments that let the overlay name the macro and the runtime. `platform` is rustc's `--target`.
    pub fn extern_arguments(&self, platform: Option<&str>) -> Result<Vec<String>> {
        let mut arguments = vec![
            format!("--extern={MACRO_CRATE}={}", self.toolkit.macros),
            format!("--extern={RUNTIME_CRATE}={}", self.toolkit.runtime(platform)?),
        ];
        if let Some(HuntLibraries { hunt, .. }) = self.toolkit.hunt_libraries(platform) {
            arguments.push(format!("--extern={HUNT_CRATE}={hunt}"));
            arguments.extend(hunt.parent().map(|folder| format!("-Ldependency={folder}")));
        }
        Ok(arguments)
    }

    /// What the macro is told about a crate with these `cfg` options.
    pub fn compilation(&self, options: &BTreeSet<String>) -> Compilation {
        Compilation {
            features: self.features,
            cfg_options: options.iter().cloned().collect(),
            has_const_probes: self.toolkit.has_const_probes,
            only_marks: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{Sandbox, settings, target};

    #[test]
    fn settings_make_the_round_trip_through_the_file_beside_the_link() {
        let sandbox = Sandbox::new();
        for purpose in [Purpose::Coverage, Purpose::Switched, Purpose::Patched, Purpose::Plain] {
            let sent = Settings {
                folder: sandbox.path.join(purpose.folder_name()),
                scratch_root: Some("/copy".into()),
                extra_cfgs: vec![r#"mode="a b""#.to_owned()],
                features: Features { dataflow: true, ..Features::default() },
                outer_wrapper: Some("sccache".into()),
                ..settings(purpose)
            };
            sent.write().unwrap();
            let received = Settings::read_beside(sent.folder.join("link").as_std_path()).unwrap();
            assert_eq!(format!("{received:?}"), format!("{sent:?}"));
        }
    }

    #[test]
    fn an_unknown_purpose_or_field_is_an_error() {
        let json = serde_json::to_string(&settings(Purpose::Plain)).unwrap();
        for changed in [json.replace("Plain", "Fuzzed"), json.replace("outer_wrapper", "other_wrapper")] {
            assert!(serde_json::from_str::<Settings>(&changed).is_err(), "{changed}");
        }
    }

    #[test]
    fn roots_are_sorted_by_the_kind_of_their_target() {
        let roots = Roots::of(&[target("lib", "src/../lib"), target("custom-build", "build"), target("test", "api")]);
        assert_eq!(roots.products, ["/project/lib.rs".into()].into());
        assert_eq!(roots.build_scripts, ["/project/build.rs".into()].into());
        assert_eq!(roots.all.len(), 3);
    }

    #[test]
    fn only_a_path_of_the_workspace_moves_to_the_scratch_copy() {
        let in_copy = Settings { scratch_root: Some("/copy".into()), ..settings(Purpose::Switched) };
        assert_eq!(in_copy.in_scratch_copy("/project".into()).unwrap().as_str(), "/copy");
        assert_eq!(in_copy.in_scratch_copy("/project/a".into()).unwrap(), "/copy/a");
        assert_eq!(in_copy.in_scratch_copy("/other".into()), None);
        assert_eq!(settings(Purpose::Coverage).in_scratch_copy("/project".into()), None);
    }
}
