//! Warnings about things in a project that make a figure misleading. Most also say how to fix the cause.

use super::session::Session;
use crate::build::{Built, scratch};
use crate::run;
use crate::source::{SourceFile, Sources};
use crate::testing::Test;
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

/// The word `coverage` counts as a cfg option only if `cfg` or `cfg_attr` is at most this many tokens before it.
const MAX_TOKENS_FROM_CFG: usize = 12;

pub fn for_coverage(session: &Session, sources: &Sources, built: &Built, tests: &[run::Test]) -> Vec<String> {
    let workspace = &session.project.workspace;
    let code = SelectedCode::of(session, sources);
    let has_binary = workspace.targets().any(|target| target.is_bin());
    let has_example = workspace.targets().any(|target| target.is_example());

    let mut hints = Vec::new();
    if has_binary || has_example || workspace.has_unhashed_artifacts() {
        hints.extend(code.path_into_target_folder());
    }
    // If the workspace has no binary, a test that calls cargo can run the crate's code only as a macro. Macros never
    // earn coverage, so nothing is lost.
    if has_binary && hints.is_empty() {
        hints.extend(code.call_of_cargo());
    }
    hints.extend(code.needed_binary(&unbuilt_binaries(session, built), tests));
    if !session.measuring.cfg_coverage {
        hints.extend(code.use_of_cfg_coverage());
    }
    hints
}

pub fn for_mutation(session: &Session, sources: &Sources, built: &Built, tests: &[run::Test]) -> Option<String> {
    SelectedCode::of(session, sources).needed_binary(&unbuilt_binaries(session, built), tests)
}

/// Names the tests that do not run the same code each time. `affected` is "figures" or "verdicts".
pub fn varying_tests(tests: &[&Test], affected: &str) -> Option<String> {
    if tests.is_empty() {
        return None;
    }
    let names = tests.iter().map(|test| format!("`{}`", test.name)).join(", ");
    Some(format!("{affected} may differ between runs, since what these tests run varies: {names}"))
}

/// A binary of the workspace that cargo did not build for the tests.
struct UnbuiltBinary<'a> {
    name: &'a str,
    package: &'a str,
    /// Where its package's integration tests go, from the workspace's root.
    tests_folder: Utf8PathBuf,
}

fn unbuilt_binaries<'a>(session: &'a Session, built: &Built) -> Vec<UnbuiltBinary<'a>> {
    let workspace = &session.project.workspace;
    let mut unbuilt = Vec::new();
    for package in &workspace.packages {
        for target in package.targets.iter().filter(|target| target.is_bin()) {
            if !built.executables.iter().any(|artifact| artifact.target == *target && !artifact.profile.test) {
                let tests_folder = workspace.relative(&package.manifest_path.with_file_name("tests"));
                unbuilt.push(UnbuiltBinary { name: &target.name, package: &package.name, tests_folder });
            }
        }
    }
    unbuilt
}

/// The source files of the selected packages. Each method looks for the cause of one hint.
struct SelectedCode<'a> {
    files: Vec<&'a SourceFile>,
    /// Gives a file's path from the workspace's root.
    relative: Box<dyn Fn(&Utf8Path) -> Utf8PathBuf + 'a>,
}

impl<'a> SelectedCode<'a> {
    fn of(session: &'a Session, sources: &'a Sources) -> Self {
        Self {
            files: sources.files.iter().filter(|file| session.packages.contains(file.package())).collect(),
            relative: Box::new(|path| session.project.workspace.relative(path)),
        }
    }

    /// `FILE:LINE` of the first token that `is_wanted` accepts. `is_wanted` gets the token's file and index.
    fn find_token(&self, is_wanted: impl Fn(&SourceFile, usize) -> bool) -> Option<String> {
        self.files.iter().find_map(|file| {
            let index = (0..file.tokens.len()).find(|index| is_wanted(file, *index))?;
            let line = file.tokens.text.line_of(file.tokens.start(index));
            Some(format!("{}:{line}", (self.relative)(&file.path)))
        })
    }

    fn find_token_in_tests(&self, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
        self.find_token(|file, index| {
            is_wanted(file.tokens.at(index)) && file.is_test_code(file.tokens.start(index), None)
        })
    }

    fn find_string_in_tests(&self, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
        self.find_token_in_tests(|token| token.starts_with('"') && is_wanted(token.trim_matches('"')))
    }

    fn path_into_target_folder(&self) -> Option<String> {
        let place =
            self.find_string_in_tests(|text| text.contains("target/debug") || text.contains("target/release"))?;
        Some(format!(
            "{place}: what a test runs from target/debug or target/release is your own build, \
             which ctxcov cannot measure; env!(\"CARGO_BIN_EXE_name\") gives the measured one"
        ))
    }

    fn call_of_cargo(&self) -> Option<String> {
        let place = self.find_token_in_tests(scratch::names_cargo)?;
        Some(format!(
            "{place}: a program that a test builds with cargo has no probes, so it earns no coverage; \
             env!(\"CARGO_BIN_EXE_name\") gives the measured one"
        ))
    }

