//! Grids of functions by contexts.

use super::layout::Cell;
use crate::console::{BAD, CAUTION, DIM, GOOD};
use crate::criteria::Coverage;
use crate::report::standings::{Standing, Standings};
use crate::run::{ContextId, FunctionId};

impl Standing {
    pub fn cell(standing: Option<Self>) -> Cell {
        let (word, style) = match standing {
            Some(Self::Covered) => ("ran", GOOD),
            Some(Self::Partly) => ("partly", CAUTION),
            Some(Self::Missed) => ("NEVER", BAD),
            Some(Self::Overridden) => ("own", DIM),
            Some(Self::Skipped) => ("skipped", DIM),
            None => ("-", DIM),
        };
        Cell(word.to_owned(), style)
    }
}

impl Standings {
    /// A row of the contexts' names, then one for each function.
    pub fn rows(&self, coverage: &Coverage, functions: &[FunctionId], contexts: &[ContextId]) -> Vec<Vec<Cell>> {
        let run = coverage.run;
        let header =
            std::iter::once(Cell::default()).chain(contexts.iter().map(|context| Cell::from(&run[*context].name)));
        let has_namesake = |function: FunctionId| {
            functions.iter().any(|other| *other != function && run[*other].own_name() == run[function].own_name())
        };
        let rows = functions.iter().map(|&function| {
            let name = if has_namesake(function) { &run[function].name } else { run[function].own_name() };
            let cells = contexts.iter().map(|context| Standing::cell(self.get(function, *context)));
            std::iter::once(Cell::from(name))
                .chain(cells)
                .chain([Cell(run.location(run[function].place), DIM)])
                .collect()
        });
        std::iter::once(header.chain([Cell::default()]).collect()).chain(rows).collect()
    }
}
