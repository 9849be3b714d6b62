//! Warnings about what in a project would make a figure mislead, each with the step that mends it.

use super::session::Session;
use crate::build::{Built, scratch};
use crate::run;
use crate::source::{SourceFile, Sources};
use crate::testing::Test;
use itertools::Itertools;

const MOST_NAMED: usize = 5;

pub fn for_coverage(session: &Session, sources: &Sources, built: &Built, tests: &[run::Test]) -> Vec<String> {
    let hints = [
        own_build_by_path(session, sources).or_else(|| calls_cargo(session, sources)),
        unbuilt_binary(session, sources, built, tests),
        unset_cfg(session, sources),
    ];
    hints.into_iter().flatten().collect()
}

pub fn for_mutation(session: &Session, sources: &Sources, built: &Built, tests: &[run::Test]) -> Vec<String> {
    Vec::from_iter(unbuilt_binary(session, sources, built, tests))
}

/// `results` are the figures or verdicts that depend on them.
pub fn varying_tests(tests: &[&Test], results: &str) -> Option<String> {
    let names = tests.iter().take(MOST_NAMED).map(|test| format!("`{}`", test.name)).join(", ");
    let rest = if tests.len() > MOST_NAMED { format!(" and {} more", tests.len() - MOST_NAMED) } else { String::new() };
    (!tests.is_empty())
        .then(|| format!("{results} may differ between runs, since what these tests run varies: {names}{rest}"))
}

/// `FILE:LINE` of the first token in the selected packages that `is_wanted`, given its file and index.
fn first_place(session: &Session, sources: &Sources, is_wanted: impl Fn(&SourceFile, usize) -> bool) -> Option<String> {
    sources.files.iter().filter(|file| session.packages.contains(file.package())).find_map(|file| {
        let index = (0..file.tokens.len()).find(|index| is_wanted(file, *index))?;
        let line = file.tokens.text.line_of(file.tokens.start(index));
        Some(format!("{}:{line}", session.project.workspace.relative(&file.path)))
    })
}

fn is_string_in_a_test(file: &SourceFile, index: usize, is_wanted: impl Fn(&str) -> bool) -> bool {
    let token = file.tokens.at(index);
    token.starts_with('"') && is_wanted(token.trim_matches('"')) && file.is_test_code(file.tokens.start(index), None)
}

fn own_build_by_path(session: &Session, sources: &Sources) -> Option<String> {
    let workspace = &session.project.workspace;
    if !workspace.targets().any(|target| target.is_bin() || target.is_example()) && !workspace.has_unhashed_artifacts()
    {
        return None;
    }
    let names_it = |text: &str| ["target/debug", "target/release"].iter().any(|folder| text.contains(folder));
    let place = first_place(session, sources, |file, index| is_string_in_a_test(file, index, names_it))?;
    Some(format!(
        "{place}: what a test runs from target/debug or target/release is your own build, which ctxcov cannot measure; \
         env!(\"CARGO_BIN_EXE_name\") gives the measured one"
    ))
}

fn unbuilt_binary(session: &Session, sources: &Sources, built: &Built, tests: &[run::Test]) -> Option<String> {
    let failures = tests.iter().filter(|test| test.outcome.is_failure()).collect_vec();
    failures.first()?;
    let packages = &session.project.workspace.packages;
    let mut binaries = packages.iter().flat_map(|package| package.targets.iter().map(move |target| (package, target)));
    let (package, target) = binaries.find(|(_, target)| {
        let is_built = built.executables.iter().any(|artifact| artifact.target == **target && !artifact.profile.test);
        let names_it = |text: &str| text.rsplit('/').next() == Some(&target.name);
        let is_named = || {
            failures.iter().any(|test| test.output.contains(&format!("/{}", target.name)))
                || first_place(session, sources, |file, index| is_string_in_a_test(file, index, names_it)).is_some()
        };
        target.is_bin() && !is_built && is_named()
    })?;
    let folder = session.project.workspace.relative(&package.manifest_path.with_file_name("tests"));
    Some(format!(
        "a test may need the binary `{}`, which cargo builds only for the integration tests of its own package; \
         give {} one, such as an empty {folder}/build.rs, and select it too, with -p or --workspace",
        target.name, package.name
    ))
}

fn unset_cfg(session: &Session, sources: &Sources) -> Option<String> {
    let is_the_option = |file: &SourceFile, index: usize| {
        let tokens = &file.tokens;
        let is_in_cfg =
            || (index.saturating_sub(12)..index).any(|before| matches!(tokens.at(before), "cfg" | "cfg_attr"));
        tokens.at(index) == "coverage"
            && matches!(tokens.before(index), "(" | ",")
            && matches!(tokens.at(index + 1), ")" | ",")
            && is_in_cfg()
    };
    let place = first_place(session, sources, is_the_option).filter(|_| !session.measuring.cfg_coverage)?;
    Some(format!(
        "{place}: `cfg(coverage)` is not set; --cfg-coverage sets it, as does `cfg-coverage = true` in ctxcov.toml"
    ))
}

/// Only a program can run the crate's code in such a build: what a macro does while compiling never earns coverage.
fn calls_cargo(session: &Session, sources: &Sources) -> Option<String> {
    session.project.workspace.targets().find(|target| target.is_bin())?;
    let names_cargo = |file: &SourceFile, index: usize| {
        scratch::names_cargo(file.tokens.at(index)) && file.is_test_code(file.tokens.start(index), None)
    };
    let place = first_place(session, sources, names_cargo)?;
    Some(format!(
        "{place}: a program that a test builds with cargo has no probes, so it earns no coverage; \
         env!(\"CARGO_BIN_EXE_name\") gives the measured one"
    ))
}
