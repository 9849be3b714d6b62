//! Writes a run's coverage for people and for other programs. It knows neither cargo nor syn.

pub mod annotations;
pub mod cobertura;
pub mod findings;
mod headings;
pub mod html;
pub mod json;
pub mod junit;
pub mod lcov;
mod leads;
mod lines;
pub mod markdown;
pub mod matrix;
pub mod patch;
pub mod sarif;
pub mod selection;
mod standings;
pub mod stryker;
pub mod terminal;
#[cfg(test)]
mod tests;
pub mod wording;
mod xml;
