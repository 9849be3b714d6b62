//! Reads the command line.

mod arguments;
mod examples;
mod hunting;
mod measuring;
mod mutating;
mod reporting;
#[cfg(test)]
pub mod tests;

pub use arguments::*;
pub use measuring::MeasureFlags;
pub use mutating::MutationFlags;
pub use reporting::ReportFlags;

use crate::console;
use clap::{ColorChoice, CommandFactory, Parser};
use std::ffi::OsString;

/// Parses the arguments, and applies `--color`, `--quiet` and `--verbose`. A bad flag exits here, with code 2.
pub fn parse() -> Cli {
    let cli = Cli::parse_from(without_subcommand_name(std::env::args_os().collect()));
    match cli.color {
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        ColorChoice::Auto => {}
    }
    console::set_verbosity(cli.verbosity());
    if let Some(warning) = cli.coverage.measuring.test_name.as_deref().and_then(warning_if_like_a_command) {
        console::warning(warning);
    }
    cli
}

/// Drops the word that cargo adds: cargo runs `cargo ctxcov ARGS` as `cargo-ctxcov ctxcov ARGS`.
fn without_subcommand_name(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments.get(1).is_some_and(|argument| argument == "ctxcov") {
        arguments.remove(1);
    }
    arguments
}

/// A warning if a test filter looks like a subcommand. In `cargo ctxcov mutat` and `cargo ctxcov --lib mutate`, clap
/// parses the last word as a filter.
fn warning_if_like_a_command(filter: &str) -> Option<String> {
    let cli = Cli::command();
    let commands = cli.get_subcommands().map(clap::Command::get_name);
    let nearest = console::nearest(filter, commands)?;
    if strsim::damerau_levenshtein(filter, nearest) > 1 {
        return None;
    }
    Some(format!(
        "`{filter}` is taken as a filter for tests; for the command, write `cargo ctxcov {nearest}` and then the flags"
    ))
}

/// The script with which `shell` completes the subcommands and flags.
pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "cargo-ctxcov", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
