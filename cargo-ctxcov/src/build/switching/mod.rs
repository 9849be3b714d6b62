//! The mutation build: one build with every mutant behind a switch, and builds with real patches for the rest.
//!
//! `splice` writes the switches, and `formula_probes` what compares each mutant's value with the original's.
//! While rustc rejects them, `blame` says which mutant each error is about, `corrections`
//! changes that mutant's fate, and `rounds` builds again. `finalize` then finds the mutants that the build left out or
//! cannot switch on. `patching` builds each mutant that has no switch.

mod blame;
mod compile_error;
mod corrections;
mod fates;
mod finalize;
mod formula_probes;
mod patching;
mod recipe;
mod rounds;
mod shortcuts;
mod single_line;
mod splice;
mod tags;
#[cfg(test)]
mod testing;
mod wrap;

pub use fates::{Fate, Numbers};
pub use formula_probes::Probed;
pub use patching::Patcher;
pub use recipe::recipe;
pub use rounds::{Switched, build};
pub use splice::Splicer;
