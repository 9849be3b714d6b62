//! Writes a run's coverage for people and for other programs. It knows neither cargo nor syn.

pub mod json;
pub mod lcov;
mod leads;
mod lines;
pub mod terminal;
mod wording;
