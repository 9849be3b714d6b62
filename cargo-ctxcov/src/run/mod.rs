//! The saved run: made from a build and its test results, and all that later stages know.

mod assemble;
mod collect;
mod merge;
mod model;
mod names;
pub mod store;
#[cfg(test)]
pub mod tests;

pub use collect::Collector;
pub use merge::merge;
pub use model::*;
