//! The saved run: what was compiled and what each test did. Later stages know nothing else.

mod assemble;
mod join;
mod merge;
mod merge_shards;
mod model;
mod mutation;
mod outcome;
mod queries;
pub mod store;
#[cfg(test)]
pub mod tests;

pub use assemble::Assembler;
pub use join::join;
pub use merge::merge;
pub use model::*;
pub use mutation::*;
pub use outcome::*;
pub use queries::Kind;
