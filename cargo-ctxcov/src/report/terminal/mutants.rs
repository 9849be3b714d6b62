//! The undetected mutants and the mutation score.

use super::layout::{self, Cell, Section, WIDTH, escape, name_list, paint, truncate};
use crate::console::{BAD, BOLD, CAUTION, DIM, GOOD, count};
use crate::criteria::{Coverage, Figure, scores_by_operator};
use crate::report::detail::Detail;
use crate::report::{patch, wording};
use crate::run::{Mutant, MutantStatus, Mutation, Run};
use anstyle::Style;
use itertools::Itertools;
use std::cmp::Reverse;

const MAX_SURVIVORS: usize = 20;
/// The short report shows at most this many lines of each side of a diff.
const MAX_DIFF_LINES: usize = 4;
/// The room for code after the indent and the `+` or `-`.
const DIFF_WIDTH: usize = WIDTH - 6;
/// The room for names after a label such as "reached by".
const NAMES_WIDTH: usize = WIDTH - 24;

pub fn sections(coverage: &Coverage, mutation: &Mutation, detail: Detail) -> Vec<Section> {
    let run = coverage.run;
    let mutants = coverage.mutants().collect_vec();
    if mutants.is_empty() {
        let is_narrowed = mutation.is_narrowed || coverage.scope.changes.is_some();
        let message = if is_narrowed { "The diff touches no mutant." } else { "The selected code has no mutants." };
        return vec![vec![message.to_owned()]];
    }
    let with_status = |status| mutants.iter().copied().filter(|mutant| mutant.verdict.status == status).collect_vec();
    vec![
        survivors(run, with_status(MutantStatus::Survived), detail),
        uncovered(run, &with_status(MutantStatus::Uncovered), detail),
        by_operator(&mutants),
        score(mutation, &mutants),
    ]
}

/// Survivors with a context gap come first, since the gap says which test to write.
fn survivors(run: &Run, mut survivors: Vec<&Mutant>, detail: Detail) -> Section {
    if survivors.is_empty() {
        return Vec::new();
    }
    survivors.sort_by_key(|mutant| mutant.context_gaps.is_empty());
    let max_shown = detail.limit(MAX_SURVIVORS);
    let mut lines = vec![paint("Survivors", BOLD)];
    for mutant in survivors.iter().take(max_shown) {
        let location = escape(&run.location(mutant.place));
        lines.push(format!("  {location}  {}  {}", paint(&mutant.function, BOLD), paint(&mutant.id, DIM)));
        let excerpt = patch::excerpt(run, mutant);
        let mut body = diff_lines(excerpt.before, '-', BAD, detail);
        body.extend(diff_lines(excerpt.after, '+', GOOD, detail));
        body.extend(verdict_details(run, mutant, detail));
        lines.extend(body.iter().map(|line| format!("    {line}")));
    }
    if survivors.len() > max_shown {
        let left_out = count(survivors.len() - max_shown, "more survivor");
        lines.push(paint(&format!("  {left_out}; --all-gaps shows them."), DIM));
    }
    lines
}

/// One side of a mutant's diff.
fn diff_lines(mut code: Vec<String>, sign: char, style: Style, detail: Detail) -> Vec<String> {
    if code.len() > detail.limit(MAX_DIFF_LINES) {
        let left_out = code.split_off(MAX_DIFF_LINES - 1);
        code.push(format!("… and {}", count(left_out.len(), "more line")));
    }
    code.iter().map(|line| paint(&format!("{sign} {}", truncate(line.trim_end(), DIFF_WIDTH)), style)).collect()
}

/// The tests that killed or reached a mutant, the notes on its verdict, and its context gaps.
fn verdict_details(run: &Run, mutant: &Mutant, detail: Detail) -> Vec<String> {
    let verdict = &mutant.verdict;
    let width = detail.limit(NAMES_WIDTH);
    let mut lines = Vec::new();
    for (label, tests) in [("killed by", &verdict.killed_by), ("reached by", &verdict.reached_by)] {
        if !tests.is_empty() {
            let names = tests.iter().map(|test| &run.tests[*test as usize].name).collect_vec();
            lines.push(paint(&format!("{label} {}", name_list(&names, width)), DIM));
        }
    }
    if let Some(reason) = &verdict.reason {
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

/// The short report only counts the uncovered mutants of each function.
fn uncovered(run: &Run, uncovered: &[&Mutant], detail: Detail) -> Section {
    if uncovered.is_empty() {
        return Vec::new();
    }
    let lines = match detail {
        Detail::Full => uncovered.iter().map(|mutant| one_line(run, mutant)).collect(),
        Detail::Short => {
            let by_function =
                uncovered.chunk_by(|one, other| one.place.file == other.place.file && one.function == other.function);
            let most_first = by_function.sorted_by_key(|mutants| Reverse(mutants.len()));
            let counts = most_first.map(|mutants| format!("{} ({})", mutants[0].function, mutants.len()));
            vec![escape(&name_list(&counts.collect_vec(), WIDTH - 2))]
        }
    };
    layout::section("Reached by no test", lines)
}

fn by_operator(mutants: &[&Mutant]) -> Section {
    let rows = scores_by_operator(mutants).into_iter().map(|(operator, score)| {
        let undetected = Figure { covered: score.total - score.covered, ..score };
        vec![
            Cell::from(operator),
            format!("{:>4} of {:>4}", undetected.covered, undetected.total).into(),
            format!("{:>6}", undetected.percent()).into(),
        ]
    });
    layout::section("Undetected, by operator", layout::table(&rows.collect_vec()))
}

fn score(mutation: &Mutation, mutants: &[&Mutant]) -> Section {
    let mut lines = vec![paint(&wording::score(mutation, mutants), BOLD), wording::status_counts(mutants)];
    let skipped = mutants.iter().filter(|mutant| mutant.verdict.status == MutantStatus::Skipped);
    let skip_reasons = skipped.filter_map(|mutant| mutant.verdict.reason.as_ref()).counts();
    for (reason, number) in skip_reasons.into_iter().sorted() {
        lines.push(paint(&format!("  {number} skipped: {reason}"), DIM));
    }
    lines.extend(wording::verification_counts(mutants));

    let seconds = mutation.seconds;
    let mut times = format!(
        "{:.1} s building, {:.1} s weeding, {:.1} s running",
        seconds.building, seconds.removing_unviable, seconds.running
    );
    if mutation.reused > 0 {
        times += &format!("; {} reused", count(mutation.reused, "verdict"));
    }
    lines.push(paint(&times, DIM));
    lines
}

fn one_line(run: &Run, mutant: &Mutant) -> String {
    let location = escape(&run.location(mutant.place));
    format!("{location}:{}  {}  {}", mutant.place.column, escape(&mutant.describe()), paint(&mutant.id, DIM))
}

/// The output of `mutate --list`. `is_tried` tells, from a mutant's index, whether a run would try it.
pub fn list(run: &Run, is_tried: impl Fn(usize) -> bool) -> String {
    let tried = run.mutants().iter().enumerate().filter(|(index, _)| is_tried(*index));
    tried.map(|(_, mutant)| one_line(run, mutant) + "\n").collect()
}

/// What `explain ID` prints before the patch. `git apply` ignores such leading text.
pub fn explain_mutant(run: &Run, mutant: &Mutant) -> String {
    let status = wording::status(mutant.verdict.status);
    let heading = format!("{}: {} ({status})", run.location(mutant.place), mutant.describe());
    let mut lines = vec![paint(&heading, BOLD)];
    lines.extend(verdict_details(run, mutant, Detail::Full));
    lines.join("\n") + "\n\n"
}
