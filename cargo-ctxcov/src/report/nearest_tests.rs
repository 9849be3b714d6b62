//! Finds the test that comes nearest to a gap. A new test is easiest to write as a copy of that one.

use super::suggestions::{Suggestion, Topic};
use crate::criteria::Coverage;
use crate::run::{ContextId, Outcome, Run, SiteId, Test};
use itertools::Itertools;
use std::collections::HashMap;

/// For each site and each context, the index of the simplest passing test that ran it.
pub struct NearestTests {
    by_site: Vec<Option<usize>>,
    by_context: HashMap<ContextId, usize>,
}

impl NearestTests {
    pub fn of(run: &Run) -> Self {
        let mut nearest = Self { by_site: vec![None; run.sites.len()], by_context: HashMap::new() };
        let passed = run.tests.iter().enumerate().filter(|(_, test)| test.outcome == Outcome::Passed);
        for (index, test) in passed.sorted_by_cached_key(|(_, test)| complexity(test)) {
            for hits in &test.hits {
                for site in &hits.sites {
                    nearest.by_site[site.index()].get_or_insert(index);
                }
                for context in &hits.contexts {
                    nearest.by_context.entry(*context).or_insert(index);
                }
            }
        }
        nearest
    }

    /// The index of a test that has an object in the missed context, or else that gets to just before the gap.
    pub fn to(&self, coverage: &Coverage, suggestion: &Suggestion) -> Option<usize> {
        let lead = suggestion.lead();
        match suggestion.topic {
            Topic::Calls | Topic::Pairings(_) | Topic::PathsInContext(_) => {
                self.by_context.get(&lead.context?).copied()
            }
            Topic::Paths | Topic::Operands => {
                let dominator = |site: &SiteId| coverage.run[*site].dominator;
                std::iter::successors(Some(lead.site), dominator).find_map(|site| self.by_site[site.index()])
            }
            Topic::Functions | Topic::Transitions => None,
        }
    }
}

/// A doctest is seldom the place for another case, so it comes last.
fn complexity(test: &Test) -> (bool, usize) {
    (test.is_doctest(), test.hits.iter().map(|hits| hits.sites.len()).sum())
}
