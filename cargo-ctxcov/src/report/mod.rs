//! Turns a run's coverage and mutants into text, for people and for other programs.
//!
//! Each format is a module with a `write` function that returns a `String`; `terminal` and `html` are folders. The
//! other modules decide what several formats say. Nothing here does I/O, or knows cargo or syn.

pub mod alerts;
pub mod annotations;
pub mod cobertura;
pub mod detail;
mod headings;
pub mod html;
pub mod json;
pub mod junit;
pub mod lcov;
mod line_coverage;
pub mod markdown;
pub mod matrix;
mod pairing_coverage;
pub mod patch;
mod root_gaps;
#[cfg(test)]
mod samples;
pub mod sarif;
pub mod selection;
pub mod stryker;
mod suggestions;
pub mod terminal;
#[cfg(test)]
mod tests;
pub mod wording;
mod xml;
