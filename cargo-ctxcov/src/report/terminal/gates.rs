//! Whether each gate passed and, for a missed one, the gaps and mutants that count against it.

use super::layout::{Section, escape, paint};
use crate::console::{BAD, DIM, GOOD, count};
use crate::criteria::Coverage;
use crate::gates::Verdict;
use crate::report::alerts::{self, GateFailures};
use crate::report::detail::Detail;
use itertools::Itertools;

/// The missed gates share this many lines for their causes, but each has at least one.
const MAX_CAUSES: usize = 5;

/// The missed gates come first.
pub fn section<'a>(coverage: &'a Coverage, verdicts: &[Verdict<'a>], detail: Detail) -> Section {
    let missed_count = verdicts.iter().filter(|verdict| !verdict.passed).count();
    let max_causes = MAX_CAUSES.div_ceil(missed_count.max(1));
    let mut lines = Vec::new();
    for verdict in verdicts.iter().sorted_by_key(|verdict| verdict.passed) {
        let label = if verdict.passed { paint("Gate passed:", GOOD) } else { paint("Gate missed:", BAD) };
        lines.push(format!("{label} {}", escape(&verdict.message)));
        lines.extend(causes(coverage, verdict, detail, max_causes));
    }
    lines
}

/// Lists what counts against a gate. The short report has only the first root gaps and mutants. The full report has all
/// of them, and also the gaps that the root gaps imply.
fn causes<'a>(coverage: &'a Coverage, verdict: &Verdict<'a>, detail: Detail, max_causes: usize) -> Vec<String> {
    let GateFailures { alerts: mut shown, implied_gaps } = alerts::of_verdict(coverage, verdict);
    let total = shown.len() + implied_gaps.len();
    let shows_all_roots = shown.len() <= max_causes;
    match detail {
        Detail::Short => shown.truncate(max_causes),
        Detail::Full => shown.extend(implied_gaps.iter().map(|gap| alerts::of_gap(coverage, gap))),
    }

    let mut lines = Vec::new();
    for alert in &shown {
        lines.push(format!("  {}  {}", paint(&coverage.run.location(alert.place), DIM), escape(&alert.title)));
    }
    if shown.len() < total {
        let noun = match (verdict.gaps.is_empty(), verdict.findings.is_empty()) {
            (false, _) => "more gap",
            (true, false) => "more finding",
            (true, true) => "more mutant",
        };
        let left_out = count(total - shown.len(), noun);
        let relation = if shows_all_roots { " behind those" } else { "" };
        lines.push(paint(&format!("  {left_out}{relation}; --all-gaps lists them."), DIM));
    }
    lines
}
