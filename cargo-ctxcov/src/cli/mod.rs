//! The command line.

mod measuring;
mod reporting;

pub use measuring::Measuring;
pub use reporting::Reporting;

use crate::workspace::CargoFlags;
use clap::{ColorChoice, Parser};

/// Coverage by trait implementor, object state and thread.
///
/// Runs the tests that `cargo test` would, each in its own process, and says
/// which pairings of code and context never ran.
#[derive(Parser)]
#[command(name = "cargo-ctxcov", bin_name = "cargo ctxcov", version, max_term_width = 110)]
pub struct Cli {
    #[command(flatten)]
    pub reporting: Reporting,
    #[command(flatten)]
    pub measuring: Measuring,
    #[command(flatten)]
    pub cargo: CargoFlags,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", global = true, help_heading = "Reports")]
    color: ColorChoice,
}

/// A bad flag ends the program here, with exit code 2.
pub fn parse() -> Cli {
    // cargo passes the subcommand's name as the first argument.
    let arguments = std::env::args_os().enumerate().filter(|(index, argument)| *index != 1 || argument != "ctxcov");
    let cli = Cli::parse_from(arguments.map(|(_, argument)| argument));
    match cli.color {
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        ColorChoice::Auto => {}
    }
    cli
}
