//! What the source alone says about types with states: which types could have some, which methods depend on a state,
//! and which code cannot run in it.
//!
//! Each file uses only those before it:
//!
//! 1. `types` finds a type's methods, fields and variants, and `shape` takes the type of a state apart.
//! 2. `uses` lists the fields and methods of `self` that some code mentions.
//! 3. `inference` chooses states for structs that have no attribute.
//! 4. `reader` says what a state is read from, and what is known of an object that is in it.
//! 5. `interpreter` follows a method from one state, and finds the code that it cannot reach.
//! 6. `analysis` puts those together for each method.
//!
//! Doubt always keeps a goal: a method that cannot be followed depends on the state, and all its code is possible.

mod analysis;
mod inference;
mod interpreter;
mod reader;
mod shape;
#[cfg(test)]
mod tests;
mod types;
mod uses;

pub use analysis::{MethodAnalysis, SetAnalysis, analyze_all};
pub use inference::{Inferred, fill_could_deadlock, infer};
pub use interpreter::{MethodInState, Outcome};
pub use reader::{Domain, SetDefinition};
pub use shape::Shape;
pub use types::Types;
