//! Finds out how a mutant's value can be compared with the original's, in a run without any mutant.
//!
//! A *formula* is a whole expression of operators, such as `len + 1 > limit && !done`. `formula` divides it into
//! operands and operators, and `term` makes a tree of those. A mutant is a `variant` of that tree.

mod effect;
mod formula;
mod surroundings;
mod term;
#[cfg(test)]
mod tests;

mod variant;

pub use formula::{Access, Formula, OperandKind, SlotScope};
pub use surroundings::Surroundings;
pub use term::Term;
pub use variant::{Comparable, Pair, Subject, Variant};
