//! Keeps what the rounds of a build found out, so that the next run needs only one.
//!
//! What rustc said holds only while all that it read stays the same, and only cargo knows all of that. So a
//! remembered value is believed only if cargo then finds every crate fresh.

use super::Built;
use crate::files;
use anyhow::Result;
use camino::Utf8PathBuf;
use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::hash::Hash;

pub struct Memory {
    path: Utf8PathBuf,
    /// Of the source and the flags. With other ones it is not worth trying.
    key: u64,
    /// The stamp that the next build must have, while a recalled value is on trial.
    expected: Option<u64>,
}

impl Built {
    /// Changes whenever cargo compiles any crate of the workspace again.
    pub fn stamp(&self) -> u64 {
        files::fingerprint(self.units.iter().map(|unit| unit.report.started_at).sorted().collect_vec())
    }
}

impl Memory {
    pub fn new(path: Utf8PathBuf, key: impl Hash) -> Self {
        Self { path, key: files::fingerprint(key), expected: None }
    }

    /// The caller must then ask [`Self::is_refuted_by`] about its next build.
    pub fn recall<T: DeserializeOwned>(&mut self) -> Option<T> {
        let (key, stamp, value): (u64, u64, T) = files::recall(&self.path)?;
        self.expected = Some(stamp).filter(|_| key == self.key);
        self.expected.map(|_| value)
    }

    /// Whether the recalled value must be forgotten, given the build that was made with it, if that succeeded.
    pub fn is_refuted_by(&mut self, built: Option<&Built>) -> bool {
        self.expected.take().is_some_and(|expected| built.is_none_or(|built| built.stamp() != expected))
    }

    pub fn keep(&self, value: &impl Serialize, built: &Built) -> Result<()> {
        files::note(&self.path, &(self.key, built.stamp(), value))
    }
}
