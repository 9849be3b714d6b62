//! Puts a suggestion into one sentence.

use super::risk::{self, Sign};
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
        Topic::Calls => of_calls(coverage, suggestion),
        Topic::Transitions => {
            format!("`{subject}` has {} that no test made", count(suggestion.gaps.len(), "declared transition"))
        }
        Topic::Operands => {
            format!("`{subject}` has {} that never decided an outcome alone", count(suggestion.gaps.len(), "operand"))
        }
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
        ContextKind::State | ContextKind::Transition => "taken only in some states",
        ContextKind::Expansion => "that only some expansions took",
        ContextKind::Constructor | ContextKind::Closure => {
            "from where a value is made to where it is used that no test took"
        }
        ContextKind::User => "taken only in some contexts",
    }
}

/// Such as "`Link::close` never ran in state `Idle` or `Closed`".
fn of_calls(coverage: &Coverage, suggestion: &Suggestion) -> String {
    let run = coverage.run;
    let methods = suggestion.gaps.iter().map(|gap| coverage.function_of(gap)).unique().collect_vec();
    let states = suggestion.gaps.iter().filter_map(|gap| gap.context).unique().collect_vec();
    let state_names = wording::some_names(states.iter().map(|state| run[*state].name.as_str()), "or");
    let subject = suggestion.subject;
    match methods[..] {
        // The impls for `T`, `&T` and `&mut T` may each have a method of this name.
        [method] if run[method].name.starts_with('&') => {
            format!("`{}` never ran in state {state_names}", run[method].name)
        }
        [method] => format!("`{subject}::{}` never ran in state {state_names}", run[method].own_name()),
        _ => {
            let method_names = wording::some_names(methods.iter().map(|method| run[*method].own_name()), "and");
            let missed = if states.len() == 1 { format!("state {state_names}") } else { "some states".to_owned() };
            format!("`{subject}` was never asked {method_names} in {missed}")
        }
    }
}

/// Why an entry of calls is worth a test, and what else that test would cover.
pub fn reasons(coverage: &Coverage, suggestion: &Suggestion) -> String {
    let mut reasons = risk::signs(coverage, suggestion.gaps[0]).into_iter().map(|sign| match sign {
        Sign::NoticedByHunt => "`hunt` saw something there",
        Sign::DependsOnContext => "uses the state",
        Sign::NewPath => "takes another path there",
        Sign::HasEffect => "changes the object",
        Sign::Public => "public",
        Sign::Unhandled => "names only other states",
    });
    let callees = suggestion.gaps_of_callees.iter().map(|gap| coverage.run[coverage.function_of(gap)].own_name());
    match wording::some_names(callees.unique(), "and") {
        none if none.is_empty() => reasons.join(", "),
        callees => format!("{}; calls {callees}", reasons.join(", ")),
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
        ContextKind::Expansion => {
            format!("`{subject}` writes functions that never ran in {with_gaps} of its {all} expansions")
        }
        _ => format!("`{subject}` has functions that never ran in {with_gaps} contexts"),
    }
}
