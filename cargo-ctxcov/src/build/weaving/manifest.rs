//! What the macro says it compiled. Its places are the overlay's.

use anyhow::{Context, Result};
use serde::Deserialize;

/// A file as rustc names it, a line and a column.
#[derive(Clone, Debug, Deserialize)]
pub struct Place(pub String, pub u32, pub u32);

#[derive(Debug, Deserialize)]
#[serde(tag = "record", rename_all = "snake_case")]
pub enum Record {
    Function {
        key: u64,
        function: Box<Function>,
    },
    Trait(Trait),
    Impl(Impl),
    Type(StateType),
    Enum(Enum),
    /// A type's state function was found.
    Reader {
        type_id: u64,
    },
    /// Code that has no goals, or only some.
    Note {
        place: Place,
        partly: bool,
        reason: String,
    },
    /// The body of a function that the macro saw and did not weave.
    LeftOut {
        place: Place,
    },
}

/// One expansion of a function.
#[derive(Debug, Deserialize)]
pub struct Function {
    pub name: String,
    pub name_place: Place,
    pub body_place: Place,
    pub owner: Option<String>,
    pub owner_place: Option<Place>,
    pub implemented_trait: Option<String>,
    pub has_receiver: bool,
    pub has_visibility: bool,
    pub provided_by: Option<u64>,
    pub knows_implementor: bool,
    pub state_type: Option<u64>,
    pub reads_state: bool,
    pub roles: Option<Vec<String>>,
    pub context: Option<ContextFunction>,
    pub skipped_pairings: Vec<(String, String)>,
    pub closures_know_instance: bool,
    pub flows: Option<Flows>,
    pub files: Vec<String>,
    /// The function's own site comes first.
    pub sites: Vec<Site>,
}

/// Sites are named by their slots.
#[derive(Debug, Deserialize)]
pub struct Flows {
    /// The constructors whose value the function may return.
    pub results: Vec<u32>,
    pub receivers: Vec<Receiver>,
}

#[derive(Debug, Deserialize)]
pub struct Receiver {
    pub slot: u32,
    pub constructors: Vec<u32>,
    /// The paths of the functions whose results it may be given. That of a method of anything but `self` is empty.
    pub calls: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct ContextFunction {
    pub id: u64,
    pub path: String,
    pub values: Option<Vec<String>>,
}

/// It is written as a list, in this order.
#[derive(Debug, Deserialize)]
pub struct Site {
    pub kind: String,
    pub slot: u32,
    /// An index into the function's files.
    pub file: usize,
    pub line: u32,
    pub column: u32,
    pub deferred: bool,
    /// The index of a site that always runs before this one.
    pub dominator: usize,
    /// Above 0 if its place is that of a macro's argument: which of the function's repetitions wrote it.
    pub repetition: u32,
}

#[derive(Debug, Deserialize)]
pub struct Trait {
    pub id: u64,
    pub name: String,
    pub place: Place,
    /// The provided methods for which rustc says whether an impl meets their bounds, by their indices here.
    pub bounded_methods: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Impl {
    pub id: u64,
    pub trait_id: u64,
    pub implemented_trait: String,
    pub owner: String,
    pub owner_place: Place,
    pub place: Place,
    pub methods: Vec<String>,
    pub calls_macros: bool,
    /// The names in its `skip(implementor = ...)`.
    pub skipped: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct StateType {
    pub id: u64,
    pub name: String,
    pub place: Place,
    pub method: Option<String>,
    pub method_place: Option<Place>,
    pub values: Option<Vec<String>>,
}

#[derive(Debug, Deserialize)]
pub struct Enum {
    pub id: u64,
    pub variants: Vec<(String, Place)>,
}

pub fn parse(manifest: &str) -> Result<Vec<Record>> {
    manifest
        .lines()
        .map(|line| serde_json::from_str(line).with_context(|| format!("cannot read the macro's record {line}")))
        .collect()
}
