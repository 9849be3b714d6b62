//! Puts the sections together into the reports of coverage, of mutation, of a hunt and of an analysis.
//!
//! Each is in order of worth: how the tests went, findings, gates, the tests to write, figures, and last the notes.

use super::layout::{Section, join_sections};
use super::{
    analysis_summary, analysis_tables, caveats, explorations, figures, gates, hints, hunt, mutants, next, outcomes,
    threads, transitions,
};
use crate::analysis::Analysis;
use crate::criteria::Coverage;
use crate::gates::Verdict;
use crate::report::detail::Detail;
use crate::report::suggestions;
use crate::run::Mutation;

/// The height, in lines, of the short report. With a line or two of progress above it, it fills a screen.
const SCREEN_HEIGHT: usize = 40;

/// The report of a run of coverage, of mutation or of `hunt`.
pub fn report<'a>(coverage: &'a Coverage, verdicts: &[Verdict<'a>], detail: Detail) -> String {
    let gates = || gates::section(coverage, verdicts, detail);
    match &coverage.run.mutation {
        Some(mutation) if !coverage.run.has_coverage() => mutation_report(coverage, mutation, gates(), detail),
        _ if coverage.run.hunt.is_some() => hunt_report(coverage, gates(), detail),
        _ => coverage_report(coverage, verdicts, detail),
    }
}

/// Joins the sections. The one in the `middle` is told how many lines of the screen the others leave.
fn one_screen(before: Vec<Section>, middle: impl FnOnce(usize) -> Section, after: Vec<Section>) -> String {
    let others = before.iter().chain(&after).filter(|section| !section.is_empty());
    let lines_taken: usize = others.map(|section| section.len() + 1).sum();
    let middle = middle(SCREEN_HEIGHT.saturating_sub(lines_taken));
    join_sections(before.into_iter().chain([middle]).chain(after))
}

fn hunt_report(coverage: &Coverage, gates: Section, detail: Detail) -> String {
    let mut before = vec![outcomes::section(coverage.run, detail)];
    before.extend(hunt::findings(coverage, detail));
    before.push(gates);
    let after = vec![hunt::untried(coverage, detail), caveats::section(coverage, detail), hunt::summary(coverage)];
    one_screen(before, |room| hunt::observations(coverage, detail, room), after)
}

fn mutation_report(coverage: &Coverage, mutation: &Mutation, gates: Section, detail: Detail) -> String {
    let outcomes = if coverage.run.tests.is_empty() { Vec::new() } else { outcomes::section(coverage.run, detail) };
    let mut after = mutants::after_survivors(coverage, mutation, detail);
    after.push(caveats::section(coverage, detail));
    one_screen(vec![outcomes, gates], |room| mutants::survivors(coverage, detail, room), after)
}

fn coverage_report<'a>(coverage: &'a Coverage, verdicts: &[Verdict<'a>], detail: Detail) -> String {
    let gates = gates::section(coverage, verdicts, detail);
    let before = vec![outcomes::section(coverage.run, detail), transitions::undeclared(coverage, detail), gates];
    let mut notes = explorations::section(coverage.run, detail);
    notes.extend(transitions::seen(coverage, detail));
    notes.extend(threads::section(coverage, detail));
    notes.extend(caveats::section(coverage, detail));
    notes.extend(hints::section(coverage, verdicts, detail));
    let suggestions = suggestions::all(coverage, detail);
    let after = vec![figures::section(coverage, &suggestions, detail), notes];
    one_screen(before, |room| next::section(coverage, &suggestions, detail, room), after)
}

/// The report of `analyze`. `Detail::Full` puts the reports of coverage and mutation first, and implies `tables`.
///
/// The summary is always last, so that it stays on the screen.
pub fn analysis<'a>(analysis: &Analysis<'a>, verdicts: &[Verdict<'a>], detail: Detail, tables: Detail) -> String {
    let coverage = analysis.pool.coverage;
    let start = match detail {
        Detail::Full => {
            let mutation = coverage.run.mutation.iter();
            let others = mutation.flat_map(|mutation| mutants::after_survivors(coverage, mutation, detail));
            let mutants = std::iter::once(mutants::survivors(coverage, detail, usize::MAX)).chain(others);
            report(coverage, verdicts, detail) + "\n" + &join_sections(mutants)
        }
        Detail::Short => {
            let mut section = outcomes::section(coverage.run, detail);
            section.extend(caveats::section(coverage, detail));
            join_sections([section, gates::section(coverage, verdicts, detail)])
        }
    };
    let mut sections = Vec::new();
    if detail == Detail::Full || tables == Detail::Full {
        sections.extend(analysis_tables::sections(analysis));
    }
    sections.extend(analysis_summary::sections(analysis, detail));
    start + "\n" + &join_sections(sections)
}
