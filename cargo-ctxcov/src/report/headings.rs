//! A lead in one sentence.

use super::leads::{self, Lead, Topic};
use super::wording;
use crate::console::count;
use crate::criteria::{Coverage, Criterion, Figure, Plain};
use crate::run::{ContextId, ContextKind};
use itertools::Itertools;
use std::collections::BTreeMap;

impl Lead<'_> {
    /// For each context of the lead's subject, how many of its functions ran there.
    pub fn tallies(&self, coverage: &Coverage, kind: ContextKind) -> BTreeMap<ContextId, Figure> {
        let mut tallies = BTreeMap::<_, Figure>::new();
        let goals = coverage.goals.iter().filter(|goal| goal.criterion == Criterion::Context(kind, Plain::Function));
        for goal in goals.filter(|goal| leads::subject(coverage, goal) == self.subject) {
            goal.context.into_iter().for_each(|context| tallies.entry(context).or_default().add(goal.covered));
        }
        tallies
    }

    pub fn heading(&self, coverage: &Coverage) -> String {
        let (subject, paths) = (self.subject, count(self.gaps.len(), "path"));
        match self.topic {
            Topic::Pairings(kind) => self.heading_of_pairings(coverage, kind),
            Topic::Functions => format!("{} of `{subject}` never ran", count(self.gaps.len(), "function")),
            Topic::Paths => format!("`{subject}` has {paths} that no test took"),
            Topic::PathsInContext(kind) => {
                let which = match kind {
                    ContextKind::Implementor => "that only some implementors took",
                    ContextKind::Instance => "that only some instances took",
                    ContextKind::Thread => "that only some threads took",
                    ContextKind::State => "taken only in some states",
                    ContextKind::Constructor | ContextKind::Closure => {
                        "from where a value is made to where it is used that no test took"
                    }
                    ContextKind::User => "taken only in some contexts",
                };
                format!("`{subject}` has {paths} {which}")
            }
        }
    }

    fn heading_of_pairings(&self, coverage: &Coverage, kind: ContextKind) -> String {
        let (run, subject, tallies) = (coverage.run, self.subject, self.tallies(coverage, kind));
        let contexts = self.gaps.iter().filter_map(|goal| goal.context).unique().collect_vec();
        let (Figure { covered, total }, there) = (tallies[&contexts[0]], wording::in_context(run, contexts[0]));
        let (missed, all) = (total - covered, tallies.len());
        match (kind, contexts.len()) {
            (ContextKind::Implementor, 1) => {
                format!(
                    "`{}` never ran {missed} of `{subject}`'s {}",
                    run[contexts[0]].name,
                    count(total, "provided method")
                )
            }
            (ContextKind::Implementor, several) => {
                format!("{several} of `{subject}`'s {all} implementors never ran some of its provided methods")
            }
            (ContextKind::State, 1) => format!("`{subject}` never ran {missed} of {} {there}", count(total, "method")),
            (ContextKind::State, several) => {
                format!("`{subject}` has methods that never ran in {several} of its {all} states")
            }
            (_, 1) => format!("{} of `{subject}` never ran {there}", count(missed, "function")),
            (ContextKind::Thread, several) => {
                format!("`{subject}` has functions that {several} thread roles never ran")
            }
            (_, several) => format!("`{subject}` has functions that never ran in {several} contexts"),
        }
    }
}
