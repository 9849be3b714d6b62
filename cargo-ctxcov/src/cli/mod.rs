//! The command line.

mod examples;
mod measuring;
mod mutating;
mod reporting;

pub use measuring::Measuring;
pub use mutating::Mutating;
pub use reporting::Reporting;

use crate::console::{self, Verbosity};
use crate::criteria::Criterion;
use crate::workspace::CargoFlags;
use camino::Utf8PathBuf;
use clap::{Args, ColorChoice, CommandFactory, Parser, Subcommand, ValueEnum};

/// Coverage by trait implementor, object state and thread.
///
/// Runs the tests that `cargo test` would, each in its own process, and says
/// which pairings of code and context never ran.
#[derive(Parser)]
#[command(name = "cargo-ctxcov", bin_name = "cargo ctxcov", version, max_term_width = 110)]
#[command(args_conflicts_with_subcommands = true, after_help = examples::COVERAGE)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub coverage: CoverageArguments,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", global = true)]
    color: ColorChoice,
    /// Read neither ctxcov.toml nor nextest's configuration
    #[arg(long, global = true)]
    pub no_settings: bool,
    /// Say how much time and memory each stage takes
    #[arg(long, global = true)]
    pub stage_times: bool,
    /// Say nothing about progress
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// Print each command that is run; twice, also each test's
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(Args)]
pub struct CoverageArguments {
    #[command(flatten)]
    pub reporting: Reporting,
    #[command(flatten)]
    pub measuring: Measuring,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(Args)]
pub struct MutateArguments {
    #[command(flatten)]
    pub mutating: Mutating,
    #[command(flatten)]
    pub common: CoverageArguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Change the code in many small ways, and show the changes that no test notices
    #[command(after_help = examples::MUTATE)]
    Mutate(Box<MutateArguments>),
    /// Find out which criteria go with killing mutants in this crate, and so are worth a gate
    #[command(after_help = examples::ANALYZE)]
    Analyze(Box<MutateArguments>),
    /// Give any report or gate from a saved run, without building
    #[command(after_help = examples::REPORT)]
    Report {
        /// The saved run [default: the project's latest]
        run: Option<Utf8PathBuf>,
        /// Analyze a run of `analyze` again, with this seed
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
        #[command(flatten)]
        project: Whereabouts,
        #[command(flatten)]
        reporting: Reporting,
    },
    /// Show the goals of something by their contexts, and the tests behind them
    #[command(after_help = examples::EXPLAIN)]
    Explain {
        /// FILE:LINE, a mutant's id, or the name of a function, type, trait or test
        subject: String,
        /// Cut no list short
        #[arg(long)]
        all_gaps: bool,
        #[command(flatten)]
        saved: Saved,
    },
    /// Give a small set of tests that keeps the coverage, or all kills
    #[command(after_help = examples::MINIMIZE)]
    Minimize(Minimizing),
    /// Rank the functions and contexts that go with the failing tests
    #[command(after_help = examples::LOCATE)]
    Locate {
        /// Cut no list short
        #[arg(long)]
        all_gaps: bool,
        #[command(flatten)]
        saved: Saved,
    },
    /// Join saved runs of the same source, and report on the whole
    #[command(after_help = examples::MERGE)]
    Merge {
        /// The saved runs
        #[arg(required = true)]
        runs: Vec<Utf8PathBuf>,
        #[command(flatten)]
        project: Whereabouts,
        #[command(flatten)]
        reporting: Reporting,
    },
    /// Remove the builds and saved runs of this project
    Clean {
        /// Also remove the macro and runtime that all projects share
        #[arg(long)]
        cache: bool,
        #[command(flatten)]
        project: Whereabouts,
    },
    /// Print a script that completes the flags of `cargo-ctxcov` in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Minimizing {
    /// The criteria to keep, and `mutation` for all kills [default: every criterion]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = crate::gates::subject_named)]
    pub keep: Vec<Option<Criterion>>,
    /// How to write the set
    #[arg(long = "as", value_name = "FORM", default_value = "cargo")]
    pub selector: Selector,
    #[command(flatten)]
    pub saved: Saved,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Selector {
    /// Commands of `cargo test`
    Cargo,
    /// A command of `cargo nextest run`
    Nextest,
    /// One name on each line
    Names,
}

/// The run that a question is about.
#[derive(Args)]
pub struct Saved {
    /// The saved run [default: the project's latest]
    #[arg(long, value_name = "PATH")]
    pub run: Option<Utf8PathBuf>,
    #[command(flatten)]
    pub project: Whereabouts,
}

/// Where the project is, for the commands that build nothing.
#[derive(Args)]
pub struct Whereabouts {
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<Utf8PathBuf>,
    /// The project's target folder
    #[arg(long, value_name = "DIR")]
    target_dir: Option<Utf8PathBuf>,
}

impl Whereabouts {
    pub fn into_flags(self) -> CargoFlags {
        CargoFlags::of_project(self.manifest_path, self.target_dir)
    }
}

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "cargo-ctxcov", &mut script);
    String::from_utf8_lossy(&script).into_owned()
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
    console::set_verbosity(match cli.verbose {
        0 if cli.quiet => Verbosity::Quiet,
        0 => Verbosity::Normal,
        1 => Verbosity::Verbose,
        _ => Verbosity::VeryVerbose,
    });
    if let Some(name) = cli.coverage.measuring.test_name.as_deref() {
        warn_if_like_a_command(name);
    }
    cli
}

/// A misspelt command, or one after a flag, is a filter too.
fn warn_if_like_a_command(name: &str) {
    let command = Cli::command();
    let nearest = console::nearest(name, command.get_subcommands().map(clap::Command::get_name)).unwrap_or_default();
    if strsim::damerau_levenshtein(name, nearest) <= 1 {
        console::warning(format_args!(
            "`{name}` is taken as a filter for tests; for the command, write `cargo ctxcov {nearest}` and then the flags"
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_in_the_help_is_taken() {
        let command = Cli::command();
        let helps = command
            .get_subcommands()
            .chain([&command])
            .filter_map(|each| each.get_after_help())
            .map(ToString::to_string);
        let examples: Vec<_> = helps.flat_map(|help| Vec::from_iter(help.lines().skip(1).map(str::to_owned))).collect();
        assert!(examples.len() > 15);
        for example in examples {
            let words = example
                .trim()
                .split("  ")
                .next()
                .unwrap()
                .split(' ')
                .skip(1)
                .take_while(|word| !["|", ">"].contains(word));
            assert!(Cli::try_parse_from(words).is_ok(), "{example}");
        }
    }

    #[test]
    fn each_shell_gets_the_flags_of_subcommands() {
        assert!(clap_complete::Shell::value_variants().iter().all(|shell| completions(*shell).contains("time-budget")));
    }
}
