//! The attributes that users write: their grammar, where they may stand, and which of them apply to an item.

mod applied;
pub mod forwarder;
mod parse;
mod transitions;
mod validate;

pub use applied::{Annotations, ItemAttributes, annotation_name};
pub use parse::{Annotation, ContextFunction, StateFunction};
pub use transitions::Transitions;
pub use validate::parse_and_validate;
