//! `--github-annotations`: workflow commands that put gaps beside the lines of a pull request.

use super::findings::Finding;
use crate::console::count;
use crate::files::normalised;
use crate::gates::Verdict;
use crate::run::Run;
use camino::Utf8Path;

/// GitHub shows no more annotations of one level from one step.
const MOST_OF_A_LEVEL: usize = 10;

/// `prefix` leads from the repository's root to the workspace's.
pub fn write(run: &Run, findings: &[Finding], verdicts: &[Verdict], prefix: &Utf8Path) -> String {
    let missed: Vec<_> =
        verdicts.iter().filter(|verdict| !verdict.passed).map(|verdict| verdict.message.as_str()).collect();
    let mut lines = Vec::from_iter(
        (!missed.is_empty()).then(|| format!("::error title=ctxcov gate missed::{}", message(&missed.join("\n")))),
    );
    let errors = findings.iter().filter(|finding| finding.fails_gate).take(MOST_OF_A_LEVEL - lines.len());
    let shown: Vec<_> =
        errors.chain(findings.iter().filter(|finding| !finding.fails_gate).take(MOST_OF_A_LEVEL)).collect();
    for finding in &shown {
        let level = if finding.fails_gate { "error" } else { "warning" };
        let file = property(normalised(&prefix.join(&run[finding.place.file].path)).as_str());
        let title = property(&format!("ctxcov: {}", finding.rule));
        let elsewhere = finding.other_place.map(|place| format!(" (see {})", run.location(place))).unwrap_or_default();
        lines.push(format!(
            "::{level} file={file},line={},title={title}::{}",
            finding.place.line,
            message(&format!("{}{elsewhere}", finding.message))
        ));
    }
    let left_out = findings.len() - shown.len();
    lines.extend((left_out > 0).then(|| {
        format!("::notice title=ctxcov::{} left out, since GitHub shows only so many", count(left_out, "more gap"))
    }));
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
