//! Grids of functions by contexts.

use super::layout::Cell;
use crate::console::{BAD, CAUTION, DIM, GOOD};
use crate::criteria::{Coverage, Criterion, Plain};
use crate::run::{ContextId, FunctionId, Status};
use std::collections::HashMap;

/// How a function fared in a context.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Covered,
    /// It ran, but some statement or branch did not that ran in another context.
    Partly,
    Missed,
    Overridden,
    Skipped,
}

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

pub struct Standings(HashMap<(FunctionId, ContextId), Standing>);

impl Standings {
    pub fn of(coverage: &Coverage) -> Self {
        let (run, mut standings) = (coverage.run, HashMap::new());
        for function in run.function_ids() {
            for pairing in &run[function].pairings {
                match pairing.status {
                    Status::Overridden => standings.insert((function, pairing.context), Standing::Overridden),
                    Status::Skipped => standings.insert((function, pairing.context), Standing::Skipped),
                    Status::Required => None,
                };
            }
        }
        for goal in &coverage.goals {
            let (Some(context), Criterion::Context(_, plain)) = (goal.context, goal.criterion) else { continue };
            let standing = standings.entry((coverage.function_of(goal), context)).or_insert(Standing::Covered);
            match plain {
                _ if goal.covered || *standing == Standing::Missed => {}
                Plain::Function => *standing = Standing::Missed,
                Plain::Statement | Plain::Branch if coverage.reach.has(goal.site, None) => *standing = Standing::Partly,
                _ => {}
            }
        }
        Self(standings)
    }

    pub fn get(&self, function: FunctionId, context: ContextId) -> Option<Standing> {
        self.0.get(&(function, context)).copied()
    }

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
