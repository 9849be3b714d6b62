//! Fingerprints everything but the source that could change what a test does.

use crate::build::scratch::{self, Scratch};
use crate::build::{Builder, Built};
use crate::files;
use crate::process::{Launch, os};
use crate::source::Sources;
use crate::testing::Policy;
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use std::collections::BTreeSet;
use std::hash::Hash;

/// The prefixes of environment variables that std or a test library reads, without the user's source naming them.
const IMPLICIT_VARIABLES: [&str; 6] = ["RUST", "PROPTEST", "QUICKCHECK", "LANG", "LC_", "TZ"];
/// A folder whose path has fewer components is taken to be too large to fingerprint. `/usr/lib` has three.
const MIN_FOLDER_COMPONENTS: usize = 4;

pub struct Inputs<'a> {
    pub builder: &'a Builder<'a>,
    pub sources: &'a Sources,
    pub built: &'a Built,
    /// Says which of the workspace's files a test may read. The copy need not exist.
    pub scratch: &'a Scratch<'a>,
    pub policy: &'a Policy,
    /// The files that this run writes. They are left out of the fingerprint, even if they are in the workspace.
    pub outputs: Vec<Utf8PathBuf>,
}

impl Inputs<'_> {
    pub fn fingerprint(&self) -> u64 {
        let Self { builder, built, policy, .. } = self;
        let project = builder.project;
        let workspace = &project.workspace;
        let runners = built.binaries.iter().map(|binary| &binary.runner).collect_vec();
        let of_tests = (&policy.arguments.ignored, &policy.arguments.passed_on, policy.time_limit, runners);
        // The builder's folder is named for this program and for the kind of build.
        let options = (&builder.folder, &project.toolchain.version, &project.flags, of_tests);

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

        let workspace_files = self.scratch.fingerprint(&self.outputs, self.sources);
        files::fingerprint((compiled_with(built, self.sources), options, workspace_files, variables, outside_files))
    }
}

/// What rustc and the linker were given besides the source.
fn compiled_with(built: &Built, sources: &Sources) -> impl Hash {
    // cargo writes a dependency anew if anything about it changes.
    let modified = |path: &Utf8PathBuf| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let dependencies = built.dependencies.iter().sorted().map(|path| (path, modified(path))).collect_vec();
    // A program's name has a hash of the profile and the flags.
    let programs = built.binaries.iter().map(|binary| &binary.launch.program).collect_vec();
    let options = built.units.iter().map(|unit| &unit.report.options).collect_vec();

    // A build script may run again after any edit, so its files count by their content.
    let read_by_rustc = built.units.iter().flat_map(|unit| unit.report.inputs.clone());
    let generated = built.build_scripts.iter().flat_map(|script| walkdir::WalkDir::new(&script.out_dir)).flatten();
    let generated = generated.filter_map(|entry| Utf8PathBuf::try_from(entry.into_path()).ok());
    let other_files: BTreeSet<_> = read_by_rustc.chain(generated).filter(|path| sources.find(path).is_none()).collect();
    let contents = other_files.iter().map(|path| files::fingerprint((path, std::fs::read(path).ok()))).collect_vec();
    let scripts = built.build_scripts.iter().map(files::fingerprint).sorted().collect_vec();
    (dependencies, programs, options, contents, scripts)
}

/// The text of each string literal, in doctests too.
fn string_literals(sources: &Sources) -> BTreeSet<&str> {
    let files = sources.files.iter().map(|file| &file.tokens);
    files.flat_map(|tokens| (0..tokens.len()).flat_map(|index| tokens.quoted_texts(index))).collect()
}

/// The `/data` of `format!("{}/data", folder)`, in which the folder is most often the package's own.
pub(super) fn without_placeholder(string: &str) -> &str {
    string.strip_prefix('{').and_then(|rest| rest.split_once('}')).map_or(string, |(_, path)| path)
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
        let string = without_placeholder(string);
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
    use crate::files::tests::Folder;
    use crate::testing::fixtures::launch;

    #[test]
    fn a_variable_counts_if_the_source_names_it_or_a_library_reads_it() {
        let sources = crate::source::tests::sources(&[(
            "lib.rs",
            "/// var(\"DOC\")\nfn f() { var(\"PLAIN\"); var(r#\"RAW\"#); OTHER }",
        )]);
        let mut launch = launch("test");
        launch.environment.extend(["DOC", "PLAIN", "RAW", "OTHER", "LC_ALL"].map(|name| (name.into(), "1".into())));
        let variables = variables_read([&launch].into_iter(), &string_literals(&sources));
        assert_eq!(variables.iter().map(|(name, _)| name).collect_vec(), ["DOC", "LC_ALL", "PLAIN", "RAW"]);
    }

    #[test]
    fn a_path_counts_if_it_exists_beside_the_workspace() {
        let folder = Folder::with(&[]);
        let root = folder.path().join("project");
        folder.write("project/inside", "");
        let expected = ["absolute", "formatted", "joined", "relative"].map(|name| folder.write(name, ""));

        let counted = [expected[0].as_str(), "{}/../formatted", "/../joined", "../relative"];
        let not_counted = ["../project/inside", "../missing", "../", "/usr"];
        let strings = counted.into_iter().chain(not_counted).collect();
        assert_eq!(paths_outside(&root, [root.as_path()].into_iter(), &strings), expected.into());
    }

    #[test]
    fn a_dependency_that_is_built_again_changes_the_inputs() {
        let folder = Folder::with(&[]);
        let library = folder.write("libdependency.rlib", "");
        let built = Built { dependencies: vec![library.clone()], ..Built::default() };
        let fingerprint = || files::fingerprint(compiled_with(&built, &Sources::default()));
        let before = fingerprint();
        assert_eq!(fingerprint(), before);
        std::fs::File::open(&library).unwrap().set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
        assert_ne!(fingerprint(), before);
    }
}
