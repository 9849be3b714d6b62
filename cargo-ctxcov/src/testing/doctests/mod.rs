//! Has rustdoc compile the doctests, and keeps their binaries to run them like any other test.

mod capture;
mod transcript;

pub use capture::hand_over;

use super::{HarnessArguments, Method, Outcome, Suite, Test};
use crate::build::{Builder, DoctestTarget};
use crate::process::Launch;
use crate::source::Sources;
use crate::{console, files};
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::fs;
use std::sync::Arc;

/// Makes a binary of merged doctests run one of them. It is internal to rustdoc.
const MERGED_INDEX_VARIABLE: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";

#[derive(Default)]
pub struct Doctests {
    pub tests: Vec<Test>,
    /// What the macro wrote while they were compiled.
    pub manifest: String,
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

pub fn compile(
    targets: &[DoctestTarget],
    builder: &Builder,
    sources: &Sources,
    arguments: &HarnessArguments,
    jobs: usize,
) -> Result<Doctests> {
    let mut all = Doctests::default();
    for target in targets {
        let folder = builder.folder.join("doctests").join(format!("{}-{}", target.package, target.name));
        let (index, fingerprint) = (folder.join("index.json"), fingerprint(target, sources, arguments));
        let earlier = files::recall::<Kept>(&index);
        let kept = match earlier.filter(|kept| {
            (kept.fingerprint, kept.stamps) == (fingerprint, stamps(&kept.doctests))
                && !kept.doctests.iter().any(Doctest::is_broken)
        }) {
            Some(kept) => kept,
            None => {
                if !builder.is_quiet {
                    console::status("Compiling", format_args!("the doctests of {}", target.package));
                }
                fs::remove_dir_all(&folder).ok();
                let (doctests, manifest) =
                    capture::compile(target, arguments, jobs, builder.scratch_folder(), &folder)?;
                let kept = Kept { fingerprint, stamps: stamps(&doctests), doctests, manifest };
                files::note(&index, &kept)?;
                kept
            }
        };
        let suite = Arc::new(Suite {
            package: target.package.clone(),
            kind: "doc".to_owned(),
            name: target.name.clone(),
            runner: target.runner.clone(),
        });
        all.tests.extend(kept.doctests.into_iter().map(|doctest| doctest.into_test(target, &suite)));
        all.manifest.push_str(&kept.manifest);
    }
    Ok(all)
}

fn fingerprint(target: &DoctestTarget, sources: &Sources, arguments: &HarnessArguments) -> u64 {
    let modified = |path: &Utf8Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let words = target.rustdoc.arguments.iter().filter_map(|argument| argument.to_str());
    let libraries: Vec<_> = words
        .filter_map(|word| Some(modified(word.rsplit_once('=')?.1.into())).filter(|_| !word.starts_with("dependency=")))
        .collect();
    // A file that only `cfg(doctest)` includes is no input of the library.
    let files = sources.files.iter().filter(|file| file.package() == target.package).map(|file| {
        let included =
            file.outline.included_data.iter().filter_map(|(_, path)| modified(&file.path.parent()?.join(path)));
        (file.tokens.text.as_str(), included.collect::<Vec<_>>())
    });
    files::fingerprint((
        &target.rustdoc.arguments,
        &arguments.selection,
        &arguments.ignored,
        libraries,
        files.collect::<Vec<_>>(),
    ))
}

fn stamps(doctests: &[Doctest]) -> u64 {
    let stamp = |doctest: &Doctest| match &doctest.state {
        State::Runs { program, .. } => program.path.metadata().ok().map(|file| (file.len(), file.modified().ok())),
        State::Settled { .. } => None,
    };
    files::fingerprint(doctests.iter().map(stamp).collect::<Vec<_>>())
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
        Test { name: self.name, suite: suite.clone(), method }
    }
}

impl Doctests {
    /// Whether one did not compile, and rustc points into a macro.
    pub fn fail_inside_a_macro(&self) -> bool {
        self.tests.iter().any(|test| matches!(&test.method, Method::Settled { outcome: Outcome::Failed, output } if output.contains("macro")))
    }
}
