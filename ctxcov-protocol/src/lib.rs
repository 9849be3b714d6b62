//! The messages, ids and names that `cargo ctxcov` and its macro share. This crate promises no interface.
//!
//! | Module | From | To | Travels in |
//! |---|---|---|---|
//! | [`environment`] | subcommand | macro | an environment variable of each rustc process |
//! | [`directive`] | subcommand | macro | the string in each `#[weave("...")]` attribute |
//! | [`manifest`] | macro | subcommand | a file, with one record on each line |
//! | [`expansion`] | macro | subcommand | rustc's list of the environment variables that a crate reads |
//! | `hunt` | subcommand | a test's process, and back | a file of orders, and records in the hit map |
//!
//! Each message is declared once, with one of the macros in [`wire`], which also write its encoder and decoder. The hit
//! map, which a test's process fills for the subcommand, is declared in `ctxcov_runtime::map`.

#[macro_use]
pub mod wire;

pub mod annotation;
pub mod directive;
pub mod environment;
pub mod expansion;
#[cfg(any(test, feature = "hunt"))]
pub mod hunt;
pub mod ids;
pub mod known_macros;
pub mod manifest;
pub mod names;
pub mod standard_traits;
pub mod states;
#[cfg(test)]
mod tests;
