//! Decisions and their evaluations, for MC/DC. These types are part of the saved format.

use super::ids::{DecisionId, SiteId};
use serde::{Deserialize, Serialize};

/// A whole expression of `&&` and `||`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Decision {
    /// In the order of the source. Evaluation starts at the first, and only ever moves on to later ones.
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Operand {
    /// As the source has it, on one line.
    pub text: String,
    /// The sites of its two values, the true one first. `None` if it is skipped.
    pub sites: Option<[SiteId; 2]>,
    pub if_true: Next,
    pub if_false: Next,
}

/// Where the evaluation of a decision goes after one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Next {
    Operand(usize),
    Outcome(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Evaluation {
    pub decision: DecisionId,
    /// A 1 bit, and below it a bit for each operand that was evaluated, the last one lowest.
    pub values: u64,
}

impl Operand {
    pub fn next(&self, value: bool) -> Next {
        if value { self.if_true } else { self.if_false }
    }
}
