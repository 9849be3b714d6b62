//! The parts of one method that cannot run in one state. All offsets are bytes of the method's file.

use std::collections::HashSet;
use std::ops::Range;

/// One of the two ways out of a decision.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Outcome {
    /// Of the `if`, `while`, guard, `let else` or `?` whose keyword is at the offset. True means that it succeeds.
    Branch(bool),
    /// Of the operand of `&&` or `||` that starts at the offset.
    Operand(bool),
}

#[derive(Default)]
pub struct DeadCode {
    pub(super) ranges: Vec<Range<usize>>,
    pub(super) outcomes: HashSet<(usize, Outcome)>,
}

impl DeadCode {
    /// Whether the code that starts at `offset` never runs, or never has this outcome.
    pub fn contains(&self, offset: usize, outcome: Option<Outcome>) -> bool {
        outcome.is_some_and(|outcome| self.outcomes.contains(&(offset, outcome)))
            || self.ranges.iter().any(|range| range.contains(&offset))
    }
}
