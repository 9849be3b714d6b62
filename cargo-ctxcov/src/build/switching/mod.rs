//! The mutation build: one build with every mutant behind a switch, and builds with real patches for the rest.
//!
//! `splice` writes the switches. While rustc rejects them, `blame` says which mutant each error is about, `corrections`
//! changes that mutant's fate, and `rounds` builds again. `finalize` then finds the mutants that the build left out or
//! cannot switch on. `patching` builds each mutant that has no switch.

mod blame;
mod compile_error;
mod corrections;
mod fates;
mod finalize;
mod patching;
mod recipe;
mod rounds;
mod single_line;
mod splice;
mod tags;
#[cfg(test)]
mod testing;

pub use fates::{Fate, Numbers};
pub use patching::Patcher;
pub use recipe::recipe;
pub use rounds::{Switched, build};
