//! `--sarif`: the alerts as SARIF 2.1.0, for code scanning.

use super::alerts::{Alert, Rule};
use crate::criteria::Coverage;
use crate::files::normalised;
use crate::run::{FindingKind, Place, Run};
use camino::Utf8Path;
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

/// GitHub keeps at most this many results of one run.
const MAX_RESULTS: usize = 5000;
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// `prefix` is the path from the repository's root to the workspace's.
pub fn write(coverage: &Coverage, alerts: &[Alert], prefix: &Utf8Path) -> anyhow::Result<String> {
    let run = coverage.run;
    let (shown, left_out) = alerts.split_at(alerts.len().min(MAX_RESULTS));
    let results = shown.iter().map(|alert| result(run, alert, prefix)).collect_vec();
    let rules = shown.iter().map(|alert| alert.rule).unique().sorted_by_key(Rule::to_string);
    let rules = rules.map(describe_rule).collect_vec();
    let mut notifications = Vec::new();
    if !left_out.is_empty() {
        let text = format!("{} more gaps are left out; --json lists all", left_out.len());
        notifications.push(json!({ "level": "warning", "message": { "text": text } }));
    }
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "ctxcov", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": !run.interrupted, "toolExecutionNotifications": notifications }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    Ok(serde_json::to_string_pretty(&log)? + "\n")
}

fn result(run: &Run, alert: &Alert, prefix: &Utf8Path) -> Value {
    let level = if alert.fails_gate {
        "error"
    } else if alert.is_hidden {
        "warning"
    } else {
        "note"
    };
    let other_location = alert.other_place.map(|place| location(run, place, prefix));
    json!({
        "ruleId": alert.rule.to_string(),
        "level": level,
        "message": { "text": escape_message(&alert.message) },
        "locations": [location(run, alert.place, prefix)],
        "relatedLocations": other_location.as_slice(),
        // GitHub tells alerts apart by `primaryLocationLineHash` alone.
        "partialFingerprints": { "ctxcovGap/v1": alert.id, "primaryLocationLineHash": alert.id },
    })
}

fn location(run: &Run, place: Place, prefix: &Utf8Path) -> Value {
    let path = normalised(&prefix.join(&run[place.file].path));
    let uri = utf8_percent_encode(path.as_str(), ESCAPED_IN_URI).to_string();
    json!({ "physicalLocation": {
        "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": place.line, "startColumn": place.column },
    }})
}

fn describe_rule(rule: Rule) -> Value {
    let description = match rule {
        Rule::Mutation => "A change to the code that no test notices".to_owned(),
        Rule::ContextMutation => {
            "A change that tests notice for some implementors or states, and not for others".to_owned()
        }
        Rule::Gap(criterion) => format!("A goal of the criterion {criterion} that no test covers"),
        Rule::Finding(FindingKind::Law) => "An impl that breaks a law of a standard trait".to_owned(),
        Rule::Finding(FindingKind::Panic) => "A method that fails in a context that no test runs it in".to_owned(),
    };
    let help = match rule {
        Rule::Mutation => "Add a test, or an assertion, that fails with this change.",
        Rule::ContextMutation => "Assert on what this code does for the implementors or states that are named.",
        Rule::Gap(_) => "Add a test that runs this code in this context.",
        Rule::Finding(_) => "Mend the code, or write `// ctxcov: accept` above it if this is deliberate.",
    };
    json!({
        "id": rule.to_string(),
        "shortDescription": { "text": description },
        "fullDescription": { "text": description },
        "help": { "text": help },
    })
}

/// In a SARIF message, brackets make links and braces make placeholders.
fn escape_message(message: &str) -> String {
    message.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}
