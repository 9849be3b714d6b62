//! What cargo knows about the user's project: its packages, folders and toolchain.

mod config;
mod flags;
mod metadata;
mod package_spec;
mod programs;
mod rustc_version;
#[cfg(test)]
pub mod tests;
mod toolchain;

pub use flags::{CargoFlags, FeatureChoice};
pub use metadata::Workspace;
pub use programs::cargo;
pub use toolchain::Toolchain;
