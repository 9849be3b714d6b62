//! Values that the commands' unit tests share.

use crate::build::TestBinary;
use crate::mutants::{self, Mutant, Selection};
use crate::process::Launch;
use crate::run;
use crate::source::Sources;
use crate::testing::{Method, Suite, Test};
use crate::trials::{MutantStatus, MutantVerdict};
use camino::Utf8PathBuf;
use std::sync::Arc;

pub fn launch(program: &str) -> Launch {
    Launch { program: program.into(), arguments: Vec::new(), folder: "/project".into(), environment: [].into() }
}

/// A unit test of the library `subject`.
pub fn test(name: &str) -> Test {
    let suite = Suite {
        package: "subject".into(),
        kind: "lib".into(),
        name: "subject".into(),
        runner: Vec::new(),
        links_runtime: true,
        can_fork: false,
    };
    Test { name: name.to_owned(), suite: Arc::new(suite), method: Method::ByName(Arc::new(launch("unpatched"))) }
}

/// Tests as a run saves them, one for each outcome.
pub fn saved_tests(outcomes: &[run::Outcome]) -> Vec<run::Test> {
    let template = run::tests::saved().tests.remove(0);
    outcomes.iter().map(|outcome| run::Test { outcome: *outcome, ..template.clone() }).collect()
}

/// The path of each file from `/project`, where [`crate::source::tests::sources`] puts them.
pub fn relative_paths(sources: &Sources) -> Vec<Utf8PathBuf> {
    sources.files.iter().map(|file| file.path.strip_prefix("/project").unwrap().to_owned()).collect()
}

/// The mutants that one operator makes of a library with this `source`.
pub fn mutants_of(source: &str, operator: &str) -> Vec<Mutant> {
    let sources = crate::source::tests::sources(&[("lib.rs", source)]);
    mutants::find(&sources, &Selection::new(&[operator.to_owned()], Vec::new()), Vec::new(), |_| {
        mutants::Wanted::Mutants
    })
    .mutants
}

pub fn verdict(status: MutantStatus, killed_by: &[u32]) -> MutantVerdict {
    MutantVerdict { status, reason: None, killed_by: killed_by.to_vec(), reached_by: killed_by.to_vec() }
}

/// A test binary of the package `subject`, whose program is called `patched`.
pub fn binary(kind: &str) -> TestBinary {
    TestBinary {
        package: "subject".into(),
        kind: kind.into(),
        name: "subject".into(),
        has_libtest: true,
        links_runtime: true,
        launch: launch("patched"),
        runner: Vec::new(),
    }
}
