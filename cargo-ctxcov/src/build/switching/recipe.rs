//! How the builds for mutation differ from the user's own.

use crate::build::scratch::Scratch;
use crate::build::{Project, Purpose, Recipe};
use crate::source::Sources;
use camino::Utf8PathBuf;

/// The lint by which rustc stops the evaluation of a constant that seems never to end.
const LONG_CONSTANT_LINT: &str = "long_running_const_eval";

/// The recipe for a build whose tests run in the scratch copy.
pub fn recipe<'a>(purpose: Purpose, project: &Project, sources: &Sources, scratch: &'a Scratch) -> Recipe<'a> {
    Recipe {
        scratch_root: Some(&scratch.root),
        stops_endless_constants: !allows_long_constants(project, sources),
        ..Recipe::new(purpose)
    }
}

/// Whether the project names [`LONG_CONSTANT_LINT`], and so may allow slow constants. Only a time limit can then stop a
/// constant that never ends.
fn allows_long_constants(project: &Project, sources: &Sources) -> bool {
    let workspace = &project.workspace;
    let of_packages = workspace.packages.iter().map(|package| package.manifest_path.clone());
    names_the_lint(sources, of_packages.chain([workspace.root.join("Cargo.toml")]))
}

fn names_the_lint(sources: &Sources, manifests: impl IntoIterator<Item = Utf8PathBuf>) -> bool {
    let mut manifests = manifests.into_iter().filter_map(|path| std::fs::read_to_string(path).ok());
    sources.has_token(|token| token == LONG_CONSTANT_LINT)
        || manifests.any(|text| text.replace('-', "_").contains(LONG_CONSTANT_LINT))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::sources;

    #[test]
    fn the_lint_may_be_named_in_the_code_or_in_a_manifest() {
        let folder = tempfile::tempdir().unwrap();
        let path = Utf8PathBuf::try_from(folder.path().join("Cargo.toml")).unwrap();
        let cases = [
            ("#![allow(long_running_const_eval)]", "", true),
            ("", "[lints.rust]\nlong-running-const-eval = 'allow'", true),
            ("// long_running_const_eval", "[lints.rust]\nunused = 'allow'", false),
        ];
        for (source, manifest, expected) in cases {
            std::fs::write(&path, manifest).unwrap();
            assert_eq!(names_the_lint(&sources(&[("lib.rs", source)]), [path.clone()]), expected, "{source}{manifest}");
        }
    }
}
