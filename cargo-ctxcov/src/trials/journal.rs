//! Writes each verdict down as it is reached, so that the next run can resume or reuse it.

use super::MutantVerdict;
use crate::files::{sealed, unsealed};
use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::sync::{Mutex, PoisonError};

#[derive(Serialize, Deserialize)]
struct Heading {
    /// Of all that could change a verdict.
    fingerprint: u64,
    /// By [`crate::testing::Test::key`]. Verdicts name tests by their indices here.
    tests: Vec<String>,
}

pub struct Journal {
    /// The verdicts that still hold, by mutant id.
    pub reusable: HashMap<String, MutantVerdict>,
    /// By mutant id, the test that killed it when things were otherwise.
    pub old_killers: HashMap<String, usize>,
    file: Mutex<File>,
}

/// Its line end comes first, so that a line which a crash cut short spoils no other.
fn line(value: &impl Serialize) -> Result<String> {
    Ok(format!("\n{}", sealed(value)?))
}

impl Journal {
    /// With `fresh`, nothing of the earlier one is used.
    pub fn open(path: &Utf8Path, fingerprint: u64, tests: Vec<String>, fresh: bool) -> Result<Self> {
        let text = if fresh { String::new() } else { fs::read_to_string(path).unwrap_or_default() };
        let mut lines = text.lines().skip(1);
        let earlier = lines.next().and_then(unsealed::<Heading>);
        let mut verdicts: HashMap<String, MutantVerdict> = lines.filter_map(unsealed).collect();
        let mut old_killers = HashMap::new();
        if !earlier.as_ref().is_some_and(|earlier| earlier.fingerprint == fingerprint && earlier.tests == tests) {
            let indices: HashMap<_, _> = tests.iter().zip(0..).collect();
            let now = |verdict: &MutantVerdict| {
                indices.get(earlier.as_ref()?.tests.get(*verdict.killed_by.first()? as usize)?).copied()
            };
            old_killers = verdicts.drain().filter_map(|(id, verdict)| Some((id, now(&verdict)?))).collect();
            crate::files::write_atomically(path, line(&Heading { fingerprint, tests })?.as_bytes())?;
        }
        let file = File::options().append(true).open(path).with_context(|| format!("cannot write {path}"))?;
        Ok(Self { reusable: verdicts, old_killers, file: Mutex::new(file) })
    }

    pub fn add(&self, id: &str, verdict: &MutantVerdict) -> Result<()> {
        let line = line(&(id, verdict))?;
        self.file
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .write_all(line.as_bytes())
            .context("cannot write a verdict down")
    }
}
