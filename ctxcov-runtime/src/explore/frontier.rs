//! The inputs that are next, depth by depth.
//!
//! An input is its answers up to the last that is not the first of its question. So each has one parent, and the
//! deepening never has to run an input again.

use super::Choices;
use std::collections::BTreeSet;

pub struct Frontier {
    /// Each with its depth.
    inputs: BTreeSet<(u32, Vec<u64>)>,
    runs_left: usize,
    /// Whether an input was dropped for want of runs.
    pub was_cut: bool,
}

impl Frontier {
    pub fn new(most_runs: usize) -> Self {
        Self { inputs: BTreeSet::from([(0, Vec::new())]), runs_left: most_runs, was_cut: false }
    }

    pub fn next(&mut self) -> Option<(u32, Vec<u64>)> {
        self.inputs.pop_first().inspect(|_| self.runs_left -= 1)
    }

    /// Adds the inputs that differ from one that has run in its last answer, or in one after that.
    pub fn extend(&mut self, ran: &Choices) {
        let (mut depth, mut answers) = (0, Vec::new());
        for (index, question) in ran.questions.iter().enumerate() {
            let answer = ran.answers.get(index).copied().unwrap_or(0);
            if index + 1 >= ran.answers.len() && answer < question.last_answer {
                self.inputs.insert((depth + question.size_of(answer + 1), [&answers[..], &[answer + 1]].concat()));
            }
            depth += question.size_of(answer);
            answers.push(answer);
        }
        while self.inputs.len() > self.runs_left {
            self.inputs.pop_last();
            self.was_cut = true;
        }
    }
}
