//! The baseline: a file of the gaps and survivors that are known, so that only new ones fail.

mod contents;
mod entry;
mod judge;
#[cfg(test)]
mod tests;
mod write;

pub use contents::is_whole;
pub use entry::is_id;
pub use judge::Baseline;
pub use write::write;
