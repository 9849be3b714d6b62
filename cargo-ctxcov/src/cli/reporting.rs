//! Flags about reports and gates.

use crate::gates::{Area, Gate};
use camino::Utf8PathBuf;

#[derive(clap::Args, Default)]
pub struct Reporting {
    /// Show every criterion, gap and note, not one screen of them
    #[arg(long, help_heading = "Reports")]
    pub all_gaps: bool,
    /// Write the figures and every gap as JSON
    #[arg(long, value_name = "PATH", help_heading = "Reports")]
    pub json: Option<Utf8PathBuf>,
    /// Write lines, functions and branches as LCOV
    #[arg(long, value_name = "PATH", help_heading = "Reports")]
    pub lcov: Option<Utf8PathBuf>,

    /// Exit with 3 if a criterion is below this, as in `state.function=90`
    #[arg(long, value_name = "NAME=PERCENT", value_parser = |text: &str| Gate::parse(Area::Whole, text), help_heading = "Gates")]
    pub fail_under: Vec<Gate>,
}
