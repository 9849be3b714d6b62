//! Flags about what is recorded, and how the tests are run.

use std::time::Duration;

#[derive(clap::Args, Default)]
pub struct MeasureFlags {
    /// Take every enum's variants as its states
    #[arg(long, help_heading = "What to measure")]
    pub auto_states: bool,
    /// Give states to structs with an enum field that a method assigns, or with `is_empty` and `is_full`
    #[arg(long, help_heading = "What to measure")]
    pub infer_states: bool,

    /// Make goals of the threads, contexts and generic instances that were only seen
    #[arg(long, help_heading = "What to measure")]
    pub count_seen: bool,
    /// Also measure expressions, and where closures and enum values flow
    #[arg(long, help_heading = "What to measure")]
    pub dataflow: bool,
    /// Also measure MC/DC: whether each operand of `&&` and `||` is shown to decide the outcome
    #[arg(long, help_heading = "What to measure")]
    pub mcdc: bool,

    /// Compile the workspace with `--cfg coverage`, as cargo-llvm-cov does
    #[arg(long, help_heading = "Building")]
    pub cfg_coverage: bool,
    // No flag sets this: `analyze` does, to compare criteria with the number of assertions.
    #[arg(skip)]
    pub count_assertions: bool,

    /// Number of test processes at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = crate::settings::jobs, help_heading = "Running tests")]
    pub jobs: Option<usize>,
    /// Run a failing test again, up to this many times
    #[arg(long, value_name = "N", help_heading = "Running tests")]
    pub retries: Option<u32>,
    /// Run the tests that match one at a time; each use makes a group of its own
    #[arg(long, value_name = "PATTERN", help_heading = "Running tests")]
    pub serial: Vec<String>,
    /// Stop a test, and count it as failed, after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Running tests")]
    pub test_timeout: Option<Duration>,
    /// Leave out the tests that match: a part of the name, or all of it with `*`
    #[arg(long, value_name = "PATTERN", help_heading = "Running tests")]
    pub exclude_test: Vec<String>,
    /// Go on without the tests that fail
    #[arg(long, help_heading = "Running tests")]
    pub skip_failing: bool,
    /// Run only the tests that the edits since the last run can affect, and keep the hits of the others
    #[arg(long, conflicts_with = "fresh", help_heading = "Running tests")]
    pub reuse: bool,
    /// Forget what earlier runs learnt, and reuse no verdict
    #[arg(long, help_heading = "Running tests")]
    pub fresh: bool,

    /// Run only the tests whose names contain this
    #[arg(value_name = "TESTNAME")]
    pub test_name: Option<String>,
    /// Filters and options for the test harness
    #[arg(last = true, value_name = "ARGS")]
    pub harness: Vec<String>,
}

/// Parses the value of a flag that takes SECONDS.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    crate::settings::seconds(text).ok_or("write a number of seconds above 0")
}
