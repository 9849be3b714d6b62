//! The mutation score, and the survivors.

use super::layout::{self, Cell, WIDTH, clipped, harmless, listed, painted};
use crate::console::{BAD, BOLD, CAUTION, DIM, GOOD, count};
use crate::criteria::{Coverage, Figure, scores_by_operator};
use crate::report::{patch, wording};
use crate::run::{Mutant, MutantStatus, Mutation, Run};
use itertools::Itertools;

const MOST_SURVIVORS: usize = 20;
const MOST_LINES_OF_A_DIFF: usize = 4;

pub fn sections(coverage: &Coverage, mutation: &Mutation, everything: bool) -> Vec<Vec<String>> {
    let (run, mutants) = (coverage.run, coverage.mutants().collect_vec());
    if mutants.is_empty() {
        let is_narrowed = mutation.is_narrowed || coverage.scope.changes.is_some();
        return vec![vec![
            if is_narrowed { "The diff touches no mutant." } else { "The selected code has no mutants." }.to_owned(),
        ]];
    }
    let with = |status| mutants.iter().copied().filter(|mutant| mutant.verdict.status == status).collect_vec();
    vec![
        survivors(run, with(MutantStatus::Survived), everything),
        uncovered(run, &with(MutantStatus::Uncovered), everything),
        by_operator(&mutants),
        score(mutation, &mutants),
    ]
}

/// Those with a context gap come first, since the gap says which test to write.
fn survivors(run: &Run, mut survivors: Vec<&Mutant>, everything: bool) -> Vec<String> {
    survivors.sort_by_key(|mutant| mutant.context_gaps.is_empty());
    let shown = if everything { survivors.len() } else { survivors.len().min(MOST_SURVIVORS) };
    let mut lines = Vec::from_iter(survivors.first().map(|_| painted("Survivors", BOLD)));
    for mutant in &survivors[..shown] {
        lines.push(format!(
            "  {}  {}  {}",
            harmless(&run.location(mutant.place)),
            painted(&mutant.function, BOLD),
            painted(&mutant.id, DIM)
        ));
        lines.extend(
            diff(run, mutant, everything)
                .into_iter()
                .chain(account(run, mutant, everything))
                .map(|line| format!("    {line}")),
        );
    }
    let rest = survivors.len() - shown;
    lines.extend(
        (rest > 0).then(|| painted(&format!("  {}; --all-gaps shows them.", count(rest, "more survivor")), DIM)),
    );
    lines
}

fn diff(run: &Run, mutant: &Mutant, everything: bool) -> Vec<String> {
    let side = |(all, (sign, style)): (Vec<String>, (char, _))| {
        let shown = if everything || all.len() <= MOST_LINES_OF_A_DIFF { all.len() } else { MOST_LINES_OF_A_DIFF - 1 };
        let rest = (shown < all.len()).then(|| format!("… and {}", count(all.len() - shown, "more line")));
        all.into_iter()
            .take(shown)
            .chain(rest)
            .map(move |line| painted(&format!("{sign} {}", clipped(line.trim_end(), WIDTH - 6)), style))
            .collect_vec()
    };
    patch::excerpt(run, mutant).into_iter().zip([('-', BAD), ('+', GOOD)]).flat_map(side).collect()
}

/// The tests that a mutant met, and what else is known of it.
fn account(run: &Run, mutant: &Mutant, everything: bool) -> Vec<String> {
    let (verdict, width) = (&mutant.verdict, if everything { usize::MAX / 2 } else { WIDTH - 24 });
    let tests = |label, tests: &[u32]| {
        let names = tests.iter().map(|test| &run.tests[*test as usize].name).collect_vec();
        (!names.is_empty()).then(|| painted(&format!("{label} {}", listed(&names, width)), DIM))
    };
    let gaps = (!mutant.context_gaps.is_empty())
        .then(|| painted(&format!("its function never ran {}", listed(&mutant.context_gaps, width)), CAUTION));
    [
        tests("killed by", &verdict.killed_by),
        tests("reached by", &verdict.reached_by),
        verdict.reason.as_ref().map(|reason| painted(reason, DIM)),
        mutant.verification.as_ref().and_then(|verification| Some(painted(verification.note.as_ref()?, CAUTION))),
        gaps,
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn uncovered(run: &Run, uncovered: &[&Mutant], everything: bool) -> Vec<String> {
    let lines = if everything {
        uncovered.iter().map(|mutant| one_line(run, mutant)).collect_vec()
    } else {
        let functions =
            uncovered.chunk_by(|one, other| (one.place.file, &one.function) == (other.place.file, &other.function));
        let described = functions
            .sorted_by_key(|mutants| std::cmp::Reverse(mutants.len()))
            .map(|mutants| format!("{} ({})", mutants[0].function, mutants.len()))
            .collect_vec();
        Vec::from_iter(described.first().map(|_| harmless(&listed(&described, WIDTH - 2))))
    };
    layout::section("Reached by no test", lines)
}

fn by_operator(mutants: &[&Mutant]) -> Vec<String> {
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

fn score(mutation: &Mutation, mutants: &[&Mutant]) -> Vec<String> {
    let mut lines = vec![painted(&wording::score(mutation, mutants), BOLD), wording::statuses(mutants)];
    let skipped = mutants
        .iter()
        .filter(|mutant| mutant.verdict.status == MutantStatus::Skipped)
        .filter_map(|mutant| mutant.verdict.reason.as_ref())
        .counts();
    lines.extend(
        skipped.into_iter().sorted().map(|(reason, number)| painted(&format!("  {number} skipped: {reason}"), DIM)),
    );
    lines.extend(wording::verified(mutants));
    let reused =
        if mutation.reused > 0 { format!("; {} reused", count(mutation.reused, "verdict")) } else { String::new() };
    let seconds = mutation.seconds;
    lines.push(painted(
        &format!(
            "{:.1} s building, {:.1} s weeding, {:.1} s running{reused}",
            seconds.building, seconds.weeding, seconds.running
        ),
        DIM,
    ));
    lines
}

fn one_line(run: &Run, mutant: &Mutant) -> String {
    format!(
        "{}:{}  {}  {}",
        harmless(&run.location(mutant.place)),
        mutant.place.column,
        harmless(&mutant.describe()),
        painted(&mutant.id, DIM)
    )
}

/// `--list`. `is_tried` tells, by its index, whether a run would try a mutant.
pub fn list(run: &Run, is_tried: impl Fn(usize) -> bool) -> String {
    run.mutants()
        .iter()
        .enumerate()
        .filter(|(index, _)| is_tried(*index))
        .map(|(_, mutant)| one_line(run, mutant) + "\n")
        .collect()
}

/// What `explain ID` says before the patch. `git apply` passes over it.
pub fn explain_mutant(run: &Run, mutant: &Mutant) -> String {
    let heading =
        format!("{}: {} ({})", run.location(mutant.place), mutant.describe(), wording::status(mutant.verdict.status));
    let account = account(run, mutant, true).iter().map(|line| format!("{line}\n")).join("");
    format!("{}\n{account}\n", painted(&heading, BOLD))
}
