//! What a build gives: the tests that it made, or the errors that stopped it.

use super::UnitReport;
use crate::files;
use crate::process::Launch;
use camino::Utf8PathBuf;
use cargo_metadata::diagnostic::Diagnostic;
use cargo_metadata::{Artifact, BuildScript, Target};
use ctxcov_protocol::environment::Compilation;
use itertools::Itertools;
use std::ffi::OsString;

/// A build that succeeded.
#[derive(Default)]
pub struct Built {
    pub units: Vec<Unit>,
    pub binaries: Vec<TestBinary>,
    pub doctests: Vec<DoctestTarget>,
    /// The executables of the workspace, tests among them.
    pub executables: Vec<Artifact>,
    /// What the workspace's build scripts told cargo.
    pub build_scripts: Vec<BuildScript>,
    /// The libraries of the packages outside the workspace.
    pub dependencies: Vec<Utf8PathBuf>,
}

/// One run of rustc on a target of the workspace.
pub struct Unit {
    pub package: String,
    pub target: Target,
    pub report: UnitReport,
}

/// A program that `cargo test` would have run.
#[derive(Clone)]
pub struct TestBinary {
    pub package: String,
    /// `lib`, `bin`, `test` or the like.
    pub kind: String,
    pub name: String,
    /// False with `harness = false`.
    pub has_libtest: bool,
    /// Whether the program opens the hit map as it starts.
    pub links_runtime: bool,
    pub launch: Launch,
    /// The user's runner and its arguments. Empty if there is no runner.
    pub runner: Vec<OsString>,
}

/// A library whose doctests `cargo test` would have had rustdoc run.
pub struct DoctestTarget {
    pub package: String,
    pub name: String,
    /// The real rustdoc, with no runner.
    pub rustdoc: Launch,
    /// The libraries that the doctests can name.
    pub libraries: Vec<Utf8PathBuf>,
    /// The user's runner and its arguments. Empty if there is no runner.
    pub runner: Vec<OsString>,
    /// What ctxcov's macro is told when a doctest calls a woven macro that the crate exports.
    pub compilation: Compilation,
}

/// A build that failed.
pub struct Rejected {
    /// Pairs of a package's name and an error that rustc gave while compiling that package.
    pub errors: Vec<(String, Diagnostic)>,
    /// cargo's own standard error, without its lines of progress.
    pub stderr: String,
}

impl Built {
    /// A hash that changes whenever cargo compiles any crate of the workspace again.
    pub fn stamp(&self) -> u64 {
        let start_times = self.units.iter().map(|unit| unit.report.started_at);
        files::fingerprint(start_times.sorted().collect_vec())
    }
}

impl Rejected {
    /// Whether the code is at fault. False if the machine is, as with a full disk or a linker that was killed.
    pub fn is_about_the_code(&self) -> bool {
        let has_compile_error = self.errors.iter().any(|(_, error)| !error.spans.is_empty() || error.code.is_some());
        let has_build_script_failed = self.stderr.contains("custom build command");
        // A mutated proc-macro that overflows its stack or aborts takes rustc down with it.
        let has_rustc_crashed = ["SIGSEGV", "SIGABRT"].iter().any(|signal| self.stderr.contains(signal));
        has_compile_error || has_build_script_failed || has_rustc_crashed
    }

    /// The reason for the failure, in one line.
    pub fn first_message(&self) -> &str {
        self.errors.first().map_or("a build script or a macro fails", |(_, error)| &error.message)
    }

    /// The errors as rustc prints them.
    pub fn rendered(&self) -> String {
        self.errors.iter().filter_map(|(_, error)| error.rendered.as_deref()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::diagnostic;

    fn rejected(errors: &[Diagnostic], stderr: &str) -> Rejected {
        let errors = errors.iter().map(|error| (String::new(), error.clone())).collect();
        Rejected { errors, stderr: stderr.to_owned() }
    }

    #[test]
    fn a_failure_of_the_machine_is_not_about_the_code() {
        let link_error = diagnostic("error", "linking with `cc` failed");
        let mut type_error = diagnostic("error", "mismatched types");
        type_error.code = serde_json::from_str(r#"{"code": "E0308"}"#).unwrap();
        let cases = [
            (rejected(&[type_error], ""), true),
            (rejected(&[], "error: failed to run custom build command for `a`"), true),
            (rejected(&[], "rustc ended with signal: 11 (SIGSEGV)"), true),
            (rejected(&[], "rustc ended with signal: 9 (SIGKILL)"), false),
            (rejected(&[link_error], "No space left on device"), false),
        ];
        for (rejected, expected) in cases {
            assert_eq!(rejected.is_about_the_code(), expected, "{}{}", rejected.rendered(), rejected.stderr);
        }
    }

    #[test]
    fn errors_are_told_in_rustcs_order() {
        let two = rejected(&[diagnostic("error", "one"), diagnostic("error", "two")], "");
        assert_eq!(two.first_message(), "one");
        assert_eq!(two.rendered(), "error: one\nerror: two\n");
        assert_eq!(rejected(&[], "").first_message(), "a build script or a macro fails");
    }
}
