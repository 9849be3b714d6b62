//! Runs the tests concurrently. A test that fails is run again in other ways, in case the schedule caused the failure.
//!
//! [`plan`] decides what to run next, and [`worker`] runs it.

mod plan;
mod worker;

pub use worker::{for_each_test, run_again, run_all};
