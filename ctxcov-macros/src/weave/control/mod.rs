//! Probes for control flow: statements, branches, conditions and calls.
//!
//! One recursive visitor, `weaver::Weaver`, writes them all. Each other file holds its methods for one kind of syntax.

mod calls;
mod conditions;
mod decisions;
mod expressions;
mod macro_calls;
mod mcdc;
#[cfg(test)]
mod tests;
mod walk;
mod weaver;

pub use walk::{Woven, weave};
pub use weaver::{Options, ResultProbe, SiblingMethods, frame_variable};
