//! One process that runs some tests of one binary against a mutant.

use super::MutantStatus;
use crate::testing::{Attempt, Bounds, Ending, HarnessArguments, Method, Outcome, Test};
use anyhow::Result;

/// How a process showed that something is wrong.
pub struct Failure {
    /// An index into the tests that were run.
    pub test: usize,
    pub status: MutantStatus,
    /// Whether only the clock stopped it, which a busy machine can cause.
    pub by_the_clock: bool,
    /// Whether it reads as if another test held a port or a file.
    pub may_have_collided: bool,
}

/// Only tests that are run by name come more than one at a time.
pub fn run(tests: &[&Test], arguments: &HarnessArguments, bounds: &Bounds) -> Result<Option<Failure>> {
    let first = tests[0];
    let Some(mut launch) = first.launch(arguments) else {
        let is_broken = matches!(first.method, Method::Settled { outcome: Outcome::Failed, .. });
        return Ok(is_broken.then_some(Failure {
            test: 0,
            status: MutantStatus::Killed,
            by_the_clock: false,
            may_have_collided: false,
        }));
    };
    if tests.len() > 1 {
        launch
            .arguments
            .extend(tests[1..].iter().map(|test| test.name.as_str()).chain(["--test-threads=1"]).map(Into::into));
    }
    let attempt = Attempt::make(&launch, &first.name, bounds)?;
    let all_passed = match tests {
        [only] => only.outcome(&attempt) == Outcome::Passed,
        _ => {
            first.outcome(&attempt) == Outcome::Passed
                && attempt.output.contains(&format!("test result: ok. {} passed", tests.len()))
        }
    };
    if all_passed {
        return Ok(None);
    }
    // With one thread, libtest names each test before it runs it.
    let result_of = |test: &Test| {
        let lines = ["", " - should panic"].map(|mode| format!("\ntest {}{mode} ... ", test.name));
        lines
            .iter()
            .find_map(|line| attempt.output.find(line).map(|start| (start, &attempt.output[start + line.len()..])))
    };
    let failed = tests.iter().position(|test| result_of(test).is_some_and(|(_, result)| result.starts_with("FAILED")));
    let last_started =
        (0..tests.len()).max_by_key(|index| result_of(tests[*index]).map(|(start, _)| start)).unwrap_or(0);
    let status = match attempt.ending {
        Ending::TimedOut | Ending::RanAway if failed.is_none() => MutantStatus::Timeout,
        Ending::OutOfMemory if failed.is_none() => MutantStatus::OutOfMemory,
        _ => MutantStatus::Killed,
    };
    Ok(Some(Failure {
        test: failed.unwrap_or(last_started),
        status,
        by_the_clock: failed.is_none() && matches!(attempt.ending, Ending::TimedOut),
        may_have_collided: attempt.output.contains("Os {") || attempt.output.contains("os error"),
    }))
}
