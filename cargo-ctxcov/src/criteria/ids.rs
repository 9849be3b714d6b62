//! Names for sites that hold no position: the function's path, and the site's kind and first tokens.

use super::Coverage;
use std::collections::HashMap;

/// For each site its name, and how many sites before it have the same.
pub fn site_names(coverage: &Coverage) -> Vec<(String, usize)> {
    let run = coverage.run;
    let mut names = vec![Default::default(); run.sites.len()];
    let (mut alike, mut kinds) = (HashMap::new(), HashMap::new());
    for &id in coverage.functions().into_iter().flat_map(|function| coverage.sites_of(function)) {
        let (site, path) = (&run[id], &run[run[id].function].path);
        let before = alike.entry((path, site.kind, site.digest)).and_modify(|count| *count += 1).or_insert(0);
        let kind = kinds.entry(site.kind).or_insert_with(|| site.kind.name());
        names[id.index()] = (format!("{path} {kind} {}", site.digest), *before);
    }
    names
}
