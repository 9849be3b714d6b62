//! The subcommands, and the arguments of each. Doc comments on what clap derives are the text of `--help`.

use super::examples;
use super::hunting::HuntFlags;
use super::measuring::MeasureFlags;
use super::mutating::MutationFlags;
use super::reporting::ReportFlags;
use super::reporting::full_detail_if_set;
use crate::console::Verbosity;
use crate::criteria::Subject;
use crate::report::detail::Detail;
use crate::workspace::CargoFlags;
use camino::Utf8PathBuf;
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

#[derive(Parser)]
#[command(name = "cargo-ctxcov", bin_name = "cargo ctxcov", version, max_term_width = 110)]
#[command(args_conflicts_with_subcommands = true, about = examples::MAIN_USES, after_help = examples::COVERAGE)]
#[command(disable_help_flag = true, disable_version_flag = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub coverage: CoverageArguments,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", global = true, help_heading = "General")]
    pub(super) color: ColorChoice,
    /// Read neither ctxcov.toml nor nextest's configuration
    #[arg(long, global = true, help_heading = "General")]
    no_settings: bool,
    /// Say how much time and memory each stage takes
    #[arg(long, global = true, help_heading = "General")]
    pub stage_times: bool,
    /// Say nothing about progress
    #[arg(short, long, global = true, conflicts_with = "verbose", help_heading = "General")]
    quiet: bool,
    /// Print each command that is run, and why a build takes another round; twice, also each test's command
    #[arg(short, long, global = true, action = clap::ArgAction::Count, help_heading = "General")]
    verbose: u8,
    /// Print this help
    #[arg(short, long, global = true, action = clap::ArgAction::HelpShort, help_heading = "General")]
    help: Option<bool>,
    /// Print the version
    #[arg(short = 'V', long, action = clap::ArgAction::Version, help_heading = "General")]
    version: Option<bool>,
}

/// Whether ctxcov.toml, and the configuration of nextest and cargo-mutants, apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsFiles {
    Read,
    Ignore,
}

impl Cli {
    pub fn settings_files(&self) -> SettingsFiles {
        if self.no_settings { SettingsFiles::Ignore } else { SettingsFiles::Read }
    }

    pub(super) fn verbosity(&self) -> Verbosity {
        match self.verbose {
            0 if self.quiet => Verbosity::Quiet,
            0 => Verbosity::Normal,
            1 => Verbosity::Verbose,
            _ => Verbosity::VeryVerbose,
        }
    }
}

#[derive(Args)]
pub struct CoverageArguments {
    #[command(flatten)]
    pub reporting: ReportFlags,
    #[command(flatten)]
    pub measuring: MeasureFlags,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(Args)]
pub struct MutateArguments {
    #[command(flatten)]
    pub mutating: MutationFlags,
    #[command(flatten)]
    pub common: CoverageArguments,
}

#[derive(Args)]
pub struct HuntArguments {
    #[command(flatten)]
    pub hunting: HuntFlags,
    #[command(flatten)]
    pub common: CoverageArguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Make the calls that no test makes, on the objects that tests build, and show the faults
    #[command(after_help = examples::HUNT)]
    Hunt(Box<HuntArguments>),
    /// Change the code in many small ways, and show the changes that no test notices
    #[command(after_help = examples::MUTATE)]
    Mutate(Box<MutateArguments>),
    /// Find out which criteria go with killing mutants in this crate, and so are worth a gate
    #[command(after_help = examples::ANALYZE)]
    Analyze(Box<MutateArguments>),
    /// Give any report or gate from a saved run, without building
    #[command(after_help = examples::REPORT)]
    Report(ReportArguments),
    /// Show the goals of something by their contexts, and the tests behind them
    #[command(after_help = examples::EXPLAIN)]
    Explain(ExplainArguments),
    /// Print a `transitions` attribute with the changes of state that the tests made
    #[command(after_help = examples::TRANSITIONS)]
    Transitions(TransitionsArguments),

    /// Give a small set of tests that keeps the coverage, or all kills
    #[command(after_help = examples::MINIMIZE)]
    Minimize(MinimizeArguments),
    /// Rank the functions and contexts that go with the failing tests
    #[command(after_help = examples::LOCATE)]
    Locate(LocateArguments),
    /// Join saved runs of the same source, and report on the whole
    #[command(after_help = examples::MERGE)]
    Merge(MergeArguments),
    /// Remove the builds and saved runs of this project
    Clean(CleanArguments),
    /// Print a script that completes the flags of `cargo-ctxcov` in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct ReportArguments {
    /// The saved run [default: the project's latest]
    pub run: Option<Utf8PathBuf>,
    /// Analyze a run of `analyze` again, with this seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub project: ProjectLocation,
    #[command(flatten)]
    pub reporting: ReportFlags,
}

#[derive(Args)]
pub struct ExplainArguments {
    /// FILE:LINE, the id of a mutant or a finding, or the name of a function, type, trait or test
    pub subject: String,
    /// Cut no list short
    #[arg(long, action = clap::ArgAction::SetTrue, value_parser = full_detail_if_set())]
    pub all_gaps: Detail,
    #[command(flatten)]
    pub saved: SavedRunFlags,
}

#[derive(Args)]
pub struct TransitionsArguments {
    /// The name of a type [default: every type with states]
    #[arg(value_name = "TYPE")]
    pub type_name: Option<String>,

    #[command(flatten)]
    pub saved: SavedRunFlags,
}

#[derive(Args)]
pub struct LocateArguments {
    /// Cut no list short
    #[arg(long, action = clap::ArgAction::SetTrue, value_parser = full_detail_if_set())]
    pub all_gaps: Detail,
    #[command(flatten)]
    pub saved: SavedRunFlags,
}

#[derive(Args)]
pub struct MergeArguments {
    /// The saved runs
    #[arg(required = true)]
    pub runs: Vec<Utf8PathBuf>,
    #[command(flatten)]
    pub project: ProjectLocation,
    #[command(flatten)]
    pub reporting: ReportFlags,
}

#[derive(Args)]
pub struct CleanArguments {
    /// Also remove the macro and runtime that all projects share
    #[arg(long)]
    pub cache: bool,
    #[command(flatten)]
    pub project: ProjectLocation,
}

#[derive(Args)]
pub struct MinimizeArguments {
    /// The criteria to keep, and `mutation` for all kills [default: every criterion]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = crate::gates::subject_named)]
    pub keep: Vec<Subject>,
    /// How to write the set
    #[arg(long = "as", value_name = "FORM", default_value = "cargo")]
    pub selector: SetFormat,
    #[command(flatten)]
    pub saved: SavedRunFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum SetFormat {
    /// Commands of `cargo test`
    Cargo,
    /// A command of `cargo nextest run`
    Nextest,
    /// One name on each line
    Names,
}

/// The flags that choose the saved run for `explain`, `transitions`, `locate` and `minimize`.
#[derive(Args)]
pub struct SavedRunFlags {
    /// The saved run [default: the project's latest]
    #[arg(long, value_name = "PATH")]
    pub run: Option<Utf8PathBuf>,
    #[command(flatten)]
    pub project: ProjectLocation,
}

/// Where the project is, for the commands that build nothing.
#[derive(Clone, Args)]
pub struct ProjectLocation {
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<Utf8PathBuf>,
    /// The project's target folder
    #[arg(long, value_name = "DIR")]
    target_dir: Option<Utf8PathBuf>,
}

impl ProjectLocation {
    pub fn into_flags(self) -> CargoFlags {
        CargoFlags::of_project(self.manifest_path, self.target_dir)
    }
}
