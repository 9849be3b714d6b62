//! Exit codes, and the errors that choose one.

use crate::console;
use std::fmt;
use std::process::ExitCode;

/// Users' scripts depend on these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    CouldNotFinish = 1,
    BadUsage = 2,
    GateMissed = 3,
    TestFailed = 4,
    NoTestRan = 5,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// A bad flag or setting. Any other error means that the run could not finish.
#[derive(Debug)]
pub struct BadUsage(pub String);

impl fmt::Display for BadUsage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for BadUsage {}

/// Prints an error with its causes, and gives the exit code for it.
pub fn report(error: &anyhow::Error) -> Exit {
    console::error(format_args!("{error:#}"));
    exit_for(error)
}

fn exit_for(error: &anyhow::Error) -> Exit {
    if error.is::<BadUsage>() { Exit::BadUsage } else { Exit::CouldNotFinish }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_usage_exits_with_2_even_under_context_and_other_errors_with_1() {
        let bad_usage = anyhow::Error::from(BadUsage("no such flag".into())).context("while reading");
        assert_eq!(format!("{bad_usage:#}"), "while reading: no such flag");
        assert_eq!(ExitCode::from(exit_for(&bad_usage)), ExitCode::from(2));
        assert_eq!(ExitCode::from(exit_for(&anyhow::anyhow!("disk full"))), ExitCode::from(1));
    }
}
