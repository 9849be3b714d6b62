//! A file's text, with positions as rustc counts them.

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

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
        let line_starts =
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', content.as_bytes()).map(|at| at + 1)).collect();
        Self { content, line_starts, had_byte_order_mark }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    /// The line of the last of some bytes or, if there are none, of where they start.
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
        let within = self.content[line.clone()].char_indices().nth((position.column as usize).saturating_sub(1));
        within.map_or(line.end, |(index, _)| line.start + index)
    }

    /// The line's bytes, without its `\n`.
    pub fn line_range(&self, line: u32) -> std::ops::Range<usize> {
        let start = self.line_starts.get((line as usize).saturating_sub(1)).copied().unwrap_or(self.content.len());
        start..self.line_starts.get(line as usize).map_or(self.content.len(), |next| (next - 1).max(start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn positions_and_offsets_are_inverse(content in "[a日🦀 \t\r\n]{0,40}") {
            let text = Text::new(&format!("\u{feff}{content}"));
            for (offset, _) in content.char_indices() {
                prop_assert_eq!(text.offset(text.position(offset)), offset);
            }
        }
    }
}
