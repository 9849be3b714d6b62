//! Finds the regions that comments skip: `// ctxcov: skip`, and the markers of other coverage tools.

use super::condition::Condition;
use super::extent;
use super::outline::{Region, RegionKind};
use super::tokens::Tokens;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

static SKIP_COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"//[ \t]*ctxcov:[ \t]*skip(?-u:\b)").expect("the pattern is valid"));

static ACCEPT_COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"//[ \t]*ctxcov:[ \t]*accept(?-u:\b)").expect("the pattern is valid"));

/// The markers of lcov, grcov and gcovr: `LCOV_EXCL_LINE`, `GRCOV_EXCL_START`, `grcov-excl-stop` and the like.
static EXCLUSION_MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:l|gr|g)?covr?[_-]excl[_-](line|start|stop|end)\b").expect("the pattern is valid")
});

/// After code, `// ctxcov: skip` skips its line. On a line of its own, it skips the statement, arm or item below.
pub fn skipped_regions(tokens: &Tokens) -> impl Iterator<Item = Region> {
    commented_code(tokens, &SKIP_COMMENT).map(|bytes| Region {
        bytes,
        kind: RegionKind::Skip,
        condition: Condition::ALWAYS,
    })
}

/// The bytes in which `// ctxcov: accept` says that a finding is deliberate. It reaches as far as `skip` does.
pub fn accepted_code(tokens: &Tokens) -> impl Iterator<Item = Range<usize>> {
    commented_code(tokens, &ACCEPT_COMMENT)
}

fn commented_code(tokens: &Tokens, comment: &Regex) -> impl Iterator<Item = Range<usize>> {
    let text = &tokens.text;
    comment.find_iter(text.as_str()).filter_map(|comment| {
        let next = token_after_comment(tokens, comment.start())?;
        let line = text.line_range(text.line_of(comment.start()));
        let is_on_own_line = next == 0 || tokens.end(next - 1) <= line.start;
        Some(if is_on_own_line { tokens.bytes(&(next..extent::end_of(tokens, next))) } else { line })
    })
}

/// The lines that other tools' markers exclude from coverage: one line, or a start line through its stop line.
/// These lines keep their mutants.
pub fn excluded_regions(tokens: &Tokens) -> Vec<Region> {
    let text = &tokens.text;
    let region = |bytes| Region { bytes, kind: RegionKind::SkipGoals, condition: Condition::ALWAYS };
    let mut regions = Vec::new();
    let mut open_start = None;
    for marker in EXCLUSION_MARKER.captures_iter(text.as_str()).filter_map(|captures| captures.get(1)) {
        if token_after_comment(tokens, marker.start()).is_none() {
            continue;
        }
        let line = text.line_range(text.line_of(marker.start()));
        match marker.as_str().to_ascii_lowercase().as_str() {
            "line" => regions.push(region(line)),
            "start" => open_start = open_start.or(Some(line.start)),
            _ => {
                if let Some(start) = open_start.take() {
                    regions.push(region(start..line.end));
                }
            }
        }
    }
    if let Some(start) = open_start {
        regions.push(region(start..text.as_str().len()));
    }
    regions
}

/// The index of the token after the comment at `offset`. `None` if `offset` is inside a token, such as a string.
fn token_after_comment(tokens: &Tokens, offset: usize) -> Option<usize> {
    let next = tokens.index_at(offset);
    (tokens.start(next) > offset).then_some(next)
}

#[cfg(test)]
mod tests {
    use crate::source::tests::letters_with_goals;

    #[test]
    fn a_skip_comment_takes_its_line_or_the_statement_below() {
        let source = r#"fn a() {
            b; // ctxcov: skip
            c;
            // ctxcov: skip
            if d { e } else { f }
            g; "// ctxcov: skip"; h
        }"#;
        assert_eq!(letters_with_goals(source), "acgh");
    }

    #[test]
    fn a_skip_comment_takes_the_arm_below() {
        let source = "fn a() { match b {
            // ctxcov: skip
            c => { d }
            e => f,
            // ctxcov: skip
            g => h::<i, j>(),
            k => l
        } }";
        assert_eq!(letters_with_goals(source), "abefkl");
    }

    #[test]
    fn markers_exclude_a_line_or_a_range_or_the_rest_of_the_file() {
        let source = r#"a; // LCOV_EXCL_LINE
            b; "LCOV_EXCL_LINE";
            c; // grcov-excl-start
            d; // grcov-excl-start
            e; // grcov-excl-stop
            f; // GCOVR_EXCL_STOP
            // LCOV_EXCL_START
            g;"#;
        assert_eq!(letters_with_goals(source), "bf");
    }
}
