//! Probes for data flow.
//!
//! They are woven before the probes of control flow. Each is a call whose first token has the place of the user's
//! expression, so the sites of control flow keep their places.
//!
//! One recursive visitor, `weaver::FlowWeaver`, writes them. Its methods are in `walk`, `bindings`, `decisions`,
//! `values` and `applications`.

mod applications;
mod bindings;
mod decisions;
mod locals;
pub mod original;
mod points;
mod prologue;
#[cfg(test)]
mod tests;
mod values;
mod walk;
mod weaver;

pub use prologue::{ResultOrigin, clear_pending, prologue};
pub use walk::weave;
pub use weaver::{Function, site_id};
