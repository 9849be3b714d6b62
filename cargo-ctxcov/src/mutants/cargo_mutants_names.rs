//! A mutant's name as cargo-mutants writes it, which the patterns in its settings are matched against.
//!
//! ```text
//! src/lib.rs:9:5: replace <impl Debug for Door>::fmt -> fmt::Result with Ok(Default::default())
//! src/lib.rs:20:7: replace + with - in Door::width
//! ```

use super::Mutant;
use crate::source::{DeclarationId, Item, Sources, Tokens};
use itertools::Itertools;
use std::ops::Range;

impl Mutant {
    /// `path` is that of its file, from the workspace's root.
    pub fn cargo_mutants_name(&self, sources: &Sources, path: &str) -> String {
        let tokens = &sources[self.file].tokens;
        let position = tokens.text.position(self.bytes.start);
        let original = self.original(sources).split_whitespace().join(" ");
        let replacement = &self.replacement;
        let function = self.function.map(|id| function_name(sources, id));
        let inside = function.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        let change = match (self.operator.name, self.function.zip(function)) {
            ("body", Some((id, name))) => format!("replace {name}{} with {replacement}", return_type(sources, id)),
            ("guard", _) => format!("replace match guard {original} with {replacement}{inside}"),
            ("arm", _) => format!("delete match arm {}{inside}", original.split(" =>").next().unwrap_or_default()),
            ("field", _) => {
                let field = tokens.index_at(self.bytes.start);
                let brace = (0..field).rev().find(|index| tokens.at(*index) == "{" && tokens.after(*index) > field);
                format!(
                    "delete field {} from struct {} expression{inside}",
                    tokens.at(field),
                    tokens.before(brace.unwrap_or(0))
                )
            }
            _ if replacement.is_empty() => format!("delete {original}{inside}"),
            _ => format!("replace {original} with {replacement}{inside}"),
        };
        format!("{path}:{}:{}: {change}", position.line, position.column)
    }

    /// Whether it is among the arguments of a call to a function or method that has one of these names.
    pub fn is_in_call_to(&self, sources: &Sources, names: &[String]) -> bool {
        let tokens = &sources[self.file].tokens;
        let own = tokens.index_at(self.bytes.start);
        let first = self.function.map_or(0, |id| sources[id].keyword);
        let is_called = |index: &usize| names.iter().any(|name| name == tokens.at(*index));
        let arguments = |name: usize| tokens.outside_angles(name + 1).find(|index| tokens.at(*index) != ":");
        let lists = (first..own).filter(is_called).filter_map(arguments).filter(|open| tokens.at(*open) == "(");
        lists.filter_map(|open| tokens.inside(open)).any(|list| list.contains(&own))
    }
}

fn spelled(tokens: &Tokens, range: Range<usize>) -> String {
    tokens.text.as_str()[tokens.bytes(&range)].split_whitespace().join(" ")
}

/// With the inline modules, impls and functions around it.
fn function_name(sources: &Sources, id: DeclarationId) -> String {
    let (tokens, outline) = (&sources[id.file].tokens, &sources[id.file].outline);
    let offset = sources.keyword(id).offset;
    let around = outline.declarations_at(offset).map(|index| {
        let declaration = &outline.declarations[index];
        let Item::Impl { implemented, .. } = &declaration.item else {
            return declaration.name.known().unwrap_or_default().to_owned();
        };
        let mut header = tokens.outside_angles(declaration.keyword + 1);
        let start = header.next().unwrap_or_default();
        let end = header.find(|index| matches!(tokens.at(*index), "where" | "{")).unwrap_or(start + 1);
        let header = spelled(tokens, start..end);
        if implemented.is_some() { format!("<impl {header}>") } else { header }
    });
    let modules = outline.inline_modules_at(offset).map(|module| module.name.clone());
    modules.chain(around.collect_vec().into_iter().rev()).join("::")
}

/// With the space and the arrow before it.
fn return_type(sources: &Sources, id: DeclarationId) -> String {
    let tokens = &sources[id.file].tokens;
    let mut signature = tokens.outside_angles(sources[id].keyword);
    let arrow = signature.find(|index| tokens.spells(*index, "->") || matches!(tokens.at(*index), "where" | "{"));
    let end = signature.find(|index| matches!(tokens.at(*index), "where" | "{"));
    let returned = arrow.filter(|arrow| tokens.at(*arrow) == "-").zip(end);
    returned.map(|(arrow, end)| format!(" {}", spelled(tokens, arrow..end))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::mutants::{Selection, find};
    use crate::source::tests::sources;

    #[test]
    fn names_and_skipped_calls_are_as_in_cargo_mutants() {
        let source =
            "mod m { impl<T> fmt::Debug for Door<T> {\nfn f(&self) -> Option<()> where T: A { log::<T>(!a); -b } } }";
        let sources = sources(&[("lib.rs", source)]);
        let found = find(&sources, &Selection::new(&["cargo-mutants".to_owned()], Vec::new()), |_| true);
        let names = found.mutants.iter().map(|mutant| {
            let is_skipped = mutant.is_in_call_to(&sources, &["log".to_owned()]);
            mutant.cargo_mutants_name(&sources, "src/lib.rs") + if is_skipped { ", skipped" } else { "" }
        });
        let expected = [
            "src/lib.rs:2:40: replace m::<impl fmt::Debug for Door<T>>::f -> Option<()> with None",
            "src/lib.rs:2:40: replace m::<impl fmt::Debug for Door<T>>::f -> Option<()> with Some(())",
            "src/lib.rs:2:49: delete ! in m::<impl fmt::Debug for Door<T>>::f, skipped",
            "src/lib.rs:2:54: delete - in m::<impl fmt::Debug for Door<T>>::f",
        ];
        assert_eq!(names.collect::<Vec<_>>(), expected);
    }
}
