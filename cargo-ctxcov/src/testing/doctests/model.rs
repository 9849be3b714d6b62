//! A compiled doctest, as the cache stores it.

use crate::process::Launch;
use crate::testing::model::{Method, Outcome, Suite, Test};
use camino::Utf8PathBuf;
use regex::{NoExpand, Regex};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, LazyLock};

/// The variable that tells a binary of merged doctests which one to run, by index. It is internal to rustdoc.
pub const MERGED_INDEX_VARIABLE: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Doctest {
    pub name: String,
    pub state: State,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum State {
    Runs {
        program: Program,
        should_panic: bool,
    },
    /// The doctest is ignored, is only compiled, or does not compile.
    Settled {
        outcome: Outcome,
        output: String,
    },
}

/// What rustdoc would have run for a doctest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub path: Utf8PathBuf,
    /// The working directory.
    pub folder: Utf8PathBuf,
    /// In a merged binary, the value of [`MERGED_INDEX_VARIABLE`].
    pub index: Option<String>,
}

impl Doctest {
    pub fn failed_to_compile(&self) -> bool {
        matches!(self.state, State::Settled { outcome, .. } if outcome.is_failure())
    }

    /// Makes a test that runs in the environment that cargo gave `rustdoc`.
    pub fn into_test(self, rustdoc: &Launch, suite: &Arc<Suite>) -> Test {
        let method = match self.state {
            State::Settled { outcome, output } => Method::Settled { outcome, output },
            State::Runs { program, should_panic } => Method::Doctest { launch: program.launch(rustdoc), should_panic },
        };
        Test { name: stable_name(&self.name), suite: suite.clone(), method }
    }
}

impl Program {
    fn launch(self, rustdoc: &Launch) -> Launch {
        let mut environment = rustdoc.environment.clone();
        if let Some(index) = self.index {
            environment.insert(MERGED_INDEX_VARIABLE.into(), index.into());
        }
        Launch { program: self.path.into(), arguments: Vec::new(), folder: self.folder.into(), environment }
    }
}

/// Strips the line number from a doctest's name, since a patch or an edit above the doctest may move it.
pub fn without_line(name: &str) -> &str {
    name.rsplit_once(" (line ").map_or(name, |(name, _)| name)
}

/// Replaces a build script's output folder in a doctest's name with `$OUT_DIR`.
///
/// That folder's name has a hash, which differs in each of our builds.
pub fn stable_name(name: &str) -> String {
    static OUT_DIR: LazyLock<Regex> = LazyLock::new(|| Regex::new("^.*[-/][0-9a-f]{16}/out/").expect("it is valid"));
    if name.contains("/out/") { OUT_DIR.replace(name, NoExpand("$OUT_DIR/")).into_owned() } else { name.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{HarnessArguments, fixtures};

    #[test]
    fn only_a_build_scripts_folder_is_renamed_in_either_of_cargos_layouts() {
        for folder in ["/t/build/a-0123456789abcdef/out", "/t/build/a/0123456789abcdef/out"] {
            assert_eq!(stable_name(&format!("{folder}/made.rs - f (line 1)")), "$OUT_DIR/made.rs - f (line 1)");
        }
        assert_eq!(stable_name("src/out/own.rs - f (line 1)"), "src/out/own.rs - f (line 1)");
    }

    #[test]
    fn a_merged_doctest_runs_with_its_index_and_rustdocs_environment() {
        let mut rustdoc = fixtures::launch("rustdoc");
        rustdoc.environment.insert("CARGO_PKG_NAME".into(), "package".into());
        let program = Program { path: "merged".into(), folder: "/package".into(), index: Some("3".into()) };
        let doctest = Doctest { name: "a".into(), state: State::Runs { program, should_panic: false } };

        let test = doctest.into_test(&rustdoc, &fixtures::suite("one"));
        let launch = test.launch(&HarnessArguments::default()).unwrap();
        assert_eq!(launch.program.as_os_str(), "merged");
        assert_eq!(launch.folder.as_os_str(), "/package");
        assert_eq!(launch.variable(MERGED_INDEX_VARIABLE), Some("3"));
        assert_eq!(launch.variable("CARGO_PKG_NAME"), Some("package"));
    }
}
