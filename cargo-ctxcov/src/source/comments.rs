//! `// ctxcov: skip`, and the markers of other coverage tools.

use super::condition::Condition;
use super::extent;
use super::outline::{Region, RegionKind};
use super::tokens::Tokens;
use regex::Regex;
use std::sync::LazyLock;

static SKIP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"//[ \t]*ctxcov:[ \t]*skip(?-u:\b)").expect("the pattern is valid"));

/// After code the comment skips its line. Alone it skips the statement, arm or item below.
pub fn skipped_regions(tokens: &Tokens) -> impl Iterator<Item = Region> {
    SKIP.find_iter(tokens.text.as_str()).filter_map(|comment| {
        let next = tokens.index_at(comment.start());
        if tokens.start(next) <= comment.start() {
            return None;
        }
        let line = tokens.text.line_range(tokens.text.line_of(comment.start()));
        let is_alone = next == 0 || tokens.end(next - 1) <= line.start;
        let bytes = if is_alone { tokens.bytes(&(next..extent::end_of(tokens, next))) } else { line };
        Some(Region { bytes, kind: RegionKind::Skip, condition: Condition::ALWAYS })
    })
}

/// lcov's, grcov's and gcovr's: `LCOV_EXCL_LINE`, `GRCOV_EXCL_START`, `grcov-excl-stop` and the like.
static EXCLUSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:l|gr|g)?covr?[_-]excl[_-](line|start|stop|end)\b").expect("the pattern is valid")
});

/// The lines that a marker is on, and those from a start to its stop. They keep their mutants.
pub fn excluded_regions(tokens: &Tokens) -> Vec<Region> {
    let text = &tokens.text;
    let mut ranges = Vec::new();
    let mut start = None;
    for marker in EXCLUSION.captures_iter(text.as_str()).filter_map(|captures| captures.get(1)) {
        let is_in_token = tokens.start(tokens.index_at(marker.start())) <= marker.start();
        let line = text.line_range(text.line_of(marker.start()));
        match marker.as_str().to_ascii_lowercase().as_str() {
            _ if is_in_token => {}
            "line" => ranges.push(line),
            "start" => start = start.or(Some(line.start)),
            _ => ranges.extend(start.take().map(|start| start..line.end)),
        }
    }
    ranges.extend(start.map(|start| start..text.as_str().len()));
    ranges
        .into_iter()
        .map(|bytes| Region { bytes, kind: RegionKind::SkipGoals, condition: Condition::ALWAYS })
        .collect()
}
