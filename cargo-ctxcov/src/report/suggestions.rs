//! "What to test next": the root gaps in groups that one test could close, the most useful group first.

use super::detail::Detail;
use super::risk::{self, Risks};
use super::{function_entries, root_gaps, state_entries};
use crate::criteria::{Coverage, Criterion, Goal};
use crate::run::{ContextKind, Place, SiteKind};
use itertools::Itertools;
use std::cmp::Reverse;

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

/// The gaps that one test could close.
#[derive(Default)]
pub struct Entry<'a> {
    /// Never empty. The riskiest come first; otherwise they are in the order of the source.
    pub gaps: Vec<&'a Goal>,
    /// The gaps in other functions that a test for `gaps` would close too.
    pub gaps_of_callees: Vec<&'a Goal>,
}

impl<'a> Entry<'a> {
    pub fn all_gaps(&self) -> impl Iterator<Item = &'a Goal> {
        self.gaps.iter().chain(&self.gaps_of_callees).copied()
    }

    /// Whether all of `gaps` are in the same function.
    pub fn has_one_function(&self, coverage: &Coverage) -> bool {
        self.gaps.iter().map(|gap| coverage.function_of(gap)).all_equal()
    }
}

/// A test to write.
pub struct Suggestion<'a> {
    pub topic: Topic,
    /// The type or trait or, for free functions, the file.
    pub subject: &'a str,
    weight: u32,
    /// Its criterion [is deferred](risk::is_deferred), and `hunt` noticed nothing there.
    pub is_deferred: bool,
    pub entry: Entry<'a>,
}

impl<'a> Suggestion<'a> {
    /// The riskiest gap.
    pub fn lead(&self) -> &'a Goal {
        self.entry.gaps[0]
    }

    /// False for code that says it cannot run, such as `unreachable!()`.
    pub fn is_worth_a_test(&self) -> bool {
        self.weight > 0
    }

    /// Where to look first. An implementor's missing test belongs with its `impl`.
    pub fn place(&self, coverage: &Coverage) -> Place {
        let run = coverage.run;
        let is_about_context = matches!(self.topic, Topic::Pairings(ContextKind::Implementor) | Topic::Transitions);
        let context = self.lead().context.filter(|_| is_about_context);
        context.and_then(|context| run[context].place).unwrap_or(run[self.lead().site].place)
    }
}

/// Every suggestion, the riskiest first. A path that was missed only in some state or expansion may be impossible
/// there, so only `Detail::Full` suggests it.
pub fn all<'a>(coverage: &'a Coverage, detail: Detail) -> Vec<Suggestion<'a>> {
    let risks = Risks::of(coverage);
    let mut gaps = root_gaps::among(coverage, &coverage.gaps().collect_vec());
    if detail == Detail::Short {
        gaps.retain(|gap| {
            !matches!(Topic::of(coverage, gap), Topic::PathsInContext(ContextKind::State | ContextKind::Expansion))
        });
    }
    let groups = gaps.into_iter().into_group_map_by(|gap| (Topic::of(coverage, gap), subject(coverage, gap)));
    let mut suggestions = Vec::new();
    for ((topic, subject), gaps) in groups {
        for entry in entries(coverage, &risks, topic, gaps) {
            let weight = weight(coverage, &risks, topic, &entry);
            let is_deferred = is_deferred(coverage, entry.gaps[0]);
            suggestions.push(Suggestion { topic, subject, weight, is_deferred, entry });
        }
    }
    suggestions.sort_by_cached_key(|each| {
        let size = match each.topic {
            Topic::Functions => each.entry.all_gaps().map(|gap| risks.size(gap)).sum(),
            // The function with more code has more room for a fault.
            Topic::Calls | Topic::Paths => coverage.sites_of(coverage.function_of(each.lead())).len(),
            _ => each.entry.gaps.len(),
        };
        let line = each.place(coverage).line;
        let worth = (!each.is_worth_a_test(), each.is_deferred, Reverse(each.weight));
        (worth, each.topic, Reverse(size), each.subject, line, each.lead().site, each.lead().context)
    });
    suggestions
}

/// What all the gaps of one entry have in common.
enum Shared {
    Function,
    Context,
    Subject,
}

/// Divides the gaps of one topic and subject into those that one test could close.
fn entries<'a>(coverage: &Coverage, risks: &Risks, topic: Topic, mut gaps: Vec<&'a Goal>) -> Vec<Entry<'a>> {
    let shared = match topic {
        Topic::Calls => return state_entries::group(coverage, gaps),
        Topic::Functions => return function_entries::group(coverage, risks, gaps),
        Topic::Pairings(ContextKind::Expansion) | Topic::PathsInContext(_) | Topic::Paths | Topic::Operands => {
            Shared::Function
        }
        Topic::Pairings(_) => Shared::Context,
        Topic::Transitions => Shared::Subject,
    };
    let site_count = |gap: &Goal| coverage.sites_of(coverage.function_of(gap)).len();
    gaps.sort_by_cached_key(|gap| Reverse((risks.weight(gap), risks.size(gap), site_count(gap))));
    let key = |gap: &&Goal| match shared {
        Shared::Function => (Some(coverage.function_of(gap)), None),
        Shared::Context => (None, gap.context),
        Shared::Subject => (None, None),
    };
    let groups = gaps.into_iter().into_group_map_by(key).into_values();
    groups.map(|gaps| Entry { gaps, gaps_of_callees: Vec::new() }).collect()
}

fn weight(coverage: &Coverage, risks: &Risks, topic: Topic, entry: &Entry) -> u32 {
    if topic == Topic::Functions {
        return function_entries::weight(coverage, risks, entry);
    }
    let gaps = entry.gaps.iter().take(1).chain(&entry.gaps_of_callees);
    let heaviest = gaps.map(|gap| risks.weight(gap)).max().unwrap_or_default();
    // A type has states only because the user asked for them.
    heaviest + u32::from(topic == Topic::Calls)
}

fn is_deferred(coverage: &Coverage, gap: &Goal) -> bool {
    let is_noticed = |context| risk::is_noticed_by_hunt(coverage.run, coverage.function_of(gap), context);
    risk::is_deferred(coverage.run, gap.criterion) && !gap.context.is_some_and(is_noticed)
}

/// Whether a report shows the deferred criteria. The short one does so only if no other gap is worth a test.
pub fn shows_deferred(suggestions: &[Suggestion], detail: Detail) -> bool {
    detail == Detail::Full || suggestions.iter().all(|each| each.is_deferred || !each.is_worth_a_test())
}

fn subject<'a>(coverage: &'a Coverage, goal: &Goal) -> &'a str {
    let run = coverage.run;
    let function = &run[coverage.function_of(goal)];
    let context_owner = goal.context.and_then(|context| run[context].owner.as_deref());
    context_owner.or(function.owner.as_deref()).unwrap_or(&run[function.place.file].path)
}
