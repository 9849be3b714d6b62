//! Decides how the tests are run, from the flags, ctxcov.toml, the environment and nextest's configuration.

use crate::cli::MeasureFlags;
use crate::exit::BadUsage;
use crate::files::CacheUse;
use crate::process;
use crate::settings::nextest::Nextest;
use crate::settings::{Settings, or_setting};
use crate::testing::{self, HarnessArguments, Policy, TestFilter};

/// How many file descriptors ctxcov keeps for its own use. The rest are shared among the jobs.
const RESERVED_DESCRIPTORS: usize = 32;
const DESCRIPTORS_PER_JOB: usize = 7;
const MAX_SLEEPING_PER_JOB: usize = 31;
const IDLE_SERVERS_PER_JOB: usize = 16;

/// What the environment and the machine say about the number of jobs.
pub struct Host {
    /// The value of `RUST_TEST_THREADS`.
    test_threads: Option<String>,
    cores: usize,
    /// As `ulimit -n` gives it.
    max_open_files: usize,
}

impl Host {
    pub fn current() -> Self {
        Self {
            test_threads: std::env::var("RUST_TEST_THREADS").ok(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            max_open_files: process::os::max_open_files() as usize,
        }
    }

    fn max_jobs(&self) -> usize {
        let within_open_files = self.max_open_files.saturating_sub(RESERVED_DESCRIPTORS) / DESCRIPTORS_PER_JOB;
        within_open_files.clamp(1, testing::MAX_JOBS)
    }
}

/// A flag wins over ctxcov.toml, and ctxcov.toml over nextest's configuration.
pub fn resolve(flags: &MeasureFlags, settings: &Settings, nextest: Nextest, host: &Host) -> Result<Policy, BadUsage> {
    let arguments = HarnessArguments::parse(&[flags.test_name.as_slice(), &flags.harness].concat())?;

    let test_threads = host.test_threads.as_ref().and_then(|text| text.parse().ok()).filter(|threads| *threads > 0);
    let requested_jobs = flags.jobs.or(arguments.threads).or(settings.jobs).or(test_threads).or(nextest.jobs);

    let retries = match flags.retries.or(settings.retries) {
        Some(retries) => vec![(TestFilter::All(Vec::new()), retries)],
        None => nextest.retries,
    };
    let mut serial_groups = name_filters(or_setting(&flags.serial, &settings.serial))?;
    serial_groups.extend(nextest.serial_groups);
    let mut excluded = name_filters(or_setting(&flags.exclude_test, &settings.exclude_tests))?;
    excluded.extend(nextest.excluded);

    let jobs = requested_jobs.unwrap_or(host.cores).min(host.max_jobs());
    // Half of the spare descriptors go to processes that sleep. A number that the user gave is never exceeded.
    let spare_jobs = (host.max_jobs() - jobs) / 2;
    let max_sleeping = if requested_jobs.is_some() { 0 } else { spare_jobs.min(MAX_SLEEPING_PER_JOB * jobs) };
    Ok(Policy {
        max_evaluations: 0,
        jobs,
        max_sleeping,
        max_idle_servers: (spare_jobs * DESCRIPTORS_PER_JOB).min(IDLE_SERVERS_PER_JOB * jobs + max_sleeping),
        finds_side_effects: false,
        cache_use: if flags.fresh { CacheUse::Ignore } else { CacheUse::Reuse },
        retries,
        serial_groups,
        excluded,
        time_limit: flags.test_timeout.or(settings.test_timeout),
        arguments,
        guides_exploration: false,
    })
}

fn name_filters(patterns: &[String]) -> Result<Vec<TestFilter>, BadUsage> {
    patterns.iter().map(|pattern| testing::name_pattern(pattern).map(TestFilter::Name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::tests::coverage_arguments;
    use crate::commands::test_data;

    fn host(test_threads: Option<&str>, max_open_files: usize) -> Host {
        Host { test_threads: test_threads.map(str::to_owned), cores: 6, max_open_files }
    }

    #[test]
    fn the_number_of_jobs_comes_from_the_first_source_that_has_one() {
        // The flags, ctxcov.toml, RUST_TEST_THREADS, nextest, and the number that wins.
        for (flags, setting, variable, of_nextest, expected) in [
            ("-j 1 -- --test-threads 2", Some(3), Some("4"), Some(5), 1),
            ("-- --test-threads 2", Some(3), Some("4"), Some(5), 2),
            ("", Some(3), Some("4"), Some(5), 3),
            ("", None, Some("4"), Some(5), 4),
            ("", None, Some("0"), Some(5), 5),
            ("", None, Some("many"), None, 6),
        ] {
            let flags = coverage_arguments(flags).measuring;
            let settings = Settings { jobs: setting, ..Settings::default() };
            let nextest = Nextest { jobs: of_nextest, ..Nextest::default() };
            assert_eq!(resolve(&flags, &settings, nextest, &host(variable, 1024)).unwrap().jobs, expected);
        }
    }

    #[test]
    fn a_low_limit_on_open_files_caps_the_jobs() {
        let flags = coverage_arguments("-j 100").measuring;
        for (max_open_files, expected) in [(10, 1), (52, 2), (53, 3), (usize::MAX, 100)] {
            let policy = resolve(&flags, &Settings::default(), Nextest::default(), &host(None, max_open_files));
            assert_eq!(policy.unwrap().jobs, expected);
        }
    }

    #[test]
    fn a_flag_replaces_the_setting_and_adds_to_the_exclusions_of_nextest() {
        let flags = coverage_arguments("--exclude-test flag --retries 1").measuring;
        let settings = Settings { exclude_tests: vec!["setting".into()], retries: Some(2), ..Settings::default() };
        let nextest = Nextest { excluded: name_filters(&["nextest".into()]).unwrap().pop(), ..Nextest::default() };
        let policy = resolve(&flags, &settings, nextest, &Host::current()).unwrap();

        let is_excluded = |name| policy.excluded.iter().any(|filter| filter.matches(&test_data::test(name)));
        assert_eq!(["flag", "setting", "nextest"].map(is_excluded), [true, false, true]);
        assert!(matches!(policy.retries[..], [(_, 1)]));
    }
}
