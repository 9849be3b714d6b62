//! Runs some tests of one binary in one process, and reads from libtest's output which of them failed.

use super::decision::{Cause, Failure};
use crate::process::Launch;
use crate::testing::{Attempt, Bounds, Ending, HarnessArguments, Method, ONE_THREAD, Outcome, Scheduling, Test};
use anyhow::Result;
use itertools::Itertools;

/// A test of a batch.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    /// The test's index in the run.
    pub index: usize,
    pub test: &'a Test,
}

#[derive(Debug, PartialEq)]
pub enum BatchResult {
    Passed,
    Failed(Failure),
    /// The seccomp filter stopped this test before it could affect another process.
    StoppedByFilter(usize),
    Cancelled,
}

/// How a process is told which tests to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    ByName,
    /// No names are passed, as under cargo, because a test may read the process's arguments.
    WholeBinary,
}

/// Runs the batch in one process, and also gives the entry bits of the functions that ran.
/// If it has several tests, each must be a [`Method::ByName`].
pub fn run(
    batch: &[Member],
    selection: Selection,
    arguments: &HarnessArguments,
    bounds: &Bounds,
    scheduling: Scheduling,
) -> Result<(BatchResult, Vec<u16>)> {
    let first = batch[0].test;
    if let Some(launch) = launch(batch, selection, arguments) {
        let fork_servers = scheduling.fork_servers.filter(|_| first.suite.can_fork && selection == Selection::ByName);
        let attempt = Attempt::run(&launch, &first.name, bounds, Scheduling { fork_servers, ..scheduling })?;
        return Ok((read_result(batch, &attempt, bounds), attempt.hits.entered));
    }
    // A doctest that the mutant keeps from compiling has failed without running.
    let result = match first.method {
        Method::Settled { outcome: Outcome::Failed, .. } => BatchResult::Failed(read_failure(batch, "", Cause::Failed)),
        _ => BatchResult::Passed,
    };
    Ok((result, Vec::new()))
}

/// How to start the batch, or `None` if there is nothing to run.
/// The tests run on one thread, so that the output shows which test ended the process.
fn launch(batch: &[Member], selection: Selection, arguments: &HarnessArguments) -> Option<Launch> {
    let (first, others) = batch.split_first()?;
    if selection == Selection::WholeBinary {
        let mut launch = first.test.launch_whole_binary(arguments)?;
        launch.environment.insert("RUST_TEST_THREADS".into(), "1".into());
        return Some(launch);
    }
    let mut launch = first.test.launch(arguments)?;
    if !others.is_empty() {
        launch.arguments.extend(others.iter().map(|member| member.test.name.as_str().into()));
        launch.arguments.push(ONE_THREAD.into());
    }
    Some(launch)
}

fn read_result(batch: &[Member], attempt: &Attempt, bounds: &Bounds) -> BatchResult {
    let is_single = batch.len() == 1;
    // An output whose middle was cut out may lack the first failure, so none of its results is believed.
    let output = if is_single || attempt.has_whole_output() { attempt.output.as_str() } else { "" };

    if attempt.was_stopped_by_filter(bounds) {
        let last_started = started_tests(batch, output).last().map(|started| started.index);
        return BatchResult::StoppedByFilter(last_started.unwrap_or(batch[0].index));
    }

    let has_all_results = is_single || attempt.output.contains(&format!("test result: ok. {} passed", batch.len()));
    if has_all_results && batch[0].test.outcome(attempt) == Outcome::Passed {
        return BatchResult::Passed;
    }
    let cause = match attempt.ending {
        Ending::Cancelled => return BatchResult::Cancelled,
        Ending::TimedOut => Cause::Blocked,
        Ending::Stalled => Cause::Stalled,
        Ending::RanAway => Cause::RanAway,
        Ending::OutOfMemory => Cause::OutOfMemory,
        Ending::Exited(_) | Ending::ContextFunctionBlocked(_) => Cause::Failed,
    };
    BatchResult::Failed(read_failure(batch, output, cause))
}

struct StartedTest<'a> {
    index: usize,
    /// What the test wrote and then, if it finished, libtest's `ok` or `FAILED`.
    output: &'a str,
}

/// The tests that the output shows to have started, in order.
/// With one thread, libtest prints `test NAME ... `, then the test's own output, then the result.
fn started_tests<'a>(batch: &[Member], output: &'a str) -> Vec<StartedTest<'a>> {
    let progress = output.split("\nfailures:\n").next().unwrap_or_default();
    let parse = |entry: &'a str| {
        let (title, rest) = entry.split_once(" ... ")?;
        let name = title.trim_end_matches(" - should panic");
        let member = batch.iter().find(|member| member.test.name == name)?;
        Some(StartedTest { index: member.index, output: rest.trim_end() })
    };
    progress.split("\ntest ").filter_map(parse).collect()
}

