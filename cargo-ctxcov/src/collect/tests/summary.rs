//! The parts of a run as text, for snapshots. Each list is in the run's own order.

use crate::run::{ContextId, Place, Run, SiteId};
use itertools::Itertools;

/// `lib.rs:3:5`, or `lib.rs:3:5-7` for a place that ends on line 7.
fn place(run: &Run, place: Place) -> String {
    let start = format!("{}:{}", run.location(place), place.column);
    if place.end_line == place.line { start } else { format!("{start}-{}", place.end_line) }
}

fn context_name(run: &Run, id: ContextId) -> String {
    format!("{} {}", run[id].kind.name(), run[id].name)
}

fn site_numbers<'a>(sites: impl IntoIterator<Item = &'a SiteId>) -> String {
    sites.into_iter().map(|site| format!("#{}", site.0)).join(" ")
}

pub fn functions(run: &Run) -> String {
    let mut lines = Vec::new();
    for function in &run.functions {
        let mut line = format!("{} [{}] {}", function.name, function.path, place(run, function.place));
        line.extend(function.owner.iter().map(|owner| format!(" of {owner}")));
        lines.push(line);
        if !function.expansions.is_empty() {
            lines.push(format!("  expands to {}", function.expansions.join(", ")));
        }
    }
    lines.join("\n")
}

pub fn sites(run: &Run) -> String {
    let mut lines = Vec::new();
    for (number, site) in run.sites.iter().enumerate() {
        let mut line = format!("#{number} {} {} [{}]", site.kind.name(), place(run, site.place), site.digest);
        line.extend(site.dominator.map(|dominator| format!(" after #{}", dominator.0)));
        if site.repetition > 0 {
            line += &format!(" repetition {}", site.repetition);
        }
        lines.push(line);
    }
    lines.join("\n")
}

pub fn contexts(run: &Run) -> String {
    let mut lines = Vec::new();
    for context in &run.contexts {
        let mut line = format!("{} {} [{}]", context.kind.name(), context.name, context.path);
        line.extend(context.place.map(|known| format!(" {}", place(run, known))));
        line.extend(context.owner.iter().map(|owner| format!(" of {owner}")));
        lines.push(line);
    }
    lines.join("\n")
}

/// Each function's pairings, then the run's warnings.
pub fn pairings(run: &Run) -> String {
    let mut lines = Vec::new();
    for function in &run.functions {
        for pairing in &function.pairings {
            let mut line = format!("{}: {} {:?}", function.name, context_name(run, pairing.context), pairing.status);
            line.extend(pairing.sites.iter().map(|sites| format!(" at {}", site_numbers(sites))));
            lines.push(line);
        }
    }
    lines.iter().chain(&run.warnings).join("\n")
}

/// Each test's hits, then the run's warnings.
pub fn hits(run: &Run) -> String {
    let mut lines = Vec::new();
    for test in &run.tests {
        for hits in &test.hits {
            let contexts = hits.contexts.iter().map(|context| context_name(run, *context)).join(", ");
            lines.push(format!("{}: {} [{contexts}]", test.name, site_numbers(&hits.sites)));
        }
    }
    lines.iter().chain(&run.warnings).join("\n")
}

pub fn notes(run: &Run) -> String {
    let mut lines = Vec::new();
    for note in &run.notes {
        let measured = if note.partly { "partly" } else { "not" };
        lines.push(format!("{}:{} is {measured} measured\n  {}", note.file, note.line, note.reason));
    }
    lines.join("\n")
}
