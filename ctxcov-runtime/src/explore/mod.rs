//! Runs a property on ever larger inputs.

mod choices;
mod frontier;
mod guide;
#[cfg(test)]
mod tests;

pub use choices::Choices;

use crate::map::Ending;
use frontier::{Frontier, Input};
use guide::Guide;
use std::panic::{self, AssertUnwindSafe};

/// Names one input to run alone, as in `12:0,3`: the line of the exploration, and then the answers.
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
    max_runs: usize,
}

impl Default for Explorer {
    fn default() -> Self {
        Self::new()
    }
}

impl Explorer {
    /// A depth of 6, a patience of 3, and at most 10,000 runs.
    pub fn new() -> Self {
        Self { depth: 6, patience: 3, max_runs: 10_000 }
    }

    /// Sets the last depth to explore under `cargo test` and under mutation. A coverage run may go deeper, but
    /// never stops sooner.
    pub fn depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    /// Sets when a coverage run stops: once it is past [`Self::depth`], and this many depths in a row have
    /// covered no new goal.
    pub fn patience(self, depths: u32) -> Self {
        Self { patience: depths, ..self }
    }

    /// Sets the most inputs to run, with or without `cargo ctxcov`. The smallest input is always run.
    pub fn most_runs(self, most_runs: usize) -> Self {
        Self { max_runs: most_runs.max(1), ..self }
    }

    /// Runs `property` on each input in turn, the smallest first. Given the same answers, `property` must ask
    /// the same questions.
    ///
    /// # Panics
    ///
    /// As [`explore`] does.
    #[track_caller]
    pub fn run(self, mut property: impl FnMut(&mut Choices)) {
        let line = panic::Location::caller().line();
        if let Some(answers) = std::env::var(REPLAY_VARIABLE).ok().and_then(|replay| answers_to_replay(&replay, line)) {
            return property(&mut Choices::answering(answers));
        }
        let mut guide = Guide::attach();
        let search = self.search(&mut property, guide.as_mut(), line);
        if let Some(guide) = guide {
            guide.report(search.ending, search.runs, search.depth);
        }
        if let Some(message) = search.failure {
            panic!("{message}");
        }
    }

    fn search(&self, property: &mut impl FnMut(&mut Choices), mut guide: Option<&mut Guide>, line: u32) -> Search {
        let follows_coverage = guide.as_deref().is_some_and(Guide::follows_coverage);
        let mut frontier = Frontier::new(self.max_runs);
        let mut search = Search { ending: Ending::Exhausted, runs: 0, depth: 0, failure: None };
        let mut depth_of_last_new_goal = 0;
        while let Some(Input { depth, answers }) = frontier.pop() {
            // Coverage never ends a search before `self.depth`: what fails under `cargo test` must fail here too.
            if depth > self.depth {
                if !follows_coverage {
                    return Search { ending: Ending::Depth, ..search };
                }
                if depth - depth_of_last_new_goal > self.patience {
                    return Search { ending: Ending::NoNewGoal, ..search };
                }
            }
            search.runs += 1;
            search.depth = depth;
            let mut choices = Choices::answering(answers);
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| property(&mut choices)));
            if guide.as_mut().is_some_and(|guide| guide.note_coverage(&choices)) {
                depth_of_last_new_goal = depth;
            }
            if let Err(payload) = outcome {
                let failure = Some(failure_message(&choices, &*payload, line));
                return Search { ending: Ending::Failure, failure, ..search };
            }
            frontier.add_successors(&choices);
        }
        if frontier.has_dropped_inputs {
            search.ending = Ending::MaxRuns;
        }
        search
    }
}

/// How an exploration went.
struct Search {
    ending: Ending,
    runs: usize,
    /// The depth of the last input that ran.
    depth: u32,
    /// The message to panic with.
    failure: Option<String>,
}

/// Reads the value of [`REPLAY_VARIABLE`]. `None` if it is meant for an exploration on another line.
fn answers_to_replay(replay: &str, own_line: u32) -> Option<Vec<u64>> {
    let parsed = replay.split_once(':').and_then(|(line, answers)| {
        let answers = answers.split(',').map(|answer| answer.trim().parse().ok()).collect::<Option<_>>();
        line.parse::<u32>().ok().zip(answers)
    });
    let Some((line, answers)) = parsed else {
        panic!("{REPLAY_VARIABLE} is {replay:?}; give it the numbers that a failure printed, or unset it");
    };
    (line == own_line).then_some(answers)
}

fn failure_message(choices: &Choices, payload: &dyn std::any::Any, line: u32) -> String {
    let message = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
    let answers: Vec<_> = choices.answers.iter().map(u64::to_string).collect();
    let answers = if answers.is_empty() { "0".to_owned() } else { answers.join(",") };
    format!(
        "{}\nthe smallest input that fails: {}\nto run it alone, run this test with {REPLAY_VARIABLE}={line}:{answers}",
        message.unwrap_or("the property panicked"),
        choices.describe()
    )
}
