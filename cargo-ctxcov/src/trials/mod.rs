//! Runs the tests against mutants, in a scratch copy of the workspace.
//!
//! [`decision`] says which process to run next and what the verdict is. [`runner`] does as it says.

mod baseline;
mod batch;
mod batching;
mod decision;
mod executor;
mod journal;
mod queue;
mod relocation;
mod runner;
pub mod verification;

pub use crate::build::scratch::Scratch;
pub use decision::{Depth, Limits, MutantStatus, MutantVerdict};
pub use journal::Journal;
pub use relocation::move_tests;
pub use runner::{Trial, TrialRunner};