    /// If a test failed, looks for an `unbuilt` binary named in the failure's output or in any test's strings.
    fn needed_binary(&self, unbuilt: &[UnbuiltBinary], tests: &[run::Test]) -> Option<String> {
        let failures = tests.iter().filter(|test| test.outcome.is_failure()).collect_vec();
        if failures.is_empty() {
            return None;
        }
        let is_named = |name: &str| {
            failures.iter().any(|test| test.output.contains(&format!("/{name}")))
                || self.find_string_in_tests(|text| text.rsplit('/').next() == Some(name)).is_some()
        };
        let UnbuiltBinary { name, package, tests_folder } = unbuilt.iter().find(|binary| is_named(binary.name))?;
        Some(format!(
            "a test may need the binary `{name}`, which cargo builds only for the integration tests of its own \
             package; give {package} one, such as an empty {tests_folder}/build.rs, \
             and select it too, with -p or --workspace"
        ))
    }

    fn use_of_cfg_coverage(&self) -> Option<String> {
        let place = self.find_token(|file, index| {
            let tokens = &file.tokens;
            let mut preceding = index.saturating_sub(MAX_TOKENS_FROM_CFG)..index;
            tokens.at(index) == "coverage"
                && matches!(tokens.before(index), "(" | ",")
                && matches!(tokens.at(index + 1), ")" | ",")
                && preceding.any(|before| matches!(tokens.at(before), "cfg" | "cfg_attr"))
        })?;
        Some(format!(
            "{place}: `cfg(coverage)` is not set; --cfg-coverage sets it, as does `cfg-coverage = true` in ctxcov.toml"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::test_data;
    use crate::run::Outcome;

    fn hint(source: &str, find: impl Fn(&SelectedCode) -> Option<String>) -> Option<String> {
        let sources = crate::source::tests::sources(&[("lib.rs", source)]);
        let relative = Box::new(|path: &Utf8Path| path.strip_prefix("/project").unwrap().to_owned());
        find(&SelectedCode { files: sources.files.iter().collect(), relative })
    }

    /// The `FILE:LINE` that a hint starts with.
    fn place(source: &str, find: impl Fn(&SelectedCode) -> Option<String>) -> Option<String> {
        hint(source, find).map(|hint| hint.split_once(": ").unwrap().0.to_owned())
    }

    #[test]
    fn a_path_into_the_target_folder_matters_only_in_a_test() {
        for (source, expected) in [
            ("#[test]\nfn t() { run(\"../target/debug/tool\") }", Some("lib.rs:2")),
            ("#[cfg(test)] const TOOL: &str = \"target/release/tool\";", Some("lib.rs:1")),
            ("fn f() { run(\"target/debug/tool\") }", None),
            ("#[test] fn t() { read(\"target/data\") }", None),
        ] {
            assert_eq!(place(source, |code| code.path_into_target_folder()).as_deref(), expected, "{source}");
        }
    }

    #[test]
    fn a_call_of_cargo_matters_only_in_a_test() {
        for (source, expected) in [
            ("#[test] fn t() { Command::new(\"cargo\") }", Some("lib.rs:1")),
            ("#[test] fn t() { escargot::CargoBuild::new() }", Some("lib.rs:1")),
            ("fn f() { Command::new(\"cargo\") }", None),
        ] {
            assert_eq!(place(source, |code| code.call_of_cargo()).as_deref(), expected, "{source}");
        }
    }

    #[test]
    fn the_word_coverage_matters_only_as_a_cfg_option() {
        for (source, expected) in [
            ("#[cfg(not(coverage))] fn f() {}", Some("lib.rs:1")),
            ("#[cfg_attr(coverage, inline)] fn f() {}", Some("lib.rs:1")),
            ("#[cfg(coverage = \"x\")] fn f() {}", None),
            ("fn f() { show(coverage) }", None),
        ] {
            assert_eq!(place(source, |code| code.use_of_cfg_coverage()).as_deref(), expected, "{source}");
        }
    }

    #[test]
    fn an_unbuilt_binary_is_suspected_if_a_test_fails_and_something_names_it() {
        let unbuilt = [UnbuiltBinary { name: "tool", package: "cli", tests_folder: "cli/tests".into() }];
        let hint_for = |source: &str, outcome, output: &str| {
            let mut tests = test_data::saved_tests(&[outcome]);
            tests[0].output = output.to_owned();
            hint(source, |code| code.needed_binary(&unbuilt, &tests))
        };
        let names_tool = "#[test] fn t() { run(\"bin/tool\") }";
        assert!(hint_for(names_tool, Outcome::Failed, "").unwrap().contains("such as an empty cli/tests/build.rs"));
        assert!(hint_for("", Outcome::Failed, "cannot find target/debug/tool").is_some());
        assert_eq!(hint_for(names_tool, Outcome::Passed, ""), None);
        assert_eq!(hint_for("#[test] fn t() { run(\"toolbox\") }", Outcome::Failed, "no tool"), None);
    }

    #[test]
    fn all_varying_tests_are_named() {
        let tests = ["a", "b", "c", "d", "e", "f", "g"].map(test_data::test);
        let hint = |count| varying_tests(&tests.iter().take(count).collect_vec(), "figures");
        assert_eq!(hint(0), None);
        assert_eq!(hint(1).unwrap(), "figures may differ between runs, since what these tests run varies: `a`");
        assert!(hint(7).unwrap().ends_with("`a`, `b`, `c`, `d`, `e`, `f`, `g`"));
    }
}
