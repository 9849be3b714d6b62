//! Asks each test binary which tests it has.

use super::arguments::HarnessArguments;
use super::model::{Method, Outcome, Suite, Test};
use crate::build::TestBinary;
use crate::exit::BadUsage;
use crate::process::{self, fork_server::messages};
use anyhow::{Result, bail};
use rayon::prelude::*;
use std::collections::HashSet;
use std::sync::Arc;

/// The tests that `arguments` select. Those of one binary are next to each other.
pub fn list(binaries: &[TestBinary], arguments: &HarnessArguments) -> Result<Vec<Test>> {
    let lists: Vec<_> = binaries.par_iter().map(|binary| tests_of(binary, arguments)).collect::<Result<_>>()?;
    Ok(lists.into_iter().flatten().collect())
}

fn tests_of(binary: &TestBinary, arguments: &HarnessArguments) -> Result<Vec<Test>> {
    let can_ask = binary.has_libtest || mentions_listing(binary)?;
    let selection: Vec<_> = arguments.for_libtest().map(String::as_str).collect();
    let listing = if can_ask { listing(binary, &selection)? } else { None };
    let suite = Arc::new(Suite {
        package: binary.package.clone(),
        kind: binary.kind.clone(),
        name: binary.name.clone(),
        runner: binary.runner.clone(),
        links_runtime: binary.links_runtime,
        // A runner must start each test itself.
        can_fork: binary.runner.is_empty() && listing.as_ref().is_some_and(|listing| listing.can_serve),
    });
    let launch = Arc::new(binary.launch.clone());
    let Some(Listing { names, .. }) = listing else {
        return Ok(vec![Test { name: binary.name.clone(), suite, method: Method::WholeBinary(launch) }]);
    };

    // Only libtest is asked for its ignored tests, since a custom harness may list every test as ignored.
    // With a custom harness, running a test shows whether it is ignored.
    let mut ignored = HashSet::new();
    if binary.has_libtest && arguments.ignored.is_none() && !names.is_empty() {
        ignored.extend(test_names(binary, &["--ignored"])?);
    }
    let tests = names.into_iter().map(|name| {
        let method = if ignored.contains(&name) {
            Method::Settled { outcome: Outcome::Ignored, output: String::new() }
        } else {
            Method::ByName(launch.clone())
        };
        Test { name, suite: suite.clone(), method }
    });
    Ok(tests.collect())
}

/// Whether a custom harness seems to know `--list`. A plain `main` would ignore the flag, and run its tests instead.
fn mentions_listing(binary: &TestBinary) -> Result<bool> {
    let program = std::fs::read(&binary.launch.program)?;
    Ok(["--list", "terse"].iter().any(|word| memchr::memmem::find(&program, word.as_bytes()).is_some()))
}

struct Listing {
    names: Vec<String>,
    /// Whether the binary says that it can be a fork server.
    can_serve: bool,
}

/// The names that a binary with libtest lists when given `arguments`.
pub(super) fn test_names(binary: &TestBinary, arguments: &[&str]) -> Result<Vec<String>> {
    Ok(listing(binary, arguments)?.map(|listing| listing.names).unwrap_or_default())
}

/// `None` if a custom harness does not answer as libtest does.
fn listing(binary: &TestBinary, arguments: &[&str]) -> Result<Option<Listing>> {
    let mut command = binary.launch.clone().through(&binary.runner).command();
    command.args(["--list", "--format", "terse"]).args(arguments).env(messages::ASK_VARIABLE, "1");
    let finished = process::run(&mut command, |_| {})?;
    let listing = Listing {
        names: finished.stdout.lines().filter_map(listed_name).map(str::to_owned).collect(),
        can_serve: finished.stdout.starts_with(messages::CAN_SERVE),
    };
    if !binary.has_libtest {
        return Ok((finished.status.success() && !listing.names.is_empty()).then_some(listing));
    }
    if finished.status.success() {
        return Ok(Some(listing));
    }
    if !arguments.is_empty() && finished.stderr.starts_with("error: ") {
        let error_text = finished.stderr.trim().trim_start_matches("error: ");
        return Err(BadUsage(format!("libtest refuses what comes after `--`: {error_text}")).into());
    }
    bail!("`{}` ended with {}:\n{}", process::command_line(&command), finished.status, finished.stderr.trim_end())
}

fn listed_name(line: &str) -> Option<&str> {
    line.strip_suffix(": test").or_else(|| line.strip_suffix(": benchmark"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures;

    const HARNESS: &str = r#"[ "$4" = --ignored ] || printf 'a: test\nb: benchmark\nnoise\n'; echo 'c: test'"#;

    /// Each test's name and method, or the error.
    fn listed(binary: TestBinary, arguments: &[&str]) -> String {
        let arguments: Vec<_> = arguments.iter().map(|argument| argument.to_string()).collect();
        let describe = |test: &Test| match test.method {
            Method::Settled { outcome, .. } => format!("{} ({outcome:?})", test.name),
            Method::WholeBinary(_) => format!("{} (whole)", test.name),
            _ => test.name.clone(),
        };
        match list(&[binary], &HarnessArguments::parse(&arguments).unwrap()) {
            Ok(tests) => itertools::join(tests.iter().map(describe), ", "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn ignored_tests_are_settled_unless_they_are_asked_for() {
        assert_eq!(listed(fixtures::binary(HARNESS), &[]), "a, b, c (Ignored)");
        assert_eq!(listed(fixtures::binary(HARNESS), &["--include-ignored"]), "a, b, c");
    }

    #[test]
    fn a_custom_harness_is_one_test_unless_it_lists_its_own() {
        let custom = |script: &str| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, script).unwrap();
            let launch = fixtures::launch(file.path().to_str().unwrap());
            listed(TestBinary { has_libtest: false, launch, runner: vec!["sh".into()], ..fixtures::binary("") }, &[])
        };
        assert_eq!(custom(&format!("{HARNESS} # --list")), "a, b, c");
        assert_eq!(custom(HARNESS), "binary (whole)");
        assert_eq!(custom("true # --list"), "binary (whole)");
    }

    #[test]
    fn a_refused_argument_is_told_from_a_broken_binary() {
        let refusing = fixtures::binary("echo 'error: no such option' >&2; exit 101");
        assert_eq!(listed(refusing, &["--odd"]), "libtest refuses what comes after `--`: no such option");
        let broken = listed(fixtures::binary("exit 2"), &["--odd"]);
        assert_eq!(broken, "`sh -c 'exit 2' sh --list --format terse --odd` ended with exit status: 2:\n");
    }
}
