//! Tables and lines that fit a terminal.

use anstyle::Style;
use itertools::Itertools;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width that the short report keeps to.
pub const WIDTH: usize = 120;

/// Text and its style.
#[derive(Clone, Default)]
pub struct Cell(pub String, pub Style);

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self(text.into(), Style::new())
    }
}

/// Text of the user's, with nothing in it that a terminal would obey.
pub fn harmless(text: &str) -> String {
    text.chars()
        .map(
            |character| {
                if character.is_control() { character.escape_default().to_string() } else { character.to_string() }
            },
        )
        .collect()
}

pub fn painted(text: &str, style: Style) -> String {
    format!("{style}{}{style:#}", harmless(text))
}

/// Indented lines under a title. Without lines there is no title.
pub fn section(title: &str, lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines = lines.into_iter().map(|line| format!("  {line}")).peekable();
    lines.peek().map(|_| painted(title, crate::console::BOLD)).into_iter().chain(lines).collect()
}

fn widths(rows: &[Vec<Cell>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    // A row's last cell may run on, as a remark does.
    let in_column = |column| {
        rows.iter()
            .filter(move |row| row.len() == columns || column + 1 < row.len())
            .filter_map(move |row| row.get(column))
    };
    (0..columns)
        .map(|column| in_column(column).map(|cell: &Cell| harmless(&cell.0).width()).max().unwrap_or(0))
        .collect()
}

pub fn table_width(rows: &[Vec<Cell>]) -> usize {
    widths(rows).iter().map(|width| width + 2).sum()
}

pub fn table(rows: &[Vec<Cell>]) -> Vec<String> {
    let widths = widths(rows);
    let line = |row: &Vec<Cell>| {
        let mut cells = row.iter().zip(&widths).map(|(Cell(text, style), width)| {
            painted(text, *style) + &" ".repeat(width.saturating_sub(harmless(text).width()))
        });
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// `text`, cut to `width` columns.
pub fn clipped(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// As many of `names` as fit in `width` columns, but at least one, and a count of the rest.
pub fn listed(names: &[impl AsRef<str>], width: usize) -> String {
    const FOR_THE_COUNT: usize = " and 999 more".len();
    let all = names.iter().map(AsRef::as_ref).join(", ");
    if all.width() <= width || names.len() == 1 {
        return all;
    }
    let mut used = FOR_THE_COUNT;
    let fits = |name: &&str| {
        used += name.width() + 2;
        used <= width + 2
    };
    let shown = names.iter().map(AsRef::as_ref).take_while(fits).count().max(1);
    format!("{} and {} more", names[..shown].iter().map(AsRef::as_ref).join(", "), names.len() - shown)
}

/// A table that may be too wide, as several that each repeat its first column. An empty line ends each.
pub fn folded_table(rows: &[Vec<Cell>]) -> Vec<String> {
    let widths = widths(rows);
    let (mut lines, mut start) = (Vec::new(), 1);
    while start < widths.len() {
        let mut used = widths[0] + 2;
        let fits = |width: &&usize| {
            used += **width + 2;
            used <= WIDTH
        };
        let end = start + widths[start..].iter().take_while(fits).count().max(1);
        lines.extend(table(&rows.iter().map(|row| [&row[..1], &row[start..end]].concat()).collect_vec()));
        lines.push(String::new());
        start = end;
    }
    lines
}
