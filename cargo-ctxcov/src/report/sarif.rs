//! `--sarif`: the gaps as SARIF 2.1.0, for code scanning.

use super::findings::Finding;
use crate::criteria::Coverage;
use crate::files::normalised;
use crate::run::Place;
use camino::Utf8Path;
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

/// GitHub keeps no more results of one run.
const MOST_RESULTS: usize = 5000;
const IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// `prefix` leads from the repository's root to the workspace's.
pub fn write(coverage: &Coverage, findings: &[Finding], prefix: &Utf8Path) -> anyhow::Result<String> {
    let run = coverage.run;
    let (shown, left_out) = findings.split_at(findings.len().min(MOST_RESULTS));
    let location = |place: Place| {
        let uri = utf8_percent_encode(normalised(&prefix.join(&run[place.file].path)).as_str(), IN_URI).to_string();
        json!({ "physicalLocation": {
            "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": place.line, "startColumn": place.column },
        }})
    };
    let results = shown.iter().map(|finding| {
        let level = if finding.fails_gate {
            "error"
        } else if finding.is_hidden {
            "warning"
        } else {
            "note"
        };
        json!({
            "ruleId": finding.rule,
            "level": level,
            "message": { "text": as_text(&finding.message) },
            "locations": [location(finding.place)],
            "relatedLocations": finding.other_place.map(location).as_slice(),
            // GitHub tells alerts apart by the second key alone.
        "partialFingerprints": { "ctxcovGap/v1": finding.id, "primaryLocationLineHash": finding.id },
        })
    });
    let rules = shown.iter().map(|finding| &finding.rule).sorted().dedup().map(|rule| {
        let [description, help] = if rule == crate::gates::MUTATION {
            ["A change to the code that no test notices".to_owned(), "Add a test, or an assertion, that fails with this change.".to_owned()]
        } else {
            [format!("A goal of the criterion {rule} that no test covers"), "Add a test that runs this code in this context.".to_owned()]
        };
        json!({ "id": rule, "shortDescription": { "text": description }, "fullDescription": { "text": description }, "help": { "text": help } })
    });
    let notice = (!left_out.is_empty()).then(|| json!({ "level": "warning", "message": { "text": format!("{} more gaps are left out; --json lists all", left_out.len()) } }));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "ctxcov", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() } },
            "invocations": [{ "executionSuccessful": !run.interrupted, "toolExecutionNotifications": notice.as_slice() }],
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Value>(),
        }],
    });
    Ok(serde_json::to_string_pretty(&log)? + "\n")
}

/// In a message, brackets make links and braces make placeholders.
fn as_text(message: &str) -> String {
    message.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}
