//! The head of a site: its own tokens, without the blocks under it. The head of `if ready() { go() }` is `if ready()`.
//!
//! A site's lines and its digest both come from its head. Ids come from the digest, so these rules must not change.

use crate::collect::source_digest::with_unix_line_ends;
use crate::files;
use crate::run::SiteKind;
use crate::source::{self, Tokens};
use itertools::Itertools;
use std::ops::Range;

/// The token indices of the head of the site that starts at the token `start`.
pub fn head(tokens: &Tokens, start: usize, kind: SiteKind) -> Range<usize> {
    match kind {
        SiteKind::Function | SiteKind::Call | SiteKind::Constructor | SiteKind::LetMatched | SiteKind::LetElse => {
            start..start + 1
        }
        // Every `?` looks the same, so the head includes the operand: `read(path)?`.
        _ if tokens.at(start) == "?" => {
            let callee_length = usize::from(tokens.before(start) == ")");
            tokens.before_group(start).saturating_sub(callee_length)..start + 1
        }
        // An operand of a condition ends at the next `&&` or `||`.
        SiteKind::True | SiteKind::False => {
            let end = source::head_end(tokens, start);
            let mut rest = tokens.siblings(start + 1).take_while(|index| *index < end);
            let operator = rest.find(|index| tokens.spells(*index, "&&") || tokens.spells(*index, "||"));
            start..operator.unwrap_or(end)
        }
        _ => start..source::head_end(tokens, start),
    }
}

/// A digest that survives rustfmt. It ignores commas and brackets, which rustfmt adds and removes, and stops at a
/// closure, whose body may gain or lose its braces.
pub fn digest(tokens: &Tokens, head: Range<usize>) -> u32 {
    const MAX_TOKENS: usize = 24;
    let before_closure = head.map(|index| tokens.at(index)).take_while(|token| !["|", "{"].contains(token));
    let significant = before_closure.filter(|token| ![",", "(", ")", "[", "]"].contains(token));
    let text = significant.take(MAX_TOKENS).join(" ");
    // A string literal may span lines, and the checkout's line ends must not change the digest.
    files::digest(&with_unix_line_ends(&text)) as u32
}
