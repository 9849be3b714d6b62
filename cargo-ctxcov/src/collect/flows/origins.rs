//! Makes a context of each constructor or closure that is in some pair.

use crate::run::{Assembler, Context, ContextId, ContextKind, Run, SiteId, Status};
use std::collections::HashMap;

#[derive(Default)]
pub struct Origins {
    /// The name of the variant at each constructor. Any other origin is a closure.
    variants: HashMap<SiteId, String>,
    contexts: HashMap<SiteId, ContextId>,
}

impl Origins {
    pub fn add_constructor(&mut self, site: SiteId, variant: &str) {
        self.variants.insert(site, variant.to_owned());
    }

    /// Requires that `site` runs with a value from `origin`, and returns the context that stands for `origin`.
    pub fn pair(&mut self, origin: SiteId, site: SiteId, assembler: &mut Assembler) -> ContextId {
        let context = *self.contexts.entry(origin).or_insert_with(|| {
            let variant = self.variants.get(&origin).map(String::as_str);
            assembler.context(context_for(origin, variant, &assembler.run))
        });
        assembler.pair(assembler.run[site].function, context, Status::Required, [site]);
        context
    }
}

fn context_for(origin: SiteId, variant: Option<&str>, run: &Run) -> Context {
    let site = &run[origin];
    // The path has no line number, so that ids survive edits elsewhere. Instead, a count of the earlier sites that look
    // the same tells a function's second `None` from its first. A function's sites are adjacent in `run.sites`, so the
    // count can stop at the first site of another function.
    let earlier = run.sites[..origin.index()].iter().rev().take_while(|other| other.function == site.function);
    let earlier_alike = earlier.filter(|other| other.kind == site.kind && other.digest == site.digest).count();
    Context {
        ends: None,
        kind: if variant.is_some() { ContextKind::Constructor } else { ContextKind::Closure },
        name: format!("{} at line {}", variant.unwrap_or("closure"), site.place.line),
        path: format!("{} {} {earlier_alike}", run[site.function].path, site.digest),
        owner: None,
        place: Some(site.place),
    }
}
