//! "What to test next": the root gaps in groups, the most useful group first.

use super::detail::Detail;
use super::{risk, root_gaps, state_entries};
use crate::criteria::{Coverage, Criterion, Figure, Goal, Plain};
use crate::run::{ContextId, ContextKind, SiteKind};
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// What the gaps of a suggestion have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    /// Methods that depend on the state, and that one test could run in the states that they missed.
    Calls,
    /// Declared transitions that no test made.
    Transitions,
    /// Functions that ran, but not in some context.
    Pairings(ContextKind),
    /// Branches and statements that ran, but not in some context.
    PathsInContext(ContextKind),
    /// Functions that never ran.
    Functions,
    /// Branches and statements that never ran.
    Paths,
    /// Operands that took both values, and never decided the outcome.
    Operands,
}

impl Topic {
    fn of(coverage: &Coverage, gap: &Goal) -> Self {
        match (gap.criterion.context_kind(), coverage.run[gap.site].kind) {
            _ if gap.criterion == Criterion::Dependent => Self::Calls,
            _ if gap.criterion == Criterion::Transition => Self::Transitions,
            _ if gap.criterion == Criterion::Mcdc => Self::Operands,
            (Some(kind), SiteKind::Function) => Self::Pairings(kind),
            (Some(kind), _) => Self::PathsInContext(kind),
            (None, SiteKind::Function) => Self::Functions,
            (None, _) => Self::Paths,
        }
    }
}

/// Root gaps of one topic and one subject.
pub struct Suggestion<'a> {
    pub topic: Topic,
    /// The type or trait or, for free functions, the file.
    pub subject: &'a str,
    /// That of its riskiest gap.
    weight: u32,
    /// Never empty. The riskiest come first; otherwise they are in the order of the source.
    pub gaps: Vec<&'a Goal>,
    /// The gaps in other methods that a test for `gaps` would close too.
    pub gaps_of_callees: Vec<&'a Goal>,
}

impl<'a> Suggestion<'a> {
    pub fn all_gaps(&self) -> impl Iterator<Item = &'a Goal> {
        self.gaps.iter().chain(&self.gaps_of_callees).copied()
    }

    /// For each context of this kind, how many of the subject's functions ran in it.
    pub fn function_figures(&self, coverage: &Coverage, kind: ContextKind) -> BTreeMap<ContextId, Figure> {
        let mut figures = BTreeMap::<_, Figure>::new();
        for goal in coverage.goals.iter().filter(|goal| goal.criterion == Criterion::Context(kind, Plain::Function)) {
            if let Some(context) = goal.context
                && subject(coverage, goal) == self.subject
            {
                figures.entry(context).or_default().add(goal.covered);
            }
        }
        figures
    }
}

/// Every suggestion, the riskiest first. A path that was missed only in some state or expansion may be impossible
/// there, so only `Detail::Full` suggests it.
pub fn all<'a>(coverage: &'a Coverage, detail: Detail) -> Vec<Suggestion<'a>> {
    let mut gaps = root_gaps::among(coverage, &coverage.gaps().collect_vec());
    if detail == Detail::Short {
        gaps.retain(|gap| {
            !matches!(Topic::of(coverage, gap), Topic::PathsInContext(ContextKind::State | ContextKind::Expansion))
        });
    }

    let groups = gaps.into_iter().into_group_map_by(|gap| (Topic::of(coverage, gap), subject(coverage, gap)));
    let mut suggestions = Vec::new();
    for ((topic, subject), mut gaps) in groups {
        let entries = if topic == Topic::Calls {
            state_entries::group(coverage, gaps)
        } else {
            gaps.sort_by_cached_key(|gap| Reverse(risk::weight(coverage, gap)));
            vec![state_entries::Entry { gaps, gaps_of_callees: Vec::new() }]
        };
        for state_entries::Entry { gaps, gaps_of_callees } in entries {
            let weights = gaps.iter().take(1).chain(&gaps_of_callees).map(|gap| risk::weight(coverage, gap));
            let weight = weights.max().unwrap_or_default();
            suggestions.push(Suggestion { topic, subject, weight, gaps, gaps_of_callees });
        }
    }
    suggestions.sort_by_cached_key(|each| {
        // Among methods, the one with more code has more room for a fault. Other topics go by their number of gaps.
        let size = match each.topic {
            Topic::Calls => coverage.sites_of(coverage.function_of(each.gaps[0])).len(),
            _ => each.gaps.len(),
        };
        (Reverse(each.weight), each.topic, Reverse(size), each.subject, coverage.run[each.gaps[0].site].place.line)
    });
    suggestions
}

fn subject<'a>(coverage: &'a Coverage, goal: &Goal) -> &'a str {
    let run = coverage.run;
    let function = &run[coverage.function_of(goal)];
    let context_owner = goal.context.and_then(|context| run[context].owner.as_deref());
    context_owner.or(function.owner.as_deref()).unwrap_or(&run[function.place.file].path)
}