/// `process_cause` is why the process ended. It is the failure's cause unless a test had already failed by then.
fn read_failure(batch: &[Member], output: &str, process_cause: Cause) -> Failure {
    let started = started_tests(batch, output);
    let with_result =
        |result| started.iter().filter(|test| test.output.ends_with(result)).map(|test| test.index).collect_vec();
    let failed = with_result("FAILED");
    let passed = with_result("ok");

    let last_started = started.last().map(|test| test.index);
    let test = failed.first().copied().or(last_started).unwrap_or(batch[0].index);
    let others = batch.iter().map(|member| member.index).filter(|other| *other != test);
    Failure {
        test,
        cause: if failed.is_empty() { process_cause } else { Cause::Failed },
        is_named: !started.is_empty(),
        unfinished: others.filter(|other| !failed.contains(other) && !passed.contains(other)).collect(),
        failed_later: failed.into_iter().filter(|other| *other != test).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{self, attempt, exit_code, tests_in};
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    fn members(tests: &[Test]) -> Vec<Member<'_>> {
        tests.iter().enumerate().map(|(index, test)| Member { index, test }).collect()
    }

    /// Reads the output of a batch whose tests 0 to 3 are `d`, `c`, `b` and `a`.
    fn read(ending: Ending, output: &str, bounds: &Bounds) -> BatchResult {
        read_result(&members(&tests_in("one", &["d", "c", "b", "a"])), &attempt(ending, output), bounds)
    }

    fn failure(test: usize, cause: Cause, unfinished: &[usize]) -> Failure {
        Failure { test, cause, is_named: true, failed_later: Vec::new(), unfinished: unfinished.to_vec() }
    }

    #[test]
    fn the_first_failure_is_blamed_whatever_the_tests_write() {
        let output = "\ntest a ... ok\ntest b - should panic ... noise\nFAILED\ntest c ... FAILED\ntest d ... ";
        let expected = Failure { failed_later: vec![1], ..failure(2, Cause::Failed, &[0]) };
        assert_eq!(read(Ending::RanAway, output, &Bounds::default()), BatchResult::Failed(expected));
    }

    #[test]
    fn without_a_failure_the_last_test_to_start_is_blamed_for_the_ending() {
        let table = [
            (Ending::RanAway, Cause::RanAway),
            (Ending::TimedOut, Cause::Blocked),
            (Ending::Stalled, Cause::Stalled),
            (Ending::OutOfMemory, Cause::OutOfMemory),
            (exit_code(0), Cause::Failed),
        ];
        for (ending, cause) in table {
            let result = read(ending, "\ntest a ... ok\ntest b ... ", &Bounds::default());
            assert_eq!(result, BatchResult::Failed(failure(2, cause, &[0, 1])));
        }
    }

    #[test]
    fn a_batch_passes_only_if_the_summary_counts_all_its_tests() {
        assert_eq!(read(exit_code(0), "test result: ok. 4 passed", &Bounds::default()), BatchResult::Passed);
        let unnamed = Failure { is_named: false, ..failure(0, Cause::Failed, &[1, 2, 3]) };
        assert_eq!(read(exit_code(0), "test result: ok. 3 passed", &Bounds::default()), BatchResult::Failed(unnamed));
    }

    #[test]
    fn the_filters_signal_is_a_crash_when_there_is_no_filter() {
        let ending = Ending::Exited(ExitStatus::from_raw(rustix::process::Signal::SYS.as_raw()));
        let output = "\ntest a ... ok\ntest b ... ";
        let filtered = Bounds { filter: &[[0; 8]], ..Bounds::default() };
        assert_eq!(read(ending, output, &filtered), BatchResult::StoppedByFilter(2));
        assert_eq!(read(ending, output, &Bounds::default()), BatchResult::Failed(failure(2, Cause::Failed, &[0, 1])));
    }

    #[test]
    fn several_tests_run_on_one_thread() {
        let tests = tests_in("one", &["a", "b"]);
        let launch = |tests, selection| launch(&members(tests), selection, &HarnessArguments::default()).unwrap();
        assert_eq!(launch(&tests[..1], Selection::ByName).arguments, ["--exact", "a"]);
        assert_eq!(launch(&tests, Selection::ByName).arguments, ["--exact", "a", "b", "--test-threads=1"]);

        let whole_binary = launch(&tests, Selection::WholeBinary);
        assert!(whole_binary.arguments.is_empty());
        assert_eq!(whole_binary.variable("RUST_TEST_THREADS"), Some("1"));
    }

    #[test]
    fn a_doctest_that_does_not_compile_fails_without_running() {
        let run = |outcome| {
            let tests = [fixtures::test("doc", Method::Settled { outcome, output: String::new() })];
            run(
                &members(&tests),
                Selection::ByName,
                &HarnessArguments::default(),
                &Bounds::default(),
                Scheduling::default(),
            )
            .unwrap()
            .0
        };
        assert_eq!(run(Outcome::Passed), BatchResult::Passed);
        let unnamed = Failure { is_named: false, ..failure(0, Cause::Failed, &[]) };
        assert_eq!(run(Outcome::Failed), BatchResult::Failed(unnamed));
    }
}
