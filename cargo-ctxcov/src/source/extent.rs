//! Where an item, statement or arm starts and ends, judged from its tokens.

use super::macros::Fragments;
use super::tokens::{Kind, Tokens};

const QUALIFIERS: &[&str] = &["pub", "const", "async", "unsafe", "safe", "extern", "default", "auto"];
const END_AT_BLOCK: &[&str] =
    &["{", "'", "fn", "impl", "trait", "mod", "enum", "struct", "union", "if", "match", "for", "while", "loop"];

/// The index after the attribute or doc comment there, if it is an outer one.
pub fn after_attribute(tokens: &Tokens, index: usize) -> Option<usize> {
    match tokens.kind(index)? {
        Kind::Doc => (!is_inner_doc(tokens, index)).then_some(index + 1),
        _ => (tokens.at(index) == "#" && tokens.at(index + 1) == "[").then(|| tokens.after(index + 1)),
    }
}

pub fn after_attributes(tokens: &Tokens, index: usize) -> usize {
    std::iter::successors(Some(index), |index| after_attribute(tokens, *index)).last().unwrap_or(index)
}

fn is_inner_doc(tokens: &Tokens, index: usize) -> bool {
    tokens.at(index).as_bytes().get(2) == Some(&b'!')
}

/// The first token of the item whose keyword is there: before its qualifiers and attributes.
pub fn item_start(tokens: &Tokens, keyword: usize, fragments: &Fragments) -> usize {
    std::iter::successors(Some(keyword), |index| prefix_before(tokens, *index, fragments)).last().unwrap_or(keyword)
}

/// The start of the one qualifier or attribute that ends just before `index`.
fn prefix_before(tokens: &Tokens, index: usize, fragments: &Fragments) -> Option<usize> {
    let last = index.checked_sub(1)?;
    match (tokens.kind(last)?, tokens.at(last)) {
        (Kind::Doc, _) => (!is_inner_doc(tokens, last)).then_some(last),
        (Kind::Word, name) if tokens.before(last) == "$" => {
            matches!(fragments.get(name).map(String::as_str), Some("vis" | "ident" | "tt")).then(|| last - 1)
        }
        (Kind::Word, word) => QUALIFIERS.contains(&word).then_some(last),
        (Kind::Literal, _) => (tokens.before(last) == "extern").then_some(last),
        (Kind::Close(open), bracket) => {
            let open = open as usize;
            matches!((tokens.before(open), bracket), ("#", "]") | ("pub", ")")).then(|| open - 1)
        }
        (Kind::Punct, "*" | "?" | "+") => {
            // A repetition, such as `$(#[$meta])*`, that holds nothing else.
            let Kind::Close(open) = tokens.kind(last.checked_sub(1)?)? else { return None };
            let open = open as usize;
            (tokens.before(open) == "$" && item_start(tokens, last - 1, fragments) == open + 1).then(|| open - 1)
        }
        _ => None,
    }
}

/// The index after the item, statement, arm or field that starts there.
pub fn end_of(tokens: &Tokens, start: usize) -> usize {
    let start = after_attributes(tokens, start);
    let is_qualifier = |index: &usize| {
        QUALIFIERS.contains(&tokens.at(*index))
            || matches!(tokens.before(*index), "pub" | "extern")
                && tokens.word(*index).is_none()
                && tokens.at(*index) != "{"
    };
    let keyword = tokens.siblings(start).find(|index| !is_qualifier(index)).unwrap_or(start);
    let is_declaration = ["let", "static", "use", "type"].contains(&tokens.at(keyword))
        || tokens.before(keyword) == "const" && tokens.word(keyword).is_some() && tokens.at(keyword) != "fn";
    let mut ends_at_block = END_AT_BLOCK.contains(&tokens.at(keyword));
    let (mut end, mut angles) = (start, 0_usize);
    for index in tokens.siblings(start) {
        end = tokens.after(index);
        match tokens.at(index) {
            ";" => break,
            "," if !is_declaration && !ends_at_block && angles == 0 => break,
            "<" if angles > 0 || tokens.before(index) == ":" => angles += 1,
            ">" if tokens.spells(index.wrapping_sub(1), "=>") => ends_at_block = END_AT_BLOCK.contains(&tokens.at(end)),
            ">" if !tokens.spells(index.wrapping_sub(1), "->") => angles = angles.saturating_sub(1),
            "{" if !is_declaration => {
                let is_macro_body = tokens.before(index) == "!" || tokens.at(start) == "macro_rules";
                // In `cfg_if!`, an `else` after a bare block is not part of it.
                let goes_on = matches!(tokens.at(end), "=" | "in" | "." | "?" | ";" | "," | ">")
                    || tokens.at(end) == "else" && index != start;
                if (ends_at_block || is_macro_body) && !goes_on {
                    break;
                }
                ends_at_block &= tokens.at(end) != ",";
            }
            _ => {}
        }
    }
    end
}

/// The index after the head of what starts there: up to its first block, `=>`, or end.
pub fn head_end(tokens: &Tokens, start: usize) -> usize {
    let ends_head = |index: usize| matches!(tokens.at(index), "{" | ";" | ",") || tokens.spells(index, "=>");
    let last = tokens.siblings(start).take_while(|index| *index == start || !ends_head(*index)).last();
    last.filter(|last| tokens.at(*last) != "{").map_or(start + 1, |last| tokens.after(last))
}

/// How many operators and brackets one expression may chain. syn recurses over them, and in the macro on rustc's stack.
const LONGEST_CHAIN: usize = 2000;

/// Why the code in some bytes is too deep to parse, if it is.
pub fn too_deep(tokens: &Tokens, bytes: &std::ops::Range<usize>) -> Option<String> {
    // For each open bracket, the operations before it.
    let (mut outer, mut chain) = (vec![0], 0);
    for index in tokens.index_at(bytes.start)..tokens.index_at(bytes.end) {
        let start = outer.last().copied().unwrap_or(0);
        match (tokens.kind(index)?, tokens.at(index)) {
            (Kind::Open(_), _) => outer.push(chain + 1),
            (Kind::Close(_), "}") if tokens.word(index + 1).is_some_and(|next| next != "else") => {
                outer.pop();
                chain = outer.last().copied().unwrap_or(0);
            }
            (Kind::Close(_), _) => chain = outer.pop().unwrap_or(0),
            (Kind::Punct, ";" | ",") => chain = start,
            (Kind::Punct, ">") if tokens.spells(index.wrapping_sub(1), "=>") => chain = start,
            (Kind::Punct, ":" | "'" | "#") => {}
            // An operator of several characters counts once.
            (Kind::Punct, _)
                if tokens.kind(index + 1) == Some(Kind::Punct)
                    && ["==", "&&", "||", "<=", ">=", "!=", "..", ".="]
                        .iter()
                        .any(|operator| tokens.spells(index, operator)) => {}
            (Kind::Punct, _) | (Kind::Word, "else" | "as" | "return") => chain += 1,
            _ => {}
        }
        chain = chain.max(outer.last().copied().unwrap_or(0));
        if chain > LONGEST_CHAIN {
            return Some(format!("an expression in it chains more than {LONGEST_CHAIN} operators and brackets"));
        }
    }
    None
}
