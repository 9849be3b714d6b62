//! The saved run: what was compiled and what each test did. Later stages know nothing else.
//!
//! The types in `decisions`, `hunt`, `ids`, `model`, `mutation`, `outcome`, `states` and `why` are the saved format,
//! which `store` reads and writes.

mod assemble;
mod decisions;
mod hunt;
mod ids;
mod join;
mod merge;
mod merge_hunts;
mod merge_shards;
mod model;
mod mutation;
mod outcome;
mod queries;
mod states;
pub mod store;
mod test_list;
#[cfg(test)]
pub mod tests;
mod why;

pub use assemble::Assembler;
pub use decisions::*;
pub use hunt::*;
pub use ids::*;
pub use join::join;
pub use merge::merge;
pub use model::*;
pub use mutation::*;
pub use outcome::*;
pub use queries::{FunctionsByPlace, Kind};
pub use states::*;
pub use why::*;
