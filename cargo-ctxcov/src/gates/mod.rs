//! Gates: the figures that a run must reach, and the baseline of known gaps that it must not add to.

mod area;
pub mod baseline;
mod findings;
mod gate;
mod names;
#[cfg(test)]
mod tests;
mod threshold;
mod verdict;

pub use area::{Area, as_written, path_glob};
pub use findings::judge_findings;
pub use gate::{Gate, judge};
pub use names::{criterion_named, gateable, subject_named};
pub use verdict::Verdict;
