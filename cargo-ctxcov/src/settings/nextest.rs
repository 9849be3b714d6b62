//! Reads retries, test groups, the number of threads and the default filter from `.config/nextest.toml`.

use super::document::{Document, Entry, read_or_empty};
use super::filterset;
use crate::exit::BadUsage;
use crate::testing::TestFilter;
use camino::Utf8Path;
use std::collections::BTreeMap;

const FILE_NAME: &str = ".config/nextest.toml";
/// The profiles that nextest has even if the file does not define them.
const BUILT_IN_PROFILES: [&str; 2] = ["default", "default-miri"];
/// Stops a cycle of `inherits`.
const MAX_INHERITANCE_DEPTH: usize = 20;
const INVALID_THREAD_COUNT: &str = "it is neither `num-cpus` nor a whole number other than 0";
const ALL_TESTS: TestFilter = TestFilter::All(Vec::new());

#[derive(Debug, Default)]
pub struct Nextest {
    /// How often to retry the tests that each filter matches. The first filter that matches a test decides.
    pub retries: Vec<(TestFilter, u32)>,
    /// Each filter is a group, whose tests run one at a time.
    pub serial_groups: Vec<TestFilter>,
    /// The tests that `default-filter` leaves out.
    pub excluded: Option<TestFilter>,
    pub jobs: Option<usize>,
    /// A warning for each setting that ctxcov does not use.
    pub warnings: Vec<String>,
}

/// The filters that put tests in each group, by the group's name.
type Groups<'a> = BTreeMap<&'a str, Vec<TestFilter>>;

/// The file belongs to another tool, so a problem with it is a warning and never an error.
pub fn load(root: &Utf8Path) -> Nextest {
    load_with_environment(root, |name| std::env::var(name).ok())
}

fn load_with_environment(root: &Utf8Path, environment: impl Fn(&str) -> Option<String>) -> Nextest {
    let variable = |name| environment(name).filter(|value| !value.is_empty());
    let profile = variable("NEXTEST_PROFILE").unwrap_or_else(|| "default".to_owned());
    let parsed = read_or_empty(&root.join(FILE_NAME)).and_then(|text| parse(&text, &profile));
    let mut nextest = parsed.unwrap_or_else(|BadUsage(reason)| Nextest {
        warnings: vec![format!("{reason}; the file is not used")],
        ..Nextest::default()
    });
    if let Some(text) = variable("NEXTEST_TEST_THREADS") {
        match parse_thread_count(&text) {
            Some(count) => nextest.jobs = Some(count),
            None => nextest.warnings.push(format!("NEXTEST_TEST_THREADS is not used: {INVALID_THREAD_COUNT}")),
        }
    }
    if let Some(text) = variable("NEXTEST_RETRIES") {
        match text.parse() {
            Ok(count) => nextest.retries = vec![(ALL_TESTS, count)],
            Err(_) => nextest.warnings.push("NEXTEST_RETRIES is not used: it is no whole number".to_owned()),
        }
    }
    nextest
}

/// A negative number is subtracted from the number of cores.
fn parse_thread_count(text: &str) -> Option<usize> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    match text.parse::<isize>() {
        Ok(negative @ ..0) => Some(cores.saturating_add_signed(negative).max(1)),
        Ok(0) => None,
        Ok(count) => Some(count.unsigned_abs()),
        Err(_) => (text == "num-cpus").then_some(cores),
    }
}

fn parse(text: &str, profile_name: &str) -> Result<Nextest, BadUsage> {
    let document = Document::parse(text, FILE_NAME)?;
    let profiles = applicable_profiles(&document, profile_name);
    let setting = |key| profiles.iter().find_map(|profile| profile.get(key));
    let mut nextest = Nextest::default();

    if find_profile(&document, profile_name).is_none() && !BUILT_IN_PROFILES.contains(&profile_name) {
        let warning =
            format!("{FILE_NAME} has no profile `{profile_name}`, which NEXTEST_PROFILE names; `default` is used");
        nextest.warnings.push(warning);
    }
    if let Some(test_threads) = setting("test-threads") {
        nextest.read_test_threads(&test_threads);
    }
    let mut groups = Groups::new();
    let overrides = profiles.iter().filter_map(|profile| profile.get("overrides")?.items()).flatten();
    for table in overrides {
        nextest.read_override(&table, &mut groups);
    }
    // The first matching filter wins, so the profile's own `retries` is added after the overrides.
    if let Some(retries) = setting("retries") {
        nextest.read_retries(&retries, ALL_TESTS);
    }
    for (name, filters) in groups {
        nextest.add_serial_group(&document, name, filters);
    }
    if let Some(default_filter) = setting("default-filter") {
        nextest.read_default_filter(&default_filter);
    }
    for profile in &profiles {
        nextest.warn_of_unsupported_keys(profile);
    }
    Ok(nextest)
}

