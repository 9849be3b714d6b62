//! `--tables`: every figure of an analysis.

use super::layout::{self, Cell, section};
use crate::analysis::{Analysis, Worth};
use crate::console::{BOLD, count};
use crate::report::wording::{self, percent, points};
use crate::statistics::comparison::{Comparison, SHUFFLES, TRIALS};
use crate::statistics::correlation::{self, Correlation};
use itertools::Itertools;

pub fn sections(analysis: &Analysis) -> Vec<Vec<String>> {
    let of_criteria = |title: &str, header: &[&str], row: &dyn Fn(&Worth) -> Option<Vec<String>>| {
        let rows = analysis.criteria.iter().filter_map(|(criterion, worth)| Some((criterion.to_string(), row(worth)?)));
        table(title, header, rows)
    };
    let compared = ["mutants", "tests", "score", "random", "stacked", "gain", "shuffles", "verdict"];
    let adequate = format!(
        "Adequate sets: means of {TRIALS} trials, with their middle 95%. `shuffles` counts those of {SHUFFLES} that gain as much"
    );
    let then_mutation = |worth: &Worth| {
        let found = worth.then_mutation.as_ref()?;
        Some(vec![
            percent(found.score_before),
            format!("{:.1}", found.size),
            percent(found.score),
            percent(found.random_score),
        ])
    };
    let survival = |worth: &Worth| {
        let sides = worth.survival.as_ref().map(|survival| [&survival.with_gap, &survival.without_gap])?;
        Some(sides.map(|side| format!("{} of {}", side.undetected, side.mutants)).to_vec())
    };
    let mut sections = vec![
        of_criteria(&adequate, &compared, &|worth| Some(comparison(&worth.adequate))),
        of_criteria("Over the dominators", &compared, &|worth| Some(comparison(&worth.over_dominators))),
        of_criteria("Where the context applies", &compared, &|worth| worth.where_it_applies.as_ref().map(comparison)),
        of_criteria("Coupling", &[""], &|worth| Some(vec![format!("{:.3}", worth.coupling)])),
        of_criteria(
            "Coverage, then mutation: the mutants of half the functions are goals, and the others are scored",
            &["adequate score", "then tests", "then score", "random"],
            &then_mutation,
        ),
        of_criteria(
            "Undetected mutants in functions whose statements and branches all ran",
            &["with a context gap", "without"],
            &survival,
        ),
    ];
    sections.extend(correlations(analysis));
    sections
}

fn table(title: &str, header: &[&str], rows: impl Iterator<Item = (String, Vec<String>)>) -> Vec<String> {
    let header = std::iter::once(&"").chain(header).map(|name| Cell((*name).to_owned(), BOLD)).collect_vec();
    let rows = rows.map(|(name, cells)| std::iter::once(name).chain(cells).map(Cell::from).collect_vec()).collect_vec();
    let header = rows.first().map(|_| header).filter(|header| header.iter().any(|cell| !cell.0.is_empty()));
    section(title, layout::table(&header.into_iter().chain(rows).collect_vec()))
}

fn comparison(found: &Comparison) -> Vec<String> {
    let ([fewest, most], [lowest, highest]) = (found.size_range, found.score_range.map(|score| 100.0 * score));
    vec![
        found.mutants.to_string(),
        format!("{:.1} ({fewest}-{most})", found.size),
        format!("{} ({lowest:.0}-{highest:.0})", percent(found.score)),
        percent(found.random_score),
        found.stacked_score.map_or("-".to_owned(), percent),
        points(found.gain),
        found.shuffles_as_good.map_or("-".to_owned(), |shuffles| shuffles.to_string()),
        wording::evidence(found.verdict).to_owned(),
    ]
}

fn correlations(analysis: &Analysis) -> Vec<Vec<String>> {
    let (assertions, required) = (&analysis.oracles.assertions, &analysis.oracles.required);
    let criteria = analysis.criteria.iter().map(|(criterion, worth)| (criterion.to_string(), &worth.correlation));
    let others = [("assertions".to_owned(), &assertions.correlation), ("required".to_owned(), &required.correlation)];
    let all = criteria.chain(others).filter(|(_, by_size)| !by_size.is_empty()).collect_vec();
    let sizes = all.iter().flat_map(|(_, by_size)| by_size.iter().map(|each| each.size)).unique().collect_vec();
    let header = sizes.iter().map(|size| size.map_or("pooled".to_owned(), |size| count(size, "test"))).collect_vec();
    let by_size = |title: &str, cell: &dyn Fn(&Correlation) -> String| {
        let rows = all.iter().map(|(name, by_size)| {
            let at = |size: &Option<usize>| by_size.iter().find(|each| each.size == *size).map_or("-".to_owned(), cell);
            (name.clone(), sizes.iter().map(at).collect())
        });
        table(title, &header.iter().map(String::as_str).collect_vec(), rows)
    };
    let tau =
        |tau: Option<f64>| tau.map_or("undefined".to_owned(), |tau| format!("{tau:.2} {}", correlation::strength(tau)));
    let biserial = |each: &Correlation| {
        each.point_biserial
            .as_ref()
            .map_or("-".to_owned(), |found| format!("{:.2} ({:.2})", found.value, found.ceiling))
    };
    let remarks = all.first().into_iter().flat_map(|_| {
        [
            "The pooled figures mostly measure the size of a suite.".to_owned(),
            format!("`assertions` is over the {} that are no doctests.", count(assertions.tests, "test")),
            "`required` counts the code whose removal a suite notices, against the mutants that remove nothing."
                .to_owned(),
        ]
    });
    vec![
        by_size("Kendall's τ-b with the score of random suites", &|each| tau(each.raw)),
        by_size("Kendall's τ-b with their score over the mutants that they reach", &|each| tau(each.normalized)),
        by_size("Point-biserial correlation with the detection of a dominator, and its ceiling", &biserial),
        remarks.collect(),
    ]
}
