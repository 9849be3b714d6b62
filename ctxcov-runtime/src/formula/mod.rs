//! Computes, beside the original code, the value that each mutant would give.
//!
//! A *formula* is an expression of operators, such as `len + 1 > limit`. The program evaluates its operands once, as it
//! always did, and `probes` copies each into a *slot*. `program` then works out the original and each mutant from the
//! slots alone, and so runs none of the user's code. The probes and the subcommand both compile this module.

pub(crate) mod probes;
mod program;
mod value;

pub use program::{Effect, MAX_SLOTS, Outcome, Token, compare, evaluate};
pub use value::{Integer, NOT_EVALUATED, OPAQUE, Operator, Slot, Value};
