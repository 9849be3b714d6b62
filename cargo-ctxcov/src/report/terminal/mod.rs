//! Reports for the terminal.
//!
//! A report is made of sections, and a section is a list of lines. Text from the user's code or tests goes through
//! `layout::escape` or `layout::paint`, so that it cannot send commands to the terminal.

mod analysis_summary;
mod analysis_tables;
mod caveats;
mod context_checks;
mod explain;
mod explorations;
mod figures;
mod gates;
mod grid;
mod hints;
mod hunt;
mod layout;
mod mutants;
mod next;
mod outcomes;
mod reports;
mod survivors;
mod suspects;
#[cfg(test)]
mod tests;
mod threads;
mod transitions;

pub use explain::{explain, matches_name};
pub use hunt::finding;
pub use mutants::{explain_mutant, explain_mutants_in, list};
pub use outcomes::failures;
pub use reports::{analysis, report};
pub use suspects::suspects;
