//! Spares `#[should_panic]` tests the backtrace of their panic.
//!
//! The first backtrace of a process reads the standard library's debug information, which takes longer than most
//! tests. Under cargo a binary pays that once; here each test would.

use super::list::names;
use super::{Method, Test};
use crate::build::TestBinary;
use crate::process::Launch;
use anyhow::Result;
use rayon::prelude::*;
use std::collections::HashSet;
use std::sync::Arc;

pub fn spare_backtraces(tests: &mut [Test], binaries: &[TestBinary]) {
    tests.par_chunk_by_mut(|one, other| Arc::ptr_eq(&one.suite, &other.suite)).for_each(|tests| {
        let suite = &tests[0].suite;
        let is_own = |binary: &&TestBinary| {
            binary.has_libtest
                && (&binary.package, &binary.kind, &binary.name) == (&suite.package, &suite.kind, &suite.name)
        };
        let Some(binary) = binaries.iter().find(is_own) else { return };
        let Some(quiet) = without_panic_backtraces(&binary.launch).map(Arc::new) else { return };
        // A libtest that refuses the unstable flag only costs time.
        let Ok(calm) = expecting_no_panic(binary) else { return };
        for test in tests.iter_mut().filter(|test| !calm.contains(&test.name)) {
            if let Method::ByName(launch) = &mut test.method {
                *launch = quiet.clone();
            }
        }
    });
}

/// Nothing if they are off already. `Backtrace::capture` keeps to the user's choice.
fn without_panic_backtraces(launch: &Launch) -> Option<Launch> {
    let wanted = launch.variable("RUST_BACKTRACE").filter(|value| *value != "0")?;
    let mut quiet = launch.clone();
    quiet.environment.entry("RUST_LIB_BACKTRACE".into()).or_insert_with(|| wanted.into());
    quiet.environment.insert("RUST_BACKTRACE".into(), "0".into());
    Some(quiet)
}

fn expecting_no_panic(binary: &TestBinary) -> Result<HashSet<String>> {
    let mut unstable = binary.clone();
    unstable.launch.environment.insert("RUSTC_BOOTSTRAP".into(), "1".into());
    let flags = ["-Zunstable-options", "--exclude-should-panic"].map(str::to_owned);
    Ok(names(&unstable, flags.iter())?.into_iter().flatten().collect())
}
