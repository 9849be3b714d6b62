//! Builds the tests from an overlay of the source, with cargo running in the real workspace.
//!
//! [`weaving`] (coverage) and [`switching`] (mutation) each write an [`Overlay`], and ask a [`Builder`] for a build.
//! The builder runs `cargo test`, in which this same program stands in for three others:
//!
//! - for rustc, as the [`wrapper`], which compiles the overlay and sends back a [`UnitReport`];
//! - for the test runner and for rustdoc, in [`launches`], which only report how cargo called them.
//!
//! The result is [`Built`] or [`Rejected`].

mod arguments;
mod builder;
mod cargo_messages;
pub mod diagnostics;
pub mod environment;
pub mod expansion;
#[cfg(test)]
pub mod fixtures;
mod folders;
pub mod launches;
mod mirror;
mod outcome;
mod overlay;
pub mod plain;
mod project;
mod provenance;
mod redirection;
mod round_cache;
pub mod scratch;
pub mod stale_artifacts;
pub mod switching;
mod toolkit;
pub mod weaving;
pub mod wrapper;

pub use builder::{Builder, Recipe};
pub use outcome::{Built, DoctestTarget, Rejected, TestBinary, Unit};
pub use overlay::Overlay;
pub use project::Project;
pub use toolkit::Toolkit;
pub use wrapper::{LineTables, Purpose, UnitReport};
