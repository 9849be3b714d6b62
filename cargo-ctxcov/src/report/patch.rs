//! A mutant as a change to its file.

use crate::run::{Mutant, Run};
use std::ops::Range;

/// The bytes of its file that a mutant replaces.
fn bytes(run: &Run, mutant: &Mutant) -> Range<usize> {
    let text = &run[mutant.place.file].text;
    let line: usize = text.split_inclusive('\n').take(mutant.place.line as usize - 1).map(str::len).sum();
    let start =
        text[line..].char_indices().nth(mutant.place.column as usize - 1).map_or(text.len(), |(index, _)| line + index);
    start..if text[start..].starts_with(&mutant.original) { start + mutant.original.len() } else { start }
}

/// The lines that it changes, before and after, without blank ones or their common indent.
pub fn excerpt(run: &Run, mutant: &Mutant) -> [Vec<String>; 2] {
    let sides = lines(run, mutant);
    let sides = sides.each_ref().map(|side| side.lines().filter(|line| !line.trim().is_empty()));
    let indent_of = |line: &str| line.chars().take_while(|character| character.is_whitespace()).count();
    let indent = sides.clone().into_iter().flatten().map(indent_of).min().unwrap_or(0);
    sides.map(|side| side.map(|line| line.chars().skip(indent).collect::<String>().replace('\t', "    ")).collect())
}

fn lines(run: &Run, mutant: &Mutant) -> [String; 2] {
    let (text, bytes) = (&run[mutant.place.file].text, bytes(run, mutant));
    let start = text[..bytes.start].rfind('\n').map_or(0, |index| index + 1);
    let end = text[bytes.end..].find('\n').map_or(text.len(), |index| bytes.end + index);
    [text[start..end].to_owned(), [&text[start..bytes.start], &mutant.replacement, &text[bytes.end..end]].concat()]
}

/// A unified diff that `git apply` takes. `path` is that of the mutant's file.
pub fn unified(run: &Run, mutant: &Mutant, path: &str) -> String {
    let (file, bytes) = (&run[mutant.place.file], bytes(run, mutant));
    let mark = if file.has_byte_order_mark { "\u{feff}" } else { "" };
    let (before, after) = (
        [mark, &file.text].concat(),
        [mark, &file.text[..bytes.start], &mutant.replacement, &file.text[bytes.end..]].concat(),
    );
    let mut options = diffy::DiffOptions::new();
    options
        .set_original_filename(format!("a/{path}"))
        .set_modified_filename(format!("b/{path}"))
        .create_patch(&before, &after)
        .to_string()
}
