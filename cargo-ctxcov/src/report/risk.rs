//! How likely a gap is to hide a fault. Reports put the riskiest gaps first.

use crate::criteria::{Coverage, Criterion, Goal, Plain};
use crate::run::{ContextId, ContextKind, FunctionId, Pairing, Run, SiteKind};

/// A reason to think that a function misbehaves in a context that it never ran in. The weightiest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// `hunt` made the call, and it failed or gave a suspicious result.
    NoticedByHunt,
    /// The function uses the state, or calls other methods of the implementor.
    DependsOnContext,
    /// It takes another path in this state than in any state that it ran in.
    NewPath,
    HasEffect,
    Public,
    /// Its own text names other states and not this one, which may have been forgotten.
    Unhandled,
}

/// A method with at most this many statements to run, and no effect, can only repeat what its source plainly says.
const MAX_TRIVIAL_STATEMENTS: usize = 3;

impl Sign {
    fn weight(self) -> u32 {
        match self {
            Self::NoticedByHunt => 8,
            Self::DependsOnContext => 4,
            Self::NewPath => 3,
            Self::HasEffect => 2,
            Self::Public | Self::Unhandled => 1,
        }
    }
}

/// A higher weight comes earlier in reports.
pub fn weight(coverage: &Coverage, gap: &Goal) -> u32 {
    let kind = coverage.run[gap.site].kind;
    let is_hidden = || coverage.is_plainly_full(coverage.function_of(gap));
    match (gap.criterion, kind) {
        (Criterion::Transition, _) => 10,
        (Criterion::Context(ContextKind::Expansion, _), SiteKind::Function) if is_one_liner(coverage, gap) => 3,
        (Criterion::Dependent | Criterion::Context(..), SiteKind::Function) => pairing_weight(coverage, gap),
        (Criterion::Context(ContextKind::State | ContextKind::Expansion, _) | Criterion::Flow(_), _) => 1,
        (Criterion::Context(..), _) => 4 + u32::from(is_hidden()),
        (_, SiteKind::Function) if is_one_liner(coverage, gap) => 2,
        (_, SiteKind::Function) => 4,
        _ => 3,
    }
}

/// Such as an accessor, or a function that only forwards. A missed branch of a longer function is the better lead.
fn is_one_liner(coverage: &Coverage, gap: &Goal) -> bool {
    let sites = coverage.sites_of(coverage.function_of(gap)).iter();
    let kinds = sites.filter_map(|site| Plain::of(coverage.run[*site].kind));
    kinds.filter(|kind| *kind != Plain::Function).count() <= 1
}

fn pairing_weight(coverage: &Coverage, gap: &Goal) -> u32 {
    let signs = signs(coverage, gap);
    let sum: u32 = signs.iter().map(|sign| sign.weight()).sum();
    let pairing = coverage.pairing_of(gap);
    let state_use = pairing.and_then(|pairing| pairing.state_use.as_ref());
    match gap.criterion {
        _ if signs.contains(&Sign::NoticedByHunt) => sum,
        // A unit test could still call the handler for one state in another, so such a gap is only lowered.
        Criterion::Dependent if state_use.is_some_and(|each| each.is_avoided || each.only_delegates) => 2,
        Criterion::Dependent if is_trivial(coverage, gap) => sum.min(4),
        // The method does not use the state, or its goal would be one of `state.dependent`.
        Criterion::Context(ContextKind::State, _) if coverage.run.has_format_5_goals => 0,
        _ if signs.contains(&Sign::DependsOnContext) => sum,
        _ => 2 + sum,
    }
}

/// The signs that a gap of a function in a context shows, in order.
pub fn signs(coverage: &Coverage, gap: &Goal) -> Vec<Sign> {
    let run = coverage.run;
    let id = coverage.function_of(gap);
    let function = &run[id];
    let Some(context) = gap.context else { return Vec::new() };
    let pairing = coverage.pairing_of(gap);
    let state_use = pairing.and_then(|pairing| pairing.state_use.as_ref());
    let depends_on_context = match run[context].kind {
        ContextKind::State => state_use.is_some() || !run.has_format_5_goals,
        ContextKind::Implementor => coverage.sites_of(id).iter().any(|site| run[*site].kind == SiteKind::Call),
        // Someone has declared that it must run there.
        ContextKind::Thread | ContextKind::User => true,
        _ => false,
    };
    let names_some_state =
        function.pairings.iter().filter_map(|each| each.state_use.as_ref()).any(|each| each.names_state);
    let signs = [
        (Sign::NoticedByHunt, is_noticed_by_hunt(run, id, context)),
        (Sign::DependsOnContext, depends_on_context),
        (Sign::NewPath, pairing.is_some_and(|pairing| state_use.is_some() && takes_new_path(coverage, id, pairing))),
        (Sign::HasEffect, state_use.map_or(function.may_change_self, |state_use| state_use.has_effect)),
        (Sign::Public, function.is_public),
        (Sign::Unhandled, names_some_state && state_use.is_some_and(|state_use| !state_use.names_state)),
    ];
    signs.into_iter().filter_map(|(sign, holds)| holds.then_some(sign)).collect()
}

fn is_noticed_by_hunt(run: &Run, function: FunctionId, context: ContextId) -> bool {
    !run.noticed_by_hunt.is_empty()
        && run.noticed_by_hunt.contains(&(run.function_name(function, Some(context)), run[context].name.clone()))
}

fn takes_new_path(coverage: &Coverage, function: FunctionId, pairing: &Pairing) -> bool {
    let pairings = coverage.run[function].pairings.iter().filter(|other| other.state_use.is_some());
    let mut tested = pairings.filter(|other| coverage.reach.has_seen(function, other.context));
    !pairing.impossible.is_empty() && tested.all(|other| other.impossible != pairing.impossible)
}

/// Such as `is_open` in any one state.
pub fn is_trivial(coverage: &Coverage, gap: &Goal) -> bool {
    let run = coverage.run;
    let function = coverage.function_of(gap);
    let Some(pairing) = coverage.pairing_of(gap) else { return false };
    let possible = coverage.sites_of(function).iter().filter(|site| !pairing.impossible.contains(site));
    let statements = possible.filter(|site| Plain::of(run[**site].kind) == Some(Plain::Statement));
    pairing.state_use.as_ref().is_some_and(|state_use| !state_use.has_effect)
        && statements.count() <= MAX_TRIVIAL_STATEMENTS
}
