//! Whether a patch changes what a closure or `async` block captures.
//!
//! A switch keeps the original beside the patched copy, so the closure's captures do not change. With the real patch,
//! the closure may stop capturing a variable, which is then dropped later:
//!
//! ```text
//! spawn(move || { sender.send(1); });  // without the statement, `sender` outlives the thread
//! ```

use super::syntax::words;
use crate::source::Tokens;
use std::ops::Range;

/// Methods that take an `FnMut` or an `Fn`. Without `move`, such a closure only borrows what it captures.
const ONLY_BORROWING: &[&str] = &[
    "all",
    "any",
    "binary_search_by",
    "filter",
    "filter_map",
    "find",
    "find_map",
    "flat_map",
    "fold",
    "for_each",
    "inspect",
    "max_by",
    "min_by",
    "position",
    "retain",
    "scan",
    "skip_while",
    "sort_by",
    "sort_unstable_by",
    "take_while",
    "try_fold",
    "try_for_each",
];

/// Macros that only borrow an argument that is a variable or a field.
const BORROWING_MACROS: &[&str] =
    &["assert_eq", "assert_ne", "eprint", "eprintln", "format", "print", "println", "write", "writeln"];
const ASSIGNMENTS: &[&str] = &["=", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>="];

const KEYWORDS: &[&str] = &[
    "as", "async", "break", "continue", "else", "false", "for", "if", "in", "let", "loop", "match", "move", "mut",
    "ref", "return", "true", "unsafe", "while",
];

/// One closure or `async` block that may own what it captures.
pub struct Captures {
    /// The tokens from the start of the function up to the closure, which declare all that it can capture.
    tokens_before: Range<usize>,
    own_tokens: Range<usize>,
    is_move: bool,
}

/// A use of a variable, or of a field of one.
#[derive(Debug)]
struct Mention<'a> {
    /// `["a", "left"]` for `a.left`.
    path: Vec<&'a str>,
    /// Whether the path stands by itself, as the argument in `drop(a)` does, and so may be moved.
    is_bare: bool,
    /// Whether the path is assigned to, indexed or formatted, for which a closure only borrows it.
    is_borrowed: bool,
}

impl Captures {
    /// `None` if the closure at `bytes` cannot own what it captures. `function_start` is a byte offset.
    pub fn of(tokens: &Tokens, function_start: usize, bytes: &Range<usize>) -> Option<Self> {
        let own_tokens = tokens.index_at(bytes.start)..tokens.index_at(bytes.end);
        // `move` comes first, or after `async`.
        let is_move = own_tokens.clone().take(2).any(|index| tokens.at(index) == "move");
        let only_borrows = enclosing_call(tokens, &own_tokens).is_some_and(|name| ONLY_BORROWING.contains(&name));
        if only_borrows && !is_move {
            return None;
        }
        Some(Self { tokens_before: tokens.index_at(function_start)..own_tokens.start, own_tokens, is_move })
    }

    /// Whether replacing the bytes `removed` with `replacement` may stop the closure from owning some variable.
    pub fn loses_a_capture(&self, tokens: &Tokens, removed: &Range<usize>, replacement: &str) -> bool {
        let removed = tokens.index_at(removed.start)..tokens.index_at(removed.end);
        let is_from_outside = |mention: &Mention| {
            mentions(tokens, self.tokens_before.clone()).any(|earlier| earlier.path[0] == mention.path[0])
        };
        let may_be_owned = mentions(tokens, removed.clone()).filter(|mention| self.is_move || !mention.is_borrowed);
        let mut at_risk = may_be_owned.filter(is_from_outside).peekable();
        if at_risk.peek().is_none() {
            return false;
        }
        // The replacement is not lexed, since that would invalidate the spans of the syntax that is being walked.
        let new_words: Vec<_> = words(replacement).collect();
        let is_in_replacement = |mention: &Mention| mention.path.iter().all(|word| new_words.contains(word));
        let kept: Vec<_> = mentions(tokens, self.own_tokens.start..removed.start)
            .chain(mentions(tokens, removed.end..self.own_tokens.end))
            .chain(mentions(tokens, removed).filter(is_in_replacement))
            .collect();
        at_risk.any(|lost| !kept.iter().any(|kept| self.still_captures(kept, &lost)))
    }

    /// Whether the `kept` mention captures all that the `lost` one did, and in the same way.
    fn still_captures(&self, kept: &Mention, lost: &Mention) -> bool {
        lost.path.starts_with(&kept.path) && (self.is_move || kept.is_bare || !lost.is_bare)
    }
}

