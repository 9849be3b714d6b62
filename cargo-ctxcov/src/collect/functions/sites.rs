//! Adds the sites of a function to the run, and finds them again for its other copies.

use super::{locate, site_head};
use crate::build::Unit;
use crate::collect::builder::RunBuilder;
use crate::collect::compiled::Compiled;
use crate::files;
use crate::run::{Function, FunctionId, Site, SiteId, SiteKind};
use crate::source::{Location, Sources};
use ctxcov_protocol::manifest;
use std::collections::HashMap;

/// The run's sites, by where they are in the source.
pub struct Sites {
    /// A table for each source file.
    by_file: Vec<HashMap<SiteKey, SiteId>>,
}

#[derive(PartialEq, Eq, Hash)]
struct SiteKey {
    offset: usize,
    kind: SiteKind,
    repetition: u32,
}

impl Sites {
    pub fn new(sources: &Sources) -> Self {
        Self { by_file: sources.ids().map(|_| HashMap::new()).collect() }
    }

    /// Adds the sites of one copy that have goals, and returns their ids. `keyword` is the function's `fn`.
    pub fn add(
        &mut self,
        record: &manifest::Function,
        unit: &Unit,
        function: FunctionId,
        keyword: Location,
        compiled: &Compiled,
        builder: &mut RunBuilder,
    ) -> Vec<SiteId> {
        // This has an entry for each site of the record, because a site names its dominator by index.
        let mut ids: Vec<Option<SiteId>> = Vec::new();
        for recorded in &record.sites {
            let location = locate::site(recorded, record, keyword, compiled);
            let Some(location) = location.filter(|location| compiled.has_goals(*location, unit)) else {
                ids.push(None);
                continue;
            };
            let kind = SiteKind::from(recorded.kind);
            let tokens = &compiled.sources[location.file].tokens;
            let head = site_head::head(tokens, tokens.index_at(location.offset), kind);
            let place = match kind {
                SiteKind::Function => builder.assembler.run[function].place,
                _ => builder.place(location, tokens.end(head.end - 1)),
            };
            let repetition = repetition(recorded, &builder.assembler.run[function]);
            let id = builder.assembler.site(Site {
                function,
                kind,
                place,
                deferred: recorded.deferred,
                dominator: ids.get(recorded.dominator).copied().flatten(),
                digest: site_head::digest(tokens, head),
                repetition,
            });
            let key = SiteKey { offset: location.offset, kind, repetition };
            ids.push(Some(*self.by_file[location.file.0].entry(key).or_insert(id)));
        }
        ids.into_iter().flatten().collect()
    }

    /// The entry site of the function whose `fn` is at `keyword`. `None` if that function has no goals.
    pub fn of_function(&self, keyword: Location) -> Option<SiteId> {
        let key = SiteKey { offset: keyword.offset, kind: SiteKind::Function, repetition: 0 };
        self.by_file[keyword.file.0].get(&key).copied()
    }

    /// The run's id for a site that a copy of `function` has at `location`. `None` if the site has no goals.
    pub fn find(&self, recorded: &manifest::Site, location: Location, function: &Function) -> Option<SiteId> {
        let repetition = repetition(recorded, function);
        let key = SiteKey { offset: location.offset, kind: recorded.kind.into(), repetition };
        self.by_file[location.file.0].get(&key).copied()
    }
}

/// The value for `Site::repetition`. A record numbers each `$(...)*` within its own function only, so two functions
/// that repeat the same macro argument could get the same number. Hashing in the function's path keeps their sites
/// apart. The lowest bit is set because 0 means no repetition.
fn repetition(site: &manifest::Site, function: &Function) -> u32 {
    match site.repetition {
        0 => 0,
        number => files::digest(&format!("{} {number}", function.path)) as u32 | 1,
    }
}
