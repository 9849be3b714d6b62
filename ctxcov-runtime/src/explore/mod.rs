//! Runs a property on ever larger inputs.

mod choices;
mod frontier;
mod guide;
#[cfg(test)]
mod tests;

pub use choices::Choices;

use crate::map::Ending;
use frontier::Frontier;
use guide::Guide;
use std::panic::{self, AssertUnwindSafe};

/// Holds the line of an exploration, a colon, and the choices of one input, apart by commas.
const REPLAY_VARIABLE: &str = "CTXCOV_REPLAY";

/// Runs `property` on inputs of growing size, with the limits of [`Explorer::new`].
///
/// ```
/// ctxcov_runtime::explore(|choices| {
///     let mut numbers = choices.list(|choices| choices.number(0..10));
///     numbers.sort();
///     assert!(numbers.is_sorted());
/// });
/// ```
///
/// # Panics
///
/// If `property` does. The message names the smallest input that fails, and how to run it alone.
#[track_caller]
pub fn explore(property: impl FnMut(&mut Choices)) {
    Explorer::new().run(property);
}

/// An exploration with limits of your own.
///
/// An input's *depth* is its size: see [`Choices`] for what each choice adds to it.
///
/// ```
/// ctxcov_runtime::Explorer::new().depth(9).most_runs(50_000).run(|choices| {
///     let number = choices.number(0..=255_u8);
///     assert_eq!(number.reverse_bits().reverse_bits(), number);
/// });
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is explored until `run` is called"]
pub struct Explorer {
    depth: u32,
    patience: u32,
    most_runs: usize,
}

impl Default for Explorer {
    fn default() -> Self {
        Self::new()
    }
}

impl Explorer {
    /// A depth of 6, a patience of 3, and at most 10,000 runs.
    pub fn new() -> Self {
        Self { depth: 6, patience: 3, most_runs: 10_000 }
    }

    /// The last depth to explore under `cargo test` and under mutation. Coverage may only lead further.
    pub fn depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    /// Under `cargo ctxcov`, the search ends, past its depth, once this many depths in a row have reached no new goal.
    pub fn patience(self, depths: u32) -> Self {
        Self { patience: depths, ..self }
    }

    /// The search ends after this many inputs, wherever it is run. The smallest one is always tried.
    pub fn most_runs(self, most_runs: usize) -> Self {
        Self { most_runs: most_runs.max(1), ..self }
    }

    /// Runs `property` on each input in turn, the smallest first. It must make the same choices for the same answers.
    ///
    /// # Panics
    ///
    /// As [`explore`] does.
    #[track_caller]
    pub fn run(self, mut property: impl FnMut(&mut Choices)) {
        let line = panic::Location::caller().line();
        if let Some(answers) = std::env::var(REPLAY_VARIABLE).ok().and_then(|replay| replayed(&replay, line)) {
            return property(&mut Choices::answering(answers));
        }
        let (mut frontier, mut guide) = (Frontier::new(self.most_runs), Guide::attach());
        let (mut runs, mut reached, mut last_gain, mut failure) = (0, 0, 0, None);
        let ending = loop {
            let Some((depth, answers)) = frontier.next() else {
                break if frontier.was_cut { Ending::MostRuns } else { Ending::Exhausted };
            };
            match guide.as_ref().is_some_and(Guide::leads) {
                // What fails under `cargo test` must fail here too.
                true if depth > self.depth && depth - last_gain > self.patience => break Ending::NoNewGoal,
                false if depth > self.depth => break Ending::Depth,
                _ => (runs, reached) = (runs + 1, depth),
            }
            let mut choices = Choices::answering(answers);
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| property(&mut choices)));
            if guide.as_mut().is_some_and(|guide| guide.learn(&choices)) {
                last_gain = depth;
            }
            if let Err(payload) = outcome {
                failure = Some(complaint(&choices, &*payload, line));
                break Ending::Failure;
            }
            frontier.extend(&choices);
        };
        guide.into_iter().for_each(|guide| guide.report(ending, runs, reached));
        if let Some(complaint) = failure {
            panic!("{complaint}");
        }
    }
}

/// Nothing if it is meant for an exploration on another line.
fn replayed(replay: &str, own_line: u32) -> Option<Vec<u64>> {
    let parsed = replay.split_once(':').and_then(|(line, answers)| {
        let answers = answers.split(',').map(|answer| answer.trim().parse().ok()).collect::<Option<_>>();
        line.parse::<u32>().ok().zip(answers)
    });
    let Some((line, answers)) = parsed else {
        panic!("{REPLAY_VARIABLE} is {replay:?}; give it the numbers that a failure printed, or unset it");
    };
    (line == own_line).then_some(answers)
}

fn complaint(choices: &Choices, payload: &dyn std::any::Any, line: u32) -> String {
    let message = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
    let answers: Vec<_> = choices.answers.iter().map(u64::to_string).collect();
    let answers = if answers.is_empty() { "0".to_owned() } else { answers.join(",") };
    format!(
        "{}\nthe smallest input that fails: {}\nto run it alone, run this test with {REPLAY_VARIABLE}={line}:{answers}",
        message.unwrap_or("the property panicked"),
        choices.describe()
    )
}
