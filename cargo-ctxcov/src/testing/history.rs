//! What earlier runs showed about each test, by [`super::Test::key`].

use crate::files;
use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// Of the tests slow enough to be worth starting first.
    pub milliseconds: BTreeMap<String, u64>,
    /// The tests that failed beside others and passed alone.
    pub colliding: BTreeSet<String>,
}

impl History {
    /// Losing it costs only time, so a damaged file counts as none.
    pub fn load(path: &Utf8Path) -> Self {
        files::recall(path).unwrap_or_default()
    }

    pub fn save(&self, path: &Utf8Path) -> Result<()> {
        files::note(path, self)
    }
}
