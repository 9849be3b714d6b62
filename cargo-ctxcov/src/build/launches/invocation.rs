//! The message that the stand-ins for the runner and for rustdoc send to the main process.

use crate::process::Launch;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// Distinguishes this message from cargo's own, which are on the same standard output.
const PREFIX: &str = "ctxcov-launch ";

/// How cargo called a stand-in.
#[derive(Debug, Serialize, Deserialize)]
pub enum Invocation {
    /// The runner was told to start this test binary.
    Test(Launch),
    /// rustdoc was told to run a library's doctests.
    Rustdoc(Launch),
}

impl Invocation {
    /// The message, without a line end.
    pub fn to_line(&self) -> Result<String> {
        Ok(format!("{PREFIX}{}", serde_json::to_string(self)?))
    }

    /// `None` if the line is not such a message.
    pub fn parse(line: &str) -> Option<Result<Self>> {
        let json = line.strip_prefix(PREFIX)?;
        Some(serde_json::from_str(json).context("cannot read how cargo started a test binary or rustdoc"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::launch;
    use std::ffi::OsString;
    use std::os::unix::ffi::OsStringExt;

    #[test]
    fn an_invocation_makes_the_round_trip_in_one_line() {
        let mut launch = launch("/test --exact");
        launch.arguments.push("two\nlines".into());
        launch.environment.insert("NOT_UTF8".into(), OsString::from_vec(vec![0xff]));
        for sent in [Invocation::Test(launch.clone()), Invocation::Rustdoc(launch)] {
            let line = sent.to_line().unwrap();
            assert_eq!(line.lines().count(), 1);
            let received = Invocation::parse(&line).unwrap().unwrap();
            assert_eq!(format!("{received:?}"), format!("{sent:?}"));
        }
    }

    #[test]
    fn an_unknown_kind_is_an_error_and_another_line_is_skipped() {
        let line = Invocation::Test(launch("/test")).to_line().unwrap();
        assert!(Invocation::parse(&line.replace("Test", "Bench")).unwrap().is_err());
        assert!(Invocation::parse("running 1 test").is_none());
    }
}
