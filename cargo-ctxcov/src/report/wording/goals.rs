//! Words for goals, gaps and contexts.

use crate::console::count;
use crate::criteria::{Coverage, Criterion, Figure, Goal, SeenTransition};
use crate::run::{Context, ContextId, ContextKind, Exploration, ExplorationEnding, Place, Run, SiteKind, Test};
use itertools::Itertools;

/// What never happened at a site.
pub fn miss(kind: SiteKind) -> &'static str {
    match kind {
        SiteKind::Function => "it never ran",
        SiteKind::Statement => "this statement never ran",
        SiteKind::Arm => "this arm was never taken",
        SiteKind::IfTrue => "this `if` was never true",
        SiteKind::IfFalse => "this `if` was never false",
        SiteKind::WhileTrue => "this `while` was never true",
        SiteKind::WhileFalse => "this `while` was never false",
        SiteKind::ForItem => "this `for` never had an item",
        SiteKind::ForEnd => "this `for` never ran out of items",
        SiteKind::GuardTrue => "this guard was never true",
        SiteKind::GuardFalse => "this guard was never false",
        SiteKind::LetMatched => "this `let` never matched",
        SiteKind::LetElse => "this `let` never took its `else`",
        SiteKind::TryOk => "this `?` never went on",
        SiteKind::TryReturn => "this `?` never returned early",
        SiteKind::True => "this operand was never true",
        SiteKind::False => "this operand was never false",
        SiteKind::Call | SiteKind::Application => "this call never ran",
        SiteKind::Expression | SiteKind::Constructor | SiteKind::Closure => "this expression never ran",
        SiteKind::Receiver => "the value never came here",
        SiteKind::Transition => "no test made this transition",
    }
}

/// Such as "for `Redis`" or "in state `Full`".
pub fn in_context(run: &Run, context: ContextId) -> String {
    format!("{} `{}`", context_preposition(run[context].kind), run[context].name)
}

/// What stands before the name of a context of this kind.
pub fn context_preposition(kind: ContextKind) -> &'static str {
    match kind {
        ContextKind::Implementor | ContextKind::Instance => "for",
        ContextKind::Constructor | ContextKind::Closure => "for the",
        ContextKind::State => "in state",
        ContextKind::Transition => "in the transition",
        ContextKind::Expansion => "in the expansion for",
        ContextKind::Thread => "on thread",
        ContextKind::User => "in context",
    }
}

/// A whole sentence about a gap, without its place.
pub fn gap(coverage: &Coverage, goal: &Goal) -> String {
    let run = coverage.run;
    let site = &run[goal.site];
    let function = run.function_name(site.function, goal.context);
    let context = goal.context.map(|context| format!(" {}", in_context(run, context))).unwrap_or_default();
    match site.kind {
        _ if goal.criterion == Criterion::OnceFull => format!("no one implementor ran all of `{function}`"),
        _ if goal.criterion == Criterion::Mcdc => format!("in `{function}`, {}", missed_operand(coverage, goal)),
        SiteKind::Function => format!("`{function}` never ran{context}"),
        SiteKind::Transition => {
            format!("no test took `{function}` through `{}`", goal.context.map_or("", |context| &run[context].name))
        }
        SiteKind::Receiver | SiteKind::Application => {
            goal.context.map(|origin| missed_flow(run, &run[origin], site.place)).unwrap_or_default()
        }
        SiteKind::Expression if source_from(run, site.place).starts_with('?') => {
            format!("in `{function}`, what follows this `?` never ran")
        }
        kind => format!("in `{function}`, {}{context}", miss(kind)),
    }
}

/// Such as "`b` never decided the outcome alone; test `a` false, `b` true".
fn missed_operand(coverage: &Coverage, goal: &Goal) -> String {
    let missing = coverage.decisions.missing(goal.site);
    let operand = missing.as_ref().map_or("", |missing| &missing.decision.operands[missing.operand].text);
    let evaluations = closing_values(coverage, goal)
        .into_iter()
        .map(|values| values.into_iter().map(|(text, value)| format!("`{text}` {value}")).join(", "));
    format!("`{operand}` never decided the outcome alone; test {}", evaluations.format(", and then "))
}

/// For a gap of `mcdc`, the one or two evaluations that would close it. Each has the operands that it evaluates.
pub fn closing_values<'a>(coverage: &Coverage<'a>, goal: &Goal) -> Vec<Vec<(&'a str, bool)>> {
    let Some(missing) = coverage.decisions.missing(goal.site).filter(|_| goal.criterion == Criterion::Mcdc) else {
        return Vec::new();
    };
    let operands = missing.decision.operands.iter().enumerate();
    let evaluations = missing.evaluations.iter().map(|values| {
        operands.clone().filter_map(|(index, operand)| Some((operand.text.as_str(), values.get(index)?))).collect()
    });
    evaluations.collect()
}

