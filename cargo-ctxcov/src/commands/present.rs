//! Writes a run's reports, judges its gates, and chooses the exit code.

use crate::cli::Reporting;
use crate::criteria::{Coverage, Scope};
use crate::exit::Exit;
use crate::report::{json, lcov, terminal};
use crate::run::{Outcome, Run};
use crate::{console, files, gates};
use anyhow::Result;

pub fn present(run: &Run, reporting: &Reporting) -> Result<Exit> {
    let scope = Scope::default();
    let coverage = Coverage::new(run, &scope);
    let verdicts = gates::judge(&reporting.fail_under, &coverage);
    if let Some(path) = &reporting.json {
        files::write_atomically(path, json::write(&coverage)?.as_bytes())?;
    }
    if let Some(path) = &reporting.lcov {
        files::write_atomically(path, lcov::write(&coverage)?.as_bytes())?;
    }
    console::results(&terminal::failures(run))?;
    let failed = run.tests.iter().filter(|test| test.outcome.is_failure()).count();
    if !run.interrupted && !run.counted_tests().any(|test| test.outcome.has_run()) {
        let unrun =
            run.tests.iter().filter(|test| matches!(test.outcome, Outcome::Ignored | Outcome::Excluded)).count();
        console::error(format_args!(
            "no test ran ({unrun} ignored or excluded, {failed} failed); check the filters and the selected targets"
        ));
        return Ok(Exit::NoTestRan);
    }
    console::results(&terminal::report(&coverage, reporting.all_gaps))?;
    if !verdicts.is_empty() {
        console::results(&format!("\n{}", terminal::gates(&coverage, &verdicts, reporting.all_gaps)))?;
    }
    Ok(if run.interrupted {
        Exit::CouldNotFinish
    } else if failed > 0 && !run.skip_failing {
        console::error(format_args!("{} failed; --skip-failing goes on without them", console::count(failed, "test")));
        Exit::TestFailed
    } else if verdicts.iter().any(|verdict| !verdict.passed) {
        Exit::GateMissed
    } else {
        Exit::Done
    })
}
