//! `--tables`: every figure of an analysis. `docs/analysis.md` says what each means.

use super::layout::{self, Cell, Section};
use crate::analysis::{Analysis, Evaluation};
use crate::console::{BOLD, count};
use crate::report::wording::{self, percent, points};
use crate::statistics::comparison::{Comparison, SHUFFLES, TRIALS};
use crate::statistics::correlation::{self, Correlation};
use itertools::Itertools;

const COMPARISON_HEADER: &[&str] = &["mutants", "tests", "score", "random", "stacked", "gain", "shuffles", "verdict"];
/// The cell for a figure that does not apply.
const ABSENT: &str = "-";

struct Row {
    name: String,
    cells: Vec<String>,
}

pub fn sections(analysis: &Analysis) -> Vec<Section> {
    let adequate_title = format!(
        "Adequate sets: means of {TRIALS} trials, with their middle 95%. \
         `shuffles` counts those of {SHUFFLES} that gain as much"
    );
    let adequate = criterion_rows(analysis, |evaluation| Some(comparison_cells(&evaluation.adequate)));
    let over_dominators = criterion_rows(analysis, |evaluation| Some(comparison_cells(&evaluation.over_dominators)));
    let where_it_applies =
        criterion_rows(analysis, |evaluation| evaluation.where_it_applies.as_ref().map(comparison_cells));
    let coupling = criterion_rows(analysis, |evaluation| Some(vec![format!("{:.3}", evaluation.coupling)]));
    let mut sections = vec![
        table(&adequate_title, COMPARISON_HEADER, adequate),
        table("Over the dominators", COMPARISON_HEADER, over_dominators),
        table("Where the context applies", COMPARISON_HEADER, where_it_applies),
        table("Coupling", &[], coupling),
        table(
            "Coverage, then mutation: the mutants of half the functions are goals, and the others are scored",
            &["adequate score", "then tests", "then score", "random"],
            criterion_rows(analysis, then_mutation_cells),
        ),
        table(
            "Undetected mutants in functions whose statements and branches all ran",
            &["with a context gap", "without"],
            criterion_rows(analysis, survival_cells),
        ),
        table(
            "Why survivors survived, in the functions with a gap of the criterion and in those with none",
            &["gap: never differ", "unchecked", "other", "no gap: never differ", "unchecked", "other"],
            criterion_rows(analysis, cause_cells),
        ),
    ];
    sections.extend(correlation_tables(analysis));
    sections
}

/// A row for each criterion that has cells.
fn criterion_rows(analysis: &Analysis, cells_of: impl Fn(&Evaluation) -> Option<Vec<String>>) -> Vec<Row> {
    let criteria = analysis.criteria.iter();
    criteria
        .filter_map(|(criterion, evaluation)| Some(Row { name: criterion.to_string(), cells: cells_of(evaluation)? }))
        .collect()
}

/// `header` has a name for each column but the first, or is empty. Without rows, the section is empty.
fn table(title: &str, header: &[&str], rows: Vec<Row>) -> Section {
    let mut table = Vec::new();
    if !header.is_empty() && !rows.is_empty() {
        table.push(std::iter::once(&"").chain(header).map(|name| Cell::styled(*name, BOLD)).collect());
    }
    for Row { name, cells } in rows {
        table.push(std::iter::once(name).chain(cells).map(Cell::from).collect());
    }
    layout::section(title, layout::table(&table))
}

fn comparison_cells(comparison: &Comparison) -> Vec<String> {
    let [min_size, max_size] = comparison.size_range;
    let [min_percent, max_percent] = comparison.score_range.map(|score| 100.0 * score);
    vec![
        comparison.mutants.to_string(),
        format!("{:.1} ({min_size}-{max_size})", comparison.size),
        format!("{} ({min_percent:.0}-{max_percent:.0})", percent(comparison.score)),
        percent(comparison.random_score),
        comparison.stacked_score.map_or(ABSENT.to_owned(), percent),
        points(comparison.gain),
        comparison.shuffles_as_good.map_or(ABSENT.to_owned(), |shuffles| shuffles.to_string()),
        wording::evidence(comparison.verdict).to_owned(),
    ]
}

fn then_mutation_cells(evaluation: &Evaluation) -> Option<Vec<String>> {
    let result = evaluation.then_mutation.as_ref()?;
    let size = format!("{:.1}", result.size);
    Some(vec![percent(result.score_before), size, percent(result.score), percent(result.random_score)])
}

fn survival_cells(evaluation: &Evaluation) -> Option<Vec<String>> {
    let survival = evaluation.survival.as_ref()?;
    let groups = [&survival.with_gap, &survival.without_gap];
    Some(groups.iter().map(|group| format!("{} of {}", group.undetected, group.mutants)).collect())
}

fn cause_cells(evaluation: &Evaluation) -> Option<Vec<String>> {
    let groups = [evaluation.survivors.with_gap, evaluation.survivors.without_gap];
    let counts = groups.iter().flat_map(|causes| [causes.never_differs, causes.unchecked, causes.other]);
    Some(counts.map(|number| number.to_string()).collect())
}

/// Three tables with a row for each measure of a suite and a column for each size of suite, and their footnotes.
fn correlation_tables(analysis: &Analysis) -> Vec<Section> {
    let oracles = &analysis.oracles;
    let mut measures = analysis
        .criteria
        .iter()
        .map(|(criterion, evaluation)| (criterion.to_string(), &evaluation.correlation))
        .collect_vec();
    measures.push(("assertions".to_owned(), &oracles.assertions.correlation));
    measures.push(("required".to_owned(), &oracles.required.correlation));
    measures.retain(|(_, correlations)| !correlations.is_empty());
    if measures.is_empty() {
        return Vec::new();
    }

    let all_correlations = measures.iter().flat_map(|(_, correlations)| correlations.iter());
    let sizes = all_correlations.map(|correlation| correlation.size).unique().collect_vec();
    let header = sizes.iter().map(|size| size.map_or("pooled".to_owned(), |size| count(size, "test"))).collect_vec();
    let header = header.iter().map(String::as_str).collect_vec();
    let table_of = |title: &str, cell_of: fn(&Correlation) -> String| {
        let rows = measures.iter().map(|(name, correlations)| {
            let at_sizes = sizes.iter().map(|size| correlations.iter().find(|each| each.size == *size));
            Row { name: name.clone(), cells: at_sizes.map(|found| found.map_or(ABSENT.to_owned(), cell_of)).collect() }
        });
        table(title, &header, rows.collect())
    };
    let footnotes = vec![
        "The pooled figures mostly measure the size of a suite.".to_owned(),
        format!("`assertions` is over the {} that are no doctests.", count(oracles.assertions.tests, "test")),
        "`required` counts the code whose removal a suite notices, against the mutants that remove nothing.".to_owned(),
    ];
    vec![
        table_of("Kendall's τ-b with the score of random suites", |each| tau_cell(each.raw)),
        table_of("Kendall's τ-b with their score over the mutants that they reach", |each| tau_cell(each.normalized)),
        table_of("Point-biserial correlation with the detection of a dominator, and its ceiling", biserial_cell),
        footnotes,
    ]
}

fn tau_cell(tau: Option<f64>) -> String {
    tau.map_or("undefined".to_owned(), |tau| format!("{tau:.2} {}", correlation::strength(tau)))
}

fn biserial_cell(correlation: &Correlation) -> String {
    match &correlation.point_biserial {
        Some(biserial) => format!("{:.2} ({:.2})", biserial.value, biserial.ceiling),
        None => ABSENT.to_owned(),
    }
}
