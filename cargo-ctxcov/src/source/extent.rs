//! Where an item, statement or arm starts and ends, judged from its tokens.

use super::lexer::Kind;
use super::macros::Fragments;
use super::tokens::Tokens;

const QUALIFIERS: &[&str] = &["pub", "const", "async", "unsafe", "safe", "extern", "default", "auto"];
/// The first tokens of constructs that end with a block, and need no `;`. A `'` starts a label.
const BLOCK_STARTERS: &[&str] =
    &["{", "'", "fn", "impl", "trait", "mod", "enum", "struct", "union", "if", "match", "for", "while", "loop"];

/// The index after the outer attribute or outer doc comment at `index`, if there is one.
pub fn after_attribute(tokens: &Tokens, index: usize) -> Option<usize> {
    match tokens.kind(index)? {
        Kind::Doc => (!is_inner_doc(tokens, index)).then_some(index + 1),
        _ => (tokens.at(index) == "#" && tokens.at(index + 1) == "[").then(|| tokens.after(index + 1)),
    }
}

/// The index after all outer attributes and doc comments from `index` on.
pub fn after_attributes(tokens: &Tokens, mut index: usize) -> usize {
    while let Some(next) = after_attribute(tokens, index) {
        index = next;
    }
    index
}

/// Whether a doc comment starts with `//!` or `/*!`.
fn is_inner_doc(tokens: &Tokens, index: usize) -> bool {
    tokens.at(index).as_bytes().get(2) == Some(&b'!')
}

/// The first token of the item whose keyword is at `keyword`, counting its qualifiers and attributes.
pub fn item_start(tokens: &Tokens, keyword: usize, fragments: &Fragments) -> usize {
    let mut start = keyword;
    while let Some(earlier) = prefix_before(tokens, start, fragments) {
        start = earlier;
    }
    start
}

/// The start of the one qualifier or attribute that ends just before `index`.
fn prefix_before(tokens: &Tokens, index: usize, fragments: &Fragments) -> Option<usize> {
    let last = index.checked_sub(1)?;
    match (tokens.kind(last)?, tokens.at(last)) {
        (Kind::Doc, _) => (!is_inner_doc(tokens, last)).then_some(last),
        // A metavariable that may stand for a qualifier, such as `$vis`.
        (Kind::Word, name) if tokens.before(last) == "$" => {
            matches!(fragments.get(name).map(String::as_str), Some("vis" | "ident" | "tt")).then(|| last - 1)
        }
        (Kind::Word, word) => QUALIFIERS.contains(&word).then_some(last),
        // The ABI in `extern "C"`.
        (Kind::Literal, _) => (tokens.before(last) == "extern").then_some(last),
        // `#[...]` or `pub(...)`.
        (Kind::Close(open), bracket) => {
            let open = open as usize;
            matches!((tokens.before(open), bracket), ("#", "]") | ("pub", ")")).then(|| open - 1)
        }
        // A repetition that holds only qualifiers and attributes, such as `$(#[$meta])*`.
        (Kind::Punct, "*" | "?" | "+") => {
            let close = last.checked_sub(1)?;
            let Kind::Close(open) = tokens.kind(close)? else { return None };
            let open = open as usize;
            (tokens.before(open) == "$" && item_start(tokens, close, fragments) == open + 1).then(|| open - 1)
        }
        _ => None,
    }
}