fn find_profile<'a>(document: &'a Document, name: &str) -> Option<Entry<'a>> {
    document.get("profile")?.get(name)
}

/// The named profile, then the profiles that it inherits from, then `default`. The first profile that sets a key wins.
fn applicable_profiles<'a>(document: &'a Document, name: &str) -> Vec<Entry<'a>> {
    let parent = |profile: &Entry| find_profile(document, profile.get("inherits")?.string().ok()?);
    let chain = std::iter::successors(find_profile(document, name), parent).take(MAX_INHERITANCE_DEPTH);
    let mut profiles: Vec<_> = chain.filter(|profile| profile.key != "default").collect();
    profiles.extend(find_profile(document, "default"));
    profiles
}

impl Nextest {
    fn warn(&mut self, entry: &Entry, message: &str) {
        self.warnings.push(entry.with_location(message));
    }

    /// Warns of the keys in a profile or an override that change how tests run, and that ctxcov cannot follow.
    fn warn_of_unsupported_keys(&mut self, table: &Entry) {
        let terminate_after = table.get("slow-timeout").and_then(|timeout| timeout.get("terminate-after"));
        let unsupported = [
            (table.get("threads-required"), "`threads-required` is not used; --serial keeps tests apart"),
            (table.get("scripts"), "setup and wrapper scripts are not run"),
            (table.get("run-extra-args"), "`run-extra-args` is not used; give them after `--`"),
            (terminate_after, "`terminate-after` is not used; --test-timeout sets a limit"),
        ];
        for (entry, message) in unsupported {
            if let Some(entry) = entry {
                self.warn(&entry, message);
            }
        }
    }

    fn read_test_threads(&mut self, entry: &Entry) {
        let text = entry.string().ok().or(entry.number_text());
        self.jobs = text.and_then(parse_thread_count);
        if self.jobs.is_none() {
            self.warn(entry, &format!("`test-threads` is not used: {INVALID_THREAD_COUNT}"));
        }
    }

