//! Reads `ctxcov.toml`, and the parts of nextest's and cargo-mutants' configuration that apply. Flags win over all.

pub mod cargo_mutants;
mod ctxcov_toml;
mod document;
mod filterset;
mod gates;
pub mod nextest;
#[cfg(test)]
mod tests;
mod values;

pub use ctxcov_toml::Settings;
pub use values::{jobs, or_setting, seconds};
