//! Works out which tests the edits since an earlier run can affect, so that the others' results can be kept.
//!
//! A run stores its [`Basis`]: a fingerprint of its [`inputs`], and a [`snapshot`] of the source. The next run compares
//! its own basis with that one, which gives the [`edits`]. Any change that is not understood affects every test.

mod edits;
mod inputs;
mod locality;
mod results;
mod snapshot;
mod stored_hits;
#[cfg(test)]
mod tests;
mod woven_ids;

pub use edits::{Basis, Edits, test_keys};
pub use inputs::Inputs;
pub use locality::Targets;
pub use results::ResultStore;
pub use snapshot::Snapshot;
pub use woven_ids::WovenIds;
