//! Builds a run in which each thing stands once, however many builds or runs bring it.

use super::model::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Default)]
pub struct Assembler {
    pub run: Run,
    files: HashMap<String, FileId>,
    functions: HashMap<Place, FunctionId>,
    /// A table for each file stays in the processor's cache, however many files there are.
    sites: HashMap<FileId, HashMap<(Place, SiteKind, u32), SiteId>>,
    contexts: HashMap<(ContextKind, String), ContextId>,
    pairings: BTreeMap<(FunctionId, ContextId), (Status, BTreeSet<SiteId>)>,
}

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
        *in_file
            .entry((site.place, site.kind, site.repetition))
            .or_insert_with(|| SiteId(push(&mut self.run.sites, site)))
    }

    pub fn context(&mut self, context: Context) -> ContextId {
        *self
            .contexts
            .entry((context.kind, context.path.clone()))
            .or_insert_with(|| ContextId(push(&mut self.run.contexts, context)))
    }

    /// A context that is no more than its name.
    pub fn named_context(&mut self, kind: ContextKind, name: &str) -> ContextId {
        self.context(Context { kind, name: name.to_owned(), path: name.to_owned(), owner: None, place: None })
    }

    /// `sites` are those of the copy of the function that has the pairing.
    pub fn pair(
        &mut self,
        function: FunctionId,
        context: ContextId,
        status: Status,
        sites: impl IntoIterator<Item = SiteId>,
    ) {
        let (known_status, known_sites) = self.pairings.entry((function, context)).or_insert((status, BTreeSet::new()));
        *known_status = status.max(*known_status);
        if status == Status::Required {
            known_sites.extend(sites);
        }
    }

    pub fn finish(mut self) -> Run {
        let mut site_counts = vec![0; self.run.functions.len()];
        self.run.sites.iter().for_each(|site| site_counts[site.function.index()] += 1);
        for ((function, context), (status, mut sites)) in self.pairings {
            sites.retain(|site| self.run[*site].function == function);
            let sites = (status == Status::Required && sites.len() < site_counts[function.index()]).then_some(sites);
            self.run.functions[function.index()].pairings.push(Pairing { context, status, sites });
        }
        self.run.notes.sort();
        self.run.notes.dedup();
        self.run
    }
}
