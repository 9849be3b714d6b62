//! The queue of inputs that have yet to run, smallest first.
//!
//! An input is a list of answers without its trailing zeros, since a question past the end gets the answer 0. After
//! `[2]` has run and asked three questions, its successors are `[3]`, `[2, 1]` and `[2, 0, 1]`. Each input is the
//! successor of exactly one other, so none runs twice.

use super::Choices;
use std::collections::BTreeSet;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Input {
    pub depth: u32,
    pub answers: Vec<u64>,
}

pub struct Frontier {
    inputs: BTreeSet<Input>,
    runs_left: usize,
    /// Whether an input was dropped because too few runs were left.
    pub has_dropped_inputs: bool,
}

impl Frontier {
    pub fn new(max_runs: usize) -> Self {
        let smallest = Input { depth: 0, answers: Vec::new() };
        Self { inputs: BTreeSet::from([smallest]), runs_left: max_runs, has_dropped_inputs: false }
    }

    pub fn pop(&mut self) -> Option<Input> {
        let input = self.inputs.pop_first()?;
        self.runs_left -= 1;
        Some(input)
    }

    pub fn add_successors(&mut self, ran: &Choices) {
        let mut prefix = Input { depth: 0, answers: Vec::new() };
        for (index, question) in ran.questions.iter().enumerate() {
            let answer = ran.answers.get(index).copied().unwrap_or(0);
            let is_last_or_later = index + 1 >= ran.answers.len();
            if is_last_or_later && answer < question.last_answer {
                let answers = [&prefix.answers[..], &[answer + 1]].concat();
                self.inputs.insert(Input { depth: prefix.depth + question.depth_of(answer + 1), answers });
            }
            prefix.depth += question.depth_of(answer);
            prefix.answers.push(answer);
        }
        while self.inputs.len() > self.runs_left {
            self.inputs.pop_last();
            self.has_dropped_inputs = true;
        }
    }
}
