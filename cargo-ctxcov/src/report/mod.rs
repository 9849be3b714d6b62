//! Turns a run's coverage and mutants into text, for people and for other programs.
//!
//! Each format is a module. Most have a `write` function that returns the text; `terminal` and `html` are larger. The
//! other modules hold what several formats share. Nothing here does I/O, or knows cargo or syn.

pub mod alerts;
pub mod annotations;
pub mod cobertura;
mod context_checks;
pub mod detail;
mod function_entries;
mod headings;
pub mod html;
pub mod json;
pub mod junit;
pub mod lcov;
mod line_coverage;
mod machines;
pub mod markdown;
pub mod matrix;
mod mermaid;
mod nearest_tests;
mod pairing_coverage;
pub mod patch;
mod risk;
mod root_gaps;
#[cfg(test)]
mod samples;
pub mod sarif;
pub mod selection;
mod state_entries;
pub mod stryker;
mod suggestions;
mod survivors;
pub mod terminal;
#[cfg(test)]
mod tests;
pub mod transitions_attribute;
mod untested_code;
pub mod wording;
mod xml;
