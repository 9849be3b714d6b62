//! Decides what `hunt` tries in which test, and what the reports of those tries amount to. It starts no process.
//!
//! 1. `catalog` is the input: what was compiled, and which test can reach what.
//! 2. `selection` chooses the targets, and gives each test its orders.
//! 3. `breaches` and `calls` sort the reports into `suspects`, one for each fault.
//! 4. `confirmation` has a suspect happen again, without `fork`.
//! 5. `triage` joins steps 3 and 4, and has `findings` and `targets` put the results into the run's terms.

mod breaches;
mod calls;
mod catalog;
pub mod confirmation;
mod findings;
mod selection;
mod suspects;
mod targets;
#[cfg(test)]
mod tests;
mod triage;

pub use catalog::{Catalog, Intent, KnownImpl, Origins, RunPairing, Target};
pub use selection::{Narrowing, Selection};
pub use suspects::{Sighting, TestReports};
pub use triage::{Repeats, Triage};
