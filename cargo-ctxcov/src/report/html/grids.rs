//! The page's grids of functions by contexts: one for each trait, one for each type with states, one for each macro,
//! one for threads, and one for the user's own contexts.

use crate::criteria::Coverage;
use crate::report::pairing_coverage::{PairingCoverage, PairingTable};
use crate::run::{Context, ContextId, ContextKind, Function, FunctionId, Run};
use itertools::Itertools;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// Identifies a grid. The page lists the grids in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GridKey<'a> {
    Implementors { trait_name: &'a str },
    States { type_name: &'a str },
    Threads,
    UserContexts,
    Expansions { macro_name: &'a str },
}

impl<'a> GridKey<'a> {
    /// The grid with a column for `context`. `None` for instances and flows, which differ from function to function.
    pub fn of(context: &'a Context) -> Option<Self> {
        match context.kind {
            ContextKind::Implementor => Some(Self::Implementors { trait_name: context.owner.as_ref()? }),
            ContextKind::State => Some(Self::States { type_name: context.owner.as_ref()? }),
            ContextKind::Thread => Some(Self::Threads),
            ContextKind::User => Some(Self::UserContexts),
            ContextKind::Expansion => Some(Self::Expansions { macro_name: context.owner.as_ref()? }),
            ContextKind::Transition | ContextKind::Instance | ContextKind::Constructor | ContextKind::Closure => None,
        }
    }

    fn title(self) -> String {
        match self {
            Self::Implementors { trait_name } => format!("Implementors of {trait_name}"),
            Self::States { type_name } => format!("States of {type_name}"),
            Self::Threads => "Threads".to_owned(),
            Self::UserContexts => "Your contexts".to_owned(),
            Self::Expansions { macro_name } => format!("Expansions of {macro_name}"),
        }
    }

    fn context_kind(self) -> ContextKind {
        match self {
            Self::Implementors { .. } => ContextKind::Implementor,
            Self::States { .. } => ContextKind::State,
            Self::Threads => ContextKind::Thread,
            Self::UserContexts => ContextKind::User,
            Self::Expansions { .. } => ContextKind::Expansion,
        }
    }
}

#[derive(Serialize)]
pub struct Grid<'a> {
    #[serde(skip)]
    pub key: GridKey<'a>,
    name: String,
    kind: ContextKind,
    /// The trait, type or macro that the grid is of.
    owner: Option<&'a str>,
    contexts: Vec<ContextId>,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    file: u32,
    line: u32,
    cells: Vec<Option<PairingCoverage>>,
    /// By the column, the line of the implementor's own version of the method.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    overrides: BTreeMap<usize, u32>,
}

/// The rows and columns of a grid.
#[derive(Default)]
struct Axes {
    functions: Vec<FunctionId>,
    contexts: BTreeSet<ContextId>,
}

pub fn all<'a>(coverage: &Coverage<'a>) -> Vec<Grid<'a>> {
    let run = coverage.run;
    let pairings = PairingTable::of(coverage);
    let in_scope: HashSet<_> = coverage.goals.iter().map(|goal| coverage.function_of(goal)).collect();
    let mut axes_by_grid = BTreeMap::<_, Axes>::new();
    for function in coverage.functions().into_iter().filter(|function| in_scope.contains(function)) {
        for context in coverage.contexts_of(function) {
            if pairings.get(function, context).is_some()
                && let Some(key) = GridKey::of(&run[context])
            {
                let axes = axes_by_grid.entry(key).or_default();
                if axes.functions.last() != Some(&function) {
                    axes.functions.push(function);
                }
                axes.contexts.insert(context);
            }
        }
    }
    let by_own_name = run.functions.iter().into_group_map_by(|function| function.own_name());
    axes_by_grid.into_iter().map(|(key, axes)| grid(run, &pairings, &by_own_name, key, axes)).collect()
}

/// `by_own_name` has all the run's functions.
fn grid<'a>(
    run: &'a Run,
    pairings: &PairingTable,
    by_own_name: &HashMap<&str, Vec<&Function>>,
    key: GridKey<'a>,
    axes: Axes,
) -> Grid<'a> {
    let title_names_owner = matches!(key, GridKey::Implementors { .. } | GridKey::States { .. });
    let name_counts = axes.functions.iter().counts_by(|function| run[*function].own_name());
    let row = |id: &FunctionId| {
        let function = &run[*id];
        let own_name_is_enough = title_names_owner && name_counts[function.own_name()] == 1;
        let override_in = |(column, context): (usize, &ContextId)| {
            let is_overridden = pairings.get(*id, *context) == Some(PairingCoverage::Overridden);
            let implementation = run[*context].place.filter(|_| is_overridden)?;
            let namesakes = by_own_name.get(function.own_name())?;
            let own = namesakes.iter().find(|other| implementation.encloses(other.place))?;
            Some((column, own.place.line))
        };
        Row {
            name: if own_name_is_enough { function.own_name() } else { &function.name },
            file: function.place.file.0,
            line: function.place.line,
            cells: axes.contexts.iter().map(|context| pairings.get(*id, *context)).collect(),
            overrides: axes.contexts.iter().enumerate().filter_map(override_in).collect(),
        }
    };
    // A gap matters less in a method that never looks at the state, so such rows come last.
    let uses_state = |id: &FunctionId| {
        run[*id].pairings.iter().any(|pairing| pairing.state_use.is_some() && axes.contexts.contains(&pairing.context))
    };
    let rows = axes.functions.iter().sorted_by_key(|id| !uses_state(id)).map(row).collect();
    let owner = axes.contexts.first().and_then(|context| run[*context].owner.as_deref());
    Grid {
        key,
        name: key.title(),
        kind: key.context_kind(),
        owner,
        contexts: axes.contexts.into_iter().collect(),
        rows,
    }
}
