//! Goals, and the rules that give a function its goals under each criterion.

use super::criterion::{Criterion, Plain};
use super::mcdc::Decisions;
use super::reach::Reach;
use crate::run::{ContextId, ContextKind, FunctionId, Pairing, Place, Run, SiteId, SiteKind, Status};

/// One thing that a criterion asks for: that a site runs, in a given context if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    pub criterion: Criterion,
    pub site: SiteId,
    pub context: Option<ContextId>,
    pub covered: bool,
}

impl Goal {
    pub(super) fn places(&self, run: &Run) -> impl Iterator<Item = Place> + Clone + use<> {
        let context_place = self.context.and_then(|context| run[context].place);
        std::iter::once(run[self.site].place).chain(context_place)
    }
}

/// Makes the goals of one function.
pub struct FunctionGoals<'a> {
    pub run: &'a Run,
    pub reach: &'a Reach,
    pub decisions: &'a Decisions<'a>,
    pub function: FunctionId,
    /// The function's sites, in the order of the source.
    pub sites: &'a [SiteId],
}

impl FunctionGoals<'_> {
    /// The goals of every criterion, in the order in which reports list them.
    pub fn all(&self) -> Vec<Goal> {
        let mut goals: Vec<_> = self.plain_goals().collect();
        goals.extend(self.mcdc_goals());
        goals.extend(self.transition_goals());
        for kind in ContextKind::PER_FUNCTION {
            if kind == ContextKind::State {
                goals.extend(self.dependent_goals());
            }
            goals.extend(self.required_context_goals(kind));
            goals.extend(self.seen_context_goals(kind));
            if kind == ContextKind::Implementor {
                goals.extend(self.once_full_goal());
            }
        }
        if self.run.dataflow {
            goals.extend(self.expression_goals());
            for kind in ContextKind::FLOWS {
                goals.extend(self.flow_goals(kind));
            }
        }
        goals
    }

    fn plain_goals(&self) -> impl Iterator<Item = Goal> {
        self.sites.iter().filter_map(|&site| {
            let plain = Plain::of(self.run[site].kind)?;
            Some(self.goal(Criterion::Plain(plain), site, None))
        })
    }

    fn required_context_goals(&self, kind: ContextKind) -> impl Iterator<Item = Goal> {
        self.required_pairings(kind).flat_map(move |pairing| {
            self.sites_in(pairing).filter_map(move |site| self.context_goal(kind, site, pairing.context))
        })
    }

    fn seen_context_goals(&self, kind: ContextKind) -> impl Iterator<Item = Goal> {
        self.counted_seen_contexts(kind).into_iter().flat_map(move |context| {
            // The entry gets no goal, as it would always be covered: a context is seen only if the function ran in it.
            let inner_sites = self.sites.iter().filter(|site| self.run[**site].kind != SiteKind::Function);
            inner_sites.filter_map(move |&site| self.context_goal(kind, site, context))
        })
    }

    /// The goal of `implementor.once_full`: at least one implementor runs all of a provided method.
    fn once_full_goal(&self) -> Option<Goal> {
        let implementors: Vec<_> = self.required_pairings(ContextKind::Implementor).collect();
        if implementors.is_empty() {
            return None;
        }
        let covered = implementors.iter().any(|pairing| self.ran_in_full(pairing));
        self.entry().map(|site| Goal { criterion: Criterion::OnceFull, site, context: None, covered })
    }

    fn entry(&self) -> Option<SiteId> {
        self.sites.iter().copied().find(|site| self.run[*site].kind == SiteKind::Function)
    }

    /// An operand's goal is at the site of its true value.
    fn mcdc_goals(&self) -> impl Iterator<Item = Goal> {
        let operands = self.sites.iter().copied().filter(|site| self.decisions.has_operand(*site));
        operands.map(|site| Goal {
            criterion: Criterion::Mcdc,
            site,
            context: None,
            covered: self.decisions.independence_pair(site).is_some(),
        })
    }

    fn dependent_goals(&self) -> Vec<Goal> {
        let pairings = self.run[self.function].pairings.iter();
        let dependent = pairings.filter(|pairing| pairing.state_use.is_some() && pairing.status != Status::Skipped);
        let goal_in =
            |pairing: &Pairing| self.entry().map(|site| self.goal(Criterion::Dependent, site, Some(pairing.context)));
        dependent.filter_map(goal_in).collect()
    }

    fn transition_goals(&self) -> impl Iterator<Item = Goal> {
        self.required_pairings(ContextKind::Transition).flat_map(|pairing| {
            self.sites_in(pairing).map(|site| self.goal(Criterion::Transition, site, Some(pairing.context)))
        })
    }

    fn expression_goals(&self) -> impl Iterator<Item = Goal> {
        let is_expression =
            |site: &&SiteId| matches!(self.run[**site].kind, SiteKind::Statement | SiteKind::Expression);
        self.sites.iter().filter(is_expression).map(|&site| self.goal(Criterion::Expression, site, None))
    }

    fn flow_goals(&self, kind: ContextKind) -> impl Iterator<Item = Goal> {
        let goals = self.required_pairings(kind).flat_map(move |pairing| {
            self.sites_in(pairing).map(move |site| self.goal(Criterion::Flow(kind), site, Some(pairing.context)))
        });
        goals.filter(|goal| goal.covered || !goal.criterion.is_count())
    }

    fn goal(&self, criterion: Criterion, site: SiteId, context: Option<ContextId>) -> Goal {
        Goal { criterion, site, context, covered: self.reach.has(site, context) }
    }

    /// `None` if no criterion asks for this site in a context of this kind.
    fn context_goal(&self, kind: ContextKind, site: SiteId, context: ContextId) -> Option<Goal> {
        if !applies(self.run, site, kind) {
            return None;
        }
        let criterion = match (kind, self.run[site].kind) {
            (ContextKind::Implementor, SiteKind::Call) => Criterion::Call,
            (_, site_kind) => Criterion::Context(kind, Plain::of(site_kind)?),
        };
        Some(self.goal(criterion, site, Some(context)))
    }

    fn required_pairings(&self, kind: ContextKind) -> impl Iterator<Item = &Pairing> {
        let pairings = self.run[self.function].pairings.iter();
        pairings.filter(move |pairing| pairing.status == Status::Required && self.run[pairing.context].kind == kind)
    }

    fn sites_in(&self, pairing: &Pairing) -> impl Iterator<Item = SiteId> {
        self.sites.iter().copied().filter(|site| pairing.sites.as_ref().is_none_or(|listed| listed.contains(site)))
    }

    /// The contexts of `kind` that make goals under `--count-seen`, sorted by name. Empty if the function declares a
    /// context of this kind, or ran in fewer than two.
    fn counted_seen_contexts(&self, kind: ContextKind) -> Vec<ContextId> {
        let run = self.run;
        if !run.count_seen || !kind.counts_when_seen() || self.required_pairings(kind).next().is_some() {
            return Vec::new();
        }
        // No pairing of this kind is required here, so any pairing that a context has must come from a `skip`.
        let is_skipped = |context| run[self.function].pairings.iter().any(|pairing| pairing.context == context);
        let of_kind = self.reach.seen(self.function).filter(|context| run[*context].kind == kind);
        let mut seen: Vec<_> = of_kind.filter(|context| !is_skipped(*context)).collect();
        seen.sort_by_key(|context| &run[*context].name);
        if seen.len() < 2 { Vec::new() } else { seen }
    }

    fn ran_in_full(&self, pairing: &Pairing) -> bool {
        let mut needed = self.sites_in(pairing).filter(|site| is_needed_for_full(self.run, *site));
        needed.all(|site| self.reach.has(site, Some(pairing.context)))
    }
}

/// Whether a site records contexts of this kind.
///
/// A closure may run later and on another thread. A site in a closure therefore records only the contexts that are
/// fixed when it is compiled: the implementor, the expansion, and sometimes the instance.
pub fn applies(run: &Run, site: SiteId, kind: ContextKind) -> bool {
    let site = &run[site];
    match kind {
        ContextKind::Implementor | ContextKind::Expansion => true,
        ContextKind::Transition => site.kind == SiteKind::Transition,
        ContextKind::Instance => !site.deferred || run[site.function].closures_know_instance,
        ContextKind::State | ContextKind::Thread | ContextKind::User => !site.deferred,
        ContextKind::Constructor | ContextKind::Closure => false,
    }
}

/// A function ran in full if its entry, statements and branches did. Conditions are not needed.
pub fn is_needed_for_full(run: &Run, site: SiteId) -> bool {
    Plain::of(run[site].kind).is_some_and(|plain| plain != Plain::Condition)
}
