//! The part of `cargo ctxcov hunt` that runs inside a test. The subcommand links it into the measured crates.
//!
//! An object passes through the files in this order:
//!
//! 1. `entry`: a woven method offers its object. `offer` decides whether to take it.
//! 2. `visitor`: the woven `marker` of each of the type's impls says what can be tried on the object.
//! 3. `laws` makes scripts of calls, and `arguments` the values for a method of the user's.
//! 4. `search` runs each script in a forked process (`isolation`), or `repeat` runs one in the test's own.
//!
//! A trial uses up a bitwise copy of the object. That is sound only because its process never returns to the test.

#![cfg(unix)]
// Only specialization can tell, for any type that generic code is called with, which traits it has.
#![feature(specialization, const_type_name)]
#![allow(incomplete_features)]

#[macro_use]
mod detect;

mod activity;
mod arguments;
mod depth;
mod entry;
mod guarded;
mod inputs;
mod isolation;
mod laws;
mod log;
mod marker;
mod offer;
mod repeat;
mod search;
#[cfg(test)]
mod test_support;
mod trial;
mod visitor;

pub use activity::{Entered, enter, enter_test_impl};
pub use arguments::record_arguments;
pub use ctxcov_protocol::standard_traits::StandardTrait;
pub use depth::unless_too_deep;
pub use entry::{offer, offer_mixed, offer_pair, offer_reversed, offer_to_trait};
pub use inputs::Inputs;
pub use laws::comparison::Table;
pub use marker::{Marker, Methods, MixedMarker, StandardImpl};
pub use visitor::Visitor;
