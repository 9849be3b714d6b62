//! How well each pairing of a function and a context is covered. Each pairing is one cell of a grid.

use crate::criteria::{Coverage, Plain};
use crate::run::{ContextId, FunctionId, SiteId, Status};
use serde::Serialize;
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PairingCoverage {
    Covered,
    /// The function ran in this context, but missed a statement or branch that ran in another context.
    Partly,
    Missed,
    /// The implementor has its own version of the provided method.
    Overridden,
    /// The pairing is proved not to occur.
    Impossible,
    Skipped,
}

impl PairingCoverage {
    /// What to show for a pairing that has no goals. `None` if it has goals.
    pub fn of_exempt(status: Status) -> Option<Self> {
        match status {
            Status::Overridden => Some(Self::Overridden),
            Status::Skipped => Some(Self::Skipped),
            Status::Impossible => Some(Self::Impossible),
            Status::Required | Status::Private => None,
        }
    }
}

/// The coverage of every pairing of a run.
pub struct PairingTable(HashMap<(FunctionId, ContextId), PairingCoverage>);

impl PairingTable {
    pub fn of(coverage: &Coverage) -> Self {
        let mut table = Self(HashMap::new());
        for function in coverage.run.function_ids() {
            table.add_pairings_without_goals(coverage, function);
        }
        for goal in &coverage.goals {
            let Some(context) = goal.context else { continue };
            let function = coverage.function_of(goal);
            let cell = table.0.entry((function, context)).or_insert(PairingCoverage::Covered);
            if !coverage.reach.has_seen(function, context) {
                *cell = PairingCoverage::Missed;
            } else if ran_only_elsewhere(coverage, goal.site, context) {
                *cell = PairingCoverage::Partly;
            }
        }
        table
    }

    /// Adds cells for the contexts that the function ran in without being paired with them, and for exempt pairings.
    fn add_pairings_without_goals(&mut self, coverage: &Coverage, function: FunctionId) {
        let pairings = &coverage.run[function].pairings;
        for context in coverage.contexts_of(function) {
            if pairings.iter().any(|pairing| pairing.context == context) {
                continue;
            }
            let mut sites = coverage.sites_of(function).iter().filter(|site| coverage.applies(**site, context));
            let is_partly = sites.any(|site| ran_only_elsewhere(coverage, *site, context));
            let cell = if is_partly { PairingCoverage::Partly } else { PairingCoverage::Covered };
            self.0.insert((function, context), cell);
        }
        for pairing in pairings {
            if let Some(cell) = PairingCoverage::of_exempt(pairing.status) {
                self.0.insert((function, pairing.context), cell);
            }
        }
    }

    /// `None` if the context does not apply to the function.
    pub fn get(&self, function: FunctionId, context: ContextId) -> Option<PairingCoverage> {
        self.0.get(&(function, context)).copied()
    }
}

/// Whether `site` is a statement or branch that ran, but never in `context`.
fn ran_only_elsewhere(coverage: &Coverage, site: SiteId, context: ContextId) -> bool {
    matches!(Plain::of(coverage.run[site].kind), Some(Plain::Statement | Plain::Branch))
        && coverage.reach.has(site, None)
        && !coverage.reach.has(site, Some(context))
}
