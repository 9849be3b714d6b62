//! Decides what the wrapper does with one call of rustc.

use super::settings::{Purpose, Settings};
use crate::build::arguments::Arguments;
use crate::build::stale_artifacts::ArtifactPattern;
use crate::files;
use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

#[derive(Debug, PartialEq)]
pub enum Action {
    /// The call compiles no target of the workspace, and goes to rustc unchanged. It is a question such as `-vV` from
    /// cargo or a build script, or a crate that a test has cargo build.
    PassThrough,
    /// Compile the user's own build script, which gets no probes or switches.
    CompileBuildScript,
    /// Compile the scratch copy as it is, but with lints capped.
    CompilePlain,
    /// Compile the overlay in place of the user's crate, and report on it.
    CompileOverlay {
        /// The user's own root file.
        root: Utf8PathBuf,
        /// The index of the argument that names the root file.
        root_index: usize,
    },
}

impl Action {
    pub fn choose(settings: &Settings, arguments: &Arguments) -> Self {
        // cargo passes `--json` whenever it compiles a crate.
        let is_compilation = arguments.value("--json").is_some();
        let Some(root_index) = arguments.root_index().filter(|_| is_compilation) else { return Self::PassThrough };
        let root = files::normalised(&settings.workspace_root.join(&arguments.0[root_index]));
        // One file can be the root of both a build script and another target, so the crate's name counts too.
        let is_build_script =
            arguments.has_prefixed("--crate-name", "build_script_") && settings.roots.build_scripts.contains(&root);
        if !settings.roots.all.contains(&root) {
            Self::PassThrough
        } else if settings.purpose == Purpose::Plain {
            Self::CompilePlain
        } else if is_build_script {
            Self::CompileBuildScript
        } else {
            Self::CompileOverlay { root, root_index }
        }
    }
}

/// The pattern for the files that this call writes into the shared build folder. cargo's hash in their names
/// distinguishes them from the user's own artifacts.
///
/// Fails if the files have no hash and go outside the builder's folder, where they would overwrite the user's.
pub fn shared_outputs(settings: &Settings, arguments: &Arguments) -> Result<Option<ArtifactPattern>> {
    let Some(out_dir) = arguments.value("--out-dir").map(Utf8Path::new) else { return Ok(None) };
    let hashed_files = || arguments.file_suffix().map(|suffix| ArtifactPattern::new(out_dir, suffix));
    let outputs = hashed_folder(out_dir).or_else(hashed_files);
    ensure!(
        outputs.is_some() || out_dir.starts_with(&settings.folder),
        "cargo gives this crate no hash, so its build would overwrite your own in {out_dir}; pass --target-dir"
    );
    Ok(outputs)
}

/// In cargo's newer layout the hash names a folder and not the files: `build/NAME/HASH/out`.
fn hashed_folder(out_dir: &Utf8Path) -> Option<ArtifactPattern> {
    let is_hash = |name: &&str| name.len() == 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let folder = out_dir.parent()?;
    let hash = folder.file_name().filter(is_hash)?;
    Some(ArtifactPattern::new(folder.parent()?, hash))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{arguments, settings};
    use Action::{CompileBuildScript, CompilePlain, PassThrough};
    use Purpose::{Coverage, Patched, Plain, Switched};

    #[test]
    fn each_call_gets_its_action() {
        let overlay = |root: &str, root_index| Action::CompileOverlay { root: root.into(), root_index };
        let cases = [
            (Coverage, "-vV", PassThrough),
            (Coverage, "- --crate-name ___ --print=file-names", PassThrough),
            (Coverage, "--crate-name probe src/lib.rs", PassThrough),
            (Coverage, "--crate-name other /other/lib.rs --json=artifacts", PassThrough),
            (Plain, "--crate-name other /other/lib.rs --json=artifacts", PassThrough),
            (Coverage, "--crate-name a --edition=2021 src/lib.rs --json=artifacts", overlay("/project/src/lib.rs", 3)),
            (Switched, "--crate-name a tests/../src/lib.rs --json=artifacts", overlay("/project/src/lib.rs", 2)),
            (Patched, "--crate-name api tests/api.rs --json=artifacts", overlay("/project/tests/api.rs", 2)),
            (Coverage, "--crate-name build_script_build build.rs --json=artifacts", CompileBuildScript),
            (Coverage, "--crate-name tool build.rs --json=artifacts", overlay("/project/build.rs", 2)),
            (Coverage, "--crate-name build_script_a src/lib.rs --json=artifacts", overlay("/project/src/lib.rs", 2)),
            (Plain, "--crate-name a src/lib.rs --json=artifacts", CompilePlain),
            (Plain, "--crate-name build_script_build build.rs --json=artifacts", CompilePlain),
        ];
        for (purpose, line, expected) in cases {
            assert_eq!(Action::choose(&settings(purpose), &arguments(line)), expected, "{purpose:?}: {line}");
        }
    }

    #[test]
    fn outputs_among_the_users_are_known_by_their_hash() {
        let outputs = |line| shared_outputs(&settings(Coverage), &arguments(line));
        let pattern = |folder: &str, hash| Some(ArtifactPattern::new(folder.into(), hash));
        let cases = [
            ("--out-dir /target/deps -C extra-filename=-1f", pattern("/target/deps", "-1f")),
            ("--out-dir /build/a/0123456789abcdef/out -Cextra-filename=-1f", pattern("/build/a", "0123456789abcdef")),
            ("--out-dir /own/cargo/deps", None),
            ("--crate-name a", None),
        ];
        for (line, expected) in cases {
            assert_eq!(outputs(line).unwrap(), expected, "{line}");
        }
        assert!(outputs("--out-dir /target/deps").unwrap_err().to_string().contains("would overwrite your own"));
    }
}
