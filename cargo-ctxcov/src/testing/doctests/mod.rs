//! Has rustdoc compile the doctests, and keeps their binaries to run them like any other test.

mod capture;
mod transcript;

pub use capture::hand_over;

use super::{HarnessArguments, Method, Outcome, Policy, Suite, Test};
use crate::build::{Builder, DoctestTarget, scratch};
use crate::process::Launch;
use crate::source::Sources;
use crate::workspace::Workspace;
use crate::{console, files};
use anyhow::Result;
use camino::Utf8PathBuf;
use regex::{NoExpand, Regex};
use serde::{Deserialize, Serialize};
use std::fs;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

/// Makes a binary of merged doctests run one of them. It is internal to rustdoc.
const MERGED_INDEX_VARIABLE: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";

#[derive(Default)]
pub struct Doctests {
    pub tests: Vec<Test>,
    /// What the macro wrote while they were compiled.
    pub manifest: String,
    /// How long compiling them took.
    pub time: Duration,
}

/// One library's doctests, as they are kept between runs.
#[derive(Serialize, Deserialize)]
struct Kept {
    /// Of all that they were compiled from.
    fingerprint: u64,
    /// Of the sizes and times of their programs.
    stamps: u64,
    doctests: Vec<Doctest>,
    manifest: String,
    time: Duration,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Doctest {
    name: String,
    state: State,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum State {
    Runs {
        program: Program,
        should_panic: bool,
    },
    /// It is ignored, is only compiled, or does not compile.
    Settled {
        outcome: Outcome,
        output: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Program {
    path: Utf8PathBuf,
    folder: Utf8PathBuf,
    /// Which test it is, in a merged binary.
    index: Option<String>,
}

/// Those that were compiled before are kept, unless the run is to be `fresh` or anything that they could read has changed.
pub fn compile(targets: &[DoctestTarget], builder: &Builder, sources: &Sources, policy: &Policy) -> Result<Doctests> {
    let mut all = Doctests::default();
    for target in targets {
        let folder = builder.folder.join("doctests").join(format!("{}-{}", target.package, target.name));
        let index = folder.join("index.json");
        let fingerprint = fingerprint(target, &builder.project.workspace, sources, &policy.arguments);
        let still_holds = |kept: &Kept| {
            kept.fingerprint == fingerprint
                && kept.stamps == stamps(&kept.doctests)
                && !kept.doctests.iter().any(Doctest::is_broken)
        };
        let kept = match files::recall(&index).filter(|kept| !policy.fresh && still_holds(kept)) {
            Some(kept) => kept,
            None => {
                if !builder.is_quiet() {
                    console::status("Compiling", format_args!("the doctests of {}", target.package));
                }
                fs::remove_dir_all(&folder).ok();
                let start = Instant::now();
                let (doctests, manifest) = capture::compile(target, &policy.arguments, policy.jobs, builder, &folder)?;
                let kept = Kept { fingerprint, stamps: stamps(&doctests), doctests, manifest, time: start.elapsed() };
                files::note(&index, &kept)?;
                kept
            }
        };
        all.time += kept.time;
        let suite = Arc::new(Suite {
            package: target.package.clone(),
            kind: "doc".to_owned(),
            name: target.name.clone(),
            runner: target.runner.clone(),
            // Only one that names the library links it.
            links_runtime: false,
        });
        all.tests.extend(kept.doctests.into_iter().map(|doctest| doctest.into_test(target, &suite)));
        all.manifest.push_str(&kept.manifest);
    }
    Ok(all)
}

/// rustdoc does not say what a doctest read, and through a macro that may be any file or variable.
fn fingerprint(target: &DoctestTarget, workspace: &Workspace, sources: &Sources, arguments: &HarnessArguments) -> u64 {
    const CHANGING_VARIABLES: &[&str] = &["_", "CARGO_MAKEFLAGS", "OLDPWD", "SHLVL"];
    let mut variables = target.rustdoc.environment.clone();
    variables.retain(|name, _| !CHANGING_VARIABLES.iter().any(|changing| name == changing));
    let outside = sources.files.iter().filter(|file| file.package() == target.package).flat_map(|file| {
        let strings = file.tokens.text.as_str().split('"').filter(|string| string.starts_with("../"));
        strings.filter_map(|path| Some(files::normalised(&file.path.parent()?.join(path))))
    });
    let outside = outside.filter(|path| !path.starts_with(&workspace.root) && path.is_file());
    let paths = outside.chain(target.libraries.iter().cloned()).chain([workspace.root.clone()]);
    let read: Vec<_> = paths.map(|path| scratch::fingerprint_of(workspace, path.as_std_path())).collect();
    files::fingerprint((&target.rustdoc.arguments, &arguments.selection, &arguments.ignored, variables, read))
}

fn stamps(doctests: &[Doctest]) -> u64 {
    let stamp = |doctest: &Doctest| match &doctest.state {
        State::Runs { program, .. } => program.path.metadata().ok().map(|file| (file.len(), file.modified().ok())),
        State::Settled { .. } => None,
    };
    files::fingerprint(doctests.iter().map(stamp).collect::<Vec<_>>())
}

/// The name of a doctest in a generated file has the build script's folder, whose hash differs in each of our builds.
pub fn stable_name(name: &str) -> String {
    static OUT_DIR: LazyLock<Regex> = LazyLock::new(|| Regex::new("^.*[-/][0-9a-f]{16}/out/").expect("it is valid"));
    if name.contains("/out/") { OUT_DIR.replace(name, NoExpand("$OUT_DIR/")).into_owned() } else { name.to_owned() }
}

impl Doctest {
    fn is_broken(&self) -> bool {
        matches!(self.state, State::Settled { outcome, .. } if outcome.is_failure())
    }

    fn into_test(self, target: &DoctestTarget, suite: &Arc<Suite>) -> Test {
        let method = match self.state {
            State::Settled { outcome, output } => Method::Settled { outcome, output },
            State::Runs { program, should_panic } => {
                let mut environment = target.rustdoc.environment.clone();
                environment.extend(program.index.map(|index| (MERGED_INDEX_VARIABLE.into(), index.into())));
                let launch = Launch {
                    program: program.path.into(),
                    arguments: Vec::new(),
                    folder: program.folder.into(),
                    environment,
                };
                Method::Doctest { launch, should_panic }
            }
        };
        Test { name: stable_name(&self.name), suite: suite.clone(), method }
    }
}

impl Doctests {
    /// What rustc said about each one that did not compile.
    pub fn complaints(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().filter_map(|test| match &test.method {
            Method::Settled { outcome: Outcome::Failed, output } => Some(output.as_str()),
            _ => None,
        })
    }

    /// Whether one did not compile, and rustc points into a macro.
    pub fn fail_inside_a_macro(&self) -> bool {
        self.complaints().any(|complaint| complaint.contains("macro"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_build_scripts_folder_is_renamed_in_either_of_cargos_layouts() {
        for folder in ["/t/build/a-0123456789abcdef/out", "/t/build/a/0123456789abcdef/out"] {
            assert_eq!(stable_name(&format!("{folder}/made.rs - f (line 1)")), "$OUT_DIR/made.rs - f (line 1)");
        }
        assert_eq!(stable_name("src/out/own.rs - f (line 1)"), "src/out/own.rs - f (line 1)");
    }
}
