//! A run as it is saved: what was compiled, and what each test ran. It needs no other file.
//!
//! These types are the saved format. A change that an older run would not fit needs a new version in `store`.

use super::outcome::{Exploration, Outcome, Remark};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

macro_rules! index_into {
    ($($id:ident: $field:ident: $item:ty),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Run {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}
index_into!(FileId: files: File, FunctionId: functions: Function, SiteId: sites: Site, ContextId: contexts: Context);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// Of every source file of the workspace, whether or not this build compiled it.
    pub source_digest: String,
    /// The same for each of those files, by its path.
    #[serde(default)]
    pub file_digests: BTreeMap<String, String>,
    /// The packages of the workspace.
    pub members: BTreeSet<String>,
    /// The packages that were selected.
    pub packages: BTreeSet<String>,
    /// Whether every enum has its variants as states.
    pub auto_states: bool,
    /// Whether contexts that were only seen make goals.
    pub count_seen: bool,
    /// Whether the run goes on without the tests that failed.
    pub skip_failing: bool,
    pub interrupted: bool,
    /// Whether data flow and expressions have goals.
    #[serde(default)]
    pub dataflow: bool,
    /// cargo's flags for features, profile and platform.
    #[serde(default)]
    pub build_flags: Vec<String>,
    /// Whether ignored tests were asked for.
    #[serde(default)]
    pub runs_ignored: bool,
    pub files: Vec<File>,
    pub functions: Vec<Function>,
    pub sites: Vec<Site>,
    pub contexts: Vec<Context>,
    pub tests: Vec<Test>,
    pub notes: Vec<Note>,
    pub warnings: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutation: Option<super::Mutation>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    /// From the workspace's root.
    pub path: String,
    pub package: String,
    /// Without a byte-order mark. Only a run of mutation, whose patches must apply, keeps `\r\n`.
    pub text: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_byte_order_mark: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
    /// The last line on which a change is a change to the thing.
    pub end_line: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    /// With as much of its path as tells it from the others.
    pub name: String,
    /// For one that a macro writes under several names, each of those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expansions: Vec<String>,
    /// Ids come from this.
    pub path: String,
    /// The type or trait that it is a method of.
    pub owner: Option<String>,
    /// Of its `fn`.
    pub place: Place,
    pub pairings: Vec<Pairing>,
    /// Whether its closures can tell its type arguments.
    pub closures_know_instance: bool,
}

/// A context that is known to apply to a function, whether or not it ran.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pairing {
    pub context: ContextId,
    pub status: Status,
    /// The sites that the pairing has, if a macro's expansions differ in that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sites: Option<BTreeSet<SiteId>>,
}

/// Where copies of a function disagree, the later of these wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Overridden,
    Required,
    Skipped,
}

/// A place in a function that has goals.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub function: FunctionId,
    pub kind: SiteKind,
    pub place: Place,
    /// Whether it is in a closure or `async` block.
    pub deferred: bool,
    /// A site that always runs before this one.
    pub dominator: Option<SiteId>,
    /// Of its first tokens, so that its id survives reformatting.
    pub digest: u32,
    /// Above 0 if its place is that of a macro's argument. It tells apart the repetitions that use the same one.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub repetition: u32,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SiteKind {
    Function,
    Statement,
    Arm,
    IfTrue,
    IfFalse,
    WhileTrue,
    WhileFalse,
    ForItem,
    ForEnd,
    GuardTrue,
    GuardFalse,
    LetMatched,
    LetElse,
    TryOk,
    TryReturn,
    True,
    False,
    /// A provided method's call of another method of its trait.
    Call,
    /// It may be skipped while its statement runs.
    Expression,
    Constructor,
    /// A `match`, `if let`, `let else` or `?`.
    Receiver,
    Closure,
    /// A call that may apply a closure.
    Application,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Context {
    pub kind: ContextKind,
    pub name: String,
    /// Tells it from all others of its kind. Ids come from this.
    pub path: String,
    /// The trait that it implements, or the type that it is a state of.
    pub owner: Option<String>,
    /// The impl, the variant or the list of values.
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ContextKind {
    Implementor,
    State,
    Thread,
    User,
    Instance,
    /// The two ends where a value is made. Each applies to the sites that use the value, and not to a whole function.
    Constructor,
    Closure,
}

/// The role of the thread that runs the test.
pub const TEST_ROLE: &str = "test";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    pub name: String,
    /// The binary that it is in, as nextest names it.
    pub suite: String,
    pub outcome: Outcome,
    pub whole_binary: bool,
    pub remark: Option<Remark>,
    pub seconds: f64,
    /// What it wrote, if it failed.
    pub output: String,
    pub hits: Vec<Hits>,
    /// A number for each assertion that it came to, if they were counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assertions: Option<Vec<u32>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explorations: Vec<Exploration>,
}

/// The sites that ran in one combination of contexts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hits {
    pub contexts: Vec<ContextId>,
    pub sites: Vec<SiteId>,
}

/// Code that has no goals, or only some.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Note {
    pub file: String,
    pub line: u32,
    pub package: String,
    pub partly: bool,
    pub reason: String,
}
