//! Detects code whose syntax tree would be deep enough to overflow a stack.
//!
//! syn recurses once for each operator or bracket, as in `a + b + c + ...`.
//! In ctxcov's macro, syn runs on rustc's stack.

use super::lexer::Kind;
use super::tokens::Tokens;
use std::ops::Range;

/// How many operators and brackets one expression may chain.
const MAX_DEPTH: usize = 2000;

/// Operators that are two tokens but count once, so their first token is skipped. `.=` is the end of `..=`.
const TWO_CHARACTER_OPERATORS: &[&str] = &["==", "&&", "||", "<=", ">=", "!=", "..", ".="];

/// Why the code in `bytes` is too deep to parse, if it is.
pub fn too_deep(tokens: &Tokens, bytes: &Range<usize>) -> Option<String> {
    // For each open bracket, the depth at which every expression directly inside it starts.
    let mut base_depths = vec![0];
    let innermost = |base_depths: &[usize]| base_depths.last().copied().unwrap_or(0);
    let mut depth = 0;
    for index in tokens.index_at(bytes.start)..tokens.index_at(bytes.end) {
        match (tokens.kind(index)?, tokens.at(index)) {
            (Kind::Open(_), _) => base_depths.push(depth + 1),
            // A word after a block starts a new statement, unless it is `else`.
            (Kind::Close(_), "}") if tokens.word(index + 1).is_some_and(|next| next != "else") => {
                base_depths.pop();
                depth = innermost(&base_depths);
            }
            (Kind::Close(_), _) => depth = base_depths.pop().unwrap_or(0),
            (Kind::Punct, ";" | ",") => depth = innermost(&base_depths),
            (Kind::Punct, ">") if tokens.spells(index.wrapping_sub(1), "=>") => depth = innermost(&base_depths),
            (Kind::Punct, ":" | "'" | "#") => {}
            (Kind::Punct, _) if starts_two_character_operator(tokens, index) => {}
            (Kind::Punct, _) | (Kind::Word, "else" | "as" | "return") => depth += 1,
            _ => {}
        }
        depth = depth.max(innermost(&base_depths));
        if depth > MAX_DEPTH {
            return Some(format!("an expression in it chains more than {MAX_DEPTH} operators and brackets"));
        }
    }
    None
}

fn starts_two_character_operator(tokens: &Tokens, index: usize) -> bool {
    tokens.kind(index + 1) == Some(Kind::Punct)
        && TWO_CHARACTER_OPERATORS.iter().any(|operator| tokens.spells(index, operator))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_long_expression_is_too_deep_but_many_short_ones_are_not() {
        for (piece, count, expected) in [
            ("a + ", MAX_DEPTH, false),
            ("a + ", MAX_DEPTH + 1, true),
            ("a && ", MAX_DEPTH, false),
            ("if a {} else ", MAX_DEPTH, true),
            ("if a {} ", 2 * MAX_DEPTH, false),
            ("a + b; ", 2 * MAX_DEPTH, false),
            ("a + b, ", 2 * MAX_DEPTH, false),
        ] {
            let source = piece.repeat(count);
            let reason = too_deep(&Tokens::lex(&source).unwrap(), &(0..source.len()));
            assert_eq!(reason.is_some(), expected, "{count} times `{piece}`");
        }
    }
}
