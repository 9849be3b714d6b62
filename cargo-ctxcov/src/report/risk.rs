//! How likely a gap is to hide a fault. Reports put the riskiest gaps first.
//!
//! `docs/study.md` has the evidence. Try a change with `bench/real_faults.py --tuning`.

use super::untested_code::{self, Purpose, UntestedCode};
use crate::criteria::{Coverage, Criterion, Goal, Plain};
use crate::run::{ContextId, ContextKind, FunctionId, Pairing, Run, SiteId, SiteKind};
use std::collections::HashMap;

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
/// A branch for an error with at most this much code behind it only reports the error.
const MAX_PLAIN_ERROR_SIZE: usize = 2;
/// Methods of standard traits that only describe or copy their object, however long they are.
const BOILERPLATE_METHODS: &[&str] = &["cause", "clone", "default", "description", "fmt", "source"];

/// Whether a criterion's gaps wait until there are no others. On real faults these criteria did no better than chance,
/// and they are measured without the user asking.
pub fn is_deferred(run: &Run, criterion: Criterion) -> bool {
    match criterion.context_kind() {
        Some(kind) => matches!(kind, ContextKind::Implementor | ContextKind::Expansion),
        None => criterion == Criterion::Plain(Plain::Condition) && !run.mcdc,
    }
}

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

/// Weighs the gaps of one run.
pub struct Risks<'a> {
    coverage: &'a Coverage<'a>,
    untested: HashMap<SiteId, UntestedCode>,
}

impl<'a> Risks<'a> {
    pub fn of(coverage: &'a Coverage) -> Self {
        Self { coverage, untested: untested_code::by_gap(coverage) }
    }

    /// A higher weight comes earlier in reports. A gap of weight 0 is one that no test is likely to close.
    pub fn weight(&self, gap: &Goal) -> u32 {
        let coverage = self.coverage;
        let is_hidden = || coverage.is_plainly_full(coverage.function_of(gap));
        match (gap.criterion, coverage.run[gap.site].kind) {
            (Criterion::Transition, _) => 11,
            (Criterion::Context(ContextKind::Expansion | ContextKind::Implementor, _), SiteKind::Function)
                if is_one_liner(coverage, gap) && !signs(coverage, gap).contains(&Sign::NoticedByHunt) =>
            {
                3
            }
            (Criterion::Dependent | Criterion::Context(..), SiteKind::Function) => pairing_weight(coverage, gap),
            (Criterion::Context(ContextKind::State | ContextKind::Expansion | ContextKind::Instance, _), _) => 1,
            (Criterion::Context(..), _) => 4 + u32::from(is_hidden()),
            (Criterion::Flow(_), _) => 2,
            (_, SiteKind::Function) => self.function_weight(gap, self.size(gap)),
            (_, SiteKind::TryReturn) => 1,
            (criterion, _) if is_deferred(coverage.run, criterion) => 1,
            _ => self.path_weight(gap),
        }
    }

    /// Of a function that never ran. `size` takes in the other functions that a test for it would run.
    pub fn function_weight(&self, gap: &Goal, size: usize) -> u32 {
        match size {
            _ if self.untested(gap).purpose == Purpose::Unreachable => 0,
            _ if self.is_in_boilerplate(gap) => 1,
            0..=1 => 2,
            2..=4 => 3,
            5..=11 => 4,
            12.. => 6,
        }
    }

    /// Of a missed branch or statement in a function that ran. The longer the function, the likelier a real fault.
    fn path_weight(&self, gap: &Goal) -> u32 {
        let function = self.coverage.function_of(gap);
        let for_size = match self.coverage.sites_of(function).len() {
            0..10 => 2,
            10..20 => 3,
            20..40 => 4,
            40..80 => 5,
            80.. => 6,
        };
        let weight = for_size + u32::from(self.coverage.run[function].may_change_self);
        let UntestedCode { size, purpose } = self.untested(gap);
        match purpose {
            Purpose::Unreachable => 0,
            _ if self.is_in_boilerplate(gap) => 2,
            Purpose::ErrorHandling if size <= MAX_PLAIN_ERROR_SIZE => weight - 1,
            Purpose::ErrorHandling | Purpose::Idle | Purpose::Logic => weight,
        }
    }

    pub fn is_in_boilerplate(&self, gap: &Goal) -> bool {
        BOILERPLATE_METHODS.contains(&self.coverage.own_name_of(gap))
    }

    /// How much code a test for a plain gap would newly run.
    pub fn size(&self, gap: &Goal) -> usize {
        self.untested(gap).size
    }

    fn untested(&self, gap: &Goal) -> UntestedCode {
        self.untested.get(&gap.site).copied().unwrap_or_default()
    }
}

/// Such as an accessor, or a function that only forwards. A missed branch of a longer function is the better lead.
fn is_one_liner(coverage: &Coverage, gap: &Goal) -> bool {
    let sites = coverage.sites_of(coverage.function_of(gap)).iter();
    let kinds = sites.filter_map(|site| Plain::of(coverage.run[*site].kind));
    kinds.filter(|kind| *kind != Plain::Function).count() <= 1
}

/// Of a function that ran, but not in the gap's context.
pub fn pairing_weight(coverage: &Coverage, gap: &Goal) -> u32 {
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
        Criterion::Context(ContextKind::State, _) if coverage.run.has_format_5_goals => 1,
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

pub fn is_noticed_by_hunt(run: &Run, function: FunctionId, context: ContextId) -> bool {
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
