//! Shows a mutant as a change to its file.

use crate::run::{Mutant, Run};
use std::ops::Range;

/// The lines that a mutant changes, without blank lines or their common indent.
pub struct Excerpt {
    pub before: Vec<String>,
    pub after: Vec<String>,
}

pub fn excerpt(run: &Run, mutant: &Mutant) -> Excerpt {
    let text = &run[mutant.place.file].text;
    let replaced = replaced_bytes(text, mutant);
    let first_line_start = text[..replaced.start].rfind('\n').map_or(0, |index| index + 1);
    // A revert replaces whole lines, so it ends where the next line starts.
    let rest_of_line = if mutant.is_revert() { Some(0) } else { text[replaced.end..].find('\n') };
    let last_line_end = rest_of_line.map_or(text.len(), |length| replaced.end + length);
    let before = &text[first_line_start..last_line_end];
    let after =
        [&text[first_line_start..replaced.start], &mutant.replacement, &text[replaced.end..last_line_end]].concat();

    let indent_of = |line: &str| line.chars().take_while(|character| character.is_whitespace()).count();
    let indent = non_blank_lines(before).chain(non_blank_lines(&after)).map(indent_of).min().unwrap_or(0);
    let unindent = |line: &str| line.chars().skip(indent).collect::<String>().replace('\t', "    ");
    Excerpt {
        before: non_blank_lines(before).map(unindent).collect(),
        after: non_blank_lines(&after).map(unindent).collect(),
    }
}

fn non_blank_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty())
}

/// A unified diff that `git apply` takes. `path` is the name to give the mutant's file.
pub fn unified(run: &Run, mutant: &Mutant, path: &str) -> String {
    let file = &run[mutant.place.file];
    let replaced = replaced_bytes(&file.text, mutant);
    let byte_order_mark = if file.has_byte_order_mark { "\u{feff}" } else { "" };
    let before = [byte_order_mark, &file.text].concat();
    let after =
        [byte_order_mark, &file.text[..replaced.start], &mutant.replacement, &file.text[replaced.end..]].concat();
    let mut options = diffy::DiffOptions::new();
    options.set_original_filename(format!("a/{path}"));
    options.set_modified_filename(format!("b/{path}"));
    options.create_patch(&before, &after).to_string()
}

/// The range of bytes in `text` that a mutant replaces. It is empty if the mutant's original code is not at its place.
fn replaced_bytes(text: &str, mutant: &Mutant) -> Range<usize> {
    let earlier_lines = text.split_inclusive('\n').take(mutant.place.line as usize - 1);
    let line_start: usize = earlier_lines.map(str::len).sum();
    let first_character = text[line_start..].char_indices().nth(mutant.place.column as usize - 1);
    let start = first_character.map_or(text.len(), |(offset, _)| line_start + offset);
    let length = if text[start..].starts_with(&mutant.original) { mutant.original.len() } else { 0 };
    start..start + length
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::samples;

    #[test]
    fn an_excerpt_has_whole_lines_without_their_common_indent() {
        let run = samples::with_one_mutant("fn f() {\n\t\té(a +\n\n\t\t\tb);\n}\n", "a +\n\n\t\t\tb", "0");
        let Excerpt { before, after } = excerpt(&run, &run.mutants()[0]);
        assert_eq!(before, ["é(a +", "    b);"]);
        assert_eq!(after, ["é(0);"]);
    }

    #[test]
    fn a_patch_keeps_the_byte_order_mark_and_line_endings() {
        let mut run = samples::with_one_mutant("é + b\r\nc\r\n", "+", "-");
        run.files[0].has_byte_order_mark = true;
        assert_eq!(
            unified(&run, &run.mutants()[0], "x.rs"),
            "--- a/x.rs\n+++ b/x.rs\n@@ -1,2 +1,2 @@\n-\u{feff}é + b\r\n+\u{feff}é - b\r\n c\r\n"
        );
    }
}
