//! The pairs of data flow. The end where a value is made is a context of the site where it is used.

use super::Collector;
use super::callees::{Call, Callees};
use crate::run::{Context, ContextId, ContextKind, FunctionId, Hits, SiteId, SiteKind, Status};
use crate::source::{Item, Spot};
use crate::testing;
use ctxcov_protocol::manifest::{self, Flows};
use ctxcov_runtime::map::Fact;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

#[derive(Default)]
pub struct Ends {
    /// By the id that the probes give them, the sites that can be an end. A function's own stands for its result.
    sites: HashMap<u64, SiteId>,
    /// The variant's name at each constructor.
    variants: HashMap<SiteId, String>,
    /// The constructors whose value each function may return.
    results: HashMap<FunctionId, BTreeSet<SiteId>>,
    receivers: BTreeMap<SiteId, Receiver>,
    contexts: HashMap<SiteId, ContextId>,
    /// The names in the workspace's enums that are no struct's, and the names of its structs that are no enum's.
    names: Option<[HashSet<String>; 2]>,
}

#[derive(Default)]
struct Receiver {
    /// In its own function.
    constructors: BTreeSet<SiteId>,
    /// Those whose results it may be given.
    calls: BTreeSet<Call>,
    has_run: bool,
    /// The functions that it was given a result of.
    callees: BTreeSet<FunctionId>,
}

impl Collector<'_> {
    /// Notes the ends in one copy of a function. `found` has each site of the record that has goals, with its spot.
    pub(super) fn add_ends(
        &mut self,
        key: ctxcov_protocol::ids::FunctionKey,
        keyword: Spot,
        flows: &Flows,
        found: &[(&manifest::Site, Spot, SiteId)],
    ) {
        use SiteKind::{Application, Closure, Constructor, Function, Receiver};
        let id_of = |slot: u32| key.site_id(slot);
        for &(site, spot, id) in found {
            let kind = self.assembler.run[id].kind;
            if kind == Constructor {
                let Some(variant) = self.variant_at(spot) else { continue };
                self.ends.variants.insert(id, variant);
            }
            if matches!(kind, Application | Closure | Constructor | Function | Receiver) {
                self.ends.sites.insert(id_of(site.slot), id);
            }
        }
        let (sources, Ends { sites, results, receivers, .. }) = (self.sources, &mut self.ends);
        let at = |slots: &[u32]| slots.iter().filter_map(|slot| sites.get(&id_of(*slot))).copied().collect_vec();
        results.entry(self.copies[&key].function).or_default().extend(at(&flows.results));
        for listed in &flows.receivers {
            for site in at(&[listed.slot]) {
                let receiver = receivers.entry(site).or_default();
                receiver.constructors.extend(at(&listed.constructors));
                receiver.calls.extend(listed.calls.iter().map(|path| Call::new(path, keyword, sources)));
            }
        }
    }

    /// The name there, unless it is a struct's. One that stands after no type's must be a variant that is known.
    fn variant_at(&mut self, spot: Spot) -> Option<String> {
        let (sources, tokens) = (self.sources, &self.sources[spot.file].tokens);
        let index = tokens.index_at(spot.offset);
        let is_qualified = index > 2
            && tokens.spells(index - 2, "::")
            && (tokens.at(index - 3).starts_with(char::is_uppercase) || tokens.at(index - 3) == ">");
        let [variants, structs] = self.ends.names.get_or_insert_with(|| {
            let [mut names, mut enums, mut others] =
                [["Ok", "Err", "Some", "None"].into(), HashSet::new(), HashSet::new()];
            for (id, declaration) in sources.product_declarations() {
                let tokens = &sources[id.file].tokens;
                match declaration.item {
                    Item::Type { is_enum: true, .. } => {
                        enums.extend(declaration.name.known());
                        let body = tokens.siblings(declaration.keyword).find(|index| tokens.at(*index) == "{");
                        names.extend(
                            body.into_iter().flat_map(|body| tokens.siblings(body + 1)).map(|index| tokens.at(index)),
                        );
                    }
                    Item::Type { .. } => others.extend(declaration.name.known()),
                    _ => {}
                }
            }
            [&names - &others, &others - &enums].map(|names| names.into_iter().map(str::to_owned).collect())
        });
        let is_variant =
            if is_qualified { !structs.contains(tokens.at(index - 3)) } else { variants.contains(tokens.at(index)) };
        is_variant.then(|| tokens.at(index).to_owned())
    }

    /// The context that stands for a constructor or a closure.
    fn origin(&mut self, site: SiteId) -> ContextId {
        if let Some(known) = self.ends.contexts.get(&site) {
            return *known;
        }
        let run = &self.assembler.run;
        let (own, function, variant) = (&run[site], &run[run[site].function], self.ends.variants.get(&site));
        // A function's sites are added together.
        let earlier = run.sites[..site.index()].iter().rev().take_while(|other| other.function == own.function);
        let alike = earlier.filter(|other| (other.kind, other.digest) == (own.kind, own.digest)).count();
        let context = self.assembler.context(Context {
            kind: if variant.is_some() { ContextKind::Constructor } else { ContextKind::Closure },
            name: format!("{} at line {}", variant.map_or("closure", String::as_str), own.place.line),
            path: format!("{} {} {alike}", function.path, own.digest),
            owner: None,
            place: Some(own.place),
        });
        *self.ends.contexts.entry(site).or_insert(context)
    }

    fn pair_ends(&mut self, origin: SiteId, site: SiteId) -> ContextId {
        let context = self.origin(origin);
        self.assembler.pair(self.assembler.run[site].function, context, Status::Required, [site]);
        context
    }

    /// The pairs that one test ran.
    pub(super) fn flow_hits(&mut self, raw: &testing::Hits) -> Vec<Hits> {
        let mut by_origin = BTreeMap::<_, BTreeSet<_>>::new();
        for (_, ends) in raw.facts.iter().filter(|(fact, _)| *fact != Fact::Assertion) {
            let [origin, Some(site)] = ends.map(|id| self.ends.sites.get(&id).copied()) else { continue };
            if let Some(receiver) = self.ends.receivers.get_mut(&site) {
                receiver.has_run = true;
                let from_call = origin.filter(|origin| !receiver.constructors.contains(origin));
                receiver.callees.extend(from_call.map(|origin| self.assembler.run[origin].function));
            }
            let origin = origin.filter(|origin| self.assembler.run[*origin].kind != SiteKind::Function);
            by_origin.entry(origin.map(|origin| self.pair_ends(origin, site))).or_default().insert(site);
        }
        by_origin
            .into_iter()
            .map(|(origin, sites)| Hits { contexts: Vec::from_iter(origin), sites: Vec::from_iter(sites) })
            .collect()
    }

    /// Pairs each receiver with each constructor whose value it could be given.
    pub(super) fn add_possible_flows(&mut self) {
        let run = &self.assembler.run;
        let callees = Callees::of(run);
        for (site, mut receiver) in std::mem::take(&mut self.ends.receivers) {
            // Where the one call has run, that has shown what it calls.
            if !receiver.has_run || receiver.calls.len() > 1 {
                let (run, caller) = (&self.assembler.run, self.assembler.run[site].function);
                receiver.callees.extend(receiver.calls.iter().filter_map(|call| callees.named_by(call, caller, run)));
            }
            let returned = receiver.callees.iter().filter_map(|callee| self.ends.results.get(callee)).flatten();
            for origin in returned.chain(&receiver.constructors).copied().collect_vec() {
                self.pair_ends(origin, site);
            }
        }
    }
}
