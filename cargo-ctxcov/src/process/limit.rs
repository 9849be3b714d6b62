//! Limits for the children that compile mutated code, since a mutated constant may loop or allocate for ever.

use super::os;
use anyhow::Result;
use std::fmt;
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub time: Duration,
    /// The resident memory of any one process, in bytes.
    pub memory: u64,
}

/// The error of a child that was stopped. Holds the limit that it passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exceeded {
    Time(Duration),
    /// In bytes.
    Memory(u64),
}

impl Limit {
    /// A limit for work that has never been measured: an hour, and three quarters of the machine's memory.
    pub fn generous() -> Self {
        Self { time: Duration::from_secs(3600), memory: os::physical_memory() / 4 * 3 }
    }

    /// `resident_bytes` has an entry for each process.
    pub(super) fn check(self, elapsed: Duration, resident_bytes: &[u64]) -> Result<(), Exceeded> {
        if elapsed > self.time {
            Err(Exceeded::Time(self.time))
        } else if resident_bytes.iter().any(|bytes| *bytes > self.memory) {
            Err(Exceeded::Memory(self.memory))
        } else {
            Ok(())
        }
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
    /// Moves an `Exceeded` error into the inner result. Any other error stays in the outer result, and ends the run.
    pub fn caught<T>(result: Result<T>) -> Result<Result<T, Self>> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(error) => Ok(Err(error.downcast::<Self>()?)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    #[test]
    fn the_memory_limit_is_for_each_process_and_not_their_sum() {
        let limit = Limit { time: Duration::from_secs(10), memory: 2 * MIB };
        let check =
            |seconds, bytes| limit.check(Duration::from_secs(seconds), bytes).map_err(|error| error.to_string());
        assert_eq!(check(10, &[2 * MIB, 2 * MIB]), Ok(()));
        assert_eq!(check(10, &[0, 3 * MIB]).unwrap_err(), "it took more than 2 MiB");
        assert_eq!(check(11, &[3 * MIB]).unwrap_err(), "it did not end within 10 s");
    }

    #[test]
    fn other_errors_are_not_caught() {
        assert_eq!(Exceeded::caught(Ok(1)).unwrap(), Ok(1));
        assert_eq!(Exceeded::caught::<()>(Err(anyhow::anyhow!("disk full"))).unwrap_err().to_string(), "disk full");
    }
}