/// The index after the item, statement, arm or field that starts at `start`, including its `;` or `,`.
pub fn end_of(tokens: &Tokens, start: usize) -> usize {
    let start = after_attributes(tokens, start);
    let keyword = tokens.siblings(start).find(|index| !is_qualifier(tokens, *index)).unwrap_or(start);
    let needs_semicolon = needs_semicolon(tokens, keyword);
    let mut ends_at_block = BLOCK_STARTERS.contains(&tokens.at(keyword));
    // Count angle brackets, so that the comma in `f::<A, B>()` is not taken for the end. The count starts only at a `<`
    // after `:`, since any other `<` may be a comparison.
    let mut angle_depth = 0_usize;
    let mut end = start;
    for index in tokens.siblings(start) {
        end = tokens.after(index);
        match tokens.at(index) {
            ";" => break,
            "," if !needs_semicolon && !ends_at_block && angle_depth == 0 => break,
            "<" if angle_depth > 0 || tokens.before(index) == ":" => angle_depth += 1,
            // This is an arm, and its body decides how it ends.
            ">" if tokens.spells(index.wrapping_sub(1), "=>") => {
                ends_at_block = BLOCK_STARTERS.contains(&tokens.at(end));
            }
            ">" if !tokens.spells(index.wrapping_sub(1), "->") => angle_depth = angle_depth.saturating_sub(1),
            "{" if !needs_semicolon => {
                let is_macro_body = tokens.before(index) == "!" || tokens.at(start) == "macro_rules";
                let continues = match tokens.at(end) {
                    "=" | "in" | "." | "?" | ";" | "," | ">" => true,
                    // In `cfg_if!`, the attribute in `if #[cfg(a)] { ... } else { ... }` is for the first block only.
                    "else" => index != start,
                    _ => false,
                };
                if (ends_at_block || is_macro_body) && !continues {
                    break;
                }
                if tokens.at(end) == "," {
                    ends_at_block = false;
                }
            }
            _ => {}
        }
    }
    end
}

/// Whether a token is a qualifier, or the argument of one: the `(crate)` of `pub(crate)`, the `"C"` of `extern "C"`.
fn is_qualifier(tokens: &Tokens, index: usize) -> bool {
    if QUALIFIERS.contains(&tokens.at(index)) {
        return true;
    }
    matches!(tokens.before(index), "pub" | "extern") && tokens.word(index).is_none() && tokens.at(index) != "{"
}

/// Whether only a `;` ends the construct whose first token after its qualifiers is at `keyword`.
fn needs_semicolon(tokens: &Tokens, keyword: usize) -> bool {
    // `const` counts as a qualifier, so in `const N: u8 = 1;` the token at `keyword` is `N`.
    let is_constant = tokens.before(keyword) == "const" && tokens.word(keyword).is_some() && tokens.at(keyword) != "fn";
    is_constant || matches!(tokens.at(keyword), "let" | "static" | "use" | "type")
}

/// The index after the head of the construct at `start`: the tokens before its first block, `=>`, `;` or `,`.
///
/// The head of `while a < b { ... }` is `while a < b`.
pub fn head_end(tokens: &Tokens, start: usize) -> usize {
    let ends_head = |index: usize| matches!(tokens.at(index), "{" | ";" | ",") || tokens.spells(index, "=>");
    let head = tokens.siblings(start).take_while(|index| *index == start || !ends_head(*index));
    match head.last() {
        Some(last) if tokens.at(last) != "{" => tokens.after(last),
        _ => start + 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that `find_end`, from the first token, stops at the `§`.
    #[track_caller]
    fn check(find_end: fn(&Tokens, usize) -> usize, marked: &str) {
        let (expected, _) = marked.split_once('§').unwrap();
        let source = marked.replace('§', "");
        let tokens = Tokens::lex(&source).unwrap();
        assert_eq!(&source[tokens.bytes(&(0..find_end(&tokens, 0)))], expected);
    }

    #[test]
    fn an_item_ends_at_its_block_or_semicolon() {
        check(end_of, "#[a] pub(crate) extern \"C\" fn f<A, B>() where A: X, B: Y {}§ fn g() {}");
        check(end_of, "const N: P<A, B> = P { a } + 1;§ next");
        check(end_of, "macro_rules! m {}§ next");
        check(end_of, "m! {}§ next");
    }

    #[test]
    fn a_statement_goes_on_past_a_block_that_does_not_end_it() {
        check(end_of, "if let P { a } = b {} else {}§ next");
        check(end_of, "for P { a } in b {}§ next");
        check(end_of, "match a {}.f();§ next");
        check(end_of, "{}§ else {}");
    }

    #[test]
    fn an_arm_or_field_ends_at_its_comma_or_block() {
        check(end_of, "P { a } => f::<A, B>(),§ next");
        check(end_of, "a => {},§ next");
        check(end_of, "a => {}§ next");
        check(end_of, "a: b < c,§ next");
    }

    #[test]
    fn a_head_stops_before_the_first_block_arrow_or_separator() {
        check(head_end, "while f(|| { a }) < b§ { c }");
        check(head_end, "Some(a) if b§ => c");
        check(head_end, "let a = b§; c");
        check(head_end, "{§ a }");
    }
}
