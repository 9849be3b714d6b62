//! The ids of goals. Baseline files store them, so they hold no line number and their recipe must not change.

use super::goals::Goal;
use crate::files;
use crate::run::{FunctionId, Run, SiteId};
use std::collections::HashMap;

#[derive(Clone, Default)]
pub struct SiteName {
    /// The function's path, the site's kind, and the digest of its first tokens.
    text: String,
    /// How many earlier sites have the same text.
    occurrence: usize,
}

/// The name of each site, indexed by `SiteId`. Sites that look the same are numbered in the order given, so `functions`
/// and each list in `sites_by_function` must be in source order.
pub fn site_names(run: &Run, functions: &[FunctionId], sites_by_function: &[Vec<SiteId>]) -> Vec<SiteName> {
    let mut names = vec![SiteName::default(); run.sites.len()];
    let mut occurrences_by_path = HashMap::<_, HashMap<_, _>>::new();
    // A cache: `SiteKind::name` goes through serde, which is too slow to call for every site.
    let mut kind_names = HashMap::new();
    for function in functions {
        let path = &run[*function].path;
        let occurrences = occurrences_by_path.entry(path).or_default();
        for id in &sites_by_function[function.index()] {
            let site = &run[*id];
            let kind = kind_names.entry(site.kind).or_insert_with(|| site.kind.name());
            let occurrence = occurrences.entry((site.kind, site.digest)).or_insert(0);
            names[id.index()] = SiteName { text: format!("{path} {kind} {}", site.digest), occurrence: *occurrence };
            *occurrence += 1;
        }
    }
    names
}

/// A goal's id: 16 hex digits. If earlier sites have the same text, the id ends in `.1`, `.2` and so on.
pub fn goal_id(run: &Run, goal: &Goal, site: &SiteName) -> String {
    let context = goal.context.map_or("", |context| &run[context].path);
    let digest = files::digest(&format!("{}\n{}\n{context}", goal.criterion, site.text));
    match site.occurrence {
        0 => format!("{digest:016x}"),
        occurrence => format!("{digest:016x}.{occurrence}"),
    }
}
