//! `--markdown`: a summary for a job or a pull request.

use super::alerts::Alert;
use super::context_checks::{self, Check};
use super::machines::Machine;
use super::{mermaid, wording};
use crate::console::count;
use crate::criteria::Coverage;
use crate::gates::Verdict;
use crate::run::{Kind, Outcome, Run};
use itertools::Itertools;
use std::cmp::Reverse;

/// GitHub allows 65,536 characters in a comment on a pull request, and more in a job's summary.
const MAX_PAGE_BYTES: usize = 60_000;
const MAX_ROWS: usize = 100;
const MAX_DIAGRAMS: usize = 5;
/// A finding needs this much, with its values, calls and results.
const MAX_CELL_CHARS: usize = 1200;

pub fn write(coverage: &Coverage, alerts: &[Alert], verdicts: &[Verdict]) -> String {
    let run = coverage.run;
    let mut page = introduction(coverage);

    let missed_gates_first = verdicts.iter().sorted_by_key(|verdict| verdict.passed);
    add_table(&mut page, None, ["Gate", "Figure"], missed_gates_first.map(gate_row));

    let figures = coverage.figures().into_iter().map(|(criterion, figure)| {
        let percent = if criterion.is_count() { String::new() } else { figure.percent() };
        [format!("`{criterion}`"), wording::covered(criterion, figure), percent]
    });
    add_table(&mut page, None, ["Criterion", "Covered", "Share"], figures);

    let failed_tests = run.tests.iter().filter(|test| test.outcome.is_failure());
    let failed_tests = failed_tests.map(|test| [escape(&test.name), escape(&test.suite)]);
    add_table(&mut page, Some("Failed tests"), ["Test", "In"], failed_tests);

    let noun = match run.kind() {
        Kind::Coverage => "Gap",
        Kind::Mutation => "Survivor",
        Kind::Analysis | Kind::Hunt => "Finding",
    };
    let failing = alerts.iter().filter(|alert| alert.fails_gate).map(|alert| alert_row(run, alert));
    add_table(&mut page, Some(&format!("{noun}s that fail a gate")), [noun, "Where"], failing);
    let others = alerts.iter().filter(|alert| !alert.fails_gate).map(|alert| alert_row(run, alert));
    let others_title = if run.hunt.is_some() { "Findings" } else { "What to test next" };
    add_table(&mut page, Some(others_title), [noun, "Where"], others);

    add_checks_by_context(&mut page, coverage);

    let observations = coverage.observations().map(|observation| {
        let elsewhere = wording::elsewhere(observation).unwrap_or_default();
        let call = sentence(&format!("`{}` with `{}`", observation.function, observation.context));
        let result = escape(&format!("{} gives {}", observation.call, observation.result));
        [call, result, escape(&elsewhere), escape(&run.location(observation.place))]
    });
    add_table(&mut page, Some("Calls that no test makes"), ["Pairing", "Result", "Elsewhere", "Where"], observations);
    let reasons = coverage.hunt_targets().filter_map(|target| target.why_untried.as_ref()).counts();
    let reasons = reasons.into_iter().sorted().map(|(reason, number)| [number.to_string(), sentence(reason)]);
    add_table(&mut page, Some("Not tried"), ["Number", "Reason"], reasons);

    let unmeasured =
        coverage.unmeasured().map(|note| [sentence(&note.reason), escape(&format!("{}:{}", note.file, note.line))]);
    add_table(&mut page, Some("Not measured"), ["Reason", "Where"], unmeasured);
    add_diagrams(&mut page, coverage);
    page
}

/// The functions that tests run in some context without checking them there.
fn add_checks_by_context(page: &mut String, coverage: &Coverage) {
    let grids = context_checks::grids(coverage);
    let rows = grids.iter().flat_map(|grid| grid.rows.iter().map(move |row| (grid, row)));
    let rows = rows.filter(|(_, row)| row.only_run_count() > 0).map(|(grid, row)| {
        let contexts = |wanted| escape(&grid.contexts_where(row, |check| check == wanted).join(", "));
        let location = escape(&coverage.run.location(row.place));
        [sentence(&wording::runs_and_checks(grid, row)), contexts(Check::OnlyRun), contexts(Check::NeverRun), location]
    });
    add_table(page, Some("Run, but not checked"), ["Function", "Only run", "Never run", "Where"], rows);
}

/// Draws as many state machines as there is room for, those with the most transitions first, and counts the rest.
fn add_diagrams(page: &mut String, coverage: &Coverage) {
    let edge_count = |machine: &Machine| machine.seen.len() + machine.missed.len();
    let machines =
        Machine::all(coverage).into_iter().sorted_by_key(|machine| Reverse(edge_count(machine))).collect_vec();
    let mut shown = 0;
    for machine in machines.iter().filter(|machine| edge_count(machine) <= mermaid::MAX_EDGES).take(MAX_DIAGRAMS) {
        let title = sentence(&format!("Transitions of `{}`", machine.name()));
        let section = format!("\n### {title}\n\n```mermaid\n{}```\n", mermaid::diagram(coverage.run, machine));
        if page.len() + section.len() <= MAX_PAGE_BYTES {
            *page += &section;
            shown += 1;
        }
    }
    if shown < machines.len() {
        *page += &format!(
            "\n{} left out; `--json` lists all transitions.\n",
            count(machines.len() - shown, "state diagram")
        );
    }
}

