//! Maps the slots that each copy of a function records to the run's sites.
//!
//! Hits count from every copy, since all run the same source. That includes a copy in a test or doctest, which gives no
//! goals of its own.

use super::locate;
use super::sites::Sites;
use crate::collect::compiled::Compiled;
use crate::run::{FunctionId, Run, SiteId};
use crate::source::Location;
use ctxcov_protocol::ids::{FunctionKey, ItemId};
use ctxcov_protocol::manifest::{self, ContextFunction};
use std::collections::HashMap;

/// The copies of the functions that have goals.
#[derive(Default)]
pub struct Copies {
    by_key: HashMap<FunctionKey, FunctionCopy>,
    /// The context functions that the copies name, in the order of the records.
    context_functions: Vec<ContextFunction>,
}

/// The data needed to turn the rows of one copy into hits.
pub struct FunctionCopy {
    pub function: FunctionId,
    sites_by_slot: Vec<Vec<SiteId>>,
    pub state_type: Option<ItemId>,
    pub context_function: Option<ContextFunction>,
}

/// A copy's record, joined with the source and the run.
pub struct LocatedCopy<'a> {
    pub record: &'a manifest::Function,
    pub function: FunctionId,
    /// The location of the function's `fn` keyword.
    pub keyword: Location,
    /// Only the sites that have goals.
    pub sites: Vec<LocatedSite<'a>>,
}

pub struct LocatedSite<'a> {
    pub record: &'a manifest::Site,
    pub location: Location,
    pub id: SiteId,
}

impl Copies {
    /// Adds a copy. Returns `None` if the copy was added before, or its function has no goals.
    pub fn add<'a>(
        &mut self,
        record: &'a manifest::Function,
        compiled: &Compiled,
        sites: &Sites,
        run: &Run,
    ) -> Option<LocatedCopy<'a>> {
        if self.by_key.contains_key(&record.key) {
            return None;
        }
        let keyword = compiled.sources.keyword(locate::declaration(record, compiled)?);
        let function = run[sites.of_function(keyword)?].function;
        let slot_count = record.sites.iter().map(|site| site.slot as usize + 1).max().unwrap_or(0);
        let mut sites_by_slot = vec![Vec::new(); slot_count];
        let mut located = Vec::new();
        for site in &record.sites {
            let Some(location) = locate::site(site, record, keyword, compiled) else { continue };
            let Some(id) = sites.find(site, location, &run[function]) else { continue };
            sites_by_slot[site.slot as usize].push(id);
            located.push(LocatedSite { record: site, location, id });
        }
        self.context_functions.extend(record.context.clone());
        let context_function = record.context.clone();
        let copy = FunctionCopy { function, sites_by_slot, state_type: record.state_type, context_function };
        self.by_key.insert(record.key, copy);
        Some(LocatedCopy { record, function, keyword, sites: located })
    }

    pub fn get(&self, key: FunctionKey) -> Option<&FunctionCopy> {
        self.by_key.get(&key)
    }

    pub fn context_functions(&self) -> &[ContextFunction] {
        &self.context_functions
    }
}

impl FunctionCopy {
    /// The sites that have run if a slot was hit. Sites that always run together share a slot.
    pub fn sites_in(&self, slot: u32) -> &[SiteId] {
        self.sites_by_slot.get(slot as usize).map_or(&[], Vec::as_slice)
    }
}
