//! Finds the mutants of the source. Each is a patch, and most can also be put behind a switch.
//!
//! `search` divides each file into `pieces`, and `parse` hands each piece to syn. `walk` visits its syntax, and the
//! `finder` shows each node to the `operators`. They answer with patches, and `placement` says where the switch of
//! each goes.

mod captures;
mod cargo_mutants_names;
mod compile_time;
mod finder;
pub mod formulas;
mod ids;
mod macro_calls;
mod mutant;
mod operator;
pub mod operators;
mod parse;
mod pieces;
mod placement;
pub mod revert;
mod search;
mod selection;
mod switch_site;
mod syntax;
#[cfg(test)]
pub mod testing;
mod walk;

pub use compile_time::evaluated_functions;
pub use mutant::{Extent, Found, Mutant, Turn};
pub use search::{Wanted, find};
pub use selection::Selection;
pub use switch_site::{Container, SwitchSite, Wrapping};
