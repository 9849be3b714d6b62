//! `// ctxcov: skip`.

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
