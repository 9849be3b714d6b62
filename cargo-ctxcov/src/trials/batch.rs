//! One process that runs some tests of one binary against a mutant.

use super::MutantStatus;
use crate::testing::{Attempt, Bounds, Ending, HarnessArguments, Method, Outcome, Test};
use anyhow::Result;
use itertools::Itertools;

/// How a process showed that something is wrong. Tests are indices into those that were run.
pub struct Failure {
    pub test: usize,
    pub status: MutantStatus,
    /// Whether only the clock stopped it, which a busy machine can cause.
    pub by_the_clock: bool,
    /// Whether it reads as if another test held a port or a file.
    pub may_have_collided: bool,
    /// Whether the output shows which test it was.
    is_named: bool,
    /// Those that failed after it.
    pub failed_later: Vec<usize>,
    /// The others that have no result.
    pub unfinished: Vec<usize>,
}

/// Only tests that are run by name come more than one at a time.
pub fn run(tests: &[&Test], arguments: &HarnessArguments, bounds: &Bounds) -> Result<Option<Failure>> {
    let first = tests[0];
    let Some(mut launch) = first.launch(arguments) else {
        let is_broken = matches!(first.method, Method::Settled { outcome: Outcome::Failed, .. });
        return Ok(is_broken.then(|| Failure::read(&[&first.name], "", None)));
    };
    if tests.len() > 1 {
        launch
            .arguments
            .extend(tests[1..].iter().map(|test| test.name.as_str()).chain(["--test-threads=1"]).map(Into::into));
    }
    let attempt = Attempt::make(&launch, &first.name, bounds)?;
    let all_passed = first.outcome(&attempt) == Outcome::Passed
        && (tests.len() == 1 || attempt.output.contains(&format!("test result: ok. {} passed", tests.len())));
    let names = tests.iter().map(|test| test.name.as_str()).collect_vec();
    // Where some results were cut out, none is believed.
    let output = if tests.len() == 1 || attempt.has_whole_output() { &attempt.output } else { "" };
    Ok((!all_passed).then(|| Failure::read(&names, output, Some(attempt.ending))))
}

impl Failure {
    pub fn ran_away(&self) -> bool {
        self.status == MutantStatus::Timeout && !self.by_the_clock
    }

    /// Whether a test among others must be tried alone before it is blamed: its own limit on turns is higher.
    pub fn is_unclear(&self) -> bool {
        self.ran_away() || !self.is_named
    }

    fn read(names: &[&str], output: &str, ending: Option<Ending>) -> Self {
        // With one thread, libtest names each test before it runs it, and gives the result after all that it wrote.
        let progress = output.split("\nfailures:\n").next().unwrap_or_default();
        let started = progress.split("\ntest ").filter_map(|entry| {
            let (name, rest) = entry.split_once(" ... ")?;
            let test = names.iter().position(|known| *known == name.trim_end_matches(" - should panic"))?;
            Some((test, rest.trim_end()))
        });
        let started = started.collect_vec();
        let with_result = |word| started.iter().filter(move |(_, rest)| rest.ends_with(word)).map(|(test, _)| *test);
        let (failed, passed) = (with_result("FAILED").collect_vec(), with_result("ok").collect_vec());
        let test = failed.first().or(started.last().map(|(test, _)| test)).copied().unwrap_or(0);
        let ending = ending.filter(|_| failed.is_empty());
        Self {
            test,
            status: match ending {
                Some(Ending::TimedOut | Ending::RanAway) => MutantStatus::Timeout,
                Some(Ending::OutOfMemory) => MutantStatus::OutOfMemory,
                _ => MutantStatus::Killed,
            },
            is_named: !started.is_empty(),
            by_the_clock: matches!(ending, Some(Ending::TimedOut)),
            may_have_collided: output.contains("Os {") || output.contains("os error"),
            unfinished: (0..names.len())
                .filter(|other| *other != test && !failed.contains(other) && !passed.contains(other))
                .collect(),
            failed_later: failed.into_iter().filter(|other| *other != test).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str) -> (usize, MutantStatus, Vec<usize>, Vec<usize>) {
        let failure = Failure::read(&["d", "c", "b", "a"], output, Some(Ending::RanAway));
        (failure.test, failure.status, failure.failed_later, failure.unfinished)
    }

    #[test]
    fn the_first_failure_is_blamed_whatever_the_tests_write() {
        let output = "\ntest a ... ok\ntest b - should panic ... noise\nFAILED\ntest c ... FAILED\ntest d ... ";
        assert_eq!(read(output), (2, MutantStatus::Killed, vec![1], vec![0]));
    }

    #[test]
    fn without_a_failure_the_last_to_start_is_blamed() {
        assert_eq!(read("\ntest a ... ok\ntest b ... "), (2, MutantStatus::Timeout, vec![], vec![0, 1]));
    }
}
