//! The gaps worth a reader's time: none that a coarser one implies, in groups, the most telling first.

use crate::criteria::{Coverage, Criterion, Goal, Plain};
use crate::run::{ContextKind, SiteKind};
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    /// Functions that ran, but not in some context.
    Pairings(ContextKind),
    /// Branches that were taken, but not in some context.
    PathsInContext(ContextKind),
    Functions,
    Paths,
}

pub struct Lead<'a> {
    pub topic: Topic,
    /// The type or trait or, for free functions, the file.
    pub subject: &'a str,
    /// Whether it has a context gap in code whose plain coverage is full, which no other tool would show.
    pub is_hidden: bool,
    /// The hidden ones first, and otherwise in the order of the source.
    pub gaps: Vec<&'a Goal>,
}

/// Branches in a state may be impossible, so they are left out unless `everything` is asked for.
pub fn leads<'a>(coverage: &'a Coverage, everything: bool) -> Vec<Lead<'a>> {
    let run = coverage.run;
    let full: HashSet<_> = run.function_ids().filter(|function| coverage.is_plainly_full(*function)).collect();
    let is_hidden =
        |goal: &Goal| matches!(goal.criterion, Criterion::Context(..)) && full.contains(&coverage.function_of(goal));

    let gaps = unimplied(coverage, &coverage.gaps().collect_vec())
        .into_iter()
        .filter(|goal| everything || topic(coverage, goal) != Topic::PathsInContext(ContextKind::State));
    let groups = gaps.into_group_map_by(|goal| (topic(coverage, goal), subject(coverage, goal)));
    let leads = groups.into_iter().map(|((topic, subject), mut gaps)| {
        gaps.sort_by_key(|goal| !is_hidden(goal));
        Lead { topic, subject, is_hidden: is_hidden(gaps[0]), gaps }
    });
    let rank = |topic| match topic {
        Topic::Pairings(_) => 0,
        Topic::PathsInContext(ContextKind::Constructor) => 4,
        Topic::PathsInContext(_) => 1,
        Topic::Functions => 2,
        Topic::Paths => 3,
    };
    leads
        .sorted_by_key(|lead| (!lead.is_hidden, rank(lead.topic), Reverse(lead.gaps.len()), lead.subject, lead.topic))
        .collect()
}

fn topic(coverage: &Coverage, goal: &Goal) -> Topic {
    match (goal.criterion.context_kind(), coverage.run[goal.site].kind) {
        (Some(kind), SiteKind::Function) => Topic::Pairings(kind),
        (Some(kind), _) => Topic::PathsInContext(kind),
        (None, SiteKind::Function) => Topic::Functions,
        (None, _) => Topic::Paths,
    }
}

pub fn subject<'a>(coverage: &'a Coverage, goal: &Goal) -> &'a str {
    let (run, function) = (coverage.run, &coverage.run[coverage.function_of(goal)]);
    let of_context = goal.context.and_then(|context| run[context].owner.as_deref());
    of_context.or(function.owner.as_deref()).unwrap_or(&run[function.place.file].path)
}

/// Those of `gaps`, which come function by function, that none of the others implies.
pub fn unimplied<'a>(coverage: &Coverage, gaps: &[&'a Goal]) -> Vec<&'a Goal> {
    let has_plain_gaps = gaps.iter().any(|goal| matches!(goal.criterion, Criterion::Plain(_)));
    let by_function = gaps.chunk_by(|one, other| coverage.function_of(one) == coverage.function_of(other));
    by_function.flat_map(|own| unimplied_in_function(coverage, own, has_plain_gaps)).collect()
}

fn unimplied_in_function<'a>(coverage: &Coverage, gaps: &[&'a Goal], has_plain_gaps: bool) -> Vec<&'a Goal> {
    let run = coverage.run;
    let missed: HashSet<_> = gaps
        .iter()
        .filter(|goal| goal.criterion != Criterion::OnceFull)
        .map(|goal| (goal.site, goal.context))
        .collect();
    let is_at_edge = |goal: &&Goal| {
        let mut before = std::iter::successors(run[goal.site].dominator, |site| run[*site].dominator);
        let is_missed_plainly = goal.context.is_some() && missed.contains(&(goal.site, None));
        let is_measured_here = |site: &crate::run::SiteId| {
            missed.contains(&(*site, goal.context)) || coverage.reach.has(*site, goal.context)
        };
        // A receiver or an expression that never ran lies behind a plain gap.
        if matches!(goal.criterion, Criterion::Flow(_)) {
            return !has_plain_gaps || coverage.reach.has(goal.site, None);
        } else if run[goal.site].kind == SiteKind::Expression && has_plain_gaps {
            return false;
        }
        !is_missed_plainly && !before.find(is_measured_here).is_some_and(|site| missed.contains(&(site, goal.context)))
    };
    let edge = gaps
        .iter()
        .copied()
        .filter(|goal| !matches!(goal.criterion, Criterion::Call | Criterion::OnceFull))
        .filter(is_at_edge)
        .unique_by(|goal| (goal.site, goal.context))
        .collect_vec();

    // A missed branch explains the statements that follow its decision, and mostly the conditions in it.
    let plain = |goal: &Goal| Plain::of(run[goal.site].kind);
    let with_missed_branch: HashSet<_> =
        edge.iter().filter(|goal| plain(goal) == Some(Plain::Branch)).map(|goal| goal.context).collect();
    let opens_closure =
        |goal: &Goal| run[goal.site].deferred && run[goal.site].dominator.is_none_or(|site| !run[site].deferred);
    let is_explained = |goal: &Goal| match plain(goal) {
        Some(Plain::Statement) if opens_closure(goal) => false,
        Some(Plain::Statement | Plain::Condition) => with_missed_branch.contains(&goal.context),
        _ => false,
    };
    edge.into_iter().filter(|goal| !is_explained(goal)).collect()
}
