//! What a set of tests ran.

use crate::run::{ContextId, FunctionId, Run, SiteId, Test};
use fixedbitset::FixedBitSet;
use std::collections::{BTreeSet, HashMap, HashSet};

pub struct Reach {
    sites: FixedBitSet,
    pairs: HashSet<(ContextId, SiteId)>,
    seen: HashMap<FunctionId, BTreeSet<ContextId>>,
}

impl Reach {
    pub fn of<'a>(run: &Run, tests: impl IntoIterator<Item = &'a Test>) -> Self {
        let mut reach =
            Self { sites: FixedBitSet::with_capacity(run.sites.len()), pairs: HashSet::new(), seen: HashMap::new() };
        // Most hits repeat another test's. Sorting them out by context first hashes each pair once.
        let mut by_context: HashMap<ContextId, Vec<&[SiteId]>> = HashMap::new();
        for hits in tests.into_iter().flat_map(|test| &test.hits) {
            reach.sites.extend(hits.sites.iter().map(|site| site.index()));
            hits.contexts.iter().for_each(|context| by_context.entry(*context).or_default().push(&hits.sites));
        }
        let mut last_context = vec![None; run.sites.len()];
        for (context, lists) in by_context {
            for &site in
                lists.into_iter().flatten().filter(|site| last_context[site.index()].replace(context) != Some(context))
            {
                reach.pairs.insert((context, site));
                reach.seen.entry(run[site].function).or_default().insert(context);
            }
        }
        reach
    }

    pub fn has(&self, site: SiteId, context: Option<ContextId>) -> bool {
        context.map_or(self.sites.contains(site.index()), |context| self.pairs.contains(&(context, site)))
    }

    pub fn has_seen(&self, function: FunctionId, context: ContextId) -> bool {
        self.seen.get(&function).is_some_and(|contexts| contexts.contains(&context))
    }

    /// The contexts that a function ran in.
    pub fn seen(&self, function: FunctionId) -> impl Iterator<Item = ContextId> {
        self.seen.get(&function).into_iter().flatten().copied()
    }
}
