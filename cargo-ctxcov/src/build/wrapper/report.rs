//! What the wrapper tells the subcommand about one crate.

use crate::build::expansion::ExpandedCrate;
use crate::files;
use crate::process::os::FileExt;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

const PREFIX: &str = "ctxcov-unit ";

/// It travels as a compiler message, which cargo keeps and repeats for as long as the crate is fresh.
#[derive(Serialize, Deserialize)]
pub struct UnitReport {
    /// As `rustc --print cfg` writes them.
    pub options: BTreeSet<String>,
    pub target: Option<String>,
    pub has_libtest: bool,
    /// False if the crate's root could not be read, and so was compiled as it is.
    pub has_overlay: bool,
    /// What the macro wrote.
    pub manifest: String,
    /// The files that rustc read, by the user's paths.
    pub inputs: Vec<Utf8PathBuf>,
    /// The [`artifact_digest`] of each file that rustc wrote.
    pub outputs: Vec<u64>,
    /// Only for a library or binary in a coverage build, and only if rustc showed it.
    pub expanded: Option<ExpandedCrate>,
    /// What cannot occur: an impl's id with the index of a bounded method, or an enum's with that of a variant.
    pub impossible: BTreeSet<(u64, usize)>,
    /// It stays the same for as long as cargo finds the crate fresh.
    pub started_at: SystemTime,
    pub time: Duration,
    /// rustc's, in bytes.
    pub peak_memory: u64,
}

impl UnitReport {
    pub fn parse(message: &str) -> Option<Result<Self>> {
        let report = serde_json::from_str(message.strip_prefix(PREFIX)?);
        Some(report.context("what cargo kept of an earlier build is damaged; run `cargo ctxcov clean`"))
    }

    pub fn is_for_tests(&self) -> bool {
        self.options.contains("test")
    }

    pub(super) fn send(&self) -> Result<()> {
        let diagnostic = serde_json::json!({
            "$message_type": "diagnostic",
            "message": format!("{PREFIX}{}", serde_json::to_string(self)?),
            "code": null,
            "level": "note",
            "spans": [],
            "children": [],
            "rendered": "",
        });
        Ok(crate::console::raw_line(&diagnostic.to_string())?)
    }
}

/// Tells a program or library from one that another build made. Its length and both ends are enough for that.
pub fn artifact_digest(path: &Utf8Path) -> std::io::Result<u64> {
    const END_LENGTH: u64 = 16 << 10;
    let file = std::fs::File::open(path)?;
    let length = file.metadata()?.len();
    let mut start = vec![0; length.min(END_LENGTH) as usize];
    let mut end = start.clone();
    file.read_exact_at(&mut start, 0)?;
    file.read_exact_at(&mut end, length.saturating_sub(END_LENGTH))?;
    Ok(files::fingerprint((length, start, end)))
}
