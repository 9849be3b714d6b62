//! Flags about reports and gates.

use crate::criteria::Criterion;
use crate::gates::{self, Area, Gate};
use crate::report::detail::Detail;
use crate::run::Kind;
use camino::Utf8PathBuf;
use clap::builder::{BoolValueParser, TypedValueParser};

#[derive(clap::Args, Default)]
pub struct ReportFlags {
    /// Show every criterion, gap and note, not one screen of them
    #[arg(long, action = clap::ArgAction::SetTrue, value_parser = full_detail_if_set(), help_heading = "Reports")]
    pub all_gaps: Detail,
    /// Show every table of an analysis
    #[arg(long, action = clap::ArgAction::SetTrue, value_parser = full_detail_if_set(), help_heading = "Reports")]
    pub tables: Detail,
    /// Write a report for a browser into this folder
    #[arg(long, value_name = "DIR", help_heading = "Reports")]
    pub html: Option<Utf8PathBuf>,
    /// Show that report in a browser; without --html it goes to target/ctxcov/html
    #[arg(long, help_heading = "Reports")]
    pub open: bool,
    /// Write the figures and every gap as JSON; any PATH may be `-`, for standard output
    #[arg(long, value_name = "PATH", help_heading = "Formats for other programs")]
    pub json: Option<Utf8PathBuf>,
    /// Write lines, functions and branches as LCOV
    #[arg(long, value_name = "PATH", help_heading = "Formats for other programs")]
    pub lcov: Option<Utf8PathBuf>,
    /// Write lines and branches as Cobertura XML
    #[arg(long, value_name = "PATH", help_heading = "Formats for other programs")]
    pub cobertura: Option<Utf8PathBuf>,
    /// Write the tests' results as JUnit XML
    #[arg(long, value_name = "PATH", help_heading = "Formats for other programs")]
    pub junit: Option<Utf8PathBuf>,
    /// Write the gaps as SARIF, for code scanning
    #[arg(long, value_name = "PATH", help_heading = "Formats for other programs")]
    pub sarif: Option<Utf8PathBuf>,
    /// Write a summary for a job or a pull request
    #[arg(long, value_name = "PATH", help_heading = "Formats for other programs")]
    pub markdown: Option<Utf8PathBuf>,
    /// Write the mutants as Stryker's mutation-testing report
    #[arg(long, value_name = "PATH", help_heading = "Formats for other programs")]
    pub stryker: Option<Utf8PathBuf>,
    /// Write each test's goals and kills, from an analysis, as lines of JSON
    #[arg(long, value_name = "PATH", help_heading = "Formats for other programs")]
    pub matrix: Option<Utf8PathBuf>,
    /// Print the gaps as GitHub annotations
    #[arg(long, help_heading = "Formats for other programs")]
    pub github_annotations: bool,
    /// Write a copy of the run, for `merge` or `report` elsewhere
    #[arg(long, value_name = "PATH", help_heading = "Formats for other programs")]
    pub save_run: Option<Utf8PathBuf>,

    /// Count only what this unified diff changed; `-` reads standard input
    #[arg(long, value_name = "FILE", conflicts_with = "since", help_heading = "Narrowing")]
    pub in_diff: Option<Utf8PathBuf>,
    /// Count only what has changed since the working tree parted from this git reference
    #[arg(long, value_name = "REF", help_heading = "Narrowing")]
    pub since: Option<String>,
    /// Leave out the goals in these files or folders
    #[arg(long, value_name = "GLOB", value_parser = gates::path_glob, help_heading = "Narrowing")]
    pub exclude_path: Vec<globset::Glob>,

    /// Exit with 3 if a criterion, or `mutation`, is below this, as in `state.dependent=90`
    #[arg(long, value_name = "NAME=PERCENT", help_heading = "Gates")]
    #[arg(value_parser = |text: &str| Gate::parse(Area::Whole, text))]
    fail_under: Vec<Gate>,
    /// The same for each package that matches, as in `'*:branch=80'`
    #[arg(long, value_name = "GLOB:NAME=PERCENT", help_heading = "Gates")]
    #[arg(value_parser = |text: &str| gate_in(Area::packages, text))]
    fail_under_package: Vec<Gate>,
    /// The same for the files that match, together, as in `src/parser:branch=95`
    #[arg(long, value_name = "GLOB:NAME=PERCENT", help_heading = "Gates")]
    #[arg(value_parser = |text: &str| gate_in(Area::paths, text))]
    fail_under_path: Vec<Gate>,
    /// Exit with 3 if `hunt` has a finding that no comment accepts
    #[arg(long, help_heading = "Gates")]
    pub fail_on_findings: bool,
    /// Exit with 3 if there is a gap that this file does not list
    #[arg(long, value_name = "FILE", help_heading = "Gates")]
    pub baseline: Option<Utf8PathBuf>,
    /// List today's gaps in this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["in_diff", "since"], help_heading = "Gates")]
    pub write_baseline: Option<Utf8PathBuf>,
    /// The criteria that the baseline is about [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Gates")]
    #[arg(value_parser = gates::criterion_named)]
    pub baseline_criteria: Vec<Criterion>,
}

/// Parses a flag that takes no value, such as `--all-gaps`.
pub fn full_detail_if_set() -> impl TypedValueParser<Value = Detail> {
    BoolValueParser::new().map(|is_set| if is_set { Detail::Full } else { Detail::Short })
}

/// Parses `GLOB:NAME=PERCENT`. `area_of` says whether the glob is of packages or of paths.
fn gate_in(area_of: fn(&str) -> Result<Area, String>, text: &str) -> Result<Gate, String> {
    let (pattern, gate) = text.rsplit_once(':').ok_or("write GLOB:NAME=PERCENT, such as `core:branch=80`")?;
    Gate::parse(area_of(pattern)?, gate)
}

impl ReportFlags {
    /// An error message if a flag asks for data that this kind of run lacks, as `--lcov` does after `mutate`.
    pub fn unsupported_by(&self, kind: Kind) -> Option<&'static str> {
        match kind {
            Kind::Coverage | Kind::Mutation | Kind::Hunt if self.matrix.is_some() || self.tables == Detail::Full => {
                Some("--matrix and --tables need the full kill matrix, which `cargo ctxcov analyze` makes")
            }
            Kind::Coverage | Kind::Hunt if self.stryker.is_some() => {
                Some("--stryker needs mutants, which `cargo ctxcov mutate` tries")
            }
            Kind::Mutation if self.lcov.is_some() || self.cobertura.is_some() => {
                Some("--lcov and --cobertura need coverage, which `cargo ctxcov` measures and `mutate` does not")
            }
            Kind::Coverage | Kind::Mutation | Kind::Analysis if self.fail_on_findings => {
                Some("--fail-on-findings needs findings, which `cargo ctxcov hunt` looks for")
            }
            _ => None,
        }
    }

    /// The gates of all three `--fail-under` flags.
    pub fn gates(&self) -> impl Iterator<Item = &Gate> {
        self.fail_under.iter().chain(&self.fail_under_package).chain(&self.fail_under_path)
    }
}
