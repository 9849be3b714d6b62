//! The attributes that users write: their grammar, where they may stand, and which of them apply to an item.

mod applied;
pub mod forwarder;
mod parse;
mod validate;

pub use applied::{Annotations, ItemAttributes, annotation_name};
pub use parse::{Annotation, ContextFunction, StateFunction};
pub use validate::parse_and_validate;
