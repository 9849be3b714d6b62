//! The grids of `--by-context`.

use super::layout::{self, Cell, Section, WIDTH, escape, name_list, paint};
use crate::console::{BAD, CAUTION, DIM, GOOD};
use crate::report::context_checks::{Check, CheckGrid, CheckRow};
use crate::report::detail::Detail;
use crate::report::wording;
use crate::run::Run;
use itertools::Itertools;

const MAX_ROWS: usize = 3;
/// The room for names after a label such as "only run:".
const NAMES_WIDTH: usize = WIDTH - 16;

/// The short report has a grid only if that fits the width. Otherwise it lists the functions that are only run.
pub fn section(run: &Run, grid: &CheckGrid, detail: Detail) -> Section {
    let max_shown = detail.limit(MAX_ROWS);
    let table = table(grid, &grid.rows[..grid.rows.len().min(max_shown)]);
    let mut lines = if layout::table_width(&table) <= WIDTH {
        layout::table(&table)
    } else if detail == Detail::Full {
        layout::wrapped_table(&table)
    } else {
        grid.rows.iter().take(max_shown).flat_map(|row| summary(run, grid, row)).collect()
    };
    lines.extend(layout::left_out_line(grid.rows.len(), max_shown));
    let title =
        format!("`{}` by {}: where tests check a function, and where they only run it", grid.owner, grid.kind.name());
    layout::section(&title, lines)
}

fn table(grid: &CheckGrid, rows: &[CheckRow]) -> Vec<Vec<Cell>> {
    let header = std::iter::once("").chain(grid.contexts.iter().copied()).map(Cell::from).collect();
    let cells_of =
        |row: &CheckRow| std::iter::once(row.function.into()).chain(row.cells.iter().map(|it| cell(*it))).collect();
    std::iter::once(header).chain(rows.iter().map(cells_of)).collect()
}

fn cell(check: Option<Check>) -> Cell {
    let Some(check) = check else { return Cell::styled("-", DIM) };
    let style = match check {
        Check::Checked(_) => GOOD,
        Check::OnlyRun => BAD,
        Check::NeverRun => CAUTION,
    };
    Cell::styled(wording::check(check), style)
}

fn summary(run: &Run, grid: &CheckGrid, row: &CheckRow) -> Vec<String> {
    let title = format!("{}  {}", escape(&wording::runs_and_checks(grid, row)), paint(&run.location(row.place), DIM));
    let lists = [(Check::OnlyRun, BAD), (Check::NeverRun, DIM)].into_iter().filter_map(|(wanted, style)| {
        let contexts = grid.contexts_where(row, |check| check == wanted);
        let list = format!("  {}: {}", wording::check(wanted), name_list(&contexts, NAMES_WIDTH));
        (!contexts.is_empty()).then(|| paint(&list, style))
    });
    std::iter::once(title).chain(lists).collect_vec()
}
