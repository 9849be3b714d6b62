//! How each exploration ended, and the inputs that it found.

use super::layout::{self, Section, WIDTH, escape, paint, truncate};
use crate::console::DIM;
use crate::report::detail::Detail;
use crate::report::wording;
use crate::run::Run;
use itertools::Itertools;

const MAX_EXPLORATIONS: usize = 2;
const MAX_INPUTS: usize = 3;
/// An input is indented twice.
const INPUT_WIDTH: usize = WIDTH - 4;

pub fn section(run: &Run, detail: Detail) -> Section {
    let max_explorations = detail.limit(MAX_EXPLORATIONS);
    let max_inputs = detail.limit(MAX_INPUTS);
    let all = run.tests.iter().flat_map(|test| test.explorations.iter().map(move |each| (test, each))).collect_vec();
    let mut lines = Vec::new();
    for (test, exploration) in all.iter().take(max_explorations) {
        lines.push(escape(&wording::exploration(test, exploration)));
        for input in exploration.inputs.iter().take(max_inputs) {
            lines.push(paint(&format!("  {}", truncate(input, detail.limit(INPUT_WIDTH))), DIM));
        }
    }
    if all.len() > max_explorations || all.iter().any(|(_, exploration)| exploration.inputs.len() > max_inputs) {
        lines.push(paint("--all-gaps shows the rest.", DIM));
    }
    layout::section("Explorations", lines)
}
