//! Limits for the children that compile mutated code, which may loop or allocate for ever.

use super::{Child, os};
use anyhow::Result;
use std::fmt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub time: Duration,
    /// The resident memory of any one process, in bytes.
    pub memory: u64,
}

/// The error of a child that was stopped at its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exceeded {
    Time(Duration),
    /// In bytes.
    Memory(u64),
}

impl Limit {
    /// For work that has never been measured.
    pub fn generous() -> Self {
        Self { time: Duration::from_secs(3600), memory: os::physical_memory() / 4 * 3 }
    }
}

impl fmt::Display for Exceeded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(limit) => write!(formatter, "it did not end within {} s", limit.as_secs()),
            Self::Memory(limit) => write!(formatter, "it took more than {} MiB", limit >> 20),
        }
    }
}

impl std::error::Error for Exceeded {}

impl Exceeded {
    /// Sets this error apart from those that end a run.
    pub fn caught<T>(result: Result<T>) -> Result<Result<T, Self>> {
        result.map(Ok).or_else(|error| error.downcast().map(Err))
    }
}

impl Child {
    /// Fails with [`Exceeded`] past the limit. The clock starts again whenever the child `is_waiting` for someone else.
    pub fn wait_within(&mut self, limit: Option<Limit>, is_waiting: impl Fn() -> bool) -> Result<ExitStatus> {
        let Some(limit) = limit else { return self.wait() };
        let mut start = Instant::now();
        while !self.ends_within(LOOK_EVERY) {
            if is_waiting() {
                start = Instant::now();
            }
            let exceeded = if start.elapsed() > limit.time {
                Exceeded::Time(limit.time)
            } else if os::resident_memories(self.inner.id()).iter().any(|bytes| *bytes > limit.memory) {
                Exceeded::Memory(limit.memory)
            } else {
                continue;
            };
            self.stop()?;
            return Err(exceeded.into());
        }
        self.stop()
    }
}
