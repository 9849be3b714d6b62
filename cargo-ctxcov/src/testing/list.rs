//! Asks each test binary which tests it has.

use super::{HarnessArguments, Method, Outcome, Suite, Test};
use crate::build::TestBinary;
use crate::exit::BadUsage;
use crate::process;
use anyhow::{Result, bail};
use rayon::prelude::*;
use std::collections::HashSet;
use std::sync::Arc;

pub fn list(binaries: &[TestBinary], arguments: &HarnessArguments) -> Result<Vec<Test>> {
    let lists: Vec<_> = binaries.par_iter().map(|binary| tests_of(binary, arguments)).collect::<Result<_>>()?;
    Ok(lists.into_iter().flatten().collect())
}

fn tests_of(binary: &TestBinary, arguments: &HarnessArguments) -> Result<Vec<Test>> {
    let suite = Arc::new(Suite {
        package: binary.package.clone(),
        kind: binary.kind.clone(),
        name: binary.name.clone(),
        runner: binary.runner.clone(),
        links_runtime: binary.links_runtime,
    });
    let launch = Arc::new(binary.launch.clone());
    let all = if binary.has_libtest || may_list(binary)? { names(binary, arguments.for_libtest())? } else { None };
    let Some(all) = all else {
        return Ok(vec![Test { name: binary.name.clone(), suite, method: Method::WholeBinary(launch) }]);
    };
    // A harness of its own may list every test whatever it is asked, and says when it ignores one.
    let ignored: HashSet<_> = match arguments.ignored {
        None if binary.has_libtest && !all.is_empty() => {
            names(binary, ["--ignored".to_owned()].iter())?.into_iter().flatten().collect()
        }
        _ => HashSet::new(),
    };
    let tests = all.into_iter().map(|name| {
        let method = if ignored.contains(&name) {
            Method::Settled { outcome: Outcome::Ignored, output: String::new() }
        } else {
            Method::ByName(launch.clone())
        };
        Test { name, suite: suite.clone(), method }
    });
    Ok(tests.collect())
}

/// A plain `main` would take `--list` as its cue to run, and so run twice.
fn may_list(binary: &TestBinary) -> Result<bool> {
    let program = std::fs::read(&binary.launch.program)?;
    Ok([&b"--list"[..], b"terse"].iter().any(|word| memchr::memmem::find(&program, word).is_some()))
}

/// Nothing if a harness of its own does not answer as libtest does.
pub(super) fn names<'a>(
    binary: &TestBinary,
    arguments: impl Iterator<Item = &'a String>,
) -> Result<Option<Vec<String>>> {
    let mut command = binary.launch.clone().through(&binary.runner).command();
    let arguments: Vec<_> = arguments.collect();
    let finished = process::run(command.args(["--list", "--format", "terse"]).args(&arguments), |_| {})?;
    let name = |line: &str| line.strip_suffix(": test").or_else(|| line.strip_suffix(": benchmark")).map(str::to_owned);
    let names: Vec<_> = finished.stdout.lines().filter_map(name).collect();
    match (binary.has_libtest, finished.status.success()) {
        (true, true) => Ok(Some(names)),
        (true, false) if !arguments.is_empty() && finished.stderr.starts_with("error: ") => Err(BadUsage(format!(
            "libtest refuses what comes after `--`: {}",
            finished.stderr.trim().trim_start_matches("error: ")
        ))
        .into()),
        (true, false) => {
            bail!("`{}` ended with {}:\n{}", process::pasteable(&command), finished.status, finished.stderr.trim_end())
        }
        (false, succeeded) => Ok((succeeded && !names.is_empty()).then_some(names)),
    }
}
