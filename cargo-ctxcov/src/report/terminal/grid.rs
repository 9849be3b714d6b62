//! Grids of functions by contexts.

use super::layout::Cell;
use crate::console::{BAD, CAUTION, DIM, GOOD};
use crate::report::pairing_coverage::PairingCoverage;
use crate::run::{ContextId, FunctionId, Run};

/// The cell for one pairing. `None` means that the context does not apply to the function.
pub fn cell(coverage: Option<PairingCoverage>) -> Cell {
    match coverage {
        Some(PairingCoverage::Covered) => Cell::styled("ran", GOOD),
        Some(PairingCoverage::Partly) => Cell::styled("partly", CAUTION),
        Some(PairingCoverage::Missed) => Cell::styled("NEVER", BAD),
        Some(PairingCoverage::Overridden) => Cell::styled("own", DIM),
        Some(PairingCoverage::Impossible) => Cell::styled("impossible", DIM),
        Some(PairingCoverage::Skipped) => Cell::styled("skipped", DIM),
        None => Cell::styled("-", DIM),
    }
}

/// A row of the contexts' names, then for each function its name, its cells and its place.
pub fn rows(
    run: &Run,
    functions: &[FunctionId],
    contexts: &[ContextId],
    coverage_of: impl Fn(FunctionId, ContextId) -> Option<PairingCoverage>,
) -> Vec<Vec<Cell>> {
    let mut header = vec![Cell::default()];
    header.extend(contexts.iter().map(|context| Cell::from(&run[*context].name)));
    header.push(Cell::default());

    let mut rows = vec![header];
    for &id in functions {
        let function = &run[id];
        let is_ambiguous = functions.iter().any(|other| *other != id && run[*other].own_name() == function.own_name());
        let name = if is_ambiguous { &function.name } else { function.own_name() };
        let mut row = vec![Cell::from(name)];
        row.extend(contexts.iter().map(|context| cell(coverage_of(id, *context))));
        row.push(Cell::styled(run.location(function.place), DIM));
        rows.push(row);
    }
    rows
}
