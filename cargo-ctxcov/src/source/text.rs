//! A file's text, with positions as rustc counts them.

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Converts between byte offsets and positions.
pub struct Text {
    content: String,
    line_starts: Vec<usize>,
    pub had_byte_order_mark: bool,
}

impl Text {
    /// A byte-order mark is dropped, since it takes no column.
    pub fn new(content: &str) -> Self {
        let had_byte_order_mark = content.starts_with('\u{feff}');
        let content = content.strip_prefix('\u{feff}').unwrap_or(content).to_owned();
        let after_newlines = memchr::memchr_iter(b'\n', content.as_bytes()).map(|newline| newline + 1);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        Self { content, line_starts, had_byte_order_mark }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    /// The line of a range's last byte. For an empty range, the line of its start.
    pub fn last_line_of(&self, bytes: &std::ops::Range<usize>) -> u32 {
        self.line_of(bytes.end.max(bytes.start + 1) - 1)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let start = self.line_starts[line as usize - 1];
        Position { line, column: self.content[start..offset].chars().count() as u32 + 1 }
    }

    /// A position past the end of its line, or of the text, gives that end.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line_range(position.line);
        let characters_before = (position.column as usize).saturating_sub(1);
        let character = self.content[line.clone()].char_indices().nth(characters_before);
        character.map_or(line.end, |(offset_in_line, _)| line.start + offset_in_line)
    }

    /// The line's bytes, without its `\n`.
    pub fn line_range(&self, line: u32) -> std::ops::Range<usize> {
        let start = self.line_starts.get((line as usize).saturating_sub(1)).copied().unwrap_or(self.content.len());
        let next_start = self.line_starts.get(line as usize);
        let end = next_start.map_or(self.content.len(), |next_start| (next_start - 1).max(start));
        start..end
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_range_that_ends_with_a_newline_does_not_reach_the_next_line() {
        let text = Text::new("a\nb\n");
        assert_eq!([0..2, 0..3, 2..2].map(|bytes| text.last_line_of(&bytes)), [1, 2, 2]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn positions_and_offsets_are_inverse(content in "[a日🦀 \t\r\n]{1,40}") {
            let text = Text::new(&format!("\u{feff}{content}"));
            for (offset, _) in content.char_indices() {
                prop_assert_eq!(text.offset(text.position(offset)), offset);
            }
        }
    }
}
