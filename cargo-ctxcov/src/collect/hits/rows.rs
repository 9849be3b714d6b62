//! Turns the rows of a hit map into hits. A row has the slots that one copy of a function ran in one set of contexts.
//!
//! This runs for every row of every test, so keep its look-ups and allocations few.

use super::threads::TestThreads;
use super::type_names;
use crate::collect::contexts::{KnownContexts, Reading};
use crate::collect::functions::{Copies, FunctionCopy};
use crate::collect::impossible::OWN_FAULT;
use crate::run::{Assembler, ContextId, ContextKind, Hits, SiteId};
use crate::testing::{self, Row};
use ctxcov_protocol::ids::{FunctionKey, ImplId};
use ctxcov_protocol::manifest::ContextFunction;
use itertools::Itertools;
use std::collections::BTreeMap;

pub struct RowReader<'a> {
    pub copies: &'a Copies,
    pub contexts: &'a KnownContexts,
}

impl RowReader<'_> {
    /// One test's hits. This adds to the run each context that the source does not declare, such as a mock.
    pub fn hits(&self, recorded: &testing::Hits, test_threads: &[String], assembler: &mut Assembler) -> Vec<Hits> {
        let mut threads = TestThreads::new(test_threads, &self.contexts.declared_roles, self.copies);
        let mut by_contexts: BTreeMap<Vec<ContextId>, Vec<SiteId>> = BTreeMap::new();
        for row in in_stable_order(recorded) {
            let Some(copy) = self.copies.get(FunctionKey(row.function)) else { continue };
            let contexts = self.contexts_of(row, copy, recorded, &mut threads, assembler);
            let sites = by_contexts.entry(contexts).or_default();
            sites.extend(row.slots.iter().flat_map(|slot| copy.sites_in(*slot)));
        }
        let hits = by_contexts.into_iter().map(|(contexts, mut sites)| {
            sites.sort_unstable();
            sites.dedup();
            Hits { contexts, sites }
        });
        hits.collect()
    }

    fn contexts_of(
        &self,
        row: &Row,
        copy: &FunctionCopy,
        recorded: &testing::Hits,
        threads: &mut TestThreads,
        assembler: &mut Assembler,
    ) -> Vec<ContextId> {
        let ids = &row.contexts;
        let mut contexts = Vec::new();
        contexts.extend(self.implementor(ids.implementor, recorded, assembler));
        if ids.state != 0 {
            contexts.extend(self.states(&recorded.list_of_texts(ids.state), copy, assembler));
        }
        if let Some(role) = text(recorded, ids.thread) {
            contexts.push(threads.context(ids.thread, role, assembler));
        }
        if let Some(value) = text(recorded, ids.user) {
            contexts.push(user_context(value, copy, assembler));
        }
        contexts.extend(self.contexts.expansions.get(&ids.expansion));
        if let Some(arguments) = type_names::type_arguments(recorded, ids.instance) {
            contexts.push(assembler.named_context(ContextKind::Instance, &arguments));
        }
        contexts
    }

    /// The context of an implementor. `id` is the impl's id or, for an impl without goals such as a mock, the id of the
    /// text that names its type.
    fn implementor(&self, id: u64, recorded: &testing::Hits, assembler: &mut Assembler) -> Option<ContextId> {
        let known = self.contexts.implementors.context_of(ImplId(id));
        known.or_else(|| Some(assembler.named_context(ContextKind::Implementor, text(recorded, id)?)))
    }

    /// The object's state in each of its type's sets. `texts` are the components that the probe recorded.
    fn states(&self, texts: &[&str], copy: &FunctionCopy, assembler: &mut Assembler) -> Vec<ContextId> {
        let Some(states) = copy.state_type.and_then(|id| self.contexts.states.get(&id)) else { return Vec::new() };
        let mut contexts = Vec::new();
        for (set, reading) in states.readings(texts) {
            let warning = match reading {
                Reading::State(state) => {
                    contexts.push(state.context);
                    continue;
                }
                Reading::Nothing => continue,
                Reading::Unlisted(value) => {
                    format!(
                        "the state function `{}` returned {value:?}, which is not among its values",
                        states.function_path(set)
                    )
                }
                Reading::Impossible(name) => {
                    format!("`{}` was in state `{name}`, which was thought impossible; {OWN_FAULT}", states.type_name)
                }
            };
            assembler.run.warnings.insert(warning);
        }
        contexts
    }
}

fn user_context(value: &str, copy: &FunctionCopy, assembler: &mut Assembler) -> ContextId {
    if let Some(ContextFunction { name, values: Some(values), .. }) = &copy.context_function
        && !values.iter().any(|listed| listed == value)
    {
        let warning = format!("the context function `{name}` returned {value:?}, which is not among its values");
        assembler.run.warnings.insert(warning);
    }
    assembler.named_context(ContextKind::User, value)
}

/// Sorts the rows, which threads append in any order. New contexts get ids as rows are read, so without sorting the ids
/// would vary from run to run.
fn in_stable_order(recorded: &testing::Hits) -> impl Iterator<Item = &Row> {
    recorded.rows.iter().sorted_by_cached_key(|row| {
        (row.function, text(recorded, row.contexts.thread), text(recorded, row.contexts.user), row.contexts.instance)
    })
}

/// The recorded text with this id. `None` if there is none, as when a row has no context of some kind.
fn text(recorded: &testing::Hits, id: u64) -> Option<&str> {
    recorded.texts.get(&id).map(|(_, text)| text.as_str())
}
