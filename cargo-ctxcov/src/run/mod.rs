//! The saved run: made from a build and its test results, and all that later stages know.

mod assemble;
mod collect;
mod join;
mod merge;
mod merge_shards;
mod model;
mod mutation;
mod names;
mod queries;
pub mod store;
#[cfg(test)]
pub mod tests;

pub use collect::Collector;
pub use join::join;
pub use merge::merge;
pub use model::*;
pub use mutation::*;
pub use queries::Kind;
