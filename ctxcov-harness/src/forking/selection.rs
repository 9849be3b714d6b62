//! Finds the tests that a request names, without a look at all the others.

/// The `tests` that `arguments` name, in their own order. All tests if some argument is neither an option nor found.
///
/// rustc sorts the tests by name. libtest still applies the arguments, so too many tests only cost time.
pub fn named_in<'a, T>(arguments: &[String], tests: &'a [T], name_of: impl Fn(&T) -> &str) -> Vec<&'a T> {
    let names = arguments.iter().filter(|argument| !argument.starts_with('-'));
    let found = names.map(|name| tests.binary_search_by(|test| name_of(test).cmp(name)).ok());
    let Some(mut indices) = found.collect::<Option<Vec<_>>>() else { return tests.iter().collect() };
    indices.sort_unstable();
    indices.into_iter().map(|index| &tests[index]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_tests_are_kept_unless_a_name_is_not_found() {
        let select = |arguments: [&str; 3]| named_in(&arguments.map(String::from), &["a", "b", "c"], |test| test);
        assert_eq!(select(["--exact", "c", "a"]), [&"a", &"c"]);
        assert_eq!(select(["c", "-Z", "unstable-options"]), [&"a", &"b", &"c"]);
    }
}
