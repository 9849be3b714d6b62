//! Whether each gate passed and, for a missed one, the gaps and mutants that count against it.

use super::layout::{escape, paint};
use crate::console::{BAD, DIM, GOOD, count};
use crate::criteria::Coverage;
use crate::gates::Verdict;
use crate::report::alerts::{self, GateFailures};
use crate::report::detail::Detail;

const MAX_ALERTS: usize = 10;

/// The text starts with a blank line, since it follows a report. It is empty if there are no gates.
pub fn gates<'a>(coverage: &'a Coverage, verdicts: &[Verdict<'a>], detail: Detail) -> String {
    if verdicts.is_empty() {
        return String::new();
    }
    let mut text = "\n".to_owned();
    for verdict in verdicts {
        let label = if verdict.passed { paint("Gate passed:", GOOD) } else { paint("Gate missed:", BAD) };
        text += &format!("{label} {}\n", escape(&verdict.message));
        text += &causes(coverage, verdict, detail);
    }
    text
}

/// Lists what counts against a gate. The short report has only the first root gaps and mutants. The full report has all
/// of them, and also the gaps that the root gaps imply.
fn causes<'a>(coverage: &'a Coverage, verdict: &Verdict<'a>, detail: Detail) -> String {
    let GateFailures { alerts: mut shown, implied_gaps } = alerts::of_verdict(coverage, verdict);
    let total = shown.len() + implied_gaps.len();
    let shows_all_roots = shown.len() <= MAX_ALERTS;
    match detail {
        Detail::Short => shown.truncate(MAX_ALERTS),
        Detail::Full => shown.extend(implied_gaps.iter().map(|gap| alerts::of_gap(coverage, gap))),
    }

    let mut text = String::new();
    for alert in &shown {
        text += &format!("  {}  {}\n", paint(&coverage.run.location(alert.place), DIM), escape(&alert.title));
    }
    if shown.len() < total {
        let noun = match (verdict.gaps.is_empty(), verdict.findings.is_empty()) {
            (false, _) => "more gap",
            (true, false) => "more finding",
            (true, true) => "more mutant",
        };
        let left_out = count(total - shown.len(), noun);
        let relation = if shows_all_roots { " behind those" } else { "" };
        text += &paint(&format!("  {left_out}{relation}; --all-gaps lists them."), DIM);
        text += "\n";
    }
    text
}
