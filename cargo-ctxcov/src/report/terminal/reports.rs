//! Puts the sections together into the reports of coverage, of mutation and of an analysis.

use super::layout::join_sections;
use super::{
    analysis_summary, analysis_tables, caveats, explorations, figures, hunt, mutants, next, outcomes, threads,
    transitions,
};
use crate::analysis::Analysis;
use crate::criteria::Coverage;
use crate::report::detail::Detail;
use crate::run::Mutation;

/// The height, in lines, of the short report. With a line or two of progress above it, it fills a screen.
const SCREEN_HEIGHT: usize = 37;

/// The report of a run of coverage, of mutation or of `hunt`.
pub fn report(coverage: &Coverage, detail: Detail) -> String {
    match &coverage.run.mutation {
        Some(mutation) if !coverage.run.has_coverage() => mutation_report(coverage, mutation, detail),
        _ if coverage.run.hunt.is_some() => hunt_report(coverage, detail),
        _ => coverage_report(coverage, detail),
    }
}

fn hunt_report(coverage: &Coverage, detail: Detail) -> String {
    let start = [outcomes::section(coverage.run, detail), caveats::section(coverage, detail)];
    join_sections(start.into_iter().chain(hunt::sections(coverage, detail)))
}

fn mutation_report(coverage: &Coverage, mutation: &Mutation, detail: Detail) -> String {
    let mut sections = Vec::new();
    if !coverage.run.tests.is_empty() {
        sections.push(outcomes::section(coverage.run, detail));
    }
    sections.push(caveats::section(coverage, detail));
    sections.extend(mutants::sections(coverage, mutation, detail));
    join_sections(sections)
}

/// "What to test next" gets the lines of the screen that the other sections leave.
fn coverage_report(coverage: &Coverage, detail: Detail) -> String {
    let outcomes = outcomes::section(coverage.run, detail);
    let figures = figures::section(coverage, detail);
    let mut footer = explorations::section(coverage.run, detail);
    footer.extend(transitions::section(coverage, detail));
    footer.extend(threads::section(coverage, detail));
    footer.extend(caveats::section(coverage, detail));
    footer.extend(hunt::invitation(coverage));

    let others = [&outcomes, &figures, &footer].into_iter().filter(|section| !section.is_empty());
    let lines_taken: usize = others.map(|section| section.len() + 1).sum();
    let next = next::section(coverage, detail, SCREEN_HEIGHT.saturating_sub(lines_taken));
    join_sections([outcomes, figures, next, footer])
}

/// The report of `analyze`. `Detail::Full` puts the reports of coverage and mutation first, and implies `tables`.
///
/// The summary is always last, so that it stays on the screen.
pub fn analysis(analysis: &Analysis, detail: Detail, tables: Detail) -> String {
    let coverage = analysis.pool.coverage;
    let start = match detail {
        Detail::Full => {
            let mutation = coverage.run.mutation.iter();
            let mutants = mutation.flat_map(|mutation| mutants::sections(coverage, mutation, detail));
            report(coverage, detail) + "\n" + &join_sections(mutants)
        }
        Detail::Short => {
            let mut section = outcomes::section(coverage.run, detail);
            section.extend(caveats::section(coverage, detail));
            join_sections([section])
        }
    };
    let mut sections = Vec::new();
    if detail == Detail::Full || tables == Detail::Full {
        sections.extend(analysis_tables::sections(analysis));
    }
    sections.extend(analysis_summary::sections(analysis, detail));
    start + "\n" + &join_sections(sections)
}