/// A whole sentence about a transition that its type does not declare.
pub fn forbidden_transition(run: &Run, seen: &SeenTransition) -> String {
    let methods = seen.method_names(run).join("`, `");
    format!(
        "`{}` went `{}`, which is not declared: by `{methods}` in the test `{}`",
        seen.type_name(),
        seen.context.name,
        seen.tests[0].name
    )
}

/// Such as "the `None` made at line 3 never reached the `match` at line 9".
fn missed_flow(run: &Run, origin: &Context, end: Place) -> String {
    let start = origin.place.unwrap_or(end);
    let made_at = if start.file == end.file { format!("line {}", start.line) } else { run.location(start) };
    let is_variant = origin.kind == ContextKind::Constructor;
    // A constructor's place is that of its variant's name: the `B` of `A::B(..)`.
    let value = if is_variant { leading_identifier(source_from(run, start)) } else { "closure" };
    let user = if is_variant { receiver_name(source_from(run, end)) } else { "call" };
    format!("the `{value}` made at {made_at} never reached the {user} at line {}", end.line)
}

fn leading_identifier(source: &str) -> &str {
    let is_in_identifier = |character: char| character.is_alphanumeric() || matches!(character, '_' | '#');
    source.split(|character| !is_in_identifier(character)).next().unwrap_or_default()
}

/// Names the kind of receiver that `source` starts with.
fn receiver_name(source: &str) -> &'static str {
    let names = [("match", "`match`"), ("if", "`if let`"), ("else", "`let else`"), ("?", "`?`")];
    names.into_iter().find(|(token, _)| source.starts_with(token)).map_or("call", |(_, name)| name)
}

fn source_line(run: &Run, place: Place) -> &str {
    run[place.file].text.lines().nth(place.line as usize - 1).unwrap_or_default()
}

/// The source from a place to the end of its line.
fn source_from(run: &Run, place: Place) -> &str {
    let line = source_line(run, place);
    place.rest_of(line).unwrap_or(line).trim()
}

/// The code to quote for a place: the rest of its line, or the whole line if the place is at a `?` or `else`, where the
/// rest alone would say too little.
pub fn code_at(run: &Run, place: Place) -> &str {
    let code = source_from(run, place);
    if code.starts_with('?') || code.starts_with("else") { source_line(run, place).trim() } else { code }
}

/// The most names that a heading lists.
pub const MAX_NAMES: usize = 4;

/// Such as "`a`, `b` or `c`". Of a longer list it gives the first three, as in "`a`, `b`, `c` or 2 more".
pub fn some_names<'a>(names: impl Iterator<Item = &'a str>, conjunction: &str) -> String {
    names_up_to(MAX_NAMES, names, conjunction)
}

/// If there are more than `limit` names, a count of the rest takes the last place.
pub fn names_up_to<'a>(limit: usize, names: impl Iterator<Item = &'a str>, conjunction: &str) -> String {
    let mut items = names.map(|name| format!("`{name}`")).collect_vec();
    if items.len() > limit {
        let left_out = items.split_off(limit - 1);
        items.push(format!("{} more", left_out.len()));
    }
    enumeration(&items, conjunction)
}

/// Such as "a, b and c".
pub fn enumeration(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items = items.iter().map(AsRef::as_ref).collect_vec();
    match items.split_last() {
        Some((last, earlier @ [_, ..])) => format!("{} {conjunction} {last}", earlier.join(", ")),
        _ => items.concat(),
    }
}

pub fn capitalized(sentence: &str) -> String {
    let mut characters = sentence.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Such as "3 of 4" or, for a criterion that has no total, "3 pairs".
pub fn covered(criterion: Criterion, figure: Figure) -> String {
    if criterion.is_count() { count(figure.covered, "pair") } else { format!("{} of {}", figure.covered, figure.total) }
}

/// How an exploration ended. If it has inputs to list, the sentence ends with a colon.
pub fn exploration(test: &Test, exploration: &Exploration) -> String {
    let reason = match exploration.ending {
        ExplorationEnding::NoNewGoal => "the last depths reached no new goal",
        ExplorationEnding::MostRuns => "it came to its cap on runs",
        ExplorationEnding::Exhausted => "there is no other input",
        ExplorationEnding::Depth => "that is its fixed bound",
        ExplorationEnding::Failure => "an input failed",
    };
    let runs = count(exploration.runs as usize, "run");
    let mut sentence = format!("`{}` ended at depth {}, after {runs}: {reason}", test.name, exploration.depth);
    if !exploration.inputs.is_empty() {
        sentence += &format!("; {} can cover as much:", count(exploration.inputs.len(), "input"));
    }
    sentence
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::tests::saved_with_flows;

    #[test]
    fn a_missed_flow_names_the_value_as_its_context_does() {
        let run = saved_with_flows();
        let origins: Vec<_> = run.contexts.iter().filter(|each| ContextKind::FLOWS.contains(&each.kind)).collect();
        assert!(!origins.is_empty());
        for origin in origins {
            let sentence = missed_flow(&run, origin, origin.place.unwrap());
            let start = format!("the `{}", origin.name.replace(" at line", "` made at line"));
            assert!(sentence.starts_with(&start), "{sentence}");
        }
    }
}
