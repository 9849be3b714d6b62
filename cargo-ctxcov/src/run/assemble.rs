//! Builds a run in which each file, function, site and context appears once, however many builds or runs report it.

use super::decisions::Decision;
use super::ids::{ContextId, DecisionId, FileId, FunctionId, Place, SiteId};
use super::model::{Context, ContextKind, File, Function, Pairing, Run, Site, SiteKind, Status};
use super::states::StateUse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Each method that gives an id adds its item to `run`, unless the same item is already there.
#[derive(Default)]
pub struct Assembler {
    pub run: Run,
    files: HashMap<String, FileId>,
    functions: HashMap<Place, FunctionId>,
    /// Split by file for speed: the table of one file fits in the processor's cache, and one for all files may not.
    sites: HashMap<FileId, HashMap<SiteKey, SiteId>>,
    /// By kind and path.
    contexts: HashMap<(ContextKind, String), ContextId>,
    decisions: HashMap<Decision, DecisionId>,
    pairings: BTreeMap<(FunctionId, ContextId), PendingPairing>,
}

#[derive(PartialEq, Eq, Hash)]
struct SiteKey {
    place: Place,
    kind: SiteKind,
    repetition: u32,
}

/// One pairing, merged over the copies of its function that have been added so far.
struct PendingPairing {
    status: Status,
    /// The sites that can run in the context, in the copies that require the pairing.
    sites: BTreeSet<SiteId>,
    impossible: BTreeSet<SiteId>,
    state_use: Option<StateUse>,
}

/// Appends an item, and returns its index.
fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}

impl Assembler {
    pub fn file(&mut self, path: &str, make: impl FnOnce() -> File) -> FileId {
        *self.files.entry(path.to_owned()).or_insert_with(|| FileId(push(&mut self.run.files, make())))
    }

    pub fn function(&mut self, place: Place, make: impl FnOnce() -> Function) -> FunctionId {
        *self.functions.entry(place).or_insert_with(|| FunctionId(push(&mut self.run.functions, make())))
    }

    pub fn site(&mut self, site: Site) -> SiteId {
        let in_file = self.sites.entry(site.place.file).or_default();
        let key = SiteKey { place: site.place, kind: site.kind, repetition: site.repetition };
        *in_file.entry(key).or_insert_with(|| SiteId(push(&mut self.run.sites, site)))
    }

    pub fn context(&mut self, context: Context) -> ContextId {
        let key = (context.kind, context.path.clone());
        *self.contexts.entry(key).or_insert_with(|| ContextId(push(&mut self.run.contexts, context)))
    }

    /// A context that has only a name, such as a thread's role.
    pub fn named_context(&mut self, kind: ContextKind, name: &str) -> ContextId {
        self.context(Context {
            kind,
            name: name.to_owned(),
            path: name.to_owned(),
            owner: None,
            place: None,
            ends: None,
        })
    }

    pub fn decision(&mut self, decision: Decision) -> DecisionId {
        *self.decisions.entry(decision.clone()).or_insert_with(|| DecisionId(push(&mut self.run.decisions, decision)))
    }

    /// Records that a context applies to one compiled copy of a function. `sites` are the sites of that copy.
    pub fn pair(
        &mut self,
        function: FunctionId,
        context: ContextId,
        status: Status,
        sites: impl IntoIterator<Item = SiteId>,
    ) {
        let sites = Some(sites.into_iter().collect());
        self.add_pairing(function, Pairing { context, status, sites, impossible: BTreeSet::new(), state_use: None });
    }

    /// As [`Self::pair`]. The pairing must list its sites.
    pub fn add_pairing(&mut self, function: FunctionId, pairing: Pairing) {
        let Pairing { context, status, sites, impossible, state_use } = pairing;
        let empty = || PendingPairing { status, sites: BTreeSet::new(), impossible: BTreeSet::new(), state_use: None };
        let pending = self.pairings.entry((function, context)).or_insert_with(empty);
        pending.status = pending.status.max(status);
        if matches!(status, Status::Required | Status::Private) {
            pending.sites.extend(sites.into_iter().flatten());
            pending.impossible.extend(impossible);
            pending.state_use = pending.state_use.take().or(state_use);
        }
    }

    pub fn finish(mut self) -> Run {
        let mut site_counts = vec![0; self.run.functions.len()];
        for site in &self.run.sites {
            site_counts[site.function.index()] += 1;
        }
        for ((function, context), PendingPairing { status, mut sites, impossible, state_use }) in self.pairings {
            sites.retain(|site| self.run[*site].function == function);
            let impossible = &impossible - &sites;
            let has_only_some_sites =
                matches!(status, Status::Required | Status::Private) && sites.len() < site_counts[function.index()];
            let pairing =
                Pairing { context, status, sites: has_only_some_sites.then_some(sites), impossible, state_use };
            self.run.functions[function.index()].pairings.push(pairing);
        }
        self.run.notes.sort();
        self.run.notes.dedup();
        self.run
    }
}
