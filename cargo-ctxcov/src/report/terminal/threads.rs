//! Which functions each thread role ran. The test's own thread is left out.

use super::layout::{Section, WIDTH, escape, name_list};
use crate::criteria::{Coverage, Criterion, Plain};
use crate::report::detail::Detail;
use crate::run::{Context, ContextKind, TEST_ROLE};
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::HashMap;

/// With more roles than this, the short report only names them.
const MAX_ROLES: usize = 2;

pub fn section(coverage: &Coverage, detail: Detail) -> Section {
    let run = coverage.run;
    let mut functions_by_role = HashMap::<_, Vec<_>>::new();
    for goal in coverage.goals.iter().filter(|goal| goal.criterion == Criterion::Plain(Plain::Function)) {
        let function = coverage.function_of(goal);
        for role in coverage.reach.seen(function).filter(|context| is_spawned_thread(&run[*context])) {
            functions_by_role.entry(run[role].name.as_str()).or_default().push(run[function].name.as_str());
        }
    }
    let busiest_first = functions_by_role.iter().sorted_by_key(|(role, functions)| (Reverse(functions.len()), *role));
    if functions_by_role.len() > detail.limit(MAX_ROLES) {
        let roles = busiest_first.map(|(role, _)| format!("`{role}`")).collect_vec();
        let roles = name_list(&roles, WIDTH / 2);
        return vec![escape(&format!("Code also ran on the threads {roles}; --all-gaps says which."))];
    }
    let lines = busiest_first.map(|(role, functions)| {
        let start = format!("Thread `{role}` ran ");
        let names = name_list(functions, detail.limit(WIDTH).saturating_sub(start.len()));
        escape(&(start + &names))
    });
    lines.collect()
}

/// Whether a context is a thread other than the one that runs the test.
pub fn is_spawned_thread(context: &Context) -> bool {
    context.kind == ContextKind::Thread && context.name != TEST_ROLE
}
