//! Reads Rust syntax, as tokens or as syn's trees. Nothing here knows of annotations or probes.

pub mod ast;
pub mod attribute;
pub mod cfg;
pub mod grouping;
pub mod item;
pub mod macro_input;
pub mod place;
pub mod signature;
pub mod spelling;
pub mod starts;
pub mod tokens;
