//! `--github-annotations`: workflow commands that put alerts beside the lines of a pull request.

use super::alerts::Alert;
use crate::console::count;
use crate::files::normalised;
use crate::gates::Verdict;
use crate::run::Run;
use camino::Utf8Path;
use itertools::Itertools;

/// GitHub shows at most this many errors, and this many warnings, from one step.
const MAX_PER_LEVEL: usize = 10;

/// `prefix` is the path from the repository's root to the workspace's.
pub fn write(run: &Run, alerts: &[Alert], verdicts: &[Verdict], prefix: &Utf8Path) -> String {
    let mut text = String::new();
    let mut max_errors = MAX_PER_LEVEL;
    let missed_gates = verdicts.iter().filter(|verdict| !verdict.passed).collect_vec();
    if !missed_gates.is_empty() {
        let message = missed_gates.iter().map(|verdict| &verdict.message).join("\n");
        text += &format!("::error title=ctxcov gate missed::{}\n", escape_message(&message));
        max_errors -= 1;
    }

    let errors = alerts.iter().filter(|alert| alert.fails_gate).take(max_errors);
    let warnings = alerts.iter().filter(|alert| !alert.fails_gate).take(MAX_PER_LEVEL);
    let shown = errors.chain(warnings).collect_vec();
    text.extend(shown.iter().map(|alert| annotation(run, alert, prefix)));

    if shown.len() < alerts.len() {
        let left_out = count(alerts.len() - shown.len(), if run.hunt.is_some() { "more finding" } else { "more gap" });
        text += &format!("::notice title=ctxcov::{left_out} left out, since GitHub shows only so many\n");
    }
    text
}

fn annotation(run: &Run, alert: &Alert, prefix: &Utf8Path) -> String {
    let level = if alert.fails_gate { "error" } else { "warning" };
    let file = escape_property(normalised(&prefix.join(&run[alert.place.file].path)).as_str());
    let line = alert.place.line;
    let title = escape_property(&format!("ctxcov: {}", alert.rule));
    let see_also = alert.other_place.map(|place| format!(" (see {})", run.location(place))).unwrap_or_default();
    let message = escape_message(&format!("{}{see_also}", alert.message));
    format!("::{level} file={file},line={line},title={title}::{message}\n")
}

fn escape_message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
