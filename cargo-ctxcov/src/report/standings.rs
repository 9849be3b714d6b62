//! How each function fared in each of its contexts.

use crate::criteria::{Coverage, Plain};
use crate::run::{ContextId, FunctionId, SiteId, Status};
use serde::Serialize;
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Covered,
    /// It ran, but some statement or branch did not that ran in another context.
    Partly,
    Missed,
    Overridden,
    Skipped,
}

pub struct Standings(HashMap<(FunctionId, ContextId), Standing>);

impl Standings {
    pub fn of(coverage: &Coverage) -> Self {
        let (run, mut standings) = (coverage.run, HashMap::new());
        let is_missed_only_there = |site: SiteId, context| {
            matches!(Plain::of(run[site].kind), Some(Plain::Statement | Plain::Branch))
                && coverage.reach.has(site, None)
                && !coverage.reach.has(site, Some(context))
        };
        for function in run.function_ids() {
            // One that was only seen has no goals to go by.
            let is_paired =
                |context: &ContextId| run[function].pairings.iter().any(|pairing| pairing.context == *context);
            for context in coverage.contexts_of(function).into_iter().filter(|context| !is_paired(context)) {
                let mut sites = coverage.sites_of(function).iter().filter(|site| coverage.applies(**site, context));
                let is_partly = sites.any(|site| is_missed_only_there(*site, context));
                standings.insert((function, context), if is_partly { Standing::Partly } else { Standing::Covered });
            }
            for pairing in &run[function].pairings {
                match pairing.status {
                    Status::Overridden => standings.insert((function, pairing.context), Standing::Overridden),
                    Status::Skipped => standings.insert((function, pairing.context), Standing::Skipped),
                    Status::Required => None,
                };
            }
        }
        for (goal, context) in coverage.goals.iter().filter_map(|goal| Some((goal, goal.context?))) {
            let function = coverage.function_of(goal);
            let standing = standings.entry((function, context)).or_insert(Standing::Covered);
            if !coverage.reach.has_seen(function, context) {
                *standing = Standing::Missed;
            } else if is_missed_only_there(goal.site, context) {
                *standing = Standing::Partly;
            }
        }
        Self(standings)
    }

    pub fn get(&self, function: FunctionId, context: ContextId) -> Option<Standing> {
        self.0.get(&(function, context)).copied()
    }
}
