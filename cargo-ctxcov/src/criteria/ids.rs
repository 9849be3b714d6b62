//! Names for sites that hold no position: the function's path, and the site's kind and first tokens.

use super::Coverage;
use std::collections::HashMap;

/// For each site its name, and how many sites before it have the same.
pub fn site_names(coverage: &Coverage) -> Vec<(String, usize)> {
    let run = coverage.run;
    let mut names = vec![Default::default(); run.sites.len()];
    let (mut by_path, mut kinds) = (HashMap::<_, HashMap<_, _>>::new(), HashMap::new());
    for function in coverage.functions() {
        let path = &run[function].path;
        let alike = by_path.entry(path).or_default();
        for (id, site) in coverage.sites_of(function).iter().map(|id| (id, &run[*id])) {
            let before = alike.entry((site.kind, site.digest)).and_modify(|count| *count += 1).or_insert(0);
            let kind = kinds.entry(site.kind).or_insert_with(|| site.kind.name());
            names[id.index()] = (format!("{path} {kind} {}", site.digest), *before);
        }
    }
    names
}
