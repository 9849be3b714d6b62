//! The message from the wrapper to the main process about one crate.

use crate::build::expansion::ExpandedCrate;
use crate::files;
use crate::process::os::FileExt;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

/// Distinguishes this message from rustc's own.
const PREFIX: &str = "ctxcov-unit ";

/// What the wrapper learnt by compiling one crate.
///
/// The report is sent as a compiler note, because cargo stores notes and repeats them while the crate is fresh.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitReport {
    /// The `cfg` options, as `rustc --print cfg` writes them.
    pub options: BTreeSet<String>,
    /// What rustc got as `--target`.
    pub target: Option<String>,
    /// Whether rustc got `--test`.
    pub has_libtest: bool,
    /// False if ctxcov could not read the crate's root, which was then compiled as it is.
    pub has_overlay: bool,
    /// What the macro wrote.
    pub manifest: String,
    /// Which call of a macro wrote each function. The protocol's `Expansion` reads them.
    pub expansions: Vec<String>,
    /// The files that rustc read, by the user's paths.
    pub inputs: Vec<Utf8PathBuf>,
    /// The [`artifact_digest`] of each file that rustc wrote.
    pub outputs: Vec<u64>,
    /// Only for a library or binary in a coverage build, and only if rustc could expand it.
    pub expanded: Option<ExpandedCrate>,
    /// The pairings that cannot occur, as `(impl id, index of a bounded method)` or `(enum id, index of a variant)`.
    pub impossible: BTreeSet<(u64, usize)>,
    /// When the crate was last really compiled. This stays the same while cargo finds the crate fresh.
    pub started_at: SystemTime,
    /// How long compiling took.
    pub time: Duration,
    /// The most memory that rustc used, in bytes.
    pub peak_memory: u64,
}

impl UnitReport {
    /// The report in the form of rustc's JSON diagnostics.
    pub fn to_diagnostic(&self) -> Result<serde_json::Value> {
        Ok(serde_json::json!({
            "$message_type": "diagnostic",
            "message": format!("{PREFIX}{}", serde_json::to_string(self)?),
            "code": null,
            "level": "note",
            "spans": [],
            "children": [],
            "rendered": "",
        }))
    }

    /// Reads the `message` of a diagnostic. `None` if that is not a report.
    pub fn parse(message: &str) -> Option<Result<Self>> {
        let report = serde_json::from_str(message.strip_prefix(PREFIX)?);
        Some(report.context("what cargo kept of an earlier build is damaged; run `cargo ctxcov clean`"))
    }

    /// Whether the crate was compiled with `cfg(test)`.
    pub fn is_for_tests(&self) -> bool {
        self.options.contains("test")
    }
}

/// A hash that distinguishes one build of a program or library from another. For speed, it covers only the file's
/// length and both ends.
pub fn artifact_digest(path: &Utf8Path) -> std::io::Result<u64> {
    const BYTES_AT_EACH_END: u64 = 16 << 10;
    let file = std::fs::File::open(path)?;
    let length = file.metadata()?.len();
    let mut start = vec![0; length.min(BYTES_AT_EACH_END) as usize];
    let mut end = start.clone();
    file.read_exact_at(&mut start, 0)?;
    file.read_exact_at(&mut end, length.saturating_sub(BYTES_AT_EACH_END))?;
    Ok(files::fingerprint((length, start, end)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{Sandbox, report};
    use cargo_metadata::diagnostic::Diagnostic;

    /// The message as cargo passes it on.
    fn message(report: &UnitReport) -> String {
        serde_json::from_value::<Diagnostic>(report.to_diagnostic().unwrap()).unwrap().message
    }

    #[test]
    fn a_report_makes_the_round_trip_as_a_diagnostic() {
        let sent = UnitReport {
            target: Some("wasm".to_owned()),
            manifest: "two\n\"lines\"".to_owned(),
            inputs: vec!["/my project/lib.rs".into()],
            outputs: vec![u64::MAX],
            expanded: Some(ExpandedCrate::default()),
            impossible: [(u64::MAX, 2)].into(),
            started_at: SystemTime::UNIX_EPOCH + Duration::new(1, 2),
            time: Duration::new(3, 4),
            peak_memory: 5,
            ..report(&["test", r#"feature="std""#])
        };
        assert_eq!(UnitReport::parse(&message(&sent)).unwrap().unwrap(), sent);
    }

    #[test]
    fn an_unknown_field_is_an_error_and_another_message_is_no_report() {
        let with_unknown_field = message(&report(&[])).replacen('{', r#"{"unknown":1,"#, 1);
        assert!(UnitReport::parse(&with_unknown_field).unwrap().is_err());
        assert!(UnitReport::parse("mismatched types").is_none());
    }

    #[test]
    fn a_digest_tells_the_length_and_both_ends() {
        let sandbox = Sandbox::new();
        let digest = |content: String| artifact_digest(&sandbox.write("artifact", &content)).unwrap();
        let middle = "-".repeat(100_000);
        let contents = ["a_a", "b_a", "a_b", "a_-a", ""].map(|content| content.replace('_', &middle));
        assert_eq!(BTreeSet::from(contents.map(digest)).len(), 5);
    }
}
