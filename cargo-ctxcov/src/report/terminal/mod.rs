//! The report on the terminal: the figures, then what to test next.

mod answer;
mod explain;
mod explorations;
mod grid;
mod layout;
mod mutants;
mod next;
mod outcomes;
mod suspects;
mod tables;

pub use explain::explain;
pub use mutants::{explain_mutant, list};
pub use outcomes::failures;
pub use suspects::suspects;

use super::findings;
use crate::analysis::Analysis;
use crate::console::{BAD, BOLD, CAUTION, DIM, GOOD, count};
use crate::criteria::{Coverage, Criterion, Figure, Plain};
use crate::gates::Verdict;
use crate::run::{ContextKind, TEST_ROLE};
use itertools::Itertools;
use layout::{Cell, WIDTH, clipped, harmless, listed, painted};

/// The short report fits on one screen of this height, with a line or two of progress above it.
const HEIGHT: usize = 37;
/// Of each of the lists at the end of the short report.
const MOST_LISTED: usize = 3;
const BAR_WIDTH: usize = 20;

/// With `everything`, nothing is cut short.
pub fn report(coverage: &Coverage, everything: bool) -> String {
    if let Some(mutation) = coverage.run.mutation.as_ref().filter(|_| !coverage.run.has_coverage()) {
        let tests = coverage.run.tests.first().map(|_| outcomes::summary(coverage.run, everything));
        return joined(
            tests
                .into_iter()
                .chain([caveats(coverage, everything)])
                .chain(mutants::sections(coverage, mutation, everything)),
        );
    }
    let top = [outcomes::summary(coverage.run, everything), figures(coverage, everything)];
    let end =
        [explorations::section(coverage.run, everything), threads(coverage, everything), caveats(coverage, everything)]
            .concat();
    let taken: usize =
        top.iter().chain([&end]).filter(|section| !section.is_empty()).map(|section| section.len() + 1).sum();
    let next = next::section(coverage, (!everything).then(|| HEIGHT.saturating_sub(taken)));
    joined(top.into_iter().chain([next, end]))
}

/// With `everything` the reports of coverage and of mutation come first. The answer is always last.
pub fn analysis(analysis: &Analysis, everything: bool, with_tables: bool) -> String {
    let coverage = analysis.pool.coverage;
    let start = if everything {
        let survivors = coverage.run.mutation.iter().flat_map(|mutation| mutants::sections(coverage, mutation, true));
        report(coverage, true) + "\n" + &joined(survivors)
    } else {
        joined(std::iter::once([outcomes::summary(coverage.run, false), caveats(coverage, false)].concat()))
    };
    let tables = if everything || with_tables { tables::sections(analysis) } else { Vec::new() };
    start + "\n" + &joined(tables.into_iter().chain(answer::sections(analysis, everything)))
}

fn joined(sections: impl Iterator<Item = Vec<String>>) -> String {
    sections.filter(|section| !section.is_empty()).map(|section| section.join("\n") + "\n").join("\n")
}

fn figures(coverage: &Coverage, everything: bool) -> Vec<String> {
    let figures = coverage.figures();
    if figures.is_empty() && coverage.scope.changes.is_some() {
        return vec!["The diff touches no goal.".to_owned()];
    }
    let digits = figures.values().map(|figure| figure.total.to_string().len()).max().unwrap_or(0);
    let row = |criterion: Criterion, figure: Figure| {
        if criterion.is_count() {
            return vec![criterion.to_string().into(), count(figure.covered, "pair").into()];
        }
        let filled = figure.covered * BAR_WIDTH / figure.total;
        vec![
            criterion.to_string().into(),
            format!("{:>digits$} / {:>digits$}", figure.covered, figure.total).into(),
            Cell(format!("{:>6}", figure.percent()), if figure.is_full() { GOOD } else { BOLD }),
            Cell("█".repeat(filled) + &"░".repeat(BAR_WIDTH - filled), if figure.is_full() { GOOD } else { DIM }),
        ]
    };
    let mut rows = Vec::new();
    for kind in std::iter::once(None).chain(ContextKind::ALL.map(Some)).chain(ContextKind::FLOWS.map(Some)) {
        let present = figures
            .iter()
            .filter(|(criterion, _)| criterion.context_kind() == kind)
            .map(|(criterion, figure)| (*criterion, *figure))
            .collect_vec();
        let has_functions = kind.is_some_and(|kind| figures.contains_key(&Criterion::Context(kind, Plain::Function)));
        let leads = |(criterion, _): &(Criterion, Figure)| match criterion {
            Criterion::Plain(_)
            | Criterion::Context(_, Plain::Function)
            | Criterion::Expression
            | Criterion::Flow(_) => true,
            Criterion::Context(kind, Plain::Branch) => *kind != ContextKind::State,
            Criterion::Context(_, Plain::Statement) => !has_functions,
            _ => false,
        };
        rows.extend(
            present.iter().filter(|each| everything || leads(each)).map(|(criterion, figure)| row(*criterion, *figure)),
        );
        if let Some((kind, advice)) = coverage.absent_kinds().into_iter().find(|(absent, _)| Some(*absent) == kind) {
            rows.push(vec![Cell(kind.name().to_owned(), DIM), Cell(format!("not applicable: {advice}"), DIM)]);
        }
    }
    let scope = coverage.scope.changes.as_ref().map(|_| painted("In the changed code", BOLD));
    scope.into_iter().chain(layout::table(&rows).into_iter().map(|line| format!("  {line}"))).collect()
}

