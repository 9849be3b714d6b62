//! A mutant's name as cargo-mutants writes it. The patterns in cargo-mutants' settings are matched against this name.
//!
//! ```text
//! src/lib.rs:9:5: replace <impl Debug for Door>::fmt -> fmt::Result with Ok(Default::default())
//! src/lib.rs:20:7: replace + with - in Door::width
//! ```

use super::mutant::Mutant;
use crate::source::{DeclarationId, Item, Sources, Tokens};
use itertools::Itertools;
use std::ops::Range;

impl Mutant {
    /// `path` is that of the mutant's file, from the workspace's root.
    pub fn cargo_mutants_name(&self, sources: &Sources, path: &str) -> String {
        let position = sources[self.file].tokens.text.position(self.bytes.start);
        format!("{path}:{}:{}: {}", position.line, position.column, self.described_change(sources))
    }

    fn described_change(&self, sources: &Sources) -> String {
        let tokens = &sources[self.file].tokens;
        let original = self.original(sources).split_whitespace().join(" ");
        let replacement = &self.replacement;
        let inside = self.function.map(|id| format!(" in {}", function_name(sources, id))).unwrap_or_default();
        match (self.operator.name, self.function) {
            ("body", Some(id)) => {
                format!("replace {}{} with {replacement}", function_name(sources, id), return_type(sources, id))
            }
            ("guard", _) => format!("replace match guard {original} with {replacement}{inside}"),
            ("arm", _) => format!("delete match arm {}{inside}", original.split(" =>").next().unwrap_or_default()),
            ("field", _) => {
                let field = tokens.index_at(self.bytes.start);
                let brace = (0..field).rev().find(|index| tokens.at(*index) == "{" && tokens.after(*index) > field);
                let struct_name = tokens.before(brace.unwrap_or(0));
                format!("delete field {} from struct {struct_name} expression{inside}", tokens.at(field))
            }
            _ if replacement.is_empty() => format!("delete {original}{inside}"),
            _ => format!("replace {original} with {replacement}{inside}"),
        }
    }

    /// Whether the mutant is among the arguments of a call to a function or method that has one of these names.
    pub fn is_in_call_to(&self, sources: &Sources, names: &[String]) -> bool {
        let tokens = &sources[self.file].tokens;
        let own = tokens.index_at(self.bytes.start);
        let first = self.function.map_or(0, |id| sources[id].keyword);
        let named = (first..own).filter(|index| names.iter().any(|name| name == tokens.at(*index)));
        named.filter_map(|name| call_arguments(tokens, name)).any(|arguments| arguments.contains(&own))
    }
}

/// The tokens between the parentheses of `name(..)` or `name::<T>(..)`.
fn call_arguments(tokens: &Tokens, name: usize) -> Option<Range<usize>> {
    let open = tokens.outside_angles(name + 1).find(|index| tokens.at(*index) != ":")?;
    if tokens.at(open) == "(" { tokens.inside(open) } else { None }
}

/// The text of some tokens, with one space for each run of whitespace.
fn normalised(tokens: &Tokens, range: Range<usize>) -> String {
    tokens.text.as_str()[tokens.bytes(&range)].split_whitespace().join(" ")
}

/// Whether the token ends the signature of a function or the header of an `impl`.
fn ends_header(tokens: &Tokens, index: usize) -> bool {
    matches!(tokens.at(index), "where" | "{")
}

/// A function's path through the inline modules, impls and functions around it, such as `m::Door::width`.
fn function_name(sources: &Sources, function: DeclarationId) -> String {
    let outline = &sources[function.file].outline;
    let offset = sources.keyword(function).offset;
    let declarations = outline.declarations_at(offset).map(|index| DeclarationId { index, ..function });
    let from_inside_out = declarations.map(|id| path_segment(sources, id)).collect_vec();
    let modules = outline.inline_modules_at(offset).map(|module| module.name.clone());
    modules.chain(from_inside_out.into_iter().rev()).join("::")
}

/// Such as `width`, `Door<T>` or `<impl Debug for Door>`.
fn path_segment(sources: &Sources, id: DeclarationId) -> String {
    let tokens = &sources[id.file].tokens;
    let declaration = &sources[id];
    let Item::Impl { implemented, .. } = &declaration.item else {
        return declaration.name.known().unwrap_or_default().to_owned();
    };
    let mut header = tokens.outside_angles(declaration.keyword + 1);
    let start = header.next().unwrap_or_default();
    let end = header.find(|index| ends_header(tokens, *index)).unwrap_or(start + 1);
    let header = normalised(tokens, start..end);
    if implemented.is_some() { format!("<impl {header}>") } else { header }
}

/// Such as ` -> u8`, with the leading space. Empty if the function declares no return type.
fn return_type(sources: &Sources, function: DeclarationId) -> String {
    let tokens = &sources[function.file].tokens;
    let mut signature = tokens.outside_angles(sources[function].keyword);
    let arrow = signature.find(|index| tokens.spells(*index, "->") || ends_header(tokens, *index));
    let end = signature.find(|index| ends_header(tokens, *index));
    match (arrow, end) {
        (Some(arrow), Some(end)) if tokens.at(arrow) == "-" => format!(" {}", normalised(tokens, arrow..end)),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use crate::mutants::testing::search;
    use itertools::Itertools;

    fn names(source: &str) -> String {
        let (sources, found) = search("cargo-mutants", source);
        let mut names = found.mutants.iter().map(|mutant| {
            let is_skipped = mutant.is_in_call_to(&sources, &["log".to_owned()]);
            mutant.cargo_mutants_name(&sources, "src/lib.rs") + if is_skipped { ", skipped" } else { "" }
        });
        names.join("\n")
    }

    #[test]
    fn names_and_skipped_calls_are_as_in_cargo_mutants() {
        let source =
            "mod m { impl<T> fmt::Debug for Door<T> {\nfn f(&self) -> Option<()> where T: A { log::<T>(!a); -b } } }";
        insta::assert_snapshot!(names(source), @"
        src/lib.rs:2:40: replace m::<impl fmt::Debug for Door<T>>::f -> Option<()> with None
        src/lib.rs:2:40: replace m::<impl fmt::Debug for Door<T>>::f -> Option<()> with Some(())
        src/lib.rs:2:49: delete ! in m::<impl fmt::Debug for Door<T>>::f, skipped
        src/lib.rs:2:54: delete - in m::<impl fmt::Debug for Door<T>>::f
        ");
    }

    #[test]
    fn arms_guards_and_fields_have_wordings_of_their_own() {
        insta::assert_snapshot!(names("fn f() { match a { A => S { b, ..c }, _ if d => e == g } }"), @"
        src/lib.rs:1:10: replace f with ()
        src/lib.rs:1:20: delete match arm A in f
        src/lib.rs:1:29: delete field b from struct S expression in f
        src/lib.rs:1:44: replace match guard d with true in f
        src/lib.rs:1:44: replace match guard d with false in f
        src/lib.rs:1:51: replace == with != in f
        ");
    }
}
