//! Writes the code through which `hunt` reaches the objects that tests build, and the methods to call on them.
//!
//! | File | Writes | Where |
//! |---|---|---|
//! | `probes` | the offer of `self`, and a record of the arguments | first in each method |
//! | `marker` | an impl of `Marker`, which says what the type has | beside each impl |
//! | `calls` | a call of each method, with made-up arguments | in a marker, or in a hidden method of a trait |

mod calls;
mod marker;
mod probes;
#[cfg(test)]
mod tests;

pub use calls::trait_methods;
pub use marker::{Impl, OwnSide};
pub use probes::{Method, arguments_probe, probes, test_impl_probe};
