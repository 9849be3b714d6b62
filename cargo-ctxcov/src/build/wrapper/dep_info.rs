//! Reads the `.d` file, in which rustc lists as Makefile rules what it read and wrote.
//!
//! ```text
//! /target/deps/liba-1f.rlib: src/lib.rs src/my\ module.rs
//!
//! src/lib.rs:
//! src/my\ module.rs:
//! ```

use super::settings::Settings;
use crate::build::arguments::Arguments;
use crate::files;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use ctxcov_protocol::expansion::VARIABLE_PREFIX;

/// Starts the line for an environment variable that the crate reads.
const VARIABLE_MARK: &str = "# env-dep:";

pub struct DepInfo {
    rules: String,
    /// The texts that the protocol's module `expansion` describes.
    pub expansions: Vec<String>,
}

impl DepInfo {
    /// Reads the file that rustc wrote when it was run with these arguments. The expansions are taken out of it, so
    /// that cargo does not watch them as variables.
    pub fn read(arguments: &Arguments) -> Result<Self> {
        let folder = Utf8Path::new(arguments.value("--out-dir").unwrap_or_default());
        let crate_name = arguments.value("--crate-name").unwrap_or_default();
        let suffix = arguments.file_suffix().unwrap_or_default();
        let path = folder.join(format!("{crate_name}{suffix}.d"));
        let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
        let dep_info = Self::parse(&text);
        if !dep_info.expansions.is_empty() {
            std::fs::write(&path, &dep_info.rules).with_context(|| format!("cannot write {path}"))?;
        }
        Ok(dep_info)
    }

    fn parse(text: &str) -> Self {
        let mut dep_info = Self { rules: String::new(), expansions: Vec::new() };
        for line in text.lines() {
            match line.strip_prefix(VARIABLE_MARK).and_then(|name| name.strip_prefix(VARIABLE_PREFIX)) {
                Some(expansion) => dep_info.expansions.push(expansion.replace(r"\\", r"\")),
                None => dep_info.rules.extend([line, "\n"]),
            }
        }
        // rustc lists them in no particular order.
        dep_info.expansions.sort();
        dep_info
    }

    /// The files that rustc read, by the user's paths.
    pub fn inputs(&self, settings: &Settings) -> Vec<Utf8PathBuf> {
        let user_path = |escaped: &str| {
            let path = Utf8PathBuf::from(escaped.replace("\\ ", " "));
            let absolute = match path.strip_prefix(&settings.overlay_root) {
                Ok(inside) => Utf8Path::new("/").join(inside),
                Err(_) => settings.workspace_root.join(path),
            };
            files::normalised(&absolute)
        };
        self.rules.lines().filter_map(|line| line.strip_suffix(':')).map(user_path).collect()
    }

    /// The files that rustc wrote.
    pub fn outputs(&self) -> impl Iterator<Item = &Utf8Path> {
        let rules = self.rules.lines().filter_map(|line| line.split_once(": "));
        rules.map(|(output, _inputs)| output.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::settings;
    use crate::build::wrapper::settings::Purpose;

    #[test]
    fn inputs_get_the_users_paths_and_outputs_keep_their_own() {
        let rules = [
            "/target/liba.rlib: /own/overlay/project/src/lib.rs",
            "",
            "/own/overlay/project/src/lib.rs:",
            r"/own/overlay/project/src/../my\ notes.md:",
            "data.txt:",
            "/target/out/generated.rs:",
            "# env-dep:HOME=/home",
            r"# env-dep:CTXCOV_EXPANSION 6 app 1 1 a\\b: c.rs",
        ];
        let dep_info = DepInfo::parse(&rules.join("\n"));
        assert_eq!(dep_info.expansions, [r"6 app 1 1 a\b: c.rs"]);
        assert!(dep_info.rules.ends_with("HOME=/home\n"));
        let inputs = ["/project/src/lib.rs", "/project/my notes.md", "/project/data.txt", "/target/out/generated.rs"];
        assert_eq!(dep_info.inputs(&settings(Purpose::Coverage)), inputs.map(Utf8PathBuf::from));
        assert_eq!(Vec::from_iter(dep_info.outputs()), [Utf8Path::new("/target/liba.rlib")]);
    }
}
