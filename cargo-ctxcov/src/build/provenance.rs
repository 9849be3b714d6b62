//! Checks that ctxcov's wrapper compiled each of the workspace's artifacts.
//!
//! An artifact that bypassed the wrapper has no probes, and would show as code that no test runs.

use super::launches::Invocation;
use super::outcome::Unit;
use super::wrapper::artifact_digest;
use anyhow::{Result, ensure};
use cargo_metadata::Artifact;

/// The extensions of files that rustc does not list among its outputs, and that no test runs.
const UNCHECKED_EXTENSIONS: &[&str] = &["d", "dSYM", "dwp", "pdb", "rmeta"];

/// `artifacts` are those of the workspace's packages.
pub fn check(artifacts: &[Artifact], units: &[Unit], invocations: &[Invocation]) -> Result<()> {
    for artifact in artifacts.iter().filter(|artifact| !artifact.target.is_custom_build()) {
        check_made_by_wrapper(artifact, units)?;
        check_started_through_runner(artifact, invocations)?;
    }
    Ok(())
}

fn check_made_by_wrapper(artifact: &Artifact, units: &[Unit]) -> Result<()> {
    let source = &artifact.target.src_path;
    let units = units.iter().filter(|unit| unit.target == artifact.target);
    let reported_digests: Vec<u64> = units.flat_map(|unit| &unit.report.outputs).copied().collect();
    ensure!(
        !reported_digests.is_empty(),
        "cargo built {source} without ctxcov's wrapper, so it has no probes; \
         turn off any other wrapper of rustc or cargo, and run `cargo ctxcov clean`"
    );
    let is_unchecked = |extension: &str| UNCHECKED_EXTENSIONS.contains(&extension);
    for path in artifact.filenames.iter().filter(|path| !path.extension().is_some_and(is_unchecked)) {
        ensure!(
            artifact_digest(path).is_ok_and(|digest| reported_digests.contains(&digest)),
            "{path} is not the file that ctxcov built from {source}; run `cargo ctxcov clean`"
        );
    }
    Ok(())
}

fn check_started_through_runner(artifact: &Artifact, invocations: &[Invocation]) -> Result<()> {
    let Some(test) = artifact.executable.as_ref().filter(|_| artifact.profile.test) else { return Ok(()) };
    let starts_it = |invocation: &Invocation| matches!(invocation, Invocation::Test(launch) if *test == launch.program);
    ensure!(
        invocations.iter().any(starts_it),
        "cargo did not start {test} through ctxcov's runner; name its platform with --target"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{Sandbox, launch, program, target, test_program, unit};

    #[test]
    fn a_test_binary_must_be_made_by_the_wrapper_and_started_through_the_runner() {
        let sandbox = Sandbox::new();
        let path = sandbox.write("target/api", "with probes");
        let target = target("test", "api");
        let mut artifacts = [test_program(&target, path.as_str())];
        artifacts[0].filenames.push("/absent/api.dSYM".into());
        let mut units = [unit(&target, &["test"])];
        units[0].report.outputs = vec![artifact_digest(&path).unwrap()];
        let mut test = launch("test");
        test.program = path.into();
        let invocations = [Invocation::Test(test)];
        let error = |units, invocations| check(&artifacts, units, invocations).unwrap_err().to_string();

        check(&artifacts, &units, &invocations).unwrap();
        assert!(error(&[], &invocations).contains("without ctxcov's wrapper"));
        assert!(error(&units, &[]).contains("through ctxcov's runner"));
        sandbox.write("target/api", "no probes");
        assert!(error(&units, &invocations).contains("is not the file that ctxcov built"));
    }

    #[test]
    fn a_build_script_needs_no_report() {
        check(&[program(&target("custom-build", "build"), "/absent")], &[], &[]).unwrap();
    }
}
