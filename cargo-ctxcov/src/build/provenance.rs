//! Checks that what cargo built is what our wrapper made of the overlay.
//!
//! Anything else has no probes, and would show as code that no test runs.

use super::Unit;
use super::launches::Sighting;
use super::wrapper::artifact_digest;
use anyhow::{Result, ensure};
use cargo_metadata::Artifact;

/// rustc does not list these among its outputs, and no test runs them.
const SIDE_FILES: &[&str] = &["d", "dSYM", "dwp", "pdb", "rmeta"];

/// `artifacts` are those of the workspace's packages.
pub fn check(artifacts: &[Artifact], units: &[Unit], sightings: &[Sighting]) -> Result<()> {
    for artifact in artifacts.iter().filter(|artifact| !artifact.target.is_custom_build()) {
        let source = &artifact.target.src_path;
        let reports = units.iter().filter(|unit| unit.target == artifact.target).map(|unit| &unit.report);
        let made: Vec<_> = reports.flat_map(|report| &report.outputs).collect();
        ensure!(
            !made.is_empty(),
            "cargo built {source} without ctxcov's wrapper, so it has no probes; \
             turn off any other wrapper of rustc or cargo, and run `cargo ctxcov clean`"
        );
        let is_side_file = |extension: &str| SIDE_FILES.contains(&extension);
        for path in artifact.filenames.iter().filter(|path| !path.extension().is_some_and(is_side_file)) {
            ensure!(
                artifact_digest(path).is_ok_and(|digest| made.contains(&&digest)),
                "{path} is not the file that ctxcov built from {source}; run `cargo ctxcov clean`"
            );
        }
        if let Some(test) = artifact.executable.as_ref().filter(|_| artifact.profile.test) {
            ensure!(
                sightings.iter().any(|sighting| sighting.program() == test.as_std_path()),
                "cargo did not start {test} through ctxcov's runner; name its platform with --target"
            );
        }
    }
    Ok(())
}
