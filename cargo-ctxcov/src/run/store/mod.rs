//! Saves runs, and refuses to open those that it cannot trust.

mod folder;
mod format;
#[cfg(test)]
mod tests;

pub use folder::{RunStore, load};
#[cfg(test)]
pub use format::decode;
pub use format::encode;
