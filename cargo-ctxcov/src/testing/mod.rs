//! Finds the tests of a build, and runs each in a process of its own.

mod arguments;
mod attempt;
mod backtraces;
mod bounds;
mod cores;
pub mod doctests;
mod filter;
#[cfg(test)]
pub mod fixtures;
mod fork_servers;
mod history;
mod hits;
mod libtest;
mod list;
mod model;
mod output;
mod policy;
mod schedule;
mod supervisor;
mod watchdog;

pub use arguments::HarnessArguments;
pub use attempt::{Attempt, Ending};
pub use backtraces::disable_backtraces;
pub use bounds::Bounds;
pub use cores::Cores;
pub use filter::{TestFilter, name_pattern};
pub use fork_servers::ForkServers;
pub use history::History;
pub use hits::{Exploration, FormulaHits, Hits, Row};
pub use list::list;
pub use model::{Method, Outcome, PassCondition, SideEffects, Suite, Test, TestResult};
pub use policy::{MAX_JOBS, Policy};
pub use schedule::{for_each_test, run_again, run_all};
pub use supervisor::{ONE_THREAD, Scheduling};
