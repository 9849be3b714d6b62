//! What a run holds about states, beyond the contexts themselves. These types are part of the saved format.

use super::ids::{ContextId, FunctionId};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// What a method that depends on its object's state does in one state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StateUse {
    /// Whether it may change something in its object.
    pub has_effect: bool,
    /// Whether its own text tests for the state by name.
    pub names_state: bool,
    /// Whether it is for its own crate alone, and its known callers call it only in other states.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_avoided: bool,
    /// Whether it only passes the work on to public methods, with no decision of its own on the state.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_delegates: bool,
    /// The names of the methods that it may call on its object in this state.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub callees: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TransitionEnds {
    /// Identifies the type and the set of its states.
    pub machine: String,
    /// The method or field that gives the state. Set only if the type has several sets of states.
    pub set_name: Option<String>,
    /// Such as `Idle`, `true` or `(Idle, true)`.
    pub from: String,
    pub to: String,
    /// Whether the states are the strings that `values` lists.
    pub are_strings: bool,
    /// The positions of the two states in their set. Reports list transitions in this order.
    pub order: [usize; 2],
}

/// A call that returned with its object in another state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Transition {
    pub context: ContextId,
    pub method: FunctionId,
}

/// A type that `--infer-states` would give states to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InferableType {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub package: String,
}
