//! Finds the root gaps: those that no other gap implies.
//!
//! If a function never ran, each of its statements and branches is a gap too, but only the function is worth reporting.

use crate::criteria::{Coverage, Criterion, Goal, Plain};
use crate::run::{ContextId, Run, SiteId, SiteKind};
use itertools::Itertools;
use std::collections::HashSet;

/// The gaps that no other of `gaps` implies. The gaps of one function must be next to each other.
pub fn among<'a>(coverage: &Coverage, gaps: &[&'a Goal]) -> Vec<&'a Goal> {
    let has_plain_gaps = gaps.iter().any(|gap| matches!(gap.criterion, Criterion::Plain(_)));
    let mut roots = Vec::new();
    for gaps_of_function in gaps.chunk_by(|one, other| coverage.function_of(one) == coverage.function_of(other)) {
        let site_gaps = gaps_of_function.iter().filter(|gap| gap.criterion.is_covered_by_one_hit());
        let missed = site_gaps.map(|gap| (gap.site, gap.context)).collect();
        let function = FunctionGaps { coverage, missed, has_plain_gaps };
        let candidates = gaps_of_function.iter().copied().filter(|gap| !function.is_implied(gap));
        let candidates = candidates.unique_by(|gap| (gap.site, gap.context)).collect();
        roots.extend(without_effects_of_missed_branches(coverage.run, candidates));
    }
    roots
}

/// The gaps of one function.
struct FunctionGaps<'a> {
    coverage: &'a Coverage<'a>,
    missed: HashSet<(SiteId, Option<ContextId>)>,
    /// Whether the list given to [`among`] has a plain gap in any function. A gate on a context criterion gives none.
    has_plain_gaps: bool,
}

impl FunctionGaps<'_> {
    fn is_implied(&self, gap: &Goal) -> bool {
        let is_expression = self.coverage.run[gap.site].kind == SiteKind::Expression;
        match gap.criterion {
            Criterion::Call | Criterion::OnceFull => true,
            // An operand that lacks one of its two values has a plain gap already.
            Criterion::Mcdc => {
                let mut sites = std::iter::once(gap.site).chain(self.coverage.decisions.false_site(gap.site));
                self.has_plain_gaps && sites.any(|site| !self.coverage.reach.has(site, None))
            }
            // If a receiver or an expression never ran at all, some plain gap already explains why.
            Criterion::Flow(_) => self.has_plain_gaps && !self.coverage.reach.has(gap.site, None),
            _ if is_expression && self.has_plain_gaps => true,
            _ => self.is_missed_in_all_contexts(gap) || self.follows_another_gap(gap),
        }
    }

    fn is_missed_in_all_contexts(&self, gap: &Goal) -> bool {
        gap.context.is_some() && self.missed.contains(&(gap.site, None))
    }

    /// Whether the nearest dominator that is measured in the gap's context was missed there too.
    fn follows_another_gap(&self, gap: &Goal) -> bool {
        let run = self.coverage.run;
        let is_missed = |site: SiteId| self.missed.contains(&(site, gap.context));
        let mut dominators = std::iter::successors(run[gap.site].dominator, |site| run[*site].dominator);
        let nearest_measured = dominators.find(|site| is_missed(*site) || self.coverage.reach.has(*site, gap.context));
        nearest_measured.is_some_and(is_missed)
    }
}

/// Drops a function's missed statements and conditions in each context where it also missed a branch. The branch
/// explains the statements, and usually the conditions.
fn without_effects_of_missed_branches<'a>(run: &Run, mut gaps: Vec<&'a Goal>) -> Vec<&'a Goal> {
    let plain_criterion = |gap: &Goal| Plain::of(run[gap.site].kind);
    let missed_branches = gaps.iter().filter(|gap| plain_criterion(gap) == Some(Plain::Branch));
    let contexts_with_missed_branch: HashSet<_> = missed_branches.map(|gap| gap.context).collect();
    gaps.retain(|gap| match plain_criterion(gap) {
        // A closure that is never called is a gap of its own.
        Some(Plain::Statement) if starts_closure(run, gap.site) => true,
        Some(Plain::Statement | Plain::Condition) => !contexts_with_missed_branch.contains(&gap.context),
        _ => true,
    });
    gaps
}

fn starts_closure(run: &Run, site: SiteId) -> bool {
    run[site].deferred && run[site].dominator.is_none_or(|dominator| !run[dominator].deferred)
}
