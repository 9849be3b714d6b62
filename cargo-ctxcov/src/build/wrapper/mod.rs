//! Stands in for rustc on the workspace's crates, and compiles the overlay in their place.
//!
//! cargo starts the wrapper as a process of its own for each call of rustc. The main process tells it the
//! [`Settings`], and it answers with a [`UnitReport`]. `action` and `rewrite` decide what to do with a call; `entry`,
//! `compile` and `compiler` do it.

mod action;
mod compile;
mod compiler;
mod dep_info;
mod entry;
mod outer;
mod report;
mod rewrite;
mod rustc_messages;
mod settings;

pub use entry::main;
pub use outer::route;
pub use report::{UnitReport, artifact_digest};
pub use settings::{LineTables, Purpose, Roots, Settings};
