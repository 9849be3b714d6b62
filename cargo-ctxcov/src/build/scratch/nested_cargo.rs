//! Tests that run cargo themselves, as trybuild does. They build the copy's source, which has no switches.

use crate::build::folders::Folders;
use crate::source::{self, Sources};
use camino::Utf8Path;
use cargo_metadata::Target;
use std::ffi::{OsStr, OsString};
use std::path::Path;

/// Libraries with which a test has cargo compile the user's own source.
const LIBRARIES: &[&str] = &["compiletest_rs", "escargot", "macrotest", "trybuild", "ui_test"];

/// Whether a token is one of [`LIBRARIES`], or a string that names cargo's program.
pub fn names_cargo(token: &str) -> bool {
    LIBRARIES.contains(&token) || ["\"cargo\"", "\"CARGO\""].contains(&token)
}

/// A variable that tells cargo where to build.
pub struct FolderVariable<'a> {
    pub name: &'static str,
    /// Where the user's cargo builds.
    pub user_folder: &'a Utf8Path,
}

/// The variables to set for a test, so that a cargo which it runs builds inside the copy of `original`.
///
/// cargo gives the copy's crates the same hashes as the user's. If both were built in one folder, the user's cargo
/// could later reuse a mutant's build.
pub fn variables_to_redirect<'a>(
    workspace: &Folders<'a>,
    sources: &Sources,
    original: &Utf8Path,
    user_value: impl Fn(&str) -> Option<OsString>,
) -> Vec<FolderVariable<'a>> {
    if !sources.has_token(names_cargo) {
        return Vec::new();
    }
    let mut variables = vec![FolderVariable { name: "CARGO_TARGET_DIR", user_folder: workspace.target }];
    if workspace.build != workspace.target {
        variables.push(FolderVariable { name: "CARGO_BUILD_BUILD_DIR", user_folder: workspace.build });
    }
    variables.retain(|variable| user_value(variable.name).is_some() || !variable.user_folder.starts_with(original));
    variables
}

/// The names by which rustc knows the libraries and binaries among `targets`.
pub fn crate_names<'a>(targets: impl IntoIterator<Item = &'a Target>) -> Vec<String> {
    let products = targets.into_iter().filter(|target| source::is_product(target));
    products.map(|target| target.name.replace('-', "_")).collect()
}

/// Whether `path` is the `NAME-HASH.d` that rustc writes when it compiles one of these crates.
pub fn is_dep_info_of(path: &Path, crate_names: &[String]) -> bool {
    let stem = path.file_name().and_then(OsStr::to_str).and_then(|name| name.strip_suffix(".d"));
    let crate_name = stem.and_then(|stem| stem.split('-').next());
    crate_names.iter().any(|name| crate_name == Some(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::target;
    use crate::source::tests::sources;
    use itertools::Itertools;

    #[test]
    fn a_folder_is_redirected_if_it_is_outside_the_copy_or_set_by_a_variable() {
        // The source, the target folder, the build folder, the variable that the user has set, and those to redirect.
        let cases = [
            ("use serde;", "/shared", "/shared", "", ""),
            ("use trybuild;", "/project/target", "/project/target", "", ""),
            ("use trybuild;", "/project/target", "/project/target", "CARGO_TARGET_DIR", "CARGO_TARGET_DIR"),
            ("use trybuild;", "/shared", "/shared", "", "CARGO_TARGET_DIR"),
            (r#"const C: &str = env!("CARGO");"#, "/project/target", "/shared", "", "CARGO_BUILD_BUILD_DIR"),
        ];
        for (text, target, build, set, expected) in cases {
            let root = Utf8Path::new("/project");
            let workspace = Folders { root, target: target.into(), build: build.into(), own: "/own".into() };
            let user_value = |name: &str| (name == set).then(OsString::new);
            let variables = variables_to_redirect(&workspace, &sources(&[("lib.rs", text)]), root, user_value);
            assert_eq!(variables.iter().map(|variable| variable.name).join(" "), expected, "{text} {target} {build}");
        }
    }

    #[test]
    fn only_a_library_or_binary_of_the_workspace_counts_as_a_build_of_the_source() {
        let names = crate_names(&[target("lib", "my-lib"), target("test", "api")]);
        let cases =
            [("deps/my_lib-1f.d", true), ("my_lib-1f.rlib", false), ("my_lib2-1f.d", false), ("api-1f.d", false)];
        for (path, expected) in cases {
            assert_eq!(is_dep_info_of(Path::new(path), &names), expected, "{path}");
        }
    }
}
