//! Fingerprints everything that could change a verdict. Earlier verdicts are reused only if the fingerprint is equal.

use crate::build::{Built, Project, scratch};
use crate::files;
use crate::process::{Launch, os};
use crate::source::Sources;
use crate::testing::{HarnessArguments, TestResult};
use crate::trials::{Limits, Scratch};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

/// The prefixes of environment variables that std or a test library reads, without the user's source naming them.
const IMPLICIT_VARIABLES: [&str; 6] = ["RUST", "PROPTEST", "QUICKCHECK", "LANG", "LC_", "TZ"];
/// A folder whose path has fewer components is taken to be too large to fingerprint. `/usr/lib` has three.
const MIN_FOLDER_COMPONENTS: usize = 4;

pub struct Inputs<'a> {
    pub project: &'a Project,
    pub sources: &'a Sources,
    pub built: &'a Built,
    pub scratch: &'a Scratch<'a>,
    pub arguments: &'a HarnessArguments,
    pub limits: Limits,
    /// How each test did without any mutant.
    pub baseline: &'a [TestResult],
    /// The files that this run writes. They are left out of the fingerprint, even if they are in the workspace.
    pub outputs: Vec<Utf8PathBuf>,
}

impl Inputs<'_> {
    pub fn fingerprint(&self) -> u64 {
        let Self { project, built, .. } = self;
        let workspace = &project.workspace;
        let outcomes = self.baseline.iter().map(|result| result.outcome).collect_vec();
        let runners = built.binaries.iter().map(|binary| &binary.runner).collect_vec();
        let limits = format!("{:?}", self.limits);
        let options = (&project.toolchain.version, &project.flags, self.arguments, limits, runners);

        // A test may read any variable, or any file outside the workspace, that a string in the source names.
        let strings = string_literals(self.sources);
        let of_binaries = built.binaries.iter().map(|binary| &binary.launch);
        let of_doctests = built.doctests.iter().map(|target| &target.rustdoc);
        let variables = variables_read(of_binaries.chain(of_doctests), &strings);
        let package_folders = workspace.packages.iter().filter_map(|package| package.manifest_path.parent());
        let outside_files = paths_outside(&workspace.root, package_folders, &strings)
            .iter()
            .map(|path| scratch::fingerprint_of(workspace, path.as_std_path()))
            .collect_vec();

        let workspace_files = self.scratch.fingerprint(&self.outputs);
        files::fingerprint((link_times(built), outcomes, options, workspace_files, variables, outside_files))
    }
}

/// When each program and library was linked. cargo relinks if the toolchain, a feature, a flag or a dependency changes.
fn link_times(built: &Built) -> Vec<(Option<SystemTime>, PathBuf)> {
    let programs = built.binaries.iter().map(|binary| binary.launch.program.clone());
    let libraries = built.doctests.iter().flat_map(|target| &target.libraries).map(PathBuf::from);
    let files = programs.chain(libraries).filter(|path| path.is_file());
    files.map(|path| (path.metadata().and_then(|metadata| metadata.modified()).ok(), path)).collect()
}

/// The text of each string literal, without its quotes.
fn string_literals(sources: &Sources) -> BTreeSet<&str> {
    let tokens = sources.files.iter().flat_map(|file| (0..file.tokens.len()).map(|index| file.tokens.at(index)));
    let literals = tokens.filter(|token| token.ends_with('"'));
    literals.map(|literal| literal.trim_start_matches('r').trim_matches('"')).collect()
}

/// The environment variables of `launches` that a test may read: those in `strings`, and the implicit ones.
fn variables_read<'a>(
    launches: impl Iterator<Item = &'a Launch>,
    strings: &BTreeSet<&str>,
) -> BTreeSet<(String, String)> {
    let mut variables = BTreeSet::new();
    for (name, value) in launches.flat_map(|launch| &launch.environment) {
        let name = name.to_string_lossy();
        if strings.contains(&*name) || IMPLICIT_VARIABLES.iter().any(|prefix| name.starts_with(prefix)) {
            variables.insert((name.into_owned(), value.to_string_lossy().into_owned()));
        }
    }
    variables
}

/// The files and folders outside `root` that `strings` name. A relative path is tried from each package's folder.
fn paths_outside<'a>(
    root: &Utf8Path,
    package_folders: impl Iterator<Item = &'a Utf8Path>,
    strings: &BTreeSet<&str>,
) -> BTreeSet<Utf8PathBuf> {
    let candidates = strings.iter().filter(|string| string.contains("../") || string.starts_with('/')).collect_vec();
    let mut paths = BTreeSet::new();
    for (folder, string) in package_folders.cartesian_product(candidates) {
        // In `concat!(env!("CARGO_MANIFEST_DIR"), "/../data")` the string is relative, despite its slash.
        let named = if string.starts_with("/..") { &string[1..] } else { string };
        let path = files::normalised(&folder.join(named));
        let is_outside = !path.starts_with(root) && !root.starts_with(&path) && !os::is_virtual(path.as_std_path());
        if is_outside && (path.is_file() || path.is_dir() && path.components().count() >= MIN_FOLDER_COMPONENTS) {
            paths.insert(path);
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::TestBinary;
    use crate::commands::test_data::{binary, launch};
    use crate::files::tests::Folder;

    #[test]
    fn a_variable_counts_if_the_source_names_it_or_a_library_reads_it() {
        let sources = crate::source::tests::sources(&[("lib.rs", r#"fn f() { var("PLAIN"); var(r"RAW"); OTHER }"#)]);
        let mut launch = launch("test");
        launch.environment.extend(["PLAIN", "RAW", "OTHER", "LC_ALL"].map(|name| (name.into(), "1".into())));
        let variables = variables_read([&launch].into_iter(), &string_literals(&sources));
        assert_eq!(variables.iter().map(|(name, _)| name).collect_vec(), ["LC_ALL", "PLAIN", "RAW"]);
    }

    #[test]
    fn a_path_counts_if_it_exists_beside_the_workspace() {
        let folder = Folder::with(&[]);
        let root = folder.path().join("project");
        folder.write("project/inside", "");
        let expected = ["absolute", "joined", "relative"].map(|name| folder.write(name, ""));

        let counted = [expected[0].as_str(), "/../joined", "../relative"];
        let not_counted = ["../project/inside", "../missing", "../", "/usr"];
        let strings = counted.into_iter().chain(not_counted).collect();
        assert_eq!(paths_outside(&root, [root.as_path()].into_iter(), &strings), expected.into());
    }

    #[test]
    fn relinking_a_test_binary_changes_the_inputs() {
        let folder = Folder::with(&[]);
        let program = folder.write("test", "");
        let binaries = vec![TestBinary { launch: launch(program.as_str()), ..binary("lib") }];
        let built = Built { binaries, ..Built::default() };
        let before = link_times(&built);
        assert_eq!(link_times(&built), before);
        std::fs::File::open(&program).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert_ne!(link_times(&built), before);
    }
}
