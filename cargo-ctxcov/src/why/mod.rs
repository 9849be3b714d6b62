//! Says why a mutant survived, from what the probes of formulas recorded in the runs without any mutant.
//!
//! `recording` tells how a mutant's value compared with the original's in each test. `inputs` makes up further values
//! for a formula's operands, with which `equivalence` proves that a mutant cannot differ, and `explain` finds values
//! with which it would. Nothing here does I/O.

mod conditions;
mod equivalence;
mod explain;
mod inputs;
mod recording;
#[cfg(test)]
mod tests;
mod values;

pub use explain::{Survivor, explain_all};
pub use recording::{FIRST_RUN_EVALUATIONS, Recording, SECOND_RUN_EVALUATIONS, TestRuns};
