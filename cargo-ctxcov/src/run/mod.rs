//! The saved run: made from a build and its test results, and all that later stages know.

mod assemble;
mod collect;
mod model;
mod names;

pub use collect::Collector;
pub use model::*;
