//! A run as it is saved: what was compiled, and what each test ran. Reports need no other file.
//!
//! These types are the saved format. A change to what they serialize needs a new `FORMAT_VERSION` in `store`.

use super::decisions::{Decision, Evaluation};
use super::hunt::{Hunt, StandardImpl};
use super::ids::{ContextId, DecisionId, FileId, FunctionId, Place, SiteId};
use super::mutation::Mutation;
use super::outcome::{Exploration, Outcome, PassCondition};
use super::states::{InferableType, StateUse, Transition, TransitionEnds};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Makes `run[id]` give the item of the list that the id is for.
macro_rules! index_into {
    ($($id:ident: $field:ident: $item:ty),*) => {$(
        impl std::ops::Index<$id> for Run {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}
index_into!(FileId: files: File, FunctionId: functions: Function, SiteId: sites: Site, ContextId: contexts: Context);
index_into!(DecisionId: decisions: Decision);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// A digest of every source file of the workspace, whether or not this build compiled it.
    pub source_digest: String,
    /// The digest of each source file, by its path. Empty in runs that were saved before this field existed.
    #[serde(default)]
    pub file_digests: BTreeMap<String, String>,
    /// The packages of the workspace.
    pub members: BTreeSet<String>,
    /// The packages that were selected.
    pub packages: BTreeSet<String>,
    /// Whether every enum has its variants as states.
    pub auto_states: bool,
    /// Whether structs without an attribute were given states.
    #[serde(default)]
    pub infer_states: bool,
    #[serde(default)]
    pub mcdc: bool,
    /// False in a run of format 4 or earlier, which has no expansions, no transitions and no [`StateUse`].
    #[serde(default)]
    pub has_format_5_goals: bool,
    /// Whether contexts that were seen at run time, and not declared, make goals.
    pub count_seen: bool,
    /// Whether the run went on without the tests that failed. Their hits then do not count.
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<Decision>,
    /// Empty under `--infer-states`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inferable_types: Vec<InferableType>,
    /// The names of the function and the context of each pairing in which the last `hunt` on this source saw something.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub noticed_by_hunt: BTreeSet<(String, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub standard_impls: Vec<StandardImpl>,
    pub tests: Vec<Test>,
    pub notes: Vec<Note>,
    pub warnings: BTreeSet<String>,
    /// `None` in a run of coverage alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutation: Option<Mutation>,
    /// Set only in a run of `hunt`, which has coverage too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunt: Option<Hunt>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    /// Relative to the workspace's root.
    pub path: String,
    pub package: String,
    /// Without a byte-order mark. Only a run of mutation, whose patches must apply, keeps `\r\n`.
    pub text: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_byte_order_mark: bool,
}

/// A type that declares transitions has an entry too, whose one site is of the kind [`SiteKind::Transition`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    /// The name in reports, with as much of its path as makes it unique in the run.
    pub name: String,
    /// If a macro writes the function under several names, each of those names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expansions: Vec<String>,
    /// The full path. The ids of goals are made from it.
    pub path: String,
    /// The type or trait that it is a method of.
    pub owner: Option<String>,
    /// Starts at the function's `fn` keyword.
    pub place: Place,
    pub pairings: Vec<Pairing>,
    /// Whether the sites in its closures record the function's type arguments.
    pub closures_know_instance: bool,
    /// Whether it has a plain `pub`, or belongs to a trait.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_public: bool,
    /// Whether it takes `&mut self` or `mut self`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_change_self: bool,
}

/// A context that is known to apply to a function, whether or not it ran.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pairing {
    pub context: ContextId,
    pub status: Status,
    /// `None` if the context applies to all the function's sites. It applies to only some if, for example, a macro
    /// expands to different code for each implementor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sites: Option<BTreeSet<SiteId>>,
    /// The sites that are proved not to run in the context. They are not among `sites`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub impossible: BTreeSet<SiteId>,
    /// Set if the context is a state, and the method depends on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state_use: Option<StateUse>,
}

/// Whether a pairing makes goals. Where compiled copies of a function disagree, the greater variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The implementor has its own version of the method.
    Overridden,
    /// The implementor does not meet the method's bounds.
    Impossible,
    /// A private method that branches on the state. It has a goal of `state.dependent`, and no other.
    Private,
    Required,
    Skipped,
}

/// A place in a function that can run, such as its entry, a statement or one outcome of an `if`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub function: FunctionId,
    pub kind: SiteKind,
    pub place: Place,
    /// Whether the site is in a closure or `async` block, and so may run after its function has returned.
    pub deferred: bool,
    /// A site that always runs before this one. It also comes earlier in `Run::sites`.
    pub dominator: Option<SiteId>,
    /// A digest of the site's first tokens. Ids use it in place of a line number, so they survive reformatting.
    pub digest: u32,
    /// Above 0 if the site's place is that of a macro's argument. A macro may repeat code around one argument, which
    /// gives several sites the same place; this number tells them apart.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub repetition: u32,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

/// What has happened when a site is hit. Sites at one place are listed in this order.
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
    /// A condition was true.
    True,
    /// A condition was false.
    False,
    /// A provided method's call of another method of its trait.
    Call,
    /// An expression that may be skipped while its statement runs.
    Expression,
    /// Data flow: an expression that makes a value.
    Constructor,
    /// Data flow: a `match`, `if let`, `let else` or `?` that takes a value apart.
    Receiver,
    /// Data flow: an expression that makes a closure.
    Closure,
    /// Data flow: a call that may apply a closure.
    Application,
    /// An object of the type that is declared here changed its state.
    Transition,
}

/// A circumstance in which code runs, such as one implementor of a trait or one state of an object.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Context {
    pub kind: ContextKind,
    pub name: String,
    /// Unique among the contexts of its kind. The ids of goals are made from it.
    pub path: String,
    /// For an implementor, its trait. For a state or transition, its type. For an expansion, its macro.
    pub owner: Option<String>,
    /// Where the source has the context: an impl, a variant, a literal in `values`, a constructor, a closure,
    /// a macro's call, or the declaration of a transition.
    pub place: Option<Place>,
    /// Set for a transition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<TransitionEnds>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ContextKind {
    Implementor,
    State,
    /// A change from one state to another. It applies to the site of a type, and to no function.
    Transition,
    Thread,
    User,
    /// One of the calls that expand a `macro_rules!`.
    Expansion,
    /// The type arguments of a generic function.
    Instance,
    /// Where a value was made. It applies to the sites that use the value, and not to a whole function.
    Constructor,
    /// Where a closure was made. It applies to the sites that call the closure, and not to a whole function.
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
    /// Whether this entry stands for all the tests of a binary that cannot list its tests.
    pub whole_binary: bool,
    /// Whether the test did not run, and has its result from an earlier run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
    #[serde(rename = "remark")]
    pub pass_condition: Option<PassCondition>,
    pub seconds: f64,
    /// The test's output, if it failed.
    pub output: String,
    pub hits: Vec<Hits>,
    /// An id for each distinct assertion that the test reached. `None` if assertions were not counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assertions: Option<Vec<u32>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explorations: Vec<Exploration>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub transitions: BTreeSet<Transition>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub evaluations: BTreeSet<Evaluation>,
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
    /// Whether the code has some of its goals, as opposed to none.
    pub partly: bool,
    pub reason: String,
}
