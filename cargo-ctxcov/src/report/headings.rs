//! Puts a suggestion into one sentence.

use super::suggestions::{Suggestion, Topic};
use super::wording;
use crate::console::count;
use crate::criteria::{Coverage, Figure};
use crate::run::ContextKind;
use itertools::Itertools;

pub fn of(coverage: &Coverage, suggestion: &Suggestion) -> String {
    let subject = suggestion.subject;
    let paths = count(suggestion.gaps.len(), "path");
    match suggestion.topic {
        Topic::Pairings(kind) => of_pairings(coverage, suggestion, kind),
        Topic::Functions => format!("{} of `{subject}` never ran", count(suggestion.gaps.len(), "function")),
        Topic::Paths => format!("`{subject}` has {paths} that no test took"),
        Topic::PathsInContext(kind) => format!("`{subject}` has {paths} {}", which_paths(kind)),
    }
}

fn which_paths(kind: ContextKind) -> &'static str {
    match kind {
        ContextKind::Implementor => "that only some implementors took",
        ContextKind::Instance => "that only some instances took",
        ContextKind::Thread => "that only some threads took",
        ContextKind::State => "taken only in some states",
        ContextKind::Constructor | ContextKind::Closure => {
            "from where a value is made to where it is used that no test took"
        }
        ContextKind::User => "taken only in some contexts",
    }
}

/// The heading for missed pairings. It names the context if only one has gaps, and otherwise counts the contexts.
fn of_pairings(coverage: &Coverage, suggestion: &Suggestion, kind: ContextKind) -> String {
    let run = coverage.run;
    let subject = suggestion.subject;
    let figures = suggestion.function_figures(coverage, kind);
    let contexts = suggestion.gaps.iter().filter_map(|gap| gap.context).unique().collect_vec();
    if let [context] = contexts[..] {
        let Figure { covered, total } = figures[&context];
        let missed = total - covered;
        let in_context = wording::in_context(run, context);
        return match kind {
            ContextKind::Implementor => {
                let methods = count(total, "provided method");
                format!("`{}` never ran {missed} of `{subject}`'s {methods}", run[context].name)
            }
            ContextKind::State => format!("`{subject}` never ran {missed} of {} {in_context}", count(total, "method")),
            _ => format!("{} of `{subject}` never ran {in_context}", count(missed, "function")),
        };
    }
    let with_gaps = contexts.len();
    let all = figures.len();
    match kind {
        ContextKind::Implementor => {
            format!("{with_gaps} of `{subject}`'s {all} implementors never ran some of its provided methods")
        }
        ContextKind::State => format!("`{subject}` has methods that never ran in {with_gaps} of its {all} states"),
        ContextKind::Thread => format!("`{subject}` has functions that {with_gaps} thread roles never ran"),
        _ => format!("`{subject}` has functions that never ran in {with_gaps} contexts"),
    }
}
