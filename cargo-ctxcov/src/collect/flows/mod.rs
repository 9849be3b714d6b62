//! The pairs of data flow.
//!
//! A pair has two *ends*. Its *origin* makes a value: a closure, or a constructor of an enum. Its other end uses the
//! value: a call that applies the closure, or a *receiver* such as a `match`. In the run, the origin is a context of
//! the site that uses the value.

mod callees;
mod origins;
mod variants;

use super::functions::{LocatedCopy, MeasuredCopy};
use crate::run::{Assembler, ContextId, FunctionId, Hits, SiteId, SiteKind};
use crate::source::Sources;
use crate::testing;
use callees::{Call, Callees};
use ctxcov_protocol::manifest;
use ctxcov_runtime::map::Fact;
use origins::Origins;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use variants::VariantNames;

pub struct DataFlow {
    /// The sites that can be an end, by the id that their probes record. A function's entry site stands for a value
    /// that the function returned.
    ends: HashMap<u64, SiteId>,
    /// The constructors whose value each function may return.
    results: HashMap<FunctionId, BTreeSet<SiteId>>,
    receivers: BTreeMap<SiteId, Receiver>,
    origins: Origins,
    callees: Callees,
    /// Made on first use, since only a build with data flow needs it.
    variant_names: Option<VariantNames>,
}

/// Where the value of a receiver may come from.
#[derive(Default)]
struct Receiver {
    /// The constructors in the receiver's own function.
    constructors: BTreeSet<SiteId>,
    /// The calls whose result the receiver may be given.
    calls: BTreeSet<Call>,
    has_run: bool,
    /// The functions whose result the receiver was given in some test.
    seen_callees: BTreeSet<FunctionId>,
}

impl DataFlow {
    pub fn new(measured: &[MeasuredCopy]) -> Self {
        Self {
            ends: HashMap::new(),
            results: HashMap::new(),
            receivers: BTreeMap::new(),
            origins: Origins::default(),
            callees: Callees::new(measured),
            variant_names: None,
        }
    }

    /// Records the ends in one copy of a function, and which of them may reach which.
    pub fn add_ends(&mut self, copy: &LocatedCopy, sources: &Sources) {
        use manifest::SiteKind::{Application, Closure, Constructor, Function, Receiver};
        let Some(flows) = &copy.record.flows else { return };
        let key = copy.record.key;
        for site in &copy.sites {
            match site.record.kind {
                Constructor => {
                    let names = self.variant_names.get_or_insert_with(|| VariantNames::new(sources));
                    let Some(variant) = names.variant_at(site.location, sources) else { continue };
                    self.origins.add_constructor(site.id, variant);
                }
                Application | Closure | Function | Receiver => {}
                _ => continue,
            }
            self.ends.insert(key.site_id(site.record.slot), site.id);
        }

        let end_in = |slot: &u32| self.ends.get(&key.site_id(*slot)).copied();
        self.results.entry(copy.function).or_default().extend(flows.results.iter().filter_map(end_in));
        for recorded in &flows.receivers {
            let Some(site) = end_in(&recorded.slot) else { continue };
            let receiver = self.receivers.entry(site).or_default();
            receiver.constructors.extend(recorded.constructors.iter().filter_map(end_in));
            receiver.calls.extend(recorded.calls.iter().map(|path| Call::new(path, copy.keyword, sources)));
        }
    }

    /// The pairs that one test ran. Each of them becomes a goal.
    pub fn hits(&mut self, recorded: &testing::Hits, assembler: &mut Assembler) -> Vec<Hits> {
        let mut sites_by_origin: BTreeMap<Option<ContextId>, BTreeSet<SiteId>> = BTreeMap::new();
        for (_, [origin_id, site_id]) in
            recorded.facts.iter().filter(|(fact, _)| matches!(fact, Fact::Application | Fact::Reception))
        {
            let Some(&site) = self.ends.get(site_id) else { continue };
            let origin = self.ends.get(origin_id).copied();
            if let Some(receiver) = self.receivers.get_mut(&site) {
                receiver.has_run = true;
                let from_call = origin.filter(|origin| !receiver.constructors.contains(origin));
                receiver.seen_callees.extend(from_call.map(|origin| assembler.run[origin].function));
            }
            // An entry site as the origin means that its function returned the value, and the constructor is unknown.
            let origin = origin.filter(|origin| assembler.run[*origin].kind != SiteKind::Function);
            let context = origin.map(|origin| self.origins.pair(origin, site, assembler));
            sites_by_origin.entry(context).or_default().insert(site);
        }
        let hits = sites_by_origin.into_iter();
        hits.map(|(origin, sites)| Hits { contexts: Vec::from_iter(origin), sites: Vec::from_iter(sites) }).collect()
    }

    /// Pairs each receiver with every constructor whose value it could be given. Call this after all [`Self::hits`].
    pub fn add_possible_pairs(mut self, assembler: &mut Assembler) {
        for (site, receiver) in self.receivers {
            let mut callees = receiver.seen_callees;
            // A receiver that has run and has only one call needs no look-up: `seen_callees` has that call's target.
            if !receiver.has_run || receiver.calls.len() > 1 {
                let caller = assembler.run[site].function;
                let resolve = |call| self.callees.resolve(call, caller, &assembler.run);
                callees.extend(receiver.calls.iter().filter_map(resolve));
            }
            let returned = callees.iter().filter_map(|callee| self.results.get(callee)).flatten();
            for origin in returned.chain(&receiver.constructors) {
                self.origins.pair(*origin, site, assembler);
            }
        }
    }
}