/// Which roles ran what, the test's own aside.
fn threads(coverage: &Coverage, everything: bool) -> Vec<String> {
    let run = coverage.run;
    let entered =
        coverage.goals.iter().filter(|goal| goal.criterion == Criterion::Plain(Plain::Function)).flat_map(|goal| {
            let function = coverage.function_of(goal);
            let roles = coverage
                .reach
                .seen(function)
                .filter(|context| run[*context].kind == ContextKind::Thread && run[*context].name != TEST_ROLE);
            roles.map(move |role| (run[role].name.as_str(), run[function].name.as_str()))
        });
    let roles = entered
        .into_group_map()
        .into_iter()
        .sorted_by_key(|(role, functions)| (std::cmp::Reverse(functions.len()), *role))
        .collect_vec();
    let width = if everything { usize::MAX / 2 } else { WIDTH };
    let lines = roles.iter().map(|(role, functions)| {
        let start = format!("Thread `{role}` ran ");
        harmless(&format!("{start}{}", listed(functions, width.saturating_sub(start.len()))))
    });
    at_most(lines.collect(), everything, "more thread role")
}

fn caveats(coverage: &Coverage, everything: bool) -> Vec<String> {
    let width = if everything { usize::MAX } else { WIDTH };
    let line = |label: &str, style, text: &str| {
        format!("{} {}", painted(label, style), harmless(&clipped(text, width - label.len() - 1)))
    };
    let notes = |partly, label: &'static str, style| {
        coverage
            .notes(partly)
            .map(move |note| line(label, style, &format!("{}:{}: {}", note.file, note.line, note.reason)))
    };
    let warnings =
        coverage.run.warnings.iter().map(|warning| format!("{} {}", painted("Warning:", CAUTION), harmless(warning)));
    let mut lines = at_most(warnings.collect(), everything, "more warning");
    lines.extend(at_most(notes(false, "Not measured:", BAD).collect(), everything, "more unmeasured place"));
    match coverage.notes(true).count() {
        many if many > 1 && !everything => {
            lines.push(painted(&format!("{} only partly measured; --all-gaps lists them.", count(many, "place")), DIM))
        }
        _ => lines.extend(notes(true, "Partly measured:", CAUTION)),
    }
    lines
}

fn at_most(mut lines: Vec<String>, everything: bool, noun: &str) -> Vec<String> {
    if !everything && lines.len() > MOST_LISTED {
        let rest = lines.split_off(MOST_LISTED - 1).len();
        lines.push(painted(&format!("{}; --all-gaps lists them.", count(rest, noun)), DIM));
    }
    lines
}

/// What came of the gates, with the gaps that would close those that were missed.
pub fn gates<'a>(coverage: &'a Coverage, verdicts: &[Verdict<'a>], everything: bool) -> String {
    const MOST_GAPS: usize = 10;
    let mut lines = Vec::from_iter(verdicts.first().map(|_| String::new()));
    for verdict in verdicts {
        let label = if verdict.passed { painted("Gate passed:", GOOD) } else { painted("Gate missed:", BAD) };
        lines.push(format!("{label} {}", harmless(&verdict.message)));
        let (edge, implied) = findings::of_verdict(coverage, verdict);
        let all = edge.len() + implied.len();
        let shown = if everything { all } else { edge.len().min(MOST_GAPS) };
        let listed =
            edge.iter().cloned().chain(implied.iter().map(|goal| findings::of_gap(coverage, goal, true))).take(shown);
        lines.extend(listed.map(|finding| {
            format!("  {}  {}", painted(&coverage.run.location(finding.place), DIM), harmless(&finding.message))
        }));
        let rest = all - shown;
        let how = if shown == edge.len() { " behind those" } else { "" };
        lines.extend((rest > 0).then(|| {
            painted(
                &format!(
                    "  {}{how}; --all-gaps lists them.",
                    count(rest, if verdict.gaps.is_empty() { "more mutant" } else { "more gap" })
                ),
                DIM,
            )
        }));
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}
