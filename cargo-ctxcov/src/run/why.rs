//! What is known of why a mutant survived. These types are part of the saved format.

use serde::{Deserialize, Serialize};

/// All code in it is Rust on one line, and all values are as `Debug` writes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// `None` if some test's evaluations could not be compared, and no other showed a difference.
    pub why: Option<Why>,
    /// The smallest expression that the patch changes. For an assignment such as `n += 1`, it is `n + 1`.
    pub expression: String,
    /// Set if `why` is [`Why::Unchecked`].
    pub difference: Option<Difference>,
    /// A larger expression that kept its value each time that `expression` did not. No assertion can then help.
    pub masked_by: Option<String>,
    /// Some of the values that tests gave the operands.
    pub seen: Values,
    /// Whether `seen` has the values that came nearest to each other, from below and from above.
    pub is_nearest: bool,
    /// What an input must satisfy for the mutant to differ. `None` if it always differs.
    pub differs_if: Option<String>,
    /// One row of values with which the mutant would differ. The code around the formula may rule them out.
    pub example: Values,
    pub equivalence: Option<Equivalence>,
    /// The id of another survivor, whose test would kill this one too.
    pub subsumed_by: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// In every test the patched expression had the original's value.
    NeverDiffers,
    /// It had another value, and no test noticed.
    Unchecked,
}

/// One evaluation in which a mutant had another value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// An index into `Run::tests`.
    pub test: u32,
    pub original: String,
    pub patched: String,
    pub operands: Values,
}

/// A table with a column for each of some expressions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Values {
    pub names: Vec<String>,
    /// `None` stands for an operand that was not evaluated.
    pub rows: Vec<Vec<Option<String>>>,
}

/// Why no test can kill a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Equivalence {
    /// The mutant is in a constant, whose value stays as it is.
    SameConstant,
    /// Both operators leave the left side as it is, as in `x * 1` and `x / 1`.
    NeutralOperand,
    /// The formula keeps its value for all values of its operands' types.
    SameForAllValues,
    /// The mutant differs only where both sides are equal, and the code then picks one of them.
    HarmlessTie,
    /// The mutant differs only for values that the `if` around it has just excluded.
    RuledOut,
}

/// What a test must add to kill a survivor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Need {
    Input,
    Assertion,
}

impl Explanation {
    /// `None` if that is not known, or no test can kill the mutant.
    pub fn need(&self) -> Option<Need> {
        match self.why.filter(|_| self.equivalence.is_none())? {
            Why::Unchecked if self.masked_by.is_none() => Some(Need::Assertion),
            Why::Unchecked | Why::NeverDiffers => Some(Need::Input),
        }
    }
}
