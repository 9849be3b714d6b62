//! "What to test next": the root gaps in groups, the most useful group first.

use super::detail::Detail;
use super::root_gaps;
use crate::criteria::{Coverage, Criterion, Figure, Goal, Plain};
use crate::run::{ContextId, ContextKind, SiteKind};
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

/// What the gaps of a suggestion have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    /// Functions that ran, but not in some context.
    Pairings(ContextKind),
    /// Branches and statements that ran, but not in some context.
    PathsInContext(ContextKind),
    /// Functions that never ran.
    Functions,
    /// Branches and statements that never ran.
    Paths,
}

impl Topic {
    fn of(coverage: &Coverage, gap: &Goal) -> Self {
        match (gap.criterion.context_kind(), coverage.run[gap.site].kind) {
            (Some(kind), SiteKind::Function) => Self::Pairings(kind),
            (Some(kind), _) => Self::PathsInContext(kind),
            (None, SiteKind::Function) => Self::Functions,
            (None, _) => Self::Paths,
        }
    }

    /// A lower rank comes earlier in reports.
    fn rank(self) -> u8 {
        match self {
            Self::Pairings(_) => 0,
            Self::PathsInContext(ContextKind::Constructor) => 4,
            Self::PathsInContext(_) => 1,
            Self::Functions => 2,
            Self::Paths => 3,
        }
    }
}

/// The root gaps of one topic and one subject.
pub struct Suggestion<'a> {
    pub topic: Topic,
    /// The type or trait or, for free functions, the file.
    pub subject: &'a str,
    /// Whether any gap is hidden: a context gap in a function with full plain coverage, which no other tool would show.
    has_hidden_gap: bool,
    /// Never empty. The hidden gaps come first; otherwise they are in the order of the source.
    pub gaps: Vec<&'a Goal>,
}

impl Suggestion<'_> {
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

/// Every suggestion, in order. Paths that were missed only in some state may be impossible in that state, so only
/// `Detail::Full` suggests them.
pub fn all<'a>(coverage: &'a Coverage, detail: Detail) -> Vec<Suggestion<'a>> {
    let plainly_full: HashSet<_> =
        coverage.run.function_ids().filter(|function| coverage.is_plainly_full(*function)).collect();
    let is_hidden = |gap: &Goal| {
        matches!(gap.criterion, Criterion::Context(..)) && plainly_full.contains(&coverage.function_of(gap))
    };

    let mut gaps = root_gaps::among(coverage, &coverage.gaps().collect_vec());
    if detail == Detail::Short {
        gaps.retain(|gap| Topic::of(coverage, gap) != Topic::PathsInContext(ContextKind::State));
    }
    let groups = gaps.into_iter().into_group_map_by(|gap| (Topic::of(coverage, gap), subject(coverage, gap)));
    let mut suggestions = Vec::new();
    for ((topic, subject), mut gaps) in groups {
        gaps.sort_by_key(|gap| !is_hidden(gap));
        suggestions.push(Suggestion { topic, subject, has_hidden_gap: is_hidden(gaps[0]), gaps });
    }
    suggestions.sort_by_key(|each| {
        (!each.has_hidden_gap, each.topic.rank(), Reverse(each.gaps.len()), each.subject, each.topic)
    });
    suggestions
}

fn subject<'a>(coverage: &'a Coverage, goal: &Goal) -> &'a str {
    let run = coverage.run;
    let function = &run[coverage.function_of(goal)];
    let context_owner = goal.context.and_then(|context| run[context].owner.as_deref());
    context_owner.or(function.owner.as_deref()).unwrap_or(&run[function.place.file].path)
}
