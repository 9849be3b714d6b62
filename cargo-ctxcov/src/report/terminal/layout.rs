//! Styles text, and lays out tables and lists so that they fit a terminal.

use crate::console::{BOLD, DIM, count};
use crate::report::detail::Detail;
use anstyle::Style;
use itertools::Itertools;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width, in columns, that the short report keeps to.
pub const WIDTH: usize = 120;
const COLUMN_GAP: &str = "  ";

/// The lines of one part of a report, without line endings.
pub type Section = Vec<String>;

/// A cell of a table. Its text is not yet escaped.
#[derive(Clone, Default)]
pub struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub fn styled(text: impl Into<String>, style: Style) -> Self {
        Self { text: text.into(), style }
    }

    fn width(&self) -> usize {
        escape(&self.text).width()
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::styled(text, Style::new())
    }
}

/// Writes control characters as `\n`, `\u{1b}` and so on, so that a terminal shows them and does not obey them.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if character.is_control() {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Escapes `text` and gives it a style.
pub fn paint(text: &str, style: Style) -> String {
    format!("{style}{}{style:#}", escape(text))
}

pub fn indent(lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

/// Indented lines under a title. Without lines there is no title either.
pub fn section(title: &str, lines: impl IntoIterator<Item = String>) -> Section {
    let mut section = indent(lines).collect_vec();
    if !section.is_empty() {
        section.insert(0, paint(title, BOLD));
    }
    section
}

/// The text of the sections that are not empty, with a blank line between them.
pub fn join_sections(sections: impl IntoIterator<Item = Section>) -> String {
    sections.into_iter().filter(|section| !section.is_empty()).map(|section| section.join("\n") + "\n").join("\n")
}

/// The first of `entries` that have no more than `max_lines` together, but at least one.
pub fn fitting(entries: impl Iterator<Item = Vec<String>>, max_lines: usize) -> Vec<Vec<String>> {
    let mut line_count = 0;
    let fits = |(index, entry): &(usize, Vec<String>)| {
        line_count += entry.len();
        *index == 0 || line_count <= max_lines
    };
    entries.enumerate().take_while(fits).map(|(_, entry)| entry).collect()
}

/// Cuts `lines` to three for the short report. The third line then counts the rest, as in "2 more warnings".
pub fn shorten(mut lines: Vec<String>, detail: Detail, noun: &str) -> Vec<String> {
    const MAX_LINES: usize = 3;
    if lines.len() > detail.limit(MAX_LINES) {
        let left_out = lines.split_off(MAX_LINES - 1);
        lines.push(paint(&format!("{}; --all-gaps lists them.", count(left_out.len(), noun)), DIM));
    }
    lines
}

/// The line "N more", for a list of `total` items that is cut to `max_shown`. `None` if nothing is cut.
pub fn left_out_line(total: usize, max_shown: usize) -> Option<String> {
    (total > max_shown).then(|| paint(&format!("{} more; --all-gaps lists them.", total - max_shown), DIM))
}

fn column_widths(rows: &[Vec<Cell>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut widths = vec![0; columns];
    for row in rows {
        // The last cell of a short row, such as "not applicable: …", runs across the other columns and widens none.
        let aligned_cells = if row.len() == columns { columns } else { row.len().saturating_sub(1) };
        for (cell, width) in row[..aligned_cells].iter().zip(&mut widths) {
            *width = cell.width().max(*width);
        }
    }
    widths
}

pub fn table_width(rows: &[Vec<Cell>]) -> usize {
    column_widths(rows).iter().map(|width| width + COLUMN_GAP.len()).sum()
}

/// One line for each row, with the columns aligned.
pub fn table(rows: &[Vec<Cell>]) -> Vec<String> {
    let widths = column_widths(rows);
    let padded = |(cell, width): (&Cell, &usize)| {
        paint(&cell.text, cell.style) + &" ".repeat(width.saturating_sub(cell.width()))
    };
    rows.iter().map(|row| row.iter().zip(&widths).map(padded).join(COLUMN_GAP).trim_end().to_owned()).collect()
}

/// Splits a wide table into parts that fit. Each part repeats the first column, and ends with an empty line.
pub fn wrapped_table(rows: &[Vec<Cell>]) -> Vec<String> {
    let widths = column_widths(rows);
    let mut lines = Vec::new();
    let mut start = 1;
    while start < widths.len() {
        let room = WIDTH.saturating_sub(widths[0] + COLUMN_GAP.len());
        let fitting = count_fitting(widths[start..].iter().map(|width| width + COLUMN_GAP.len()), room);
        let end = start + fitting.max(1);
        let part = rows.iter().map(|row| [&row[..1], &row[start..end]].concat()).collect_vec();
        lines.extend(table(&part));
        lines.push(String::new());
        start = end;
    }
    lines
}

/// How many of the first `widths` add up to no more than `room`.
fn count_fitting(widths: impl Iterator<Item = usize>, room: usize) -> usize {
    let mut used = 0;
    let mut fitting = 0;
    for width in widths {
        used += width;
        if used > room {
            break;
        }
        fitting += 1;
    }
    fitting
}

/// Cuts `text` to `width` columns, with an ellipsis if it was longer.
pub fn truncate(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let widths = text.chars().map(|character| character.width().unwrap_or(0));
    let kept = width.checked_sub(1).map_or(0, |room| count_fitting(widths, room));
    text.chars().take(kept).chain(['…']).collect()
}

/// Breaks `text` at spaces into lines of at most `width` columns. A longer word gets a line of its own.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ').filter(|_| !text.is_empty()) {
        match lines.last_mut().filter(|line| line.width() + 1 + word.width() <= width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// Such as "a, b and 3 more": as many of `names` as fit in `width` columns, but at least one.
pub fn name_list(names: &[impl AsRef<str>], width: usize) -> String {
    const SEPARATOR: &str = ", ";
    const COUNT_WIDTH: usize = " and 999 more".len();
    let names = names.iter().map(AsRef::as_ref).collect_vec();
    let whole = names.join(SEPARATOR);
    if whole.width() <= width || names.len() == 1 {
        return whole;
    }
    // The last name needs no separator.
    let room = (width + SEPARATOR.len()).saturating_sub(COUNT_WIDTH);
    let shown = count_fitting(names.iter().map(|name| name.width() + SEPARATOR.len()), room).max(1);
    format!("{} and {} more", names[..shown].join(SEPARATOR), names.len() - shown)
}

#[cfg(test)]
mod tests {
    use super::*;
    use anstream::adapter::strip_str;

    #[test]
    fn control_characters_are_shown_and_not_obeyed() {
        assert_eq!(escape("a\u{1b}[2J\né"), r"a\u{1b}[2J\né");
    }

    #[test]
    fn text_is_cut_by_columns_and_not_by_characters() {
        assert_eq!([6, 5, 4, 0].map(|width| truncate("日本語", width)), ["日本語", "日本…", "日…", "…"]);
    }

    #[test]
    fn text_wraps_at_spaces_and_a_long_word_stays_whole() {
        assert_eq!(wrap("a bc 日本 unbreakable d", 4), ["a bc", "日本", "unbreakable", "d"]);
        assert!(wrap("", 4).is_empty());
    }

    #[test]
    fn a_list_counts_the_names_that_do_not_fit() {
        let names = ["first", "second", "third", "fourth", "fifth"];
        assert_eq!(name_list(&names, 35), "first, second, third, fourth, fifth");
        assert_eq!(name_list(&names, 26), "first, second and 3 more");
        assert_eq!(name_list(&names, 25), "first and 4 more");
        assert_eq!(name_list(&names, 0), "first and 4 more");
        assert_eq!(name_list(&names[..1], 0), "first");
    }

    #[test]
    fn a_wide_table_repeats_its_first_column() {
        let [a, b, c] = ["a", "b", "c"].map(|letter| letter.repeat(50));
        let row = vec!["name".into(), Cell::from(&a), Cell::from(&b), Cell::from(&c)];
        assert_eq!(wrapped_table(&[row]), [&format!("name  {a}  {b}"), "", &format!("name  {c}"), ""]);
    }

    #[test]
    fn only_the_short_report_shortens_lists() {
        let lines = ["a", "b", "c", "d"].map(str::to_owned).to_vec();
        assert_eq!(shorten(lines.clone(), Detail::Full, "more line"), lines);
        let short = shorten(lines, Detail::Short, "more line").join("|");
        assert_eq!(strip_str(&short).to_string(), "a|b|2 more lines; --all-gaps lists them.");
    }
}
