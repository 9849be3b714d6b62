//! How reports put a gap into words.

use crate::criteria::{Criterion, Goal};
use crate::run::{ContextId, ContextKind, Place, Run, SiteKind};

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
        SiteKind::Call => "this call never ran",
    }
}

/// Such as "for `Redis`" or "in state `Full`".
pub fn in_context(run: &Run, context: ContextId) -> String {
    let preposition = match run[context].kind {
        ContextKind::Implementor | ContextKind::Instance => "for",
        ContextKind::State => "in state",
        ContextKind::Thread => "on thread",
        ContextKind::User => "in context",
    };
    format!("{preposition} `{}`", run[context].name)
}

/// A whole sentence, without its place.
pub fn gap(run: &Run, goal: &Goal) -> String {
    let site = &run[goal.site];
    let function = &run[site.function].name;
    let context = goal.context.map(|context| format!(" {}", in_context(run, context))).unwrap_or_default();
    match site.kind {
        _ if goal.criterion == Criterion::OnceFull => format!("no one implementor ran all of `{function}`"),
        SiteKind::Function => format!("`{function}` never ran{context}"),
        kind => format!("in `{function}`, {}{context}", miss(kind)),
    }
}

/// The source from a place to the end of its line.
pub fn code_at(run: &Run, place: Place) -> &str {
    let line = run[place.file].text.lines().nth(place.line as usize - 1).unwrap_or_default();
    let start = line.char_indices().nth(place.column as usize - 1).map_or(0, |(index, _)| index);
    // By itself a `?` or an `else` says too little.
    let from_place = line[start..].trim();
    if from_place.starts_with('?') || from_place.starts_with("else") { line.trim() } else { from_place }
}
