//! Runs the tests concurrently. A test that fails is run again in other ways, in case the schedule caused the failure.
//!
//! [`plan`] decides what to run next, and [`worker`] runs it.

mod lanes;
mod plan;
mod worker;

pub use lanes::for_each_test;
pub use worker::{run_again, run_all};
