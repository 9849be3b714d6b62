//! What the figures leave out: warnings, and code that was measured in part or not at all.

use super::layout::{Section, WIDTH, escape, paint, shorten, truncate};
use crate::console::{BAD, CAUTION, DIM, count};
use crate::criteria::Coverage;
use crate::report::detail::Detail;
use crate::run::Note;
use anstyle::Style;
use itertools::Itertools;

/// Only a warning with a long list of names is wider than this.
const MAX_WARNING_WIDTH: usize = 3 * WIDTH;

pub fn section(coverage: &Coverage, detail: Detail) -> Section {
    let warnings = coverage.run.warnings.iter().map(|warning| warning_line(warning, detail));
    let mut lines = shorten(warnings.collect(), detail, "more warning");

    let unmeasured = coverage.unmeasured().map(|note| note_line("Not measured:", BAD, note, detail));
    lines.extend(shorten(unmeasured.collect(), detail, "more unmeasured place"));

    let partly_measured = coverage.partly_measured().collect_vec();
    if partly_measured.len() > detail.limit(1) {
        let places = count(partly_measured.len(), "place");
        lines.push(paint(&format!("{places} only partly measured; --all-gaps lists them."), DIM));
    } else {
        lines.extend(partly_measured.iter().map(|note| note_line("Partly measured:", CAUTION, note, detail)));
    }
    lines
}

fn warning_line(warning: &str, detail: Detail) -> String {
    let shown = truncate(warning, detail.limit(MAX_WARNING_WIDTH));
    let of_rest = if shown == warning { "" } else { " (--all-gaps has it whole)" };
    format!("{} {}{of_rest}", paint("Warning:", CAUTION), escape(&shown))
}

fn note_line(label: &str, label_style: Style, note: &Note, detail: Detail) -> String {
    let text = format!("{}:{}: {}", note.file, note.line, note.reason);
    let text = truncate(&text, detail.limit(WIDTH) - label.len() - 1);
    format!("{} {}", paint(label, label_style), escape(&text))
}
