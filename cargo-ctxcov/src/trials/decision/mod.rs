//! Decides whether a mutant is killed. Nothing in this folder takes a lock, reads a clock or starts a process.
//!
//! [`Judge::next_step`] is told what has just happened, and answers with the next step or the verdict. Behind it,
//! [`search`] knows which tests are still to run, and [`confirmation`] whether a failure is the mutant's doing.
//! `tests.rs` has an example of each way in which a trial can go.
//!
//! - Tests are named by their indices in the run.
//! - A *batch* is the tests that run in one process.
//! - A *control* is a run of a failing test without the mutant.
//! - A test *runs away* when it exceeds its limit on calls and loop turns, and *blocks* when it exceeds its time limit.

mod confirmation;
mod failure;
mod interference;
mod judge;
mod limits;
mod records;
mod search;
#[cfg(test)]
mod tests;
mod verdict;

pub use confirmation::Isolation;
pub use failure::{Cause, Failure};
pub use interference::Interference;
pub use judge::{Event, Judge, Observation, Purpose, Request, Step};
pub use limits::{Limits, TimeBudget};
pub use records::TestRecords;
pub use search::{Batch, Depth, Search};
pub use verdict::{MutantStatus, MutantVerdict};
