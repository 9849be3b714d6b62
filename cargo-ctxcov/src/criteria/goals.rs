//! The goals of one function.

use super::{Coverage, Criterion, Goal, Plain};
use crate::run::{ContextId, ContextKind, FunctionId, Pairing, Run, SiteId, SiteKind, Status};

pub fn of_function(coverage: &Coverage, function: FunctionId) -> Vec<Goal> {
    let (run, sites) = (coverage.run, coverage.sites_of(function));
    let goal = |criterion, site, context| Goal { criterion, site, context, covered: coverage.reach.has(site, context) };
    let mut goals: Vec<_> =
        sites.iter().filter_map(|&site| Some(goal(Criterion::Plain(Plain::of(run[site].kind)?), site, None))).collect();

    for kind in ContextKind::ALL {
        let required = required(run, function, kind);
        let in_context = |site: SiteId, context| {
            let criterion = match Plain::of(run[site].kind) {
                _ if !applies(run, site, kind) => None,
                Some(plain) => Some(Criterion::Context(kind, plain)),
                None => {
                    (kind == ContextKind::Implementor && run[site].kind == SiteKind::Call).then_some(Criterion::Call)
                }
            };
            Some(goal(criterion?, site, Some(context)))
        };
        for pairing in &required {
            goals.extend(sites_in(pairing, sites).filter_map(|site| in_context(site, pairing.context)));
        }
        for context in counted_as_seen(coverage, function, kind) {
            // That the function ran in a context that was seen is no goal: it could not be missed.
            goals.extend(
                sites
                    .iter()
                    .filter(|site| run[**site].kind != SiteKind::Function)
                    .filter_map(|&site| in_context(site, context)),
            );
        }
        if kind == ContextKind::Implementor && !required.is_empty() {
            let entry = sites.iter().find(|site| run[**site].kind == SiteKind::Function);
            let covered = required.iter().any(|pairing| is_full_for(coverage, pairing, sites));
            goals.extend(entry.map(|&site| Goal { criterion: Criterion::OnceFull, site, context: None, covered }));
        }
    }
    if run.dataflow {
        let expressions =
            sites.iter().filter(|site| matches!(run[**site].kind, SiteKind::Statement | SiteKind::Expression));
        goals.extend(expressions.map(|site| goal(Criterion::Expression, *site, None)));
        for (kind, pairing) in
            ContextKind::FLOWS.into_iter().flat_map(|kind| std::iter::repeat(kind).zip(required(run, function, kind)))
        {
            let pairs = sites_in(pairing, sites).map(|site| goal(Criterion::Flow(kind), site, Some(pairing.context)));
            goals.extend(pairs.filter(|goal| goal.covered || !goal.criterion.is_count()));
        }
    }
    goals
}

fn required(run: &Run, function: FunctionId, kind: ContextKind) -> Vec<&Pairing> {
    run[function]
        .pairings
        .iter()
        .filter(|pairing| pairing.status == Status::Required && run[pairing.context].kind == kind)
        .collect()
}

fn sites_in<'a>(pairing: &'a Pairing, sites: &'a [SiteId]) -> impl Iterator<Item = SiteId> + 'a {
    sites.iter().copied().filter(|site| pairing.sites.as_ref().is_none_or(|own| own.contains(site)))
}

/// A closure may run later and elsewhere, so it has only the contexts that its types decide.
pub fn applies(run: &Run, site: SiteId, kind: ContextKind) -> bool {
    match kind {
        ContextKind::Implementor => true,
        ContextKind::Instance => !run[site].deferred || run[run[site].function].closures_know_instance,
        ContextKind::State | ContextKind::Thread | ContextKind::User => !run[site].deferred,
        ContextKind::Constructor | ContextKind::Closure => false,
    }
}

/// The contexts that make goals only because they were seen: two or more, where none is declared.
fn counted_as_seen(coverage: &Coverage, function: FunctionId, kind: ContextKind) -> Vec<ContextId> {
    let run = coverage.run;
    if !run.count_seen
        || matches!(kind, ContextKind::Implementor | ContextKind::State)
        || !required(run, function, kind).is_empty()
    {
        return Vec::new();
    }
    let is_skipped = |context: ContextId| run[function].pairings.iter().any(|pairing| pairing.context == context);
    let mut seen: Vec<_> =
        coverage.reach.seen(function).filter(|context| run[*context].kind == kind && !is_skipped(*context)).collect();
    seen.sort_by_key(|context| &run[*context].name);
    if seen.len() < 2 { Vec::new() } else { seen }
}

fn is_full_for(coverage: &Coverage, pairing: &Pairing, sites: &[SiteId]) -> bool {
    let counts = |site: &SiteId| Plain::of(coverage.run[*site].kind).is_some_and(|plain| plain != Plain::Condition);
    sites_in(pairing, sites).filter(counts).all(|site| coverage.reach.has(site, Some(pairing.context)))
}
