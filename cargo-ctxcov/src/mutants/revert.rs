//! The operator `revert`, which undoes one hunk of a diff. It works on lines, and not on syntax as the others do.

use super::mutant::Mutant;
use super::operator::{Operator, Preset};
use super::switch_site::SwitchSite;
use crate::source::{DeclarationId, Item, SourceFile, SourceId, Sources, Tokens};
use itertools::Itertools;
use std::ops::Range;

pub const OPERATOR: Operator = Operator {
    name: "revert",
    description: "a hunk of the diff is undone, outside test code; it needs --since or --in-diff",
    preset: Preset::None,
    find: |_| Vec::new(),
};

/// Lines that a diff put in place of others. A hunk has one or more, with unchanged lines between them.
pub struct ChangedLines<'a> {
    /// The numbers of the new lines. For a deletion, the empty range at the line that follows it.
    pub new: Range<u32>,
    /// The old lines, with `\n` for their line ends.
    pub old: &'a str,
}

/// Text to put in place of some bytes of a file.
struct Undo {
    bytes: Range<usize>,
    text: String,
}

/// `None` if the hunk changes only tests, comments or layout.
pub fn mutant(sources: &Sources, file: SourceId, hunk: &[ChangedLines]) -> Option<Mutant> {
    let text = sources[file].tokens.text.as_str();
    let undos = hunk.iter().filter_map(|lines| undo(&sources[file], lines)).collect_vec();
    let bytes = undos.first()?.bytes.start..undos.last()?.bytes.end;
    let mut replacement = String::new();
    let mut copied_up_to = bytes.start;
    for undo in &undos {
        replacement += &text[copied_up_to..undo.bytes.start];
        replacement += &undo.text;
        copied_up_to = undo.bytes.end;
    }

    let overlaps = |id: &DeclarationId| sources[*id].bytes.start < bytes.end && bytes.start < sources[*id].bytes.end;
    let functions = sources.declarations_in(file).filter(|id| matches!(sources[*id].item, Item::Function(_)));
    let first_function = functions.filter(overlaps).min_by_key(|id| sources[*id].bytes.start);
    let is_inside_body = |id: &DeclarationId| {
        let body_offset = sources.function(*id).map_or(usize::MAX, |function| function.body_offset);
        body_offset < bytes.start && bytes.end < sources[*id].bytes.end
    };
    // A hunk that reaches outside a body may change a signature or a type, which any test may notice.
    let function = first_function.filter(is_inside_body);
    let item = first_function.map_or_else(|| module_name(&sources[file]), |id| function_name(sources, id));
    let identity = format!("{} {item} revert {}", module_name(&sources[file]), replacement.split_whitespace().join(""));
    Some(Mutant {
        id: format!("{:016x}", crate::files::digest(&identity)),
        file,
        anchor: first_visible(text, &bytes).unwrap_or(bytes.start),
        bytes,
        replacement,
        operator: &OPERATOR,
        item,
        function,
        switch_site: SwitchSite::None,
        acts_at_compile_time: function.is_none(),
        comparable: None,
    })
}

/// Puts the old lines back, and keeps those of the new ones that are test code.
fn undo(file: &SourceFile, ChangedLines { new, old }: &ChangedLines) -> Option<Undo> {
    let text = file.tokens.text.as_str();
    let start_of = |line: u32| file.tokens.text.line_range(line).start;
    let bytes = start_of(new.start)..start_of(new.end);
    let mut has_product_line = false;
    let mut test_lines = String::new();
    let mut is_in_test = file.is_test_code(bytes.start, None);
    for line in new.clone().map(|line| start_of(line)..start_of(line + 1)) {
        if let Some(offset) = first_visible(text, &line) {
            is_in_test = file.is_test_code(offset, None);
            has_product_line |= !is_in_test;
        }
        if is_in_test {
            test_lines += &text[line];
        }
    }
    if !has_product_line && (is_in_test || starts_with_a_test(old)) {
        return None;
    }
    let old = if text.contains("\r\n") { old.replace('\n', "\r\n") } else { (*old).to_owned() };
    let undo = Undo { bytes, text: old + &test_lines };
    changes_code(&file.tokens, &undo).then_some(undo)
}

