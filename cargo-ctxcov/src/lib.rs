//! The `cargo ctxcov` subcommand. This library is internal to the binary, and has no stable interface.
//!
//! Data goes one way through the stages; `docs/architecture.md` has the map.

mod analysis;
mod build;
mod cli;
mod collect;
mod commands;
mod console;
mod criteria;
mod diff;
mod exit;
mod files;
mod gates;
mod hunting;
mod mutants;
mod process;
mod report;
mod reuse;
mod run;
mod settings;
mod source;
mod stages;
mod states;
mod statistics;
mod testing;
mod trials;
mod why;
mod workspace;

use process::Role;
use std::process::ExitCode;

#[doc(hidden)]
pub fn main() -> ExitCode {
    let result = match Role::of_this_process() {
        None => commands::dispatch(cli::parse()).map(ExitCode::from),
        Some(Role::Rustc) => build::wrapper::main(),
        Some(Role::OuterWrapper) => build::wrapper::route(),
        Some(role @ (Role::Runner | Role::Rustdoc)) => build::launches::report(role),
        Some(Role::Doctest) => testing::doctests::hand_over(),
        Some(Role::Guardian) => process::guardian::main(),
    };
    result.unwrap_or_else(|error| exit::report(&error).into())
}

/// A configuration with a fixed seed, so that property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
