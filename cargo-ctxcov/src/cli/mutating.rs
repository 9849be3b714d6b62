//! Flags about which mutants are made, and how they are judged.

use crate::gates;
use crate::mutants::operators;
use crate::run::Shard;
use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

#[derive(clap::Args, Default)]
pub struct MutationFlags {
    /// Show the mutants, and build nothing
    #[arg(long, help_heading = "Mutants")]
    pub list: bool,
    /// Show the operators and their presets
    #[arg(long, help_heading = "Mutants")]
    pub list_operators: bool,
    /// Presets (cargo-mutants, default, all) and operators [default: default]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Mutants")]
    #[arg(value_parser = operators::known_name)]
    pub operators: Vec<String>,
    /// Also make each function that returns a `Result` return `Err(EXPRESSION)`
    #[arg(long, value_name = "EXPRESSION", value_parser = operators::expression, help_heading = "Mutants")]
    pub error: Vec<String>,
    /// Mutate only these files or folders
    #[arg(long, value_name = "GLOB", value_parser = gates::path_glob, help_heading = "Mutants")]
    pub file: Vec<globset::Glob>,
    /// Do not mutate these files or folders
    #[arg(long, value_name = "GLOB", value_parser = gates::path_glob, help_heading = "Mutants")]
    pub exclude_file: Vec<globset::Glob>,
    /// Mutate only the functions that match: a part of `Type::name`, or all of it with `*`
    #[arg(long, value_name = "PATTERN", help_heading = "Mutants")]
    pub function: Vec<String>,
    /// Do not mutate the functions that match
    #[arg(long, value_name = "PATTERN", help_heading = "Mutants")]
    pub exclude_function: Vec<String>,
    /// Try only this many, picked at random, and give the score's interval
    #[arg(long, value_name = "N", help_heading = "Mutants")]
    pub sample: Option<NonZeroUsize>,
    /// Picks the sample, the order in which mutants are tried, and the analyzer's trials
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Mutants")]
    pub seed: u64,
    /// Try only shard K of N, counting from 1; `merge` joins them
    #[arg(long, value_name = "K/N", help_heading = "Mutants")]
    pub shard: Option<Shard>,
    /// Stop trying mutants this long after the start
    #[arg(long, value_name = "SECONDS", value_parser = super::measuring::seconds, help_heading = "Mutants")]
    pub time_budget: Option<Duration>,

    /// Also try each detected mutant in one implementor or state at a time, to see which of them the tests check
    #[arg(long, help_heading = "Mutants")]
    pub by_context: bool,
    /// Check this many verdicts by applying their patches and running plain `cargo test`
    #[arg(long, value_name = "N", help_heading = "Mutants")]
    pub verify: Option<NonZeroUsize>,
    /// A test runs away past this many times its usual calls and loop turns, plus a million [default: 100]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub turns_factor: Option<NonZeroU32>,
    /// A test blocks past this many times its usual time, plus --extra-time [default: 5]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub time_factor: Option<NonZeroU32>,
    /// See --time-factor [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = super::measuring::seconds, help_heading = "Limits")]
    pub extra_time: Option<Duration>,
    /// The resident memory that a test may take beyond its usual [default: 1024]
    #[arg(long, value_name = "MIB", help_heading = "Limits")]
    pub memory_cap: Option<NonZeroU32>,
}
