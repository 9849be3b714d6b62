//! How each exploration ended.

use super::layout::{self, WIDTH, clipped, harmless, painted};
use crate::console::DIM;
use crate::report::wording;
use crate::run::Run;
use itertools::Itertools;

const MOST_EXPLORATIONS: usize = 2;
const MOST_INPUTS: usize = 3;

pub fn section(run: &Run, everything: bool) -> Vec<String> {
    let all = run.tests.iter().flat_map(|test| test.explorations.iter().map(move |each| (test, each))).collect_vec();
    let [explorations, inputs] =
        [MOST_EXPLORATIONS, MOST_INPUTS].map(|most| if everything { usize::MAX } else { most });
    let lines = all.iter().take(explorations).flat_map(|(test, exploration)| {
        let listed = exploration
            .inputs
            .iter()
            .take(inputs)
            .map(|input| if everything { input.clone() } else { clipped(input, WIDTH - 4) });
        std::iter::once(harmless(&wording::exploration(test, exploration)))
            .chain(listed.map(|input| painted(&format!("  {input}"), DIM)))
    });
    let is_cut = all.len() > explorations || all.iter().any(|(_, exploration)| exploration.inputs.len() > inputs);
    layout::section("Explorations", lines.chain(is_cut.then(|| painted("--all-gaps shows the rest.", DIM))))
}
