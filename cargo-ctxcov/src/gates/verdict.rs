//! The result of judging a run by one gate, or by the baseline.

use crate::criteria::{Goal, SeenTransition};
use crate::run::{Finding, Mutant};

#[derive(Default)]
pub struct Verdict<'a> {
    pub passed: bool,
    /// Such as "branch at 80%: 3 of 4 is 75.0%, 1 goal short".
    pub message: String,
    /// The gaps that count against a missed gate.
    pub gaps: Vec<&'a Goal>,
    /// The mutants that count against a missed gate: undetected ones, or those undetected in some context.
    pub survivors: Vec<&'a Mutant>,
    /// The findings that count against a missed gate.
    pub findings: Vec<&'a Finding>,
    /// The undeclared transitions that count against a missed gate.
    pub transitions: Vec<SeenTransition<'a>>,
}

impl Verdict<'_> {
    /// Turns a pass into a miss, for this reason. A gate that is already missed keeps its message.
    pub fn overrule(&mut self, reason: &str) {
        if self.passed {
            self.passed = false;
            self.message = format!("{}, but {reason}", self.message);
        }
    }
}
