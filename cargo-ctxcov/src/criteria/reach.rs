//! What a set of tests ran: which sites, and in which contexts.

use crate::run::{ContextId, FunctionId, Run, SiteId, Test};
use fixedbitset::FixedBitSet;
use std::collections::{BTreeSet, HashMap, HashSet};

pub struct Reach {
    /// The sites that ran, in any context.
    sites: FixedBitSet,
    pairs: HashSet<(ContextId, SiteId)>,
    /// The contexts that each function ran in.
    seen: HashMap<FunctionId, BTreeSet<ContextId>>,
}

impl Reach {
    pub fn of<'a>(run: &Run, tests: impl IntoIterator<Item = &'a Test>) -> Self {
        let mut reach =
            Self { sites: FixedBitSet::with_capacity(run.sites.len()), pairs: HashSet::new(), seen: HashMap::new() };
        // Most pairs of context and site occur in many tests, and hashing every repeat is slow. So the hits are grouped
        // by context, and `last_context` shows whether a site was already added for the current context.
        let mut site_lists_by_context: HashMap<ContextId, Vec<&[SiteId]>> = HashMap::new();
        for hits in tests.into_iter().flat_map(|test| &test.hits) {
            reach.sites.extend(hits.sites.iter().map(|site| site.index()));
            for context in &hits.contexts {
                site_lists_by_context.entry(*context).or_default().push(&hits.sites);
            }
        }
        let mut last_context = vec![None; run.sites.len()];
        for (context, site_lists) in site_lists_by_context {
            for &site in site_lists.into_iter().flatten() {
                if last_context[site.index()] != Some(context) {
                    last_context[site.index()] = Some(context);
                    reach.pairs.insert((context, site));
                    reach.seen.entry(run[site].function).or_default().insert(context);
                }
            }
        }
        reach
    }

    /// Whether the site ran in this context, or at all if `context` is `None`.
    pub fn has(&self, site: SiteId, context: Option<ContextId>) -> bool {
        match context {
            Some(context) => self.pairs.contains(&(context, site)),
            None => self.sites.contains(site.index()),
        }
    }

    /// Whether any site of the function ran in this context.
    pub fn has_seen(&self, function: FunctionId, context: ContextId) -> bool {
        self.seen.get(&function).is_some_and(|contexts| contexts.contains(&context))
    }

    /// The contexts that a function ran in.
    pub fn seen(&self, function: FunctionId) -> impl Iterator<Item = ContextId> {
        self.seen.get(&function).into_iter().flatten().copied()
    }
}
