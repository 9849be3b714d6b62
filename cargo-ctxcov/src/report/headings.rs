//! Puts a suggestion into plain sentences: what never happened, and why that is worth a test.

use super::risk::{self, Sign};
use super::suggestions::{Suggestion, Topic};
use super::wording::{self, some_names};
use crate::console::count;
use crate::criteria::{Coverage, Goal};
use crate::run::{ContextKind, FunctionId, SiteKind};
use itertools::Itertools;

/// What never happened.
pub fn of(coverage: &Coverage, suggestion: &Suggestion) -> String {
    let run = coverage.run;
    let Suggestion { subject, entry, .. } = suggestion;
    let lead = suggestion.lead();
    let function = run.function_name(coverage.function_of(lead), lead.context);
    let has_one_function = entry.has_one_function(coverage);
    let functions = function_list(coverage, &entry.gaps);
    let contexts = contexts_at_lead(coverage, suggestion);
    match suggestion.topic {
        Topic::Calls => of_calls(coverage, suggestion),
        Topic::Transitions => {
            let transitions = entry.gaps.iter().filter_map(|gap| Some(run[gap.context?].name.as_str()));
            format!("No test took `{subject}` through {}", some_names(transitions, "or"))
        }
        Topic::Pairings(ContextKind::Implementor) if !has_one_function => {
            format!("{functions} never ran{contexts}, which inherits them from `{subject}`")
        }
        Topic::Pairings(_) | Topic::Functions if !has_one_function => {
            format!("In `{subject}`, {functions} never ran{contexts}")
        }
        Topic::Pairings(_) | Topic::Functions => format!("`{function}` never ran{contexts}"),
        Topic::PathsInContext(kind) if !ContextKind::FLOWS.contains(&kind) => {
            format!("In `{function}`, {}{contexts}", wording::miss(run[lead.site].kind))
        }
        Topic::PathsInContext(_) | Topic::Paths | Topic::Operands => {
            wording::capitalized(&wording::gap(coverage, lead))
        }
    }
}

/// The code that the heading calls "this `if`" or "this arm".
pub fn code<'a>(coverage: &Coverage<'a>, suggestion: &Suggestion) -> Option<&'a str> {
    let is_about_a_path = matches!(suggestion.topic, Topic::PathsInContext(_) | Topic::Paths | Topic::Operands);
    is_about_a_path.then(|| wording::code_at(coverage.run, coverage.run[suggestion.lead().site].place))
}

/// Such as " for `Disk` or `Memory`": the contexts in which the lead's site is a gap. Empty for a plain gap.
fn contexts_at_lead(coverage: &Coverage, suggestion: &Suggestion) -> String {
    let run = coverage.run;
    let lead = suggestion.lead();
    let Some(first) = lead.context else { return String::new() };
    let at_lead = suggestion.entry.gaps.iter().filter(|gap| gap.site == lead.site);
    let names = at_lead.filter_map(|gap| Some(run[gap.context?].name.as_str()));
    format!(" {} {}", wording::context_preposition(run[first].kind), some_names(names, "or"))
}

/// The names of the gaps' functions, each once and without its type.
pub fn function_names<'a>(coverage: &Coverage<'a>, gaps: &[&Goal]) -> Vec<&'a str> {
    gaps.iter().map(|gap| coverage.own_name_of(gap)).unique().collect()
}

/// Such as "`push` and `pop`".
fn function_list(coverage: &Coverage, gaps: &[&Goal]) -> String {
    some_names(function_names(coverage, gaps).into_iter(), "and")
}

/// Such as "`Link::close` never ran in state `Idle` or `Closed`".
fn of_calls(coverage: &Coverage, suggestion: &Suggestion) -> String {
    let run = coverage.run;
    let gaps = &suggestion.entry.gaps;
    let methods = gaps.iter().map(|gap| coverage.function_of(gap)).unique().collect_vec();
    let states = gaps.iter().filter_map(|gap| gap.context).unique().collect_vec();
    let state_names = some_names(states.iter().map(|state| run[*state].name.as_str()), "or");
    let subject = suggestion.subject;
    match methods[..] {
        // The impls for `T`, `&T` and `&mut T` may each have a method of this name.
        [method] if run[method].name.starts_with('&') => {
            format!("`{}` never ran in state {state_names}", run[method].name)
        }
        [method] => format!("`{subject}::{}` never ran in state {state_names}", run[method].own_name()),
        _ if states.len() == 1 => {
            format!("In `{subject}`, {} never ran in state {state_names}", function_list(coverage, gaps))
        }
        _ => format!("In `{subject}`, {} each missed a state: {state_names}", function_list(coverage, gaps)),
    }
}

/// Whole sentences that say why the suggestion is worth a test, and what else that test would cover. May be empty.
pub fn reasons(coverage: &Coverage, suggestion: &Suggestion) -> String {
    let entry = &suggestion.entry;
    let lead = suggestion.lead();
    let function = coverage.function_of(lead);
    let has_one_function = entry.has_one_function(coverage);
    let it = if has_one_function { "It".to_owned() } else { format!("`{}`", coverage.own_name_of(lead)) };
    let (missed, total) = missed_statements(coverage, function);
    let first = match suggestion.topic {
        Topic::Calls => Some(format!("{it} {}.", signs(coverage, lead))),
        Topic::Transitions => Some("The type declares that this must occur.".to_owned()),
        Topic::Pairings(ContextKind::Implementor) if risk::signs(coverage, lead).contains(&Sign::DependsOnContext) => {
            Some(format!("{it} calls other methods of the implementor."))
        }
        Topic::Pairings(_) if missed < total => Some(format!("{it} ran elsewhere, so line coverage hides this.")),
        Topic::Functions if has_one_function => Some(format!("It has {}.", count(total, "statement"))),
        Topic::Functions => other_functions(coverage, &entry.gaps),
        Topic::Paths if missed > 0 => Some(format!("In all, {missed} of the function's {total} statements never ran.")),
        Topic::Paths => Some("Every statement of the function ran, so line coverage hides this.".to_owned()),
        _ => None,
    };
    let callees = function_list(coverage, &entry.gaps_of_callees);
    let second = (!callees.is_empty()).then(|| format!("The same test may reach {callees}."));
    first.into_iter().chain(second).join(" ")
}

/// Names more of the functions that the heading only counts.
fn other_functions(coverage: &Coverage, gaps: &[&Goal]) -> Option<String> {
    const MAX_OTHERS: usize = 6;
    let names = function_names(coverage, gaps);
    let others = names.iter().copied().skip(wording::MAX_NAMES - 1);
    (names.len() > wording::MAX_NAMES)
        .then(|| format!("The others are {}.", wording::names_up_to(MAX_OTHERS, others, "and")))
}

/// Such as "uses the state and is public".
fn signs(coverage: &Coverage, gap: &Goal) -> String {
    let phrases = risk::signs(coverage, gap).into_iter().map(|sign| match sign {
        Sign::NoticedByHunt => "gave `hunt` a result to check",
        Sign::DependsOnContext => "uses the state",
        Sign::NewPath => "takes another path there",
        Sign::HasEffect => "changes the object",
        Sign::Public => "is public",
        Sign::Unhandled => "names only other states",
    });
    wording::enumeration(&phrases.collect_vec(), "and")
}

/// How many of the function's statements never ran, and how many it has.
fn missed_statements(coverage: &Coverage, function: FunctionId) -> (usize, usize) {
    let sites = coverage.sites_of(function).iter().filter(|site| coverage.run[**site].kind == SiteKind::Statement);
    (sites.clone().filter(|site| !coverage.reach.has(**site, None)).count(), sites.count())
}
