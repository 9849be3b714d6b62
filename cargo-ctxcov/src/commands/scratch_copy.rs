//! What `mutate` and `hunt` both do to run tests in the scratch copy.

use super::session::Session;
use crate::build::scratch::Scratch;
use crate::console;
use crate::source::Sources;
use crate::testing::TestResult;
use anyhow::Result;
use globset::GlobSet;

/// Chooses what the copy is to hold, and tells the user what it leaves out.
pub fn plan<'a>(session: &'a Session, sources: &Sources) -> Result<Scratch<'a>> {
    let excluded = GlobSet::new(&session.settings.exclude_from_copy)?;
    let scratch = Scratch::plan(&session.project.workspace, sources, excluded, session.policy.cache_use);
    for folder in &scratch.unneeded {
        console::status("Leaving", format_args!("{folder} out of the scratch copy: it is large, and git ignores it"));
    }
    Ok(scratch)
}

/// Calls `run_all`. If a test fails, adds the folders that were left out of the copy, and calls it again.
pub fn run_tests(
    scratch: &mut Scratch,
    mut run_all: impl FnMut() -> Result<Vec<TestResult>>,
) -> Result<Vec<TestResult>> {
    let results = run_all()?;
    if scratch.unneeded.is_empty() || !results.iter().any(|result| result.outcome.is_failure()) {
        return Ok(results);
    }
    console::status("Retrying", "with the folders that were left out, since a test fails without them");
    scratch.unneeded.clear();
    scratch.create()?;
    run_all()
}
