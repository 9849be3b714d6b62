//! What `analyze` found, in one screen of plain words.

use super::layout::{self, Cell, Section, WIDTH, escape, left_out_line, name_list, paint, section, truncate};
use crate::analysis::{Analysis, Causes};
use crate::console::{BOLD, CAUTION, DIM, GOOD, count};
use crate::report::detail::Detail;
use crate::report::wording;
use crate::statistics::comparison::Evidence;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The limit for each list in the short report.
const MAX_LISTED: usize = 3;
/// With more criteria than this, the context criteria that do not help share lines.
const MAX_CRITERION_ROWS: usize = 12;
const CRITERIA_PER_SHARED_LINE: usize = 4;
/// The room for a survivor's place and description, beside its id.
const SURVIVOR_WIDTH: usize = WIDTH - 22;
/// The room for the names of code that can be removed unnoticed.
const PSEUDO_TESTED_WIDTH: usize = 66;
/// A file is listed if its statement coverage is at least this far above its mutation score.
const MIN_ORACLE_GAP: f64 = 0.1;

pub fn sections(analysis: &Analysis, detail: Detail) -> Vec<Section> {
    if analysis.criteria.is_empty() {
        let message = "No test killed a mutant, so there is nothing to relate coverage to.";
        return vec![score(analysis), vec![message.to_owned()]];
    }
    vec![
        score(analysis),
        evidence_by_criterion(analysis),
        suggested_gate(analysis),
        inputs_or_assertions(analysis, detail),
        survivors_in_gaps(analysis, detail),
        missing_assertions(analysis, detail),
    ]
}

fn score(analysis: &Analysis) -> Section {
    let coverage = analysis.pool.coverage;
    let mutants = coverage.mutants().collect_vec();
    let mut lines = Vec::new();
    if let Some(mutation) = &coverage.run.mutation {
        lines.push(paint(&wording::score(mutation, &mutants), BOLD));
    }
    if !mutants.is_empty() {
        lines.push(wording::status_counts(&mutants));
    }
    let mutation = coverage.run.mutation.as_ref();
    lines.extend(mutation.and_then(|mutation| wording::context_score_line(mutation, &mutants)));
    lines
}

fn evidence_by_criterion(analysis: &Analysis) -> Section {
    let is_crowded = analysis.criteria.len() > MAX_CRITERION_ROWS;
    let mut rows = Vec::new();
    let mut names_by_evidence = BTreeMap::<_, Vec<_>>::new();
    for (criterion, evaluation) in &analysis.criteria {
        let evidence = evaluation.best().verdict;
        if is_crowded && criterion.refines().is_some() && !evaluation.helps() {
            names_by_evidence.entry(evidence).or_default().push(criterion.to_string());
        } else {
            rows.push(vec![
                criterion.to_string().into(),
                Cell::styled(wording::evidence(evidence), if evidence == Evidence::Helps { GOOD } else { CAUTION }),
                wording::gain(analysis, *criterion).into(),
            ]);
        }
    }
    let mut lines = layout::table(&rows);
    for (evidence, names) in names_by_evidence {
        let label = paint(&format!("{}:", wording::evidence(evidence)), CAUTION);
        lines.extend(names.chunks(CRITERIA_PER_SHARED_LINE).map(|names| format!("{label} {}", names.join(", "))));
    }
    let basis = wording::basis(analysis);
    section(&format!("Do tests that are picked to cover a criterion kill more than as many others? ({basis})"), lines)
}

fn suggested_gate(analysis: &Analysis) -> Section {
    let settings = analysis.suggested_settings();
    if settings.is_empty() {
        return vec!["The evidence supports no gate on coverage.".to_owned()];
    }
    section("The gate that the evidence supports, at today's figures, for ctxcov.toml", settings)
}

/// The short report has the criteria whose gaps hold the most survivors that need another input.
fn inputs_or_assertions(analysis: &Analysis, detail: Detail) -> Section {
    let Some(advice) = wording::what_to_improve(analysis) else { return Vec::new() };
    let causes = analysis.criteria.iter().map(|(criterion, evaluation)| (criterion, &evaluation.survivors));
    let most_first = causes.sorted_by_key(|(_, survivors)| Reverse(survivors.with_gap.never_differs));
    let rows = most_first.take(detail.limit(MAX_LISTED)).map(|(criterion, survivors)| {
        let describe = |place: &str, causes: Causes| {
            Cell::from(format!("{place}: {} never differ, {} unchecked", causes.never_differs, causes.unchecked))
        };
        let with_gap = describe("in functions with a gap", survivors.with_gap);
        vec![criterion.to_string().into(), with_gap, describe("with none", survivors.without_gap)]
    });
    section(&advice, layout::table(&rows.collect_vec()))
}

fn survivors_in_gaps(analysis: &Analysis, detail: Detail) -> Section {
    let run = analysis.pool.coverage.run;
    let max_shown = detail.limit(MAX_LISTED);
    let mut lines = Vec::new();
    for (mutant, gap) in analysis.survivors_in_gaps.iter().take(max_shown) {
        let survivor = truncate(&format!("{}  {}", run.location(mutant.place), mutant.describe()), SURVIVOR_WIDTH);
        lines.push(format!("{}  {}", escape(&survivor), paint(&mutant.id, DIM)));
        lines.push(paint(
            &format!("  {}: {}", run.location(run[gap.site].place), wording::gap(analysis.pool.coverage, gap)),
            CAUTION,
        ));
    }
    lines.extend(left_out_line(analysis.survivors_in_gaps.len(), max_shown));
    section("Survivors in a context gap: close the gap first", lines)
}

/// The code that tests run without checking what it does.
fn missing_assertions(analysis: &Analysis, detail: Detail) -> Section {
    let run = analysis.pool.coverage.run;
    let oracles = &analysis.oracles;
    let max_shown = detail.limit(MAX_LISTED);
    let large_gaps = oracles.files.iter().filter(|gap| gap.size() >= MIN_ORACLE_GAP).collect_vec();
    let rows = large_gaps.iter().take(max_shown).map(|gap| {
        let detected = format!("{} of {}", gap.mutants.covered, count(gap.mutants.total, "mutant"));
        let sentence = format!("{} of its statements run, but tests detect {detected}", gap.statements.percent());
        vec![Cell::from(&run[gap.file].path), sentence.into(), Cell::styled(wording::points(-gap.size()), DIM)]
    });
    let mut lines = layout::table(&rows.collect_vec());
    lines.extend(left_out_line(large_gaps.len(), max_shown));

    let functions = oracles.functions.pseudo_tested.iter().map(|mutant| mutant.function.clone()).collect_vec();
    let statements = oracles.statements.pseudo_tested.iter().map(|mutant| run.location(mutant.place)).collect_vec();
    for (noun, names) in [("function", functions), ("statement", statements)] {
        if !names.is_empty() {
            let list = name_list(&names, detail.limit(PSEUDO_TESTED_WIDTH));
            lines.push(escape(&format!("{} can be removed, and no test fails: {list}", count(names.len(), noun))));
        }
    }
    section("Code that needs assertions, and not more tests", lines)
}
