//! The copy of the workspace that mutated tests run in, since they may write or delete anything.
//!
//! [`Scratch`] chooses what the copy holds, `location` says where it lies, and `contents` keeps its files up to date.

mod contents;
mod listing;
mod location;
mod needs;
mod nested_cargo;
mod programs;
#[cfg(test)]
mod tests;
mod workspace_copy;

pub use listing::fingerprint_of;
pub use nested_cargo::names_cargo;
pub use workspace_copy::Scratch;
