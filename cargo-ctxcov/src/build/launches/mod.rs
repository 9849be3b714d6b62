//! Learns how cargo would start each test binary and rustdoc, by standing in for them.

mod invocation;
mod resolver;
mod stand_in;

pub use invocation::Invocation;
pub(super) use resolver::Resolver;
pub use stand_in::report;
