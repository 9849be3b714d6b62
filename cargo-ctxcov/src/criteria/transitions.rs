//! The changes of state that tests made, and whether their types allow them.

use super::coverage::Coverage;
use crate::run::{Context, FunctionId, Run, Test, TransitionEnds};
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet, HashSet};

pub struct SeenTransition<'a> {
    pub context: &'a Context,
    pub ends: &'a TransitionEnds,
    pub permission: Permission,
    /// Never empty, and nor is `tests`.
    pub methods: BTreeSet<FunctionId>,
    pub tests: Vec<&'a Test>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Declared,
    /// Its set of states has declared transitions, and this is none of them.
    Forbidden,
    /// Its set of states has no declared transitions.
    Unspecified,
}

impl<'a> SeenTransition<'a> {
    pub fn type_name(&self) -> &'a str {
        self.context.owner.as_deref().unwrap_or_default()
    }

    /// Each once, though the methods of two traits may share one.
    pub fn method_names(&self, run: &'a Run) -> Vec<&'a str> {
        self.methods.iter().map(|method| run[*method].own_name()).sorted().dedup().collect()
    }
}

impl<'a> Coverage<'a> {
    /// Those that the selected code made, type by type. A diff does not narrow them: a change anywhere can cause one.
    pub fn transitions(&self) -> Vec<SeenTransition<'a>> {
        let run = self.run;
        let declared = run.contexts.iter().filter(|context| context.place.is_some());
        let declaring_machines: HashSet<_> =
            declared.filter_map(|context| Some(&context.ends.as_ref()?.machine)).collect();
        let mut by_context = BTreeMap::new();
        for test in run.counted_tests() {
            for transition in test.transitions.iter().filter(|each| self.is_selected(run[each.method].place)) {
                let context = &run[transition.context];
                let Some(ends) = &context.ends else { continue };
                let permission = match context.place {
                    Some(_) => Permission::Declared,
                    None if declaring_machines.contains(&ends.machine) => Permission::Forbidden,
                    None => Permission::Unspecified,
                };
                let new = || SeenTransition { context, ends, permission, methods: BTreeSet::new(), tests: Vec::new() };
                let seen = by_context.entry(transition.context).or_insert_with(new);
                seen.methods.insert(transition.method);
                if !seen.tests.last().is_some_and(|last| std::ptr::eq(*last, test)) {
                    seen.tests.push(test);
                }
            }
        }
        by_context.into_values().sorted_by_key(|seen| (&seen.ends.machine, seen.ends.order)).collect()
    }
}
