//! The grids: one for each trait and each type with states, one of threads, and one of the user's contexts.

use crate::criteria::Coverage;
use crate::report::standings::{Standing, Standings};
use crate::run::{ContextId, ContextKind, FunctionId};
use itertools::Itertools;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashSet};

#[derive(Serialize)]
pub struct Grid {
    pub name: String,
    kind: ContextKind,
    contexts: Vec<ContextId>,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    file: u32,
    line: u32,
    cells: Vec<Option<Standing>>,
}

/// Of the grid that a context is a column of. Instances differ from function to function, so they have none.
pub fn name(coverage: &Coverage, context: ContextId) -> Option<String> {
    let context = &coverage.run[context];
    match context.kind {
        ContextKind::Implementor => Some(format!("Implementors of {}", context.owner.as_ref()?)),
        ContextKind::State => Some(format!("States of {}", context.owner.as_ref()?)),
        ContextKind::Thread => Some("Threads".to_owned()),
        ContextKind::User => Some("Your contexts".to_owned()),
        _ => None,
    }
}

pub fn all(coverage: &Coverage) -> Vec<Grid> {
    let (run, standings) = (coverage.run, Standings::of(coverage));
    let in_scope: HashSet<_> = coverage.goals.iter().map(|goal| coverage.function_of(goal)).collect();
    let mut members = BTreeMap::<_, (Vec<FunctionId>, BTreeSet<ContextId>)>::new();
    for function in coverage.functions().into_iter().filter(|function| in_scope.contains(function)) {
        for context in
            coverage.contexts_of(function).into_iter().filter(|each| standings.get(function, *each).is_some())
        {
            let Some(name) = name(coverage, context) else { continue };
            let (functions, contexts) = members.entry((run[context].kind, name)).or_default();
            functions.extend((functions.last() != Some(&function)).then_some(function));
            contexts.insert(context);
        }
    }
    let grid = |((kind, name), (functions, contexts)): (_, (Vec<FunctionId>, BTreeSet<ContextId>))| {
        let namesakes = functions.iter().counts_by(|function| run[*function].own_name());
        let row = |id: &FunctionId| {
            let function = &run[*id];
            let is_clear =
                matches!(kind, ContextKind::Implementor | ContextKind::State) && namesakes[function.own_name()] == 1;
            Row {
                name: if is_clear { function.own_name() } else { &function.name }.to_owned(),
                file: function.place.file.0,
                line: function.place.line,
                cells: contexts.iter().map(|context| standings.get(*id, *context)).collect(),
            }
        };
        Grid { name, kind, rows: functions.iter().map(row).collect(), contexts: contexts.into_iter().collect() }
    };
    members.into_iter().map(grid).collect()
}
