//! How the tests went.

use super::layout::{Section, WIDTH, escape, name_list, paint};
use crate::console::{BAD, BOLD, CAUTION};
use crate::report::detail::Detail;
use crate::report::wording;
use crate::run::{Outcome, PassCondition, Run, Test};
use itertools::Itertools;

/// The count of each outcome, then the names of the tests that failed or needed special treatment.
pub fn section(run: &Run, detail: Detail) -> Section {
    let mut lines = vec![outcome_counts(run)];
    if run.interrupted {
        lines.push(paint("The run was interrupted, so these figures are too low and pass no gate.", BAD));
    }
    // Even the short report names every test that failed.
    let failed_label = if run.skip_failing { "Left out for failing:" } else { "Failed:" };
    lines.extend(test_list(run, failed_label, Detail::Full, |test| test.outcome.is_failure()));
    let exited_label = "Ended their process before passing:";
    lines.extend(test_list(run, exited_label, detail, |test| test.outcome == Outcome::Exited));
    for (pass_condition, label) in [
        (PassCondition::Flaky, "Passed on a retry:"),
        (PassCondition::RunsAlone, "Run alone, having failed beside others:"),
        (PassCondition::SharesProcess, "Pass only when their whole binary runs, and share its coverage:"),
    ] {
        lines.extend(test_list(run, label, detail, |test| test.pass_condition == Some(pass_condition)));
    }
    lines
}

/// Such as "3 tests passed, 1 ignored".
fn outcome_counts(run: &Run) -> String {
    let style = |outcome: Outcome| if outcome.is_failure() { BAD } else { BOLD };
    let mut parts = wording::outcome_counts(run).into_iter().map(|(outcome, phrase)| paint(&phrase, style(outcome)));
    let reused = run.tests.iter().filter(|test| test.reused).count();
    let of_reuse = if reused > 0 { format!("; {reused} reused from the last run") } else { String::new() };
    parts.join(", ") + &of_reuse
}

/// A labelled line that names the tests for which `is_listed` holds. `None` if there are none.
fn test_list(run: &Run, label: &str, detail: Detail, is_listed: impl Fn(&Test) -> bool) -> Option<String> {
    let names = run.tests.iter().filter(|test| is_listed(test)).map(|test| &test.name).collect_vec();
    if names.is_empty() {
        return None;
    }
    let names = name_list(&names, detail.limit(WIDTH - label.len()));
    Some(format!("{} {}", paint(label, CAUTION), escape(&names)))
}

/// What the failing tests wrote, laid out as `cargo test` does it.
pub fn failures(run: &Run) -> String {
    let failed = run.tests.iter().filter(|test| test.outcome.is_failure());
    let text = failed.map(|test| format!("---- {} stdout ----\n{}\n\n", escape(&test.name), test.output)).join("");
    if text.is_empty() { text } else { format!("failures:\n\n{text}") }
}
