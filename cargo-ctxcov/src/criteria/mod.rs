//! The goals of a run, and which of them its tests cover. Nothing here does I/O.

mod by_test;
mod coverage;
mod criterion;
mod figure;
mod goals;
mod ids;
mod mcdc;
mod reach;
mod scope;
#[cfg(test)]
mod tests;
mod transitions;

pub use coverage::Coverage;
pub use criterion::{Criterion, Plain, Subject};
pub use figure::{Figure, context_score, mutation_score, scores_by_operator};
pub use goals::Goal;
pub use mcdc::{Decisions, Values};
pub use scope::{Changes, FileChanges, Replacement, Scope};
pub use transitions::{Permission, SeenTransition};
