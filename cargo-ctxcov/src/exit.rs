//! Exit codes, and the errors that choose one.

use crate::console;
use std::fmt;
use std::process::ExitCode;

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

pub fn report(error: &anyhow::Error) -> Exit {
    console::error(format_args!("{error:#}"));
    if error.is::<BadUsage>() { Exit::BadUsage } else { Exit::CouldNotFinish }
}
