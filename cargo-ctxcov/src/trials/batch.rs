//! One process that runs some tests of one binary against a mutant.

use super::MutantStatus;
use crate::process::{Launch, seccomp};
use crate::testing::{Attempt, Bounds, Ending, HarnessArguments, Method, Outcome, Test};
use anyhow::Result;
use itertools::Itertools;

/// How a process showed that something is wrong. Tests are indices into the run's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub test: usize,
    pub cause: Cause,
    /// Whether the output shows which test it was.
    pub is_named: bool,
    /// Those that failed after it.
    pub failed_later: Vec<usize>,
    /// The others that have no result.
    pub unfinished: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It failed, crashed or exited early.
    Failed,
    RanAway,
    /// Only the clock stopped it, which a busy machine can cause.
    Blocked,
    OutOfMemory,
}

pub enum Ended {
    Passed,
    Failed(Failure),
    /// The filter stopped this test before it could affect another process.
    Filtered(usize),
}

/// How a process is told which tests to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    EachTest,
    /// The batch is all that its binary runs under cargo, and some test may read the process's arguments.
    None,
}

/// Each test comes with its index. Only tests that are run by name come more than one at a time.
pub fn run(batch: &[(usize, &Test)], naming: Naming, arguments: &HarnessArguments, bounds: &Bounds) -> Result<Ended> {
    let tests = batch.iter().map(|(_, test)| *test).collect_vec();
    let names = batch.iter().map(|(index, test)| (*index, test.name.as_str())).collect_vec();
    let first = tests[0];
    let Some(launch) = launch(&tests, naming, arguments) else {
        let is_broken = matches!(first.method, Method::Settled { outcome: Outcome::Failed, .. });
        return Ok(if is_broken { Ended::Failed(Failure::read(&names, "", None)) } else { Ended::Passed });
    };
    let attempt = Attempt::make(&launch, &first.name, bounds)?;
    let all_passed = first.outcome(&attempt) == Outcome::Passed
        && (tests.len() == 1 || attempt.output.contains(&format!("test result: ok. {} passed", tests.len())));
    let is_filtered =
        !bounds.filter.is_empty() && matches!(attempt.ending, Ending::Ended(status) if seccomp::has_stopped(status));
    // Where some results were cut out, none is believed.
    let output = if tests.len() == 1 || attempt.has_whole_output() { &attempt.output } else { "" };
    Ok(if is_filtered {
        Ended::Filtered(started(&names, output).last().map_or(batch[0].0, |(test, _)| *test))
    } else if all_passed {
        Ended::Passed
    } else {
        Ended::Failed(Failure::read(&names, output, Some(attempt.ending)))
    })
}

/// Several tests run on one thread, so that the output shows which of them ended the process.
fn launch(tests: &[&Test], naming: Naming, arguments: &HarnessArguments) -> Option<Launch> {
    if naming == Naming::None {
        let mut launch = tests[0].launch_with_its_binary(arguments)?;
        launch.environment.insert("RUST_TEST_THREADS".into(), "1".into());
        return Some(launch);
    }
    let mut launch = tests[0].launch(arguments)?;
    if tests.len() > 1 {
        launch.arguments.extend(tests[1..].iter().map(|test| test.name.as_str().into()));
        launch.arguments.push("--test-threads=1".into());
    }
    Some(launch)
}

/// The tests that started, each with what followed its name.
fn started<'a>(names: &[(usize, &str)], output: &'a str) -> Vec<(usize, &'a str)> {
    // With one thread, libtest names each test before it runs it, and gives the result after all that it wrote.
    let progress = output.split("\nfailures:\n").next().unwrap_or_default();
    let started = progress.split("\ntest ").filter_map(|entry| {
        let (name, rest) = entry.split_once(" ... ")?;
        let (test, _) = names.iter().find(|(_, known)| *known == name.trim_end_matches(" - should panic"))?;
        Some((*test, rest.trim_end()))
    });
    started.collect()
}

impl Failure {
    pub fn status(&self) -> MutantStatus {
        match self.cause {
            Cause::Failed => MutantStatus::Killed,
            Cause::RanAway | Cause::Blocked => MutantStatus::Timeout,
            Cause::OutOfMemory => MutantStatus::OutOfMemory,
        }
    }

    fn read(names: &[(usize, &str)], output: &str, ending: Option<Ending>) -> Self {
        let started = started(names, output);
        let with_result = |word| started.iter().filter(move |(_, rest)| rest.ends_with(word)).map(|(test, _)| *test);
        let failed = with_result("FAILED").collect_vec();
        let passed = with_result("ok").collect_vec();
        let test = failed.first().or(started.last().map(|(test, _)| test)).copied().unwrap_or(names[0].0);
        let others = names.iter().map(|(other, _)| *other).filter(|other| *other != test);
        Self {
            test,
            cause: match ending.filter(|_| failed.is_empty()) {
                Some(Ending::TimedOut) => Cause::Blocked,
                Some(Ending::RanAway) => Cause::RanAway,
                Some(Ending::OutOfMemory) => Cause::OutOfMemory,
                _ => Cause::Failed,
            },
            is_named: !started.is_empty(),
            unfinished: others.filter(|other| !failed.contains(other) && !passed.contains(other)).collect(),
            failed_later: failed.into_iter().filter(|other| *other != test).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str) -> (usize, Cause, Vec<usize>, Vec<usize>) {
        let failure = Failure::read(&[(0, "d"), (1, "c"), (2, "b"), (3, "a")], output, Some(Ending::RanAway));
        (failure.test, failure.cause, failure.failed_later, failure.unfinished)
    }

    #[test]
    fn the_first_failure_is_blamed_whatever_the_tests_write() {
        let output = "\ntest a ... ok\ntest b - should panic ... noise\nFAILED\ntest c ... FAILED\ntest d ... ";
        assert_eq!(read(output), (2, Cause::Failed, vec![1], vec![0]));
    }

    #[test]
    fn without_a_failure_the_last_to_start_is_blamed() {
        assert_eq!(read("\ntest a ... ok\ntest b ... "), (2, Cause::RanAway, vec![], vec![0, 1]));
    }
}
