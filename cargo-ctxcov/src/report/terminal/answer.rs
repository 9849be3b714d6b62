//! What `analyze` found, in one screen of plain words.

use super::layout::{self, Cell, WIDTH, clipped, harmless, listed, painted, section};
use crate::analysis::Analysis;
use crate::console::{BOLD, CAUTION, DIM, GOOD, count};
use crate::report::wording::{self, points};
use crate::statistics::comparison::Evidence;
use itertools::Itertools;

const MOST_LISTED: usize = 3;
/// A file whose statement coverage is this far above its mutation score is worth naming.
const LARGE_ORACLE_GAP: f64 = 0.1;

pub fn sections(analysis: &Analysis, everything: bool) -> Vec<Vec<String>> {
    let coverage = analysis.pool.coverage;
    let mutants = coverage.mutants().collect_vec();
    let score = coverage.run.mutation.iter().map(|mutation| painted(&wording::score(mutation, &mutants), BOLD));
    let score = score.chain((!mutants.is_empty()).then(|| wording::statuses(&mutants))).collect();
    if analysis.criteria.is_empty() {
        return vec![score, vec!["No test killed a mutant, so there is nothing to relate coverage to.".to_owned()]];
    }
    let gate = match analysis.gate() {
        lines if lines.is_empty() => vec!["The evidence supports no gate on coverage.".to_owned()],
        lines => section("The gate that the evidence supports, at today's figures, for ctxcov.toml", lines),
    };
    let most = if everything { usize::MAX } else { MOST_LISTED };
    vec![score, verdicts(analysis), gate, survivors(analysis, most), oracles(analysis, most)]
}

fn verdicts(analysis: &Analysis) -> Vec<String> {
    // Where there are many criteria, those with nothing to show share a line.
    let is_crowded = analysis.criteria.len() > 12;
    let (single, shared): (Vec<_>, Vec<_>) = analysis
        .criteria
        .iter()
        .partition(|(criterion, worth)| !is_crowded || criterion.refines().is_none() || worth.helps());
    let rows = single.iter().map(|(criterion, worth)| {
        let verdict = worth.best().verdict;
        vec![
            criterion.to_string().into(),
            Cell(wording::evidence(verdict).to_owned(), if verdict == Evidence::Helps { GOOD } else { CAUTION }),
            wording::gain(analysis, **criterion).into(),
        ]
    });
    let by_verdict = shared.iter().into_group_map_by(|(_, worth)| worth.best().verdict);
    let others = by_verdict.iter().sorted_by_key(|(verdict, _)| **verdict).flat_map(|(verdict, criteria)| {
        let names = criteria.iter().map(|(criterion, _)| criterion.to_string()).collect_vec();
        let label = painted(&format!("{}:", wording::evidence(*verdict)), CAUTION);
        names.chunks(4).map(|names| format!("{label} {}", names.join(", "))).collect_vec()
    });
    let question = format!(
        "Do tests that are picked to cover a criterion kill more than as many others? ({})",
        wording::basis(analysis)
    );
    section(&question, layout::table(&rows.collect_vec()).into_iter().chain(others))
}

fn rest(all: usize, most: usize) -> Option<String> {
    (all > most).then(|| painted(&format!("{} more; --all-gaps lists them.", all - most), DIM))
}

fn survivors(analysis: &Analysis, most: usize) -> Vec<String> {
    let (run, all) = (analysis.pool.coverage.run, &analysis.survivors_in_gaps);
    let lines = all.iter().take(most).flat_map(|(mutant, gap)| {
        let place = run.location(mutant.place);
        let gap = format!("{}: {}", run.location(run[gap.site].place), wording::gap(run, gap));
        [
            format!(
                "{}  {}",
                harmless(&clipped(&format!("{place}  {}", mutant.describe()), WIDTH - 22)),
                painted(&mutant.id, DIM)
            ),
            painted(&format!("  {gap}"), CAUTION),
        ]
    });
    section("Survivors in a context gap: close the gap first", lines.chain(rest(all.len(), most)))
}

fn oracles(analysis: &Analysis, most: usize) -> Vec<String> {
    let (run, oracles) = (analysis.pool.coverage.run, &analysis.oracles);
    let large = oracles.files.iter().filter(|gap| gap.size() >= LARGE_ORACLE_GAP).collect_vec();
    let rows = large.iter().take(most).map(|gap| {
        let (ran, detected) = (gap.statements.percent(), gap.mutants);
        let sentence = format!(
            "{ran} of its statements run, but tests detect {} of {}",
            detected.covered,
            count(detected.total, "mutant")
        );
        vec![Cell::from(&run[gap.file].path), sentence.into(), Cell(points(-gap.size()), DIM)]
    });
    let width = most.saturating_mul(22).min(usize::MAX / 2);
    let functions = oracles.functions.pseudo_tested.iter().map(|mutant| mutant.function.clone()).collect_vec();
    let statements = oracles.statements.pseudo_tested.iter().map(|mutant| run.location(mutant.place)).collect_vec();
    let pseudo_tested = [("function", functions), ("statement", statements)].into_iter().filter_map(|(noun, names)| {
        names.first().map(|_| {
            harmless(&format!(
                "{} can be removed, and no test fails: {}",
                count(names.len(), noun),
                listed(&names, width)
            ))
        })
    });
    let lines = layout::table(&rows.collect_vec()).into_iter().chain(rest(large.len(), most)).chain(pseudo_tested);
    section("Code that needs assertions, and not more tests", lines)
}
