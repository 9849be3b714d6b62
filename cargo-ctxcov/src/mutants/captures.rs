//! Whether a patch changes what a closure or `async` block captures.
//!
//! A switch keeps the original beside the patched copy, so the closure captures as it always did. The real patch may
//! leave a variable outside, where it is dropped later:
//!
//! ```text
//! spawn(move || { sender.send(1); });  // without the statement, `sender` outlives the thread
//! ```

use crate::source::Tokens;
use std::ops::Range;

/// These take an `FnMut` or an `Fn`. Unless it is a `move` closure, that only borrows what it captures.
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

const ASSIGNMENTS: &[&str] = &["=", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>="];

const KEYWORDS: &[&str] = &[
    "as", "async", "break", "continue", "else", "false", "for", "if", "in", "let", "loop", "match", "move", "mut",
    "ref", "return", "true", "unsafe", "while",
];

/// One closure or `async` block. Ranges are of tokens.
pub struct Captures {
    /// From the start of the function around it, where the variables that it can capture are declared.
    before: Range<usize>,
    own: Range<usize>,
    is_move: bool,
}

/// A use of a variable, or of a field of one.
#[derive(Debug)]
struct Mention<'a> {
    path: Vec<&'a str>,
    /// Whether it stands by itself, as an argument does, and so may be moved.
    is_bare: bool,
    /// Whether it is assigned to or indexed, for which a closure only borrows it.
    is_borrowed: bool,
}

impl Captures {
    /// Nothing if it cannot own what it captures. `function_start` and `bytes` are offsets.
    pub fn of(tokens: &Tokens, function_start: usize, bytes: &Range<usize>) -> Option<Self> {
        let own = tokens.index_at(bytes.start)..tokens.index_at(bytes.end);
        let is_move = own.clone().take(2).any(|index| tokens.at(index) == "move");
        let call = std::iter::successors(Some(own.start), |index| (*index > 0).then(|| tokens.before_group(*index)))
            .find(|index| tokens.after(*index) >= own.end && tokens.at(*index) == "(");
        let only_borrows = call.is_some_and(|open| ONLY_BORROWING.contains(&tokens.before(open)));
        (is_move || !only_borrows).then(|| Self { before: tokens.index_at(function_start)..own.start, own, is_move })
    }

    pub fn loses_a_capture(&self, tokens: &Tokens, removed: &Range<usize>, replacement: &str) -> bool {
        let removed = tokens.index_at(removed.start)..tokens.index_at(removed.end);
        let is_from_outside =
            |mention: &Mention| mentions(tokens, self.before.clone()).any(|other| other.path[0] == mention.path[0]);
        let may_be_owned = mentions(tokens, removed.clone()).filter(|mention| self.is_move || !mention.is_borrowed);
        let mut at_risk = may_be_owned.filter(is_from_outside).peekable();
        if at_risk.peek().is_none() {
            return false;
        }
        // Lexing the replacement would spoil the spans of the syntax that is being walked.
        let added: Vec<_> =
            replacement.split(|character: char| !character.is_alphanumeric() && character != '_').collect();
        let added =
            mentions(tokens, removed.clone()).filter(|mention| mention.path.iter().all(|word| added.contains(word)));
        let kept = mentions(tokens, self.own.start..removed.start).chain(mentions(tokens, removed.end..self.own.end));
        let kept: Vec<_> = kept.chain(added).collect();
        at_risk.any(|lost| {
            let keeps_it = |other: &Mention| {
                lost.path.starts_with(&other.path) && (self.is_move || other.is_bare || !lost.is_bare)
            };
            !kept.iter().any(keeps_it)
        })
    }
}

fn mentions(tokens: &Tokens, range: Range<usize>) -> impl Iterator<Item = Mention<'_>> {
    range.filter_map(|index| {
        let name =
            tokens.word(index).filter(|name| !name.starts_with(char::is_uppercase) && !KEYWORDS.contains(name))?;
        let is_member = tokens.before(index) == "." && !tokens.spells(index.wrapping_sub(2), "..");
        let is_in_path = tokens.spells(index.wrapping_sub(2), "::") || tokens.spells(index + 1, "::");
        let is_macro = tokens.at(index + 1) == "!" && !tokens.spells(index + 1, "!=");
        if is_member || is_in_path || is_macro {
            return None;
        }
        let mut path = vec![name];
        let mut next = index + 1;
        while tokens.at(next) == "." && !tokens.spells(next, "..") && !matches!(tokens.at(next + 2), "(" | ":") {
            path.push(tokens.at(next + 1));
            next += 2;
        }
        let is_bare = !matches!(tokens.before(index), "&" | "mut")
            && matches!(tokens.at(next), "," | ")" | ";" | "}" | "|" | ":");
        let is_assigned = ASSIGNMENTS.iter().any(|operator| tokens.spells(next, operator))
            && !["==", "=>"].iter().any(|other| tokens.spells(next, other));
        Some(Mention { path, is_bare, is_borrowed: is_assigned || tokens.at(next) == "[" })
    })
}

#[cfg(test)]
mod tests {
    use crate::mutants::{Carrier, Selection, find};
    use crate::source::tests::sources;

    /// The deletions in a function's body that need a build of their own.
    fn built_alone(body: &str) -> Vec<String> {
        let sources = sources(&[("lib.rs", &format!("fn f(a: A, b: B) {{ {body} }}"))]);
        let found = find(&sources, &Selection::new(&["statement".to_owned()], Vec::new()), |_| true);
        assert!(!found.mutants.is_empty());
        let alone = found.mutants.iter().filter(|mutant| mutant.carrier == Carrier::None);
        alone.map(|mutant| mutant.original(&sources).to_owned()).collect()
    }

    #[test]
    fn the_last_use_of_a_variable_or_field_needs_its_own_build() {
        assert_eq!(built_alone("spawn(move || { a.send(); b.one(); b.two(); })"), ["a.send();"]);
        assert_eq!(built_alone("spawn(async move { a.left.close(); a.right.wait().await })"), ["a.left.close();"]);
        assert_eq!(built_alone("spawn(|| { a.one(); drop(a); })"), ["drop(a);"]);
        assert_eq!(built_alone("spawn(move || { a += 1; })"), ["a += 1;"]);
        assert_eq!(built_alone("spawn(|| { a[0] = b; })"), ["a[0] = b;"]);
    }

    #[test]
    fn what_is_only_borrowed_or_made_inside_does_not() {
        assert_eq!(built_alone("spawn(|| { a.count += 1; b[0] = 1; })"), [""; 0]);
        assert_eq!(built_alone("a.for_each(|item| { b.push(item); })"), [""; 0]);
        assert_eq!(built_alone("spawn(move |a| { let own = new(); own.close(); a.send(); })"), [""; 0]);
    }
}
