//! Sets of tests, as the user's settings name them.

use super::Test;
use crate::exit::BadUsage;
use regex::Regex;

#[derive(Clone, Debug)]
pub enum TestFilter {
    Name(Regex),
    Package(Regex),
    /// The name of the target.
    Binary(Regex),
    /// Its label, such as `package::test`.
    BinaryId(Regex),
    Kind(Regex),
    Not(Box<TestFilter>),
    All(Vec<TestFilter>),
    Any(Vec<TestFilter>),
}

/// Matches a part of a name, as a filter of `cargo test` does, or with `*` in it the whole name.
pub fn name_pattern(pattern: &str) -> Result<Regex, BadUsage> {
    let parts = itertools::join(pattern.split('*').map(regex::escape), ".*");
    let expression = if pattern.contains('*') { format!("^{parts}$") } else { parts };
    Regex::new(&expression).map_err(|error| BadUsage(format!("cannot use `{pattern}` as a pattern: {error}")))
}

impl TestFilter {
    pub fn matches(&self, test: &Test) -> bool {
        match self {
            Self::Name(pattern) => pattern.is_match(&test.name),
            Self::Package(pattern) => pattern.is_match(&test.suite.package),
            Self::Binary(pattern) => pattern.is_match(&test.suite.name),
            Self::BinaryId(pattern) => pattern.is_match(&test.suite.label()),
            Self::Kind(pattern) => pattern.is_match(&test.suite.kind),
            Self::Not(filter) => !filter.matches(test),
            Self::All(filters) => filters.iter().all(|filter| filter.matches(test)),
            Self::Any(filters) => filters.iter().any(|filter| filter.matches(test)),
        }
    }
}
