//! Sets of tests, as the user's settings name them.

use super::model::Test;
use crate::exit::BadUsage;
use regex::Regex;

#[derive(Clone, Debug)]
pub enum TestFilter {
    Name(Regex),
    Package(Regex),
    /// Matches the name of the cargo target.
    Binary(Regex),
    /// Matches the suite's label, such as `package::test`.
    BinaryId(Regex),
    /// Matches the kind of the cargo target, such as `lib`.
    Kind(Regex),
    Not(Box<TestFilter>),
    All(Vec<TestFilter>),
    Any(Vec<TestFilter>),
}

/// Compiles a pattern for test names. Without `*`, it matches any part of a name, as a filter of `cargo test` does.
/// With `*`, it must match the whole name.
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

#[cfg(test)]
mod tests {
    use super::TestFilter::*;
    use super::*;
    use crate::testing::fixtures;

    #[test]
    fn a_pattern_matches_a_part_of_a_name_unless_it_has_a_star() {
        let table = [("b::c", true), ("a*", true), ("*b*", true), ("b*", false), ("a.:b", false)];
        for (pattern, expected) in table {
            assert_eq!(name_pattern(pattern).unwrap().is_match("a::b::c"), expected, "{pattern}");
        }
    }

    #[test]
    fn each_filter_reads_its_own_part_of_a_test() {
        let tests = fixtures::tests_in("api", &["parses"]);
        let exactly = |text: &str| Regex::new(&format!("^{text}$")).unwrap();
        let matching = || Name(exactly("parses"));
        let other = || Name(exactly("api"));
        let table = [
            (matching(), true),
            (other(), false),
            (Package(exactly("package")), true),
            (Binary(exactly("api")), true),
            (BinaryId(exactly("package::api")), true),
            (Kind(exactly("test")), true),
            (Not(Box::new(matching())), false),
            (All(vec![matching(), other()]), false),
            (Any(vec![matching(), other()]), true),
        ];
        for (filter, expected) in table {
            assert_eq!(filter.matches(&tests[0]), expected, "{filter:?}");
        }
    }
}