/// The title, how the tests went, and the mutation score.
fn introduction(coverage: &Coverage) -> String {
    let run = coverage.run;
    let title = match run.kind() {
        Kind::Coverage => "Context coverage",
        Kind::Mutation => "Mutation testing",
        Kind::Analysis => "Context coverage and mutation",
        Kind::Hunt => "Hunt for faults",
    };
    let scope = if coverage.scope.changes.is_some() { " of the changed code" } else { "" };
    let passed = run.tests.iter().filter(|test| test.outcome == Outcome::Passed).count();
    let failed = run.tests.iter().filter(|test| test.outcome.is_failure()).count();
    let mut text = format!("## {title}{scope}\n\n{} passed, {failed} failed.\n", count(passed, "test"));
    if run.interrupted {
        text += "\n**The run was interrupted, so these figures are too low.**\n";
    }
    if let Some(mutation) = &run.mutation {
        let mutants = coverage.mutants().collect_vec();
        text += &format!("\n**{}.** {}\n", wording::score(mutation, &mutants), wording::status_counts(&mutants));
        text.extend(wording::need_counts(&mutants).map(|counts| format!("\n{counts}.\n")));
        text.extend(wording::context_score_line(mutation, &mutants).map(|score| format!("\n**{score}.**\n")));
    } else if run.hunt.is_some() {
        text += &format!("\n**{}**\n", wording::hunt_summary(coverage));
    } else if coverage.goals.is_empty() && coverage.scope.changes.is_some() {
        text += "\nThe diff touches no goal.\n";
    }
    text
}

fn gate_row(verdict: &Verdict) -> [String; 2] {
    let result = if verdict.passed { "passed" } else { "**missed**" };
    [result.to_owned(), sentence(&verdict.message)]
}

fn alert_row(run: &Run, alert: &Alert) -> [String; 2] {
    let places = std::iter::once(alert.place).chain(alert.other_place);
    let locations = places.map(|place| run.location(place)).join(", ");
    [sentence(&alert.message), escape(&locations)]
}

/// Adds as many rows as there is room for, and counts the rest. Without rows it adds nothing.
fn add_table<const N: usize>(
    page: &mut String,
    title: Option<&str>,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) {
    let rows = rows.collect_vec();
    if rows.is_empty() {
        return;
    }
    if let Some(title) = title {
        *page += &format!("\n### {title}\n");
    }
    *page += &format!("\n| {} |\n|{}\n", header.join(" | "), "---|".repeat(N));
    let mut shown = 0;
    for row in rows.iter().take(MAX_ROWS) {
        let line = format!("| {} |\n", row.join(" | "));
        if page.len() + line.len() > MAX_PAGE_BYTES {
            break;
        }
        *page += &line;
        shown += 1;
    }
    if shown < rows.len() {
        *page += &format!("\n{} more are left out; `--json` lists all.\n", rows.len() - shown);
    }
}

/// Escapes one of our own sentences, and sets the names between its backticks as code.
fn sentence(text: &str) -> String {
    // The backticks cannot be paired if a name holds one itself, or if the sentence must be cut.
    if text.matches('`').count() % 2 == 1 || text.len() > MAX_CELL_CHARS {
        return escape(text);
    }
    let mut cell = String::new();
    for (index, part) in text.split('`').enumerate() {
        let is_name = index % 2 == 1;
        cell += &if is_name { format!("<code>{}</code>", escape(part)) } else { escape(part) };
    }
    cell
}

/// Escapes `text` and cuts it to fit a cell. `|` becomes `&#124;`, a form that neither Markdown nor HTML acts on.
fn escape(text: &str) -> String {
    let mut cell = String::new();
    for character in text.chars().take(MAX_CELL_CHARS) {
        if r"\`*_[]<>&|~@#$!".contains(character) {
            cell += &format!("&#{};", u32::from(character));
        } else {
            cell.push(if character.is_control() { ' ' } else { character });
        }
    }
    if text.chars().count() > MAX_CELL_CHARS {
        cell.push('…');
    }
    cell
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_code_only_where_the_backticks_pair_up() {
        assert_eq!(sentence("`a|b` never\nran"), "<code>a&#124;b</code> never ran");
        assert_eq!(sentence("`a`b`"), "&#96;a&#96;b&#96;");
        assert_eq!(sentence(&format!("`{}`", "a".repeat(2000))), format!("&#96;{}…", "a".repeat(1199)));
    }
}
