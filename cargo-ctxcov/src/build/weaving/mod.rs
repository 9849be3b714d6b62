//! The coverage build. It puts the macro's `weave` attribute on the user's declarations, and builds in rounds until
//! rustc accepts the result.
//!
//! One round goes through the files in this order:
//!
//! 1. `guesses` says which trait or annotated type each name may mean, and `state_types` how each state is read.
//! 2. `plan` chooses the declarations that get an attribute, and `directives` what each attribute says.
//! 3. `weaver` has cargo build that. It alone starts processes.
//! 4. If the build fails, `blame` decides what to change. If it succeeds, `woven` looks for items that only the build
//!    showed. Either writes its changes into `corrections`, which the next round starts from.

mod assertions;
mod blame;
mod context_functions;
mod corrections;
mod directives;
mod error_messages;
mod guesses;
mod own_names;
mod plan;
mod state_types;
#[cfg(test)]
pub mod testing;
mod weaver;
mod woven;

pub use corrections::Corrections;
pub use plan::state_and_context_functions;
pub use state_types::{SetGuess, StateType};
pub use weaver::Weaver;
pub use woven::{Woven, read_manifest};