/// Whether lines that are gone began with an attribute such as `#[test]` or `#[cfg(test)]`.
fn starts_with_a_test(old: &str) -> bool {
    let first_line = old.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("//"));
    first_line.is_some_and(|line| line.starts_with("#[") && (line.contains("test]") || line.contains("cfg(test)")))
}

/// Whether the file has other tokens after the undo, doc comments aside. A doctest is test code.
fn changes_code(tokens: &Tokens, Undo { bytes, text }: &Undo) -> bool {
    let whole = tokens.text.as_str();
    let Ok(undone) = Tokens::lex(&[&whole[..bytes.start], text, &whole[bytes.end..]].concat()) else { return true };
    !code_tokens(tokens).eq(code_tokens(&undone))
}

fn code_tokens(tokens: &Tokens) -> impl Iterator<Item = &str> {
    let all = (0..tokens.len()).map(|index| tokens.at(index));
    all.filter(|token| !token.starts_with("//") && !token.starts_with("/*"))
}

/// The offset of the first character in `bytes` that is not white space.
fn first_visible(text: &str, bytes: &Range<usize>) -> Option<usize> {
    Some(bytes.start + text[bytes.clone()].find(|character: char| !character.is_whitespace())?)
}

fn module_name(file: &SourceFile) -> String {
    file.routes[0].module.join("::")
}

fn function_name(sources: &Sources, function: DeclarationId) -> String {
    let owner = sources.parent(function).and_then(|parent| sources[parent].name.known());
    owner.into_iter().chain(sources[function].name.known()).join("::")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::sources;

    /// The mutant's item, and the file with its patch. Each change is the new lines' numbers, and the old lines.
    fn reverted(source: &str, hunk: &[(Range<u32>, &str)]) -> Option<(String, String)> {
        let sources = sources(&[("lib.rs", source)]);
        let hunk = hunk.iter().map(|(new, old)| ChangedLines { new: new.clone(), old }).collect_vec();
        let mutant = mutant(&sources, SourceId(0), &hunk)?;
        let scope = if mutant.function.is_some() { "inside" } else { "around" };
        Some((format!("{scope} {}", mutant.item), mutant.patched(source, 0..source.len())))
    }

    fn undone(item: &str, text: &str) -> Option<(String, String)> {
        Some((item.to_owned(), text.to_owned()))
    }

    #[test]
    fn all_the_changes_of_a_hunk_are_undone_together() {
        let source = "impl A {\nfn f() {\nnew();\nsame();\nadded();\n}\n}\n";
        let expected = "impl A {\nfn f() {\nold();\nsame();\n}\n}\n";
        assert_eq!(reverted(source, &[(3..4, "old();\n"), (5..6, "")]), undone("inside A::f", expected));
    }

    #[test]
    fn deleted_lines_come_back_with_the_line_ends_of_the_file() {
        let expected = "fn f() {\r\ngone();\r\n}\r\n";
        assert_eq!(reverted("fn f() {\r\n}\r\n", &[(2..2, "gone();\n")]).unwrap().1, expected);
        assert_eq!(reverted("fn f() {}", &[(1..2, "fn f() { g() }")]), undone("around f", "fn f() { g() }"));
        assert_eq!(reverted("fn f() {}\n", &[(2..2, "struct S;\n")]).unwrap().1, "fn f() {}\nstruct S;\n");
    }

    #[test]
    fn test_code_stays_as_it_is() {
        let source = "fn f() {}\n#[test]\nfn t() {\n\nf()\n}\n";
        assert_eq!(reverted(source, &[(1..7, "")]), undone("around f", "#[test]\nfn t() {\n\nf()\n}\n"));
        assert_eq!(reverted(source, &[(5..6, "g()\n")]), None);
        assert_eq!(reverted(source, &[(5..5, "g();\n")]), None);
        assert_eq!(reverted("fn f() {}\n", &[(2..2, "\n#[tokio::test]\nasync fn gone() {}\n")]), None);
    }

    #[test]
    fn comments_and_layout_make_no_mutant() {
        let source = "/// New.\nfn f() {\n    g(); // Why.\n}\n";
        assert_eq!(reverted(source, &[(1..2, "/// Old.\n"), (3..4, "g( );\n")]), None);
    }
}
