//! Retries, test groups, the number of threads and the default filter from `.config/nextest.toml`.

use super::document::{Document, Entry};
use super::filterset;
use crate::exit::BadUsage;
use crate::testing::TestFilter;
use camino::Utf8Path;
use std::collections::BTreeMap;

const FILE_NAME: &str = ".config/nextest.toml";

#[derive(Debug, Default)]
pub struct Nextest {
    /// The first filter that matches a test decides.
    pub retries: Vec<(TestFilter, u32)>,
    pub serial_groups: Vec<TestFilter>,
    pub excluded: Option<TestFilter>,
    pub jobs: Option<usize>,
    /// What cannot be honoured, each with its place.
    pub passed_over: Vec<String>,
}

/// The file is another tool's, so nothing in it is an error here.
pub fn load(root: &Utf8Path) -> Nextest {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let profile = variable("NEXTEST_PROFILE").unwrap_or_else(|| "default".to_owned());
    let read = super::read(&root.join(FILE_NAME)).and_then(|text| parse(&text.unwrap_or_default(), &profile));
    let mut nextest = read.unwrap_or_else(|BadUsage(reason)| Nextest {
        passed_over: vec![format!("{reason}; the file is not used")],
        ..Nextest::default()
    });
    if let Some(text) = variable("NEXTEST_TEST_THREADS") {
        nextest.jobs = threads(&text);
        nextest
            .passed_over
            .extend(nextest.jobs.is_none().then(|| format!("NEXTEST_TEST_THREADS is not used: {NO_THREADS}")));
    }
    match variable("NEXTEST_RETRIES").map(|text| text.parse()) {
        Some(Ok(count)) => nextest.retries = vec![(TestFilter::All(Vec::new()), count)],
        Some(Err(_)) => nextest.passed_over.push("NEXTEST_RETRIES is not used: it is no whole number".to_owned()),
        None => {}
    }
    nextest
}

const NO_THREADS: &str = "it is neither `num-cpus` nor a whole number other than 0";

/// A negative number counts down from the number of cores.
fn threads(text: &str) -> Option<usize> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    match text.parse::<isize>() {
        Ok(fewer @ ..0) => Some(cores.saturating_add_signed(fewer).max(1)),
        Ok(0) => None,
        Ok(count) => Some(count.unsigned_abs()),
        Err(_) => (text == "num-cpus").then_some(cores),
    }
}

pub(super) fn parse(text: &str, profile: &str) -> Result<Nextest, BadUsage> {
    let document = Document::parse(text, FILE_NAME)?;
    let named = |name: &str| document.get("profile")?.get(name);
    let inherited =
        std::iter::successors(named(profile), |profile| named(profile.get("inherits")?.string().ok()?)).take(20);
    let mut profiles: Vec<_> = inherited.filter(|profile| profile.key != "default").collect();
    profiles.extend(named("default"));
    let setting = |key| profiles.iter().find_map(|profile| profile.get(key));

    let (mut nextest, mut groups) = (Nextest::default(), BTreeMap::<_, Vec<_>>::new());
    if named(profile).is_none() && !["default", "default-miri"].contains(&profile) {
        nextest
            .passed_over
            .push(format!("{FILE_NAME} has no profile `{profile}`, which NEXTEST_PROFILE names; `default` is used"));
    }
    if let Some(entry) = setting("test-threads") {
        let count = entry.string().ok().map_or_else(|| entry.number("", threads).ok(), threads);
        nextest.jobs =
            count.or_else(|| nextest.pass_over(&entry, &format!("`test-threads` is not used: {NO_THREADS}")));
    }
    let overrides = profiles.iter().filter_map(|profile| profile.get("overrides")?.items()).flatten();
    for entry in overrides {
        nextest.pass_over_others(&entry);
        let [retries, group, default_filter] = ["retries", "test-group", "default-filter"].map(|key| entry.get(key));
        let filter = match (entry.get("platform"), entry.get("filter")) {
            _ if retries.or(group).or(default_filter).is_none() => None,
            (Some(platform), _) => {
                nextest.pass_over(&platform, "this override is not used: ctxcov does not read `platform`")
            }
            (None, filter) => filter.and_then(|filter| nextest.filter(&filter)),
        };
        let Some(filter) = filter else { continue };
        let count = retries.and_then(|retries| nextest.retries_in(&retries));
        nextest.retries.extend(count.map(|count| (filter.clone(), count)));
        if let Some(name) = group.and_then(|group| group.string().ok()).filter(|name| *name != "@global") {
            groups.entry(name).or_default().push(filter);
        }
    }
    let count = setting("retries").and_then(|retries| nextest.retries_in(&retries));
    nextest.retries.extend(count.map(|count| (TestFilter::All(Vec::new()), count)));
    for (name, filters) in groups {
        let limit = document.get("test-groups").and_then(|groups| groups.get(name)?.get("max-threads"));
        if let Some(limit) = limit.filter(|limit| limit.number("", |text| (text == "1").then_some(())).is_err()) {
            nextest.pass_over::<()>(&limit, &format!("the tests of the group `{name}` run one at a time, not several"));
        }
        nextest.serial_groups.push(TestFilter::Any(filters));
    }
    // nextest runs no doctests, so its filter is not about them.
    let is_doctest = TestFilter::Kind(regex::Regex::new("^doc$").expect("the pattern is valid"));
    let included = setting("default-filter").and_then(|filter| nextest.filter(&filter));
    nextest.excluded = included.map(|included| TestFilter::Not(Box::new(TestFilter::Any(vec![included, is_doctest]))));
    profiles.iter().for_each(|profile| nextest.pass_over_others(profile));
    Ok(nextest)
}

impl Nextest {
    fn pass_over<T>(&mut self, entry: &Entry, reason: &str) -> Option<T> {
        self.passed_over.push(entry.complaint(reason).0);
        None
    }

    /// Names the settings that change how tests run, and that have no like here.
    fn pass_over_others(&mut self, table: &Entry) {
        let others = [
            (table.get("threads-required"), "`threads-required` is not used; --serial keeps tests apart"),
            (table.get("scripts"), "setup and wrapper scripts are not run"),
            (table.get("run-extra-args"), "`run-extra-args` is not used; give them after `--`"),
            (
                table.get("slow-timeout").and_then(|timeout| timeout.get("terminate-after")),
                "`terminate-after` is not used; --test-timeout sets a limit",
            ),
        ];
        self.passed_over.extend(others.iter().filter_map(|(entry, reason)| Some(entry.as_ref()?.complaint(reason).0)));
    }

    fn filter(&mut self, entry: &Entry) -> Option<TestFilter> {
        let parsed = entry.string().map_err(|_| "it is no string".to_owned()).and_then(filterset::parse);
        parsed.map_or_else(|reason| self.pass_over(entry, &format!("this filter is not used: {reason}")), Some)
    }

    fn retries_in(&mut self, entry: &Entry) -> Option<u32> {
        if let Some(delay) = entry.get("delay") {
            self.pass_over::<()>(&delay, "retries follow at once, with no `delay`");
        }
        let count = entry.get("count").unwrap_or(*entry).number("", |text| text.parse().ok());
        count.ok().or_else(|| self.pass_over(entry, "`retries` is not used: it has no count"))
    }
}
