//! The undetected mutants and the mutation score.

use super::layout::{self, Cell, Section, WIDTH, escape, name_list, paint};
use super::{context_checks, survivors};
use crate::console::{BOLD, DIM, count};
use crate::criteria::{Coverage, Figure, scores_by_operator};
use crate::report::detail::Detail;
use crate::report::{self, wording};
use crate::run::{Mutant, MutantStatus, MutantVerdict, Mutation, Run};
use itertools::Itertools;
use std::cmp::Reverse;

/// The short report keeps to `max_lines`, but has at least one survivor.
pub fn survivors(coverage: &Coverage, detail: Detail, max_lines: usize) -> Section {
    survivors::section(coverage.run, &report::survivors::by_function(coverage), detail, max_lines)
}

/// The other undetected mutants, and the score.
pub fn after_survivors(coverage: &Coverage, mutation: &Mutation, detail: Detail) -> Vec<Section> {
    let run = coverage.run;
    let mutants = coverage.mutants().collect_vec();
    if mutants.is_empty() {
        let is_narrowed = mutation.is_narrowed || coverage.scope.changes.is_some();
        let message = if is_narrowed { "The diff touches no mutant." } else { "The selected code has no mutants." };
        return vec![vec![message.to_owned()]];
    }
    let with_status = |status| mutants.iter().copied().filter(|mutant| mutant.verdict.status == status).collect_vec();
    let mut sections = vec![uncovered(run, &with_status(MutantStatus::Uncovered), detail)];
    sections
        .extend(report::context_checks::grids(coverage).iter().map(|grid| context_checks::section(run, grid, detail)));
    if detail == Detail::Full {
        sections.push(survivors::equivalent_section(run, &report::survivors::equivalent(coverage)));
        sections.push(by_operator(&mutants));
    }
    sections.push(score(mutation, &mutants));
    sections
}

/// What `explain NAME` shows of the mutants in the functions of that name. Empty if there is nothing to show.
pub fn explain_mutants_in(coverage: &Coverage, name: &str) -> String {
    let run = coverage.run;
    let is_named =
        |function: &str| function.split("::").contains(&name) || function.ends_with(name) && name.contains("::");
    let mut functions = report::survivors::by_function(coverage);
    functions.retain(|function| is_named(function.name));
    let mut equivalent = report::survivors::equivalent(coverage);
    equivalent.retain(|mutant| is_named(&mutant.function));
    let mut sections = vec![
        survivors::section(run, &functions, Detail::Full, usize::MAX),
        survivors::equivalent_section(run, &equivalent),
    ];
    for mut grid in report::context_checks::grids(coverage) {
        grid.rows.retain(|row| is_named(row.function));
        sections.extend((!grid.rows.is_empty()).then(|| context_checks::section(run, &grid, Detail::Full)));
    }
    layout::join_sections(sections)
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
    lines.extend(skip_reasons(mutants.iter().map(|mutant| &mutant.verdict)));
    lines.extend(wording::need_counts(mutants));
    lines.extend(wording::verification_counts(mutants));
    lines.extend(wording::context_score_line(mutation, mutants).map(|line| paint(&line, BOLD)));
    lines.extend(skip_reasons(mutants.iter().flat_map(|mutant| &mutant.by_context).map(|each| &each.verdict)));

    let seconds = mutation.seconds;
    let mut times = format!(
        "{:.1} s building, {:.1} s finding the mutants that do not compile, {:.1} s running",
        seconds.building, seconds.removing_unviable, seconds.running
    );
    if mutation.reused > 0 {
        times += &format!("; {} reused", count(mutation.reused, "verdict"));
    }
    lines.push(paint(&times, DIM));
    lines
}

fn skip_reasons<'a>(verdicts: impl Iterator<Item = &'a MutantVerdict>) -> impl Iterator<Item = String> {
    let skipped = verdicts.filter(|verdict| verdict.status == MutantStatus::Skipped);
    let counts = skipped.filter_map(|verdict| verdict.reason.as_ref()).counts();
    counts.into_iter().sorted().map(|(reason, number)| paint(&format!("  {number} skipped: {reason}"), DIM))
}

pub(super) fn one_line(run: &Run, mutant: &Mutant) -> String {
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
    lines.extend(survivors::details(run, mutant, Detail::Full));
    if let Some(lead) = mutant.explanation.as_ref().and_then(|explanation| explanation.subsumed_by.as_ref()) {
        lines.push(paint(&format!("the test that kills {lead} kills this one too"), DIM));
    }
    for each in &mutant.by_context {
        let killers = each.verdict.killed_by.iter().map(|test| format!(" by {}", run.tests[*test as usize].name));
        let reason = each.verdict.reason.iter().map(|reason| format!(": {reason}"));
        let status = wording::status(each.verdict.status);
        lines.push(escape(&format!("{}: {status}{}", wording::in_one_context(each), killers.chain(reason).join(""))));
    }
    lines.join("\n") + "\n\n"
}
