//! The sites of one function: the places that have goals, and the slots that their probes hit.

mod list;
mod places;

pub use list::{Outcomes, SiteTable, Sites, Slot};
