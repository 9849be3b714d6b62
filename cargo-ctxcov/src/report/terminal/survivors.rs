//! The survivors, as a list of tests to write, and all that is shown of one mutant.

use super::layout::{self, Section, WIDTH, escape, name_list, paint, truncate};
use crate::console::{BAD, BOLD, CAUTION, DIM, GOOD, count};
use crate::report::detail::Detail;
use crate::report::survivors::{Body, FunctionSurvivors, TestToWrite};
use crate::report::{patch, wording};
use crate::run::{Mutant, Run};
use anstyle::Style;
use itertools::Itertools;

const MAX_TESTS_PER_FUNCTION: usize = 2;
/// The short report shows at most this many lines of each side of a diff.
const MAX_DIFF_LINES: usize = 2;
/// The room for what is said of a mutant, after its indent.
const TEXT_WIDTH: usize = WIDTH - 6;
/// The room for names after a label such as "reached by".
const NAMES_WIDTH: usize = WIDTH - 26;

/// The short report keeps to `max_lines`, but has at least one test.
pub fn section(run: &Run, functions: &[FunctionSurvivors], detail: Detail, max_lines: usize) -> Section {
    let candidates = functions.iter().flat_map(|function| {
        let tests = function.tests.iter().take(detail.limit(MAX_TESTS_PER_FUNCTION));
        tests.enumerate().map(move |(index, test)| ((index == 0).then_some(function), test))
    });
    let entries = candidates.clone().map(|(function, test)| {
        function.map(heading).into_iter().chain(layout::indent(test_lines(run, test, detail))).collect()
    });
    // The title and the closing hint take a line each.
    let shown = layout::fitting(entries, detail.limit(max_lines.saturating_sub(2)));
    let shown_count: usize = candidates.take(shown.len()).map(|(_, test)| 1 + test.subsumed.len()).sum();
    let left_out = functions.iter().flat_map(FunctionSurvivors::survivors).count() - shown_count;

    let mut lines = shown.concat();
    if left_out > 0 {
        let hint = "`cargo ctxcov report --open`, `report --all-gaps`, or `explain FUNCTION`";
        lines.push(paint(&format!("{}: {hint}.", count(left_out, "more survivor")), DIM));
    }
    layout::section("Survivors, as tests to write", lines)
}

fn heading(function: &FunctionSurvivors) -> String {
    let survivors = count(function.survivors().count(), "survivor");
    let summary = match function.body {
        Body::Unchecked => paint(&format!("{survivors}; its whole body can be replaced, and no test notices"), CAUTION),
        Body::PartlyChecked | Body::Checked => paint(&survivors, DIM),
    };
    format!("{}  {summary}", paint(function.name, BOLD))
}

fn test_lines(run: &Run, TestToWrite { lead, subsumed }: &TestToWrite, detail: Detail) -> Vec<String> {
    let need = wording::need(lead).map(|need| format!("  {}", paint(need, CAUTION))).unwrap_or_default();
    let command = format!("cargo ctxcov explain {}", lead.id);
    let title = format!("{}{need}  {}", escape(&run.location(lead.place)), paint(&command, DIM));
    let excerpt = patch::excerpt(run, lead);
    let mut body = diff_lines(excerpt.before, '-', BAD, detail);
    body.extend(diff_lines(excerpt.after, '+', GOOD, detail));
    body.extend(details(run, lead, detail));
    if !subsumed.is_empty() {
        let changes = subsumed.iter().map(|mutant| match detail {
            Detail::Short => mutant.change(),
            Detail::Full => format!("{} ({})", mutant.change(), mutant.id),
        });
        let list = name_list(&changes.collect_vec(), detail.limit(NAMES_WIDTH));
        body.push(paint(&format!("that test also kills: {list}"), DIM));
    }
    std::iter::once(title).chain(layout::indent(body)).collect()
}

/// One side of a mutant's diff.
fn diff_lines(mut code: Vec<String>, sign: char, style: Style, detail: Detail) -> Vec<String> {
    if code.len() > detail.limit(MAX_DIFF_LINES) {
        let left_out = code.split_off(MAX_DIFF_LINES - 1);
        code.push(format!("… and {}", count(left_out.len(), "more line")));
    }
    code.iter().map(|line| paint(&format!("{sign} {}", truncate(line.trim_end(), TEXT_WIDTH - 2)), style)).collect()
}

/// The advice on a mutant, the tests that killed or reached it, the notes on its verdict, and its context gaps.
pub fn details(run: &Run, mutant: &Mutant, detail: Detail) -> Vec<String> {
    let verdict = &mutant.verdict;
    let width = detail.limit(NAMES_WIDTH);
    let advice = wording::advice(run, mutant).join("; ");
    let mut lines = layout::wrap(&advice, detail.limit(TEXT_WIDTH)).iter().map(|line| escape(line)).collect_vec();
    for (label, tests) in [("killed by", &verdict.killed_by), ("reached by", &verdict.reached_by)] {
        if !tests.is_empty() {
            let names = tests.iter().map(|test| &run.tests[*test as usize].name).unique().collect_vec();
            let list = format!("{label} {}", name_list(&names, width));
            lines.extend(layout::wrap(&list, TEXT_WIDTH).iter().map(|line| paint(line, DIM)));
        }
    }
    if let Some(reason) = verdict.reason.as_ref().filter(|_| mutant.equivalence().is_none()) {
        lines.push(paint(reason, DIM));
    }
    if let Some(note) = mutant.verification.as_ref().and_then(|verification| verification.note.as_ref()) {
        lines.push(paint(note, CAUTION));
    }
    if !mutant.context_gaps.is_empty() {
        lines.push(paint(&format!("its function never ran {}", name_list(&mutant.context_gaps, width)), CAUTION));
    }
    lines
}

pub fn equivalent_section(run: &Run, mutants: &[&Mutant]) -> Section {
    let mut lines = Vec::new();
    for mutant in mutants {
        lines.push(super::mutants::one_line(run, mutant));
        lines.extend(layout::indent(wording::advice(run, mutant).iter().map(|reason| escape(reason))));
    }
    layout::section("Equivalent: no test can kill these survivors, and they still count in the score", lines)
}
