//! The settings of one test process.

use ctxcov_runtime::map::ContextFilter;
use std::time::Duration;

/// The mutant that a process runs with, and the limits that stop it.
#[derive(Default)]
pub struct Bounds {
    /// The number of the mutant to switch on.
    pub mutant: Option<u32>,
    /// Limits the mutant to the calls in one context.
    pub context: Option<ContextFilter>,
    /// How many evaluations of each formula to record.
    pub max_evaluations: u64,
    pub time: Option<Duration>,
    /// A process that is certain to sleep until it is this old is stopped at once. `time` may be less, near the end of
    /// a time budget.
    pub blocked_after: Option<Duration>,
    /// The limit on calls and loop turns, which only a mutation build counts.
    pub turns: Option<u64>,
    /// Resident memory in bytes.
    pub memory: Option<u64>,
    /// Whether coverage decides when an exploration ends.
    pub guides_exploration: bool,
    /// The instructions of a seccomp filter for the process to install. Empty for none.
    pub filter: &'static [[u8; 8]],
}
