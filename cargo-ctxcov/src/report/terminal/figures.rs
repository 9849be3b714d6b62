//! The table of figures: a row and a bar for each criterion. Those whose gaps are deferred share one line.

use super::layout::{self, Cell, Section, WIDTH, paint};
use crate::console::{BOLD, DIM, GOOD, count};
use crate::criteria::{Coverage, Criterion, Figure, Plain};
use crate::report::detail::Detail;
use crate::report::risk;
use crate::report::suggestions::{self, Suggestion};
use crate::run::ContextKind;
use itertools::Itertools;
use std::collections::BTreeMap;

const BAR_WIDTH: usize = 20;

pub fn section(coverage: &Coverage, suggestions: &[Suggestion], detail: Detail) -> Section {
    let figures = coverage.figures();
    let is_narrowed = coverage.scope.changes.is_some();
    if figures.is_empty() && is_narrowed {
        return vec!["The diff touches no goal.".to_owned()];
    }
    let shows_deferred = suggestions::shows_deferred(suggestions, detail);
    let listed =
        figures.iter().filter(|(criterion, _)| detail == Detail::Full || is_in_short_report(**criterion, &figures));
    let (in_table, deferred): (Vec<_>, Vec<_>) =
        listed.partition(|(criterion, _)| shows_deferred || !risk::is_deferred(coverage.run, **criterion));
    let digits = in_table.iter().map(|(_, figure)| figure.total.to_string().len()).max().unwrap_or(0);
    // The short report has one hint for them all.
    let absent_kinds = if detail == Detail::Full { coverage.absent_kinds() } else { Vec::new() };
    let context_kinds = ContextKind::PER_FUNCTION.into_iter().chain(ContextKind::FLOWS);
    let mut rows = Vec::new();
    // `None` stands for the plain criteria.
    for kind in std::iter::once(None).chain(context_kinds.map(Some)) {
        let of_kind = in_table.iter().filter(|(criterion, _)| criterion.context_kind() == kind);
        rows.extend(of_kind.map(|(criterion, figure)| row(**criterion, **figure, digits)));
        if let Some((kind, advice)) = absent_kinds.iter().find(|(absent, _)| Some(*absent) == kind) {
            rows.push(vec![Cell::styled(kind.name(), DIM), Cell::styled(format!("not applicable: {advice}"), DIM)]);
        }
    }

    let mut section = Vec::new();
    if is_narrowed {
        section.push(paint("In the changed code", BOLD));
    }
    section.extend(layout::indent(layout::table(&rows)));
    if !deferred.is_empty() {
        let list = deferred.iter().map(|(criterion, figure)| format!("{criterion} {}", figure.percent())).join(", ");
        let lines = layout::wrap(&format!("Also measured: {list}"), WIDTH - 2);
        section.extend(layout::indent(lines.iter().map(|line| paint(line, DIM))));
    }
    if detail == Detail::Full
        && let impossible @ 1.. = coverage.impossible_count()
    {
        section.push(paint(
            &format!("  Left out as impossible: {}. `cargo ctxcov explain` shows which.", count(impossible, "goal")),
            DIM,
        ));
    }
    section
}

fn is_in_short_report(criterion: Criterion, figures: &BTreeMap<Criterion, Figure>) -> bool {
    match criterion {
        Criterion::Mcdc | Criterion::Dependent | Criterion::Transition => true,
        Criterion::Plain(_) | Criterion::Context(_, Plain::Function) | Criterion::Expression | Criterion::Flow(_) => {
            true
        }
        // Some of these branches cannot run in their context, though ctxcov cannot prove it.
        Criterion::Context(kind, Plain::Branch) => !matches!(kind, ContextKind::State | ContextKind::Expansion),
        // Statements stand in for functions where this kind of context has no function goals.
        Criterion::Context(kind, Plain::Statement) => !figures.contains_key(&Criterion::Context(kind, Plain::Function)),
        Criterion::Context(_, Plain::Condition) | Criterion::Call | Criterion::OnceFull => false,
    }
}

/// The counts are padded to `digits`.
fn row(criterion: Criterion, figure: Figure, digits: usize) -> Vec<Cell> {
    let name = Cell::from(criterion.to_string());
    if criterion.is_count() {
        return vec![name, count(figure.covered, "pair").into()];
    }
    let filled = figure.covered * BAR_WIDTH / figure.total;
    let bar = "█".repeat(filled) + &"░".repeat(BAR_WIDTH - filled);
    vec![
        name,
        format!("{:>digits$} / {:>digits$}", figure.covered, figure.total).into(),
        Cell::styled(format!("{:>6}", figure.percent()), if figure.is_full() { GOOD } else { BOLD }),
        Cell::styled(bar, if figure.is_full() { GOOD } else { DIM }),
    ]
}
