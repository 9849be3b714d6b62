//! Finds out whether the tests read the source as text. If they do, any edit may affect those that seem to.

use crate::build::scratch::Scratch;
use crate::process::os::OpenWatch;
use crate::reuse::ResultStore;
use crate::source::Sources;
use crate::testing::TestResult;
use anyhow::Result;
use camino::Utf8PathBuf;

/// The source files and their copies in `scratch`. Empty if no test seems to read one, so that nothing needs watching.
pub fn paths(store: Option<&ResultStore>, sources: &Sources, scratch: Option<&Scratch>) -> Vec<Utf8PathBuf> {
    if !store.is_some_and(|store| store.basis.snapshot.has_readers()) {
        return Vec::new();
    }
    let originals = sources.files.iter().filter(|file| file.unreadable.is_none()).map(|file| &file.path);
    let copies = originals.clone().filter_map(|path| scratch?.own_copy_of(path));
    originals.cloned().chain(copies).collect()
}

/// Calls `run_all`. If none of `paths` is opened meanwhile, its tests are cleared of seeming to read the source.
pub fn run_tests(paths: &[Utf8PathBuf], run_all: impl FnOnce() -> Result<Vec<TestResult>>) -> Result<Vec<TestResult>> {
    if paths.is_empty() {
        return run_all();
    }
    let watch = OpenWatch::start(paths.iter().map(|path| path.as_std_path()));
    let mut results = run_all()?;
    let may_read_source = watch.may_have_been_opened();
    for result in results.iter_mut().filter(|result| !result.is_reused) {
        result.may_read_source = may_read_source;
    }
    Ok(results)
}
