//! How the tests went.

use super::layout::{WIDTH, harmless, listed, painted};
use crate::console::{BAD, BOLD, CAUTION, count};
use crate::run::{Outcome, Remark, Run, Test};
use itertools::Itertools;

pub fn summary(run: &Run, everything: bool) -> Vec<String> {
    let counts = run.tests.iter().counts_by(|test| test.outcome);
    let others = [
        (Outcome::Failed, "failed"),
        (Outcome::TimedOut, "timed out"),
        (Outcome::Exited, "exited early"),
        (Outcome::Ignored, "ignored"),
        (Outcome::Excluded, "excluded"),
        (Outcome::NotRun, "not run"),
    ];
    let others = others.iter().filter_map(|(outcome, word)| {
        Some(painted(&format!("{} {word}", counts.get(outcome)?), if outcome.is_failure() { BAD } else { BOLD }))
    });
    let passed =
        painted(&format!("{} passed", count(counts.get(&Outcome::Passed).copied().unwrap_or(0), "test")), BOLD);
    let mut lines = vec![std::iter::once(passed).chain(others).join(", ")];
    if run.interrupted {
        lines.push(painted("The run was interrupted, so these figures are too low and pass no gate.", BAD));
    }
    type Applies = dyn Fn(&Test) -> bool;
    let remarks: [(_, &Applies); 5] = [
        (if run.skip_failing { "Left out for failing:" } else { "Failed:" }, &|test| test.outcome.is_failure()),
        ("Ended their process before passing:", &|test| test.outcome == Outcome::Exited),
        ("Passed on a retry:", &|test| test.remark == Some(Remark::Flaky)),
        ("Run alone, having failed beside others:", &|test| test.remark == Some(Remark::RunsAlone)),
        ("Pass only when their whole binary runs, and share its coverage:", &|test| {
            test.remark == Some(Remark::SharesProcess)
        }),
    ];
    for (index, (label, applies)) in remarks.into_iter().enumerate() {
        let names = run.tests.iter().filter(|test| applies(test)).map(|test| &test.name).collect_vec();
        let width = if everything || index == 0 { usize::MAX / 2 } else { WIDTH - label.len() };
        lines.extend(
            (!names.is_empty()).then(|| format!("{} {}", painted(label, CAUTION), harmless(&listed(&names, width)))),
        );
    }
    lines
}

/// What the failing tests wrote, laid out as cargo does.
pub fn failures(run: &Run) -> String {
    let failed = run.tests.iter().filter(|test| test.outcome.is_failure());
    let text = failed.map(|test| format!("---- {} stdout ----\n{}\n\n", harmless(&test.name), test.output)).join("");
    if text.is_empty() { text } else { format!("failures:\n\n{text}") }
}
