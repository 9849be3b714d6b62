//! Works out which lines of one file have changed.

use crate::criteria::{FileChanges, Replacement};
use camino::Utf8Path;
use diffy::{Hunk, Line, Patch};
use itertools::Itertools;

/// The first line at which a file differs from the new side of a patch.
pub struct Mismatch {
    pub line: u32,
}

/// The lines that `patch` changed. It is an error if `text` is not the result of the patch.
pub fn changed_lines(patch: &Patch<[u8]>, text: &str) -> Result<FileChanges, Mismatch> {
    let lines: Vec<_> = text.lines().collect();
    let mut changes = FileChanges::default();
    for hunk in patch.hunks() {
        let mut number = first_line(hunk, lines.len()).ok_or(Mismatch { line: lines.len() as u32 })?;
        changes.hunks.push(replacements(hunk, number));
        for hunk_line in hunk.lines() {
            let (Line::Context(expected) | Line::Insert(expected)) = hunk_line else {
                changes.removed_before.insert(number);
                continue;
            };
            let expected = String::from_utf8_lossy(expected);
            let actual = lines.get(number as usize - 1);
            if actual.is_none_or(|actual| content_of(actual) != content_of(&expected)) {
                return Err(Mismatch { line: number });
            }
            if matches!(hunk_line, Line::Insert(_)) {
                changes.added.insert(number);
            }
            number += 1;
        }
    }
    Ok(changes)
}

/// The runs of changed lines in a hunk that starts at the line `number` of the new file.
fn replacements(hunk: &Hunk<[u8]>, mut number: u32) -> Vec<Replacement> {
    let is_context = |line: &Line<[u8]>| matches!(line, Line::Context(_));
    let mut replacements = Vec::new();
    for lines in hunk.lines().chunk_by(|one, next| is_context(one) == is_context(next)) {
        let removed = lines.iter().filter_map(|line| if let Line::Delete(text) = line { Some(*text) } else { None });
        let removed = removed.collect_vec();
        let end = number + (lines.len() - removed.len()) as u32;
        if !is_context(&lines[0]) {
            let old = String::from_utf8_lossy(&removed.concat()).trim_start_matches('\u{feff}').to_owned();
            replacements.push(Replacement { new: number..end, old });
        }
        number = end;
    }
    replacements
}

/// The number of the line in the new file at which a hunk starts. `None` if the file has no such place.
fn first_line(hunk: &Hunk<[u8]>, line_count: usize) -> Option<u32> {
    let range = hunk.new_range();
    // If a hunk's new range is empty, its start is the line before the removed lines.
    let first = if range.is_empty() { range.start().saturating_add(1) } else { range.start() };
    u32::try_from(first).ok().filter(|_| (1..=line_count + 1).contains(&first))
}

/// A line without its byte-order mark and line ending, since a diff and a checkout may differ in those.
fn content_of(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r'])
}

/// Counts every line of a file as added. A file that cannot be read has no lines.
pub fn whole_file(path: &Utf8Path) -> FileChanges {
    let line_count = std::fs::read(path).map_or(0, |content| memchr::memchr_iter(b'\n', &content).count() + 1);
    let new = 1..line_count as u32 + 1;
    let hunks = vec![vec![Replacement { new: new.clone(), old: String::new() }]];
    FileChanges { added: new.collect(), hunks, ..FileChanges::default() }
}
