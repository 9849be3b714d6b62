//! Weaves coverage probes into the items that the subcommand has marked, and records what was compiled.
//!
//! Each row imports only from the rows below it.
//!
//! | Files | Job |
//! |---|---|
//! | `dispatch` | Chooses how to weave an item. |
//! | `traits`, `impls` | Weave a trait or an impl. |
//! | `members`, `bounds`, `types` | Weave a trait's or impl's members, bound checks, and types with states. |
//! | `state_readers` | Writes the code that reads one set of states. |
//! | `function`, `test_code` | Weave one function. |
//! | `transitions` | Writes the probes that read the state as a method returns. |
//! | `control`, `contexts` | Write the probes for statements and branches, and the code that reads contexts. |
//! | `flow`, `hunt` | Write the probes for data flow, and the code through which `hunt` reaches objects and methods. |
//! | `modules`, `postponement`, `scope` | Carry what one expansion knows to a later one. |
//! | `arguments`, `callable`, `emit`, `expansion`, `sites` | Hold what the others share. |

mod arguments;
mod bounds;
mod callable;
mod contexts;
mod control;
mod dispatch;
mod emit;
mod expansion;
mod flow;
mod function;
mod hunt;
mod impls;
mod members;
mod modules;
mod postponement;
pub mod scope;
mod sites;
mod state_readers;
mod test_code;
#[cfg(test)]
mod tests;
mod traits;
mod transitions;
mod types;

pub use dispatch::{annotation, item};
pub use expansion::Expansion;
