//! The pairs of data flow. The end where a value is made is a context of the site where it is used.

use super::Collector;
use crate::build::weaving::manifest::{self, Flows};
use crate::run::model::{Context, ContextId, ContextKind, FunctionId, Hits, SiteId, SiteKind, Status};
use crate::source::{Item, Spot};
use crate::testing;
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
    /// The names in the workspace's enums, but for those of its structs.
    variant_names: Option<HashSet<String>>,
}

#[derive(Default)]
struct Receiver {
    /// In its own function.
    constructors: BTreeSet<SiteId>,
    /// The paths of the functions whose results it may be given.
    calls: BTreeSet<String>,
    has_run: bool,
    /// The functions that it was given a result of.
    callees: BTreeSet<FunctionId>,
}

impl Collector<'_> {
    /// Notes the ends in one copy of a function. `found` has each site of the record that has goals, with its spot.
    pub(super) fn add_ends(&mut self, key: u64, flows: &Flows, found: &[(&manifest::Site, Spot, SiteId)]) {
        use SiteKind::{Application, Closure, Constructor, Function, Receiver};
        let id_of = |slot: u32| key.wrapping_add(slot.into());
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
        let Ends { sites, results, receivers, .. } = &mut self.ends;
        let at = |slots: &[u32]| slots.iter().filter_map(|slot| sites.get(&id_of(*slot))).copied().collect_vec();
        results.entry(self.copies[&key].function).or_default().extend(at(&flows.results));
        for listed in &flows.receivers {
            for site in at(&[listed.slot]) {
                let receiver = receivers.entry(site).or_default();
                receiver.constructors.extend(at(&listed.constructors));
                receiver.calls.extend(listed.calls.iter().cloned());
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
        let known = self.ends.variant_names.get_or_insert_with(|| {
            let (mut names, mut others) = (HashSet::from(["Ok", "Err", "Some", "None"]), HashSet::new());
            for (id, declaration) in sources.product_declarations() {
                let tokens = &sources[id.file].tokens;
                match declaration.item {
                    Item::Type { is_enum: true, .. } => {
                        let body = tokens.siblings(declaration.keyword).find(|index| tokens.at(*index) == "{");
                        names.extend(
                            body.into_iter().flat_map(|body| tokens.siblings(body + 1)).map(|index| tokens.at(index)),
                        );
                    }
                    Item::Type { .. } => others.extend(declaration.name.known()),
                    _ => {}
                }
            }
            names.difference(&others).map(|name| (*name).to_owned()).collect()
        });
        (is_qualified || known.contains(tokens.at(index))).then(|| tokens.at(index).to_owned())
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
        let by_name = run.function_ids().into_group_map_by(|function| run[*function].own_name().to_owned());
        for (site, mut receiver) in std::mem::take(&mut self.ends.receivers) {
            // Where the one call has run, that has shown what it calls.
            if !receiver.has_run || receiver.calls.len() > 1 {
                let caller = self.assembler.run[site].function;
                receiver.callees.extend(receiver.calls.iter().filter_map(|path| self.named_by(path, caller, &by_name)));
            }
            let returned = receiver.callees.iter().filter_map(|callee| self.ends.results.get(callee)).flatten();
            for origin in returned.chain(&receiver.constructors).copied().collect_vec() {
                self.pair_ends(origin, site);
            }
        }
    }

    /// The function that a path can only mean: one beside the caller, or one that the path spells out.
    fn named_by(
        &self,
        path: &str,
        caller: FunctionId,
        by_name: &HashMap<String, Vec<FunctionId>>,
    ) -> Option<FunctionId> {
        let (run, (qualifier, name)) = (&self.assembler.run, path.rsplit_once("::").unwrap_or(("", path)));
        let (caller, qualifier) = (&run[caller], qualifier.rsplit("::").next()?);
        let scope =
            |function: &'_ crate::run::Function| function.path.rsplit_once("::").map(|(scope, _)| scope.to_owned());
        let fits = |id: &&FunctionId| {
            let candidate = &run[**id];
            let is_beside = candidate.place.file == caller.place.file;
            match (qualifier, &candidate.owner) {
                ("Self", owner) => is_beside && owner.is_some() && *owner == caller.owner,
                ("" | "self", None) => {
                    is_beside && scope(candidate).is_some_and(|scope| caller.path.starts_with(&format!("{scope}::")))
                }
                (_, Some(owner)) => is_beside && owner.split('<').next() == Some(qualifier),
                (_, None) => scope(candidate).is_some_and(|scope| scope.rsplit("::").next() == Some(qualifier)),
            }
        };
        by_name.get(name)?.iter().filter(fits).copied().exactly_one().ok()
    }
}