/// The token before the nearest parentheses around some tokens: the `any` of `items.any(|item| ..)`.
fn enclosing_call<'a>(tokens: &'a Tokens, inner: &Range<usize>) -> Option<&'a str> {
    let mut backwards =
        std::iter::successors(Some(inner.start), |index| (*index > 0).then(|| tokens.before_group(*index)));
    let open = backwards.find(|index| tokens.after(*index) >= inner.end && tokens.at(*index) == "(")?;
    Some(tokens.before(open))
}

fn mentions(tokens: &Tokens, range: Range<usize>) -> impl Iterator<Item = Mention<'_>> {
    range.filter_map(|index| mention_at(tokens, index))
}

fn mention_at(tokens: &Tokens, index: usize) -> Option<Mention<'_>> {
    let name = tokens.word(index).filter(|name| !name.starts_with(char::is_uppercase) && !KEYWORDS.contains(name))?;
    let is_member = tokens.before(index) == "." && !tokens.spells(index.wrapping_sub(2), "..");
    let is_in_path = tokens.spells(index.wrapping_sub(2), "::") || tokens.spells(index + 1, "::");
    let is_macro = tokens.at(index + 1) == "!" && !tokens.spells(index + 1, "!=");
    if is_member || is_in_path || is_macro {
        return None;
    }
    let mut path = vec![name];
    let mut next = index + 1;
    // The fields end at a range's `..`, or at a method: `.close(` or `.parse::<T>(`.
    while tokens.at(next) == "." && !tokens.spells(next, "..") && !matches!(tokens.at(next + 2), "(" | ":") {
        path.push(tokens.at(next + 1));
        next += 2;
    }
    let is_bare =
        !matches!(tokens.before(index), "&" | "mut") && matches!(tokens.at(next), "," | ")" | ";" | "}" | "|" | ":");
    let is_assigned = ASSIGNMENTS.iter().any(|operator| tokens.spells(next, operator))
        && !["==", "=>"].iter().any(|other| tokens.spells(next, other));
    let is_whole_argument = matches!(tokens.before(index), "(" | ",") && matches!(tokens.at(next), "," | ")");
    let is_formatted = is_whole_argument && is_in_borrowing_macro(tokens, index);
    let is_borrowed = is_assigned || is_formatted || tokens.at(next) == "[";
    Some(Mention { path, is_bare: is_bare && !is_formatted, is_borrowed })
}

/// Whether the token stands directly in the arguments of one of [`BORROWING_MACROS`].
fn is_in_borrowing_macro(tokens: &Tokens, index: usize) -> bool {
    let Some(last) = tokens.siblings(index).last() else { return false };
    let open = tokens.before_group(tokens.after(last) + 1);
    tokens.before(open) == "!" && BORROWING_MACROS.contains(&tokens.at(open.wrapping_sub(2)))
}

#[cfg(test)]
mod tests {
    use crate::mutants::SwitchSite;
    use crate::mutants::testing::search;

    /// The deletions in a function's body that need a copy of the whole body.
    fn copied(body: &str) -> Vec<String> {
        let (sources, found) = search("statement", &format!("fn f(a: A, b: B) {{ {body} }}"));
        assert!(!found.mutants.is_empty());
        let copies = found.mutants.iter().filter(|mutant| matches!(mutant.switch_site, SwitchSite::BodyCopy { .. }));
        copies.map(|mutant| mutant.original(&sources).to_owned()).collect()
    }

    #[test]
    fn the_last_use_of_a_variable_or_field_needs_a_copy_of_the_body() {
        assert_eq!(copied("spawn(move || { a.send(); b.one(); b.two(); })"), ["a.send();"]);
        assert_eq!(copied("spawn(async move { a.left.close(); a.right.wait().await })"), ["a.left.close();"]);
        assert_eq!(copied("spawn(|| { a.one(); drop(a); })"), ["drop(a);"]);
        assert_eq!(copied("spawn(move || { a += 1; })"), ["a += 1;"]);
        assert_eq!(copied("spawn(|| { a[0] = b; })"), ["a[0] = b;"]);
        assert_eq!(copied("spawn(|| { write!(out, \"{}\", take(a))?; })").len(), 1);
    }

    #[test]
    fn what_is_only_borrowed_or_made_inside_does_not() {
        assert_eq!(copied("spawn(|| { a.count += 1; b[0] = 1; })"), [""; 0]);
        assert_eq!(copied("spawn(|| { write!(a, \"{}\", b.name)?; })"), [""; 0]);
        assert_eq!(copied("a.for_each(|item| { b.push(item); })"), [""; 0]);
        assert_eq!(copied("spawn(move |a| { let own = new(); own.close(); a.send(); })"), [""; 0]);
    }
}
