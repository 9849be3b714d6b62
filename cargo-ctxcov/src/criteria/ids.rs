//! Names for sites that hold no position: the function's path, the site's first tokens, and a count of its like.

use super::Coverage;
use std::collections::HashMap;

pub fn site_names(coverage: &Coverage) -> Vec<String> {
    let run = coverage.run;
    let mut names = vec![String::new(); run.sites.len()];
    let (mut namesakes, mut kinds) = (HashMap::new(), HashMap::new());
    for function in coverage.functions() {
        let path = &run[function].path;
        let function_count = *namesakes.entry(path).and_modify(|count| *count += 1).or_insert(0);
        let mut alike = HashMap::new();
        for &id in coverage.sites_of(function) {
            let site = &run[id];
            let count = alike.entry((site.kind, site.digest)).and_modify(|count| *count += 1).or_insert(0);
            let kind = kinds.entry(site.kind).or_insert_with(|| site.kind.name());
            names[id.index()] = format!("{path} {function_count} {kind} {} {count}", site.digest);
        }
    }
    names
}
