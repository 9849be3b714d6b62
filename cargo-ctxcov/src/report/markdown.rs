//! `--markdown`: a summary for a job or a pull request.

use super::findings::Finding;
use crate::console::count;
use crate::criteria::Coverage;
use crate::gates::Verdict;
use crate::run::{Kind, Outcome};
use itertools::Itertools;

/// A comment on a pull request takes 65,536 characters, which is less than a job's summary does.
const MOST_BYTES: usize = 60_000;
const MOST_ROWS: usize = 100;
const LONGEST_CELL: usize = 400;

pub fn write(coverage: &Coverage, findings: &[Finding], verdicts: &[Verdict]) -> String {
    let run = coverage.run;
    let passed = run.tests.iter().filter(|test| test.outcome == Outcome::Passed).count();
    let failed = run.tests.iter().filter(|test| test.outcome.is_failure()).collect_vec();
    let scope = if coverage.scope.changes.is_some() { " of the changed code" } else { "" };
    let (title, noun) = match run.kind() {
        Kind::Coverage => ("Context coverage", "Gap"),
        Kind::Mutation => ("Mutation testing", "Survivor"),
        Kind::Analysis => ("Context coverage and mutation", "Finding"),
    };
    let mut page = format!("## {title}{scope}\n\n{} passed, {} failed.\n", count(passed, "test"), failed.len());
    if run.interrupted {
        page += "\n**The run was interrupted, so these figures are too low.**\n";
    }
    if let Some(mutation) = &run.mutation {
        let mutants = coverage.mutants().collect_vec();
        page +=
            &format!("\n**{}.** {}\n", super::wording::score(mutation, &mutants), super::wording::statuses(&mutants));
    } else if coverage.goals.is_empty() && coverage.scope.changes.is_some() {
        page += "\nThe diff touches no goal.\n";
    }
    let gates = verdicts
        .iter()
        .sorted_by_key(|verdict| verdict.passed)
        .map(|verdict| [if verdict.passed { "passed" } else { "**missed**" }.to_owned(), text(&verdict.message)]);
    table(&mut page, "", ["Gate", "Figure"], gates.collect());
    let figures = coverage.figures().into_iter().map(|(criterion, figure)| {
        let [covered, share] = super::wording::figure(criterion, figure);
        [format!("`{criterion}`"), covered, share]
    });
    table(&mut page, "", ["Criterion", "Covered", "Share"], figures.collect());
    table(
        &mut page,
        "Failed tests",
        ["Test", "In"],
        failed.iter().map(|test| [escaped(&test.name), escaped(&test.suite)]).collect(),
    );

    let row = |finding: &Finding| {
        [
            text(&finding.message),
            escaped(
                &std::iter::once(finding.place).chain(finding.other_place).map(|place| run.location(place)).join(", "),
            ),
        ]
    };
    let (failing, others): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| finding.fails_gate);
    table(&mut page, &format!("{noun}s that fail a gate"), [noun, "Where"], failing.into_iter().map(row).collect());
    table(&mut page, "What to test next", [noun, "Where"], others.into_iter().map(row).collect());
    let notes =
        coverage.notes(false).map(|note| [text(&note.reason), escaped(&format!("{}:{}", note.file, note.line))]);
    table(&mut page, "Not measured", ["Reason", "Where"], notes.collect());
    page
}

/// Adds as many rows as there is room for, and counts the rest.
fn table<const N: usize>(page: &mut String, title: &str, header: [&str; N], rows: Vec<[String; N]>) {
    if rows.is_empty() {
        return;
    }
    if !title.is_empty() {
        *page += &format!("\n### {title}\n");
    }
    *page += &format!("\n| {} |\n|{}\n", header.join(" | "), "---|".repeat(N));
    let mut shown = 0;
    for line in rows.iter().take(MOST_ROWS).map(|row| format!("| {} |\n", row.join(" | "))) {
        if page.len() + line.len() > MOST_BYTES {
            break;
        }
        *page += &line;
        shown += 1;
    }
    if shown < rows.len() {
        *page += &format!("\n{} more are left out; `--json` lists all.\n", rows.len() - shown);
    }
}

/// A sentence of ours, in which backticks enclose names.
fn text(sentence: &str) -> String {
    // A name that holds a backtick itself leaves them unpaired.
    if sentence.matches('`').count() % 2 == 1 || sentence.len() > LONGEST_CELL {
        return escaped(sentence);
    }
    let parts = sentence.split('`').enumerate();
    parts
        .map(|(index, part)| if index % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) })
        .collect()
}

/// Character references mean nothing to Markdown, to a table or to HTML.
fn escaped(text: &str) -> String {
    let one = |character: char| match character {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '@' | '#' | '$' | '!' => {
            format!("&#{};", u32::from(character))
        }
        _ if character.is_control() => " ".to_owned(),
        _ => character.to_string(),
    };
    let ellipsis = text.chars().nth(LONGEST_CELL).map(|_| "…".to_owned());
    text.chars().take(LONGEST_CELL).map(one).chain(ellipsis).collect()
}