    /// Reads one `[[profile.NAME.overrides]]`.
    fn read_override<'a>(&mut self, table: &Entry<'a>, groups: &mut Groups<'a>) {
        self.warn_of_unsupported_keys(table);
        let is_relevant = ["retries", "test-group", "default-filter"].iter().any(|key| table.get(key).is_some());
        if !is_relevant {
            return;
        }
        if let Some(platform) = table.get("platform") {
            self.warn(&platform, "this override is not used: ctxcov does not read `platform`");
            return;
        }
        let Some(filter) = table.get("filter").and_then(|filter| self.parse_filter(&filter)) else { return };
        if let Some(retries) = table.get("retries") {
            self.read_retries(&retries, filter.clone());
        }
        let group = table.get("test-group").and_then(|group| group.string().ok());
        // `@global` is nextest's name for being in no group.
        if let Some(name) = group.filter(|name| *name != "@global") {
            groups.entry(name).or_default().push(filter);
        }
    }

    /// Reads `retries = 3` or `retries = { count = 3, ... }`, for the tests that `filter` matches.
    fn read_retries(&mut self, entry: &Entry, filter: TestFilter) {
        if let Some(delay) = entry.get("delay") {
            self.warn(&delay, "retries follow at once, with no `delay`");
        }
        let count = entry.get("count").unwrap_or(*entry);
        match count.number_text().and_then(|text| text.parse().ok()) {
            Some(count) => self.retries.push((filter, count)),
            None => self.warn(entry, "`retries` is not used: it has no count"),
        }
    }

    fn add_serial_group(&mut self, document: &Document, name: &str, filters: Vec<TestFilter>) {
        let max_threads = document.get("test-groups").and_then(|groups| groups.get(name)?.get("max-threads"));
        if let Some(max_threads) = max_threads.filter(|entry| entry.number_text() != Some("1")) {
            self.warn(&max_threads, &format!("the tests of the group `{name}` run one at a time, not several"));
        }
        self.serial_groups.push(TestFilter::Any(filters));
    }

    fn read_default_filter(&mut self, entry: &Entry) {
        let Some(included) = self.parse_filter(entry) else { return };
        // nextest runs no doctests, so the filter was not written with them in mind and must not exclude them.
        let doctests = TestFilter::Kind(regex::Regex::new("^doc$").expect("the pattern is valid"));
        let kept = TestFilter::Any(vec![included, doctests]);
        self.excluded = Some(TestFilter::Not(Box::new(kept)));
    }

    /// Gives `None`, after a warning, if ctxcov cannot use the filter.
    fn parse_filter(&mut self, entry: &Entry) -> Option<TestFilter> {
        let text = entry.string().map_err(|_| "it is no string".to_owned());
        let parsed = text.and_then(filterset::parse);
        if let Err(reason) = &parsed {
            self.warn(entry, &format!("this filter is not used: {reason}"));
        }
        parsed.ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;
    use crate::settings::tests::matched_tests;
    use itertools::Itertools;

    fn retry_counts(nextest: &Nextest) -> Vec<u32> {
        nextest.retries.iter().map(|(_, count)| *count).collect_vec()
    }

    fn load_text(text: &str, variables: &[(&str, &str)]) -> Nextest {
        let folder = Folder::with(&[(FILE_NAME, text)]);
        let variables = BTreeMap::from_iter(variables.iter().copied());
        load_with_environment(folder.path(), |name| variables.get(name).map(ToString::to_string))
    }

    #[test]
    fn a_profile_adds_to_the_default_one() {
        let text = "
            [test-groups]
            database = { max-threads = 1 }
            [profile.default]
            retries = 1
            default-filter = 'package(core)'
            [[profile.default.overrides]]
            filter = 'test(db)'
            test-group = 'database'
            [profile.ci]
            retries = { backoff = 'fixed', count = 3, delay = '1s' }
            [[profile.ci.overrides]]
            filter = 'deps(core)'
            retries = 9";
        let nextest = parse(text, "ci").unwrap();
        assert_eq!(retry_counts(&nextest), [3]);
        assert_eq!(matched_tests(&nextest.serial_groups[0]), "db::reads db::writes");
        assert_eq!(matched_tests(&nextest.excluded.unwrap()), "starts");
        assert_eq!(
            nextest.warnings,
            [
                ".config/nextest.toml:13: this filter is not used: ctxcov does not know `deps()`",
                ".config/nextest.toml:11: retries follow at once, with no `delay`"
            ]
        );
    }

    #[test]
    fn each_setting_that_cannot_be_followed_is_warned_of() {
        let text = "test-groups.wide.max-threads = 4
            [profile.default]
            slow-timeout.terminate-after = 2
            retries = 'often'
            overrides = [
                { platform = 'cfg(unix)', retries = 1 },
                { platform = 'cfg(unix)', priority = 1 },
                { filter = 'all()', test-group = 'wide', threads-required = 2 },
                { filter = 'all()', test-group = '@global' },
            ]";
        let nextest = parse(text, "default").unwrap();
        assert_eq!(nextest.serial_groups.len(), 1);
        insta::assert_snapshot!(nextest.warnings.join("\n"), @"
        .config/nextest.toml:6: this override is not used: ctxcov does not read `platform`
        .config/nextest.toml:8: `threads-required` is not used; --serial keeps tests apart
        .config/nextest.toml:4: `retries` is not used: it has no count
        .config/nextest.toml:1: the tests of the group `wide` run one at a time, not several
        .config/nextest.toml:3: `terminate-after` is not used; --test-timeout sets a limit
        ");
    }

    #[test]
    fn threads_are_inherited_and_a_missing_profile_is_warned_of() {
        let text = "[profile]
            default.test-threads = 3
            few.test-threads = -10000
            odd.test-threads = 'many'
            child.inherits = 'few'
            cycle.inherits = 'cycle'";
        let with_profile = |name| parse(text, name).unwrap();
        let jobs = ["default", "few", "odd", "child", "cycle"].map(|name| with_profile(name).jobs);
        assert_eq!(jobs, [Some(3), Some(1), None, Some(1), Some(3)]);
        assert!(with_profile("odd").warnings[0].starts_with(".config/nextest.toml:4: `test-threads`"));
        assert!(with_profile("ci").warnings[0].contains("has no profile `ci`"));
    }

    #[test]
    fn variables_win_over_the_file_unless_they_are_empty() {
        let text = "profile.ci = { test-threads = 3, retries = 1 }";
        let variables = [("NEXTEST_PROFILE", "ci"), ("NEXTEST_TEST_THREADS", ""), ("NEXTEST_RETRIES", "7")];
        let nextest = load_text(text, &variables);
        assert_eq!(nextest.jobs, Some(3));
        assert_eq!(retry_counts(&nextest), [7]);
    }

    #[test]
    fn a_broken_file_or_variable_is_only_a_warning() {
        let nextest = load_text("[", &[("NEXTEST_TEST_THREADS", "0"), ("NEXTEST_RETRIES", "-1")]);
        let [file, threads, retries] = nextest.warnings.as_slice() else { panic!("{nextest:?}") };
        assert!(file.ends_with("; the file is not used"));
        assert!(threads.starts_with("NEXTEST_TEST_THREADS is not used"));
        assert!(retries.starts_with("NEXTEST_RETRIES is not used"));
        assert_eq!(load_text("profile.default.test-threads = 3", &[("NEXTEST_TEST_THREADS", "0")]).jobs, Some(3));
    }
}
