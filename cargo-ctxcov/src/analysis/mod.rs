//! Relates each criterion to kills, and answers other questions about a run's tests. Nothing here does I/O.
//!
//! `docs/analysis.md` has a worked example of each method.

mod advice;
mod evaluation;
pub mod locate;
pub mod minimize;
mod oracles;
mod pool;
mod results;
mod survivors;
#[cfg(test)]
pub mod tests;

pub use evaluation::Evaluation;
pub use pool::Pool;
pub use results::Analysis;
pub use survivors::Causes;
