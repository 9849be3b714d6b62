//! All that could change a verdict. An earlier one is reused only while none of it has changed.

use crate::build::{Built, Project, scratch};
use crate::files;
use crate::source::Sources;
use crate::testing::{HarnessArguments, TestResult};
use crate::trials::{Limits, Scratch};
use camino::Utf8PathBuf;
use itertools::Itertools;

pub struct Inputs<'a> {
    pub project: &'a Project,
    pub sources: &'a Sources,
    pub built: &'a Built,
    pub scratch: &'a Scratch<'a>,
    pub arguments: &'a HarnessArguments,
    pub limits: Limits,
    pub results: &'a [TestResult],
    /// The files that this run writes.
    pub outputs: Vec<Utf8PathBuf>,
}

impl Inputs<'_> {
    pub fn fingerprint(&self) -> u64 {
        // cargo relinks these when the toolchain, a feature, a flag or any dependency changes.
        let libraries = self.built.doctests.iter().flat_map(|target| &target.libraries).map(Into::into);
        let programs = self
            .built
            .binaries
            .iter()
            .map(|binary| binary.launch.program.clone())
            .chain(libraries)
            .filter(|path| path.is_file());
        let stamps =
            programs.map(|path| (path.metadata().and_then(|metadata| metadata.modified()).ok(), path)).collect_vec();
        let outcomes = self.results.iter().map(|result| result.outcome).collect_vec();
        let runners = self.built.binaries.iter().map(|binary| &binary.runner).collect_vec();
        let settings = (
            &self.project.toolchain.version,
            &self.project.flags,
            self.arguments,
            format!("{:?}", self.limits),
            runners,
        );
        files::fingerprint((
            stamps,
            outcomes,
            settings,
            self.scratch.fingerprint(&self.outputs),
            self.named_in_source(),
        ))
    }

    /// The variables, and the files outside the workspace, that a string in the source names.
    fn named_in_source(&self) -> (Vec<(String, String)>, Vec<u64>) {
        let literals = self.sources.files.iter().flat_map(|file| {
            (0..file.tokens.len()).map(|index| file.tokens.at(index)).filter(|token| token.ends_with('"'))
        });
        let strings: std::collections::BTreeSet<_> =
            literals.map(|literal| literal.trim_start_matches('r').trim_matches('"')).collect();
        let environments = self
            .built
            .binaries
            .iter()
            .map(|binary| &binary.launch)
            .chain(self.built.doctests.iter().map(|target| &target.rustdoc));
        let variables = environments
            .flat_map(|launch| &launch.environment)
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
        let is_read = |name: &str| {
            strings.contains(name)
                || ["RUST", "PROPTEST", "QUICKCHECK", "LANG", "LC_", "TZ"].iter().any(|prefix| name.starts_with(prefix))
        };

        let workspace = &self.project.workspace;
        let folders = workspace.packages.iter().filter_map(|package| package.manifest_path.parent());
        let paths = folders.cartesian_product(
            strings.iter().filter(|string| string.contains("../") || string.starts_with('/')).collect_vec(),
        );
        let paths = paths.map(|(folder, string)| {
            files::normalised(&folder.join(if string.starts_with("/..") { &string[1..] } else { string }))
        });
        let is_data = |path: &Utf8PathBuf| {
            !path.starts_with(&workspace.root)
                && !workspace.root.starts_with(path)
                && !crate::process::os::is_virtual(path.as_std_path())
        };
        let outside = paths
            .filter(is_data)
            .filter(|path| path.is_file() || path.is_dir() && path.components().count() > 3)
            .sorted()
            .dedup();
        (
            variables.filter(|(name, _)| is_read(name)).sorted().dedup().collect(),
            outside.map(|path| scratch::fingerprint_of(workspace, path.as_std_path())).collect(),
        )
    }
}
