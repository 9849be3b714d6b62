//! Reads a unified diff into the lines that it changed, and refuses one that is not about this source.

mod git;
mod hunks;
mod links;
#[cfg(test)]
mod tests;
mod tree;
mod unified;

pub use git::since;
pub use links::follow_links;
pub use tree::Tree;
pub use unified::changes;
