//! The user's source: which files each target is made of, and what they declare.
//!
//! `lexer` turns a file's text into `tokens`, and `scan` turns those into an `outline`. `modules` does both for every
//! file that a target reaches, which gives `sources`. Every run does this, so keep passes and allocations few.

mod attributes;
mod comments;
mod condition;
mod declarations;
mod depth;
mod extent;
mod file;
mod imports;
mod lexer;
mod macros;
mod modules;
mod names;
mod outline;
mod positions;
mod scan;
mod shared_state;
mod side_effects;
mod sources;
#[cfg(test)]
pub mod tests;
mod text;
mod tokens;

pub use depth::too_deep;
pub use extent::{after_attributes, end_of, head_end};
pub use file::SourceFile;
pub use macros::{MacroCall, Macros, Tolerance};
pub use modules::is_product;
pub use names::Names;
pub use outline::{Declaration, Item, Name};
pub use scan::outline as outline_of;
pub use shared_state::SharedState;
pub use sources::{DeclarationId, Location, SourceId, Sources};
pub use text::{Position, Text};
pub use tokens::Tokens;
