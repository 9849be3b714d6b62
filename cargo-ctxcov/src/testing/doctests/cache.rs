//! Decides whether the doctests that an earlier run compiled can be used again.

use super::model::{Doctest, State};
use crate::build::{DoctestTarget, scratch};
use crate::files;
use crate::source::Sources;
use crate::testing::arguments::HarnessArguments;
use crate::workspace::Workspace;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Environment variables that the fingerprint leaves out. They vary between runs, and no doctest should read them.
const VOLATILE_VARIABLES: &[&str] = &["_", "CARGO_MAKEFLAGS", "OLDPWD", "SHLVL"];

/// One library's doctests, as they are stored between runs.
#[derive(Serialize, Deserialize)]
pub struct CacheEntry {
    /// The [`inputs_fingerprint`] at the time of compiling.
    #[serde(rename = "fingerprint")]
    inputs_fingerprint: u64,
    #[serde(rename = "stamps")]
    programs_fingerprint: u64,
    pub doctests: Vec<Doctest>,
    /// What the macro wrote while the doctests were compiled.
    pub manifest: String,
    /// How long compiling took.
    pub time: Duration,
}

impl CacheEntry {
    pub fn new(inputs_fingerprint: u64, doctests: Vec<Doctest>, manifest: String, time: Duration) -> Self {
        Self { inputs_fingerprint, programs_fingerprint: programs_fingerprint(&doctests), doctests, manifest, time }
    }

    /// Whether the entry can be reused. Never if a doctest failed to compile: the cause may be outside the fingerprint.
    pub fn is_valid(&self, inputs_fingerprint: u64) -> bool {
        self.inputs_fingerprint == inputs_fingerprint
            && self.programs_fingerprint == programs_fingerprint(&self.doctests)
            && !self.doctests.iter().any(Doctest::failed_to_compile)
    }
}

/// A fingerprint of the sizes and modification times of the doctests' binaries.
fn programs_fingerprint(doctests: &[Doctest]) -> u64 {
    let size_and_time = |doctest: &Doctest| {
        let State::Runs { program, .. } = &doctest.state else { return None };
        let metadata = program.path.metadata().ok()?;
        Some((metadata.len(), metadata.modified().ok()))
    };
    files::fingerprint(doctests.iter().map(size_and_time).collect::<Vec<_>>())
}

/// A fingerprint of all that compiling the doctests could read.
///
/// rustdoc does not report what a doctest read, and a macro such as `include_str!` or `env!` can read anything.
pub fn inputs_fingerprint(
    target: &DoctestTarget,
    workspace: &Workspace,
    sources: &Sources,
    arguments: &HarnessArguments,
) -> u64 {
    let mut variables = target.rustdoc.environment.clone();
    variables.retain(|name, _| !VOLATILE_VARIABLES.iter().any(|volatile| name == volatile));

    let mut paths = Vec::new();
    for file in sources.files.iter().filter(|file| file.package() == target.package) {
        let named = upward_paths(file.tokens.text.as_str(), &file.path);
        paths.extend(named.filter(|path| !path.starts_with(&workspace.root) && path.is_file()));
    }
    paths.extend(target.libraries.iter().cloned());
    paths.push(workspace.root.clone());
    let contents: Vec<_> = paths.iter().map(|path| scratch::fingerprint_of(workspace, path.as_std_path())).collect();

    files::fingerprint((&target.rustdoc.arguments, &arguments.selection, &arguments.ignored, variables, contents))
}

/// The paths in a source file's strings that may lead out of the workspace, as in `include_str!("../../README.md")`.
fn upward_paths(text: &str, file: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> {
    let strings = text.split('"').filter(|string| string.starts_with("../"));
    strings.filter_map(|path| Some(files::normalised(&file.parent()?.join(path))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Outcome;
    use crate::testing::doctests::model::Program;

    fn entry(state: State) -> CacheEntry {
        CacheEntry::new(1, vec![Doctest { name: "a".into(), state }], String::new(), Duration::ZERO)
    }

    #[test]
    fn an_entry_is_valid_until_an_input_or_a_binary_changes() {
        let binary = tempfile::NamedTempFile::new().unwrap();
        let program = Program { path: binary.path().to_str().unwrap().into(), folder: "".into(), index: None };
        let entry = entry(State::Runs { program, should_panic: false });
        assert!(entry.is_valid(1));
        assert!(!entry.is_valid(2));
        std::fs::write(&binary, "changed").unwrap();
        assert!(!entry.is_valid(1));
    }

    #[test]
    fn a_doctest_that_did_not_compile_is_compiled_again() {
        let is_valid = |outcome| entry(State::Settled { outcome, output: String::new() }).is_valid(1);
        assert!(is_valid(Outcome::Ignored));
        assert!(!is_valid(Outcome::Failed));
    }

    #[test]
    fn upward_paths_are_resolved_from_the_files_folder() {
        let text = r#"#![doc = include_str!("../../README.md")] const A: &str = "near.txt";"#;
        let paths: Vec<_> = upward_paths(text, "/repository/crate/src/lib.rs".into()).collect();
        assert_eq!(paths, ["/repository/README.md"]);
    }
}
