//! Runs the tests concurrently, and believes a failure only when it is not caused by how they were run.
//!
//! [`plan`] decides what to run next, and [`worker`] runs it.

mod plan;
mod worker;

pub use worker::{run_again, run_all};
