//! A run as it is saved: what was compiled, and what each test ran. It needs no other file.
//!
//! These types are the saved format. A change that an older run would not fit needs a new version in `store`.

pub use crate::testing::{Exploration, Outcome, Remark};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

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

/// The target that a test is in, as cargo names it.
pub struct Target<'a> {
    /// `lib`, `bin`, `test`, `doc` or the like.
    pub kind: &'a str,
    pub name: &'a str,
}

/// The command that a run is from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Coverage,
    Mutation,
    Analysis,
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

impl ContextKind {
    /// Those that a function runs in.
    pub const ALL: [Self; 5] = [Self::Implementor, Self::State, Self::Thread, Self::User, Self::Instance];
    pub const FLOWS: [Self; 2] = [Self::Constructor, Self::Closure];

    pub fn name(self) -> &'static str {
        match self {
            Self::Implementor => "implementor",
            Self::State => "state",
            Self::Thread => "thread",
            Self::User => "user",
            Self::Instance => "instance",
            Self::Constructor => "constructor",
            Self::Closure => "closure",
        }
    }
}

impl SiteKind {
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
    }

    pub fn parse(name: &str) -> Option<Self> {
        Self::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name)).ok()
    }
}

impl Function {
    /// Its name without its type, trait or module.
    pub fn own_name(&self) -> &str {
        self.name.rsplit("::").next().unwrap_or(&self.name)
    }
}

impl Test {
    pub fn target(&self) -> Target<'_> {
        let Some((_, rest)) = self.suite.split_once("::") else {
            return Target { kind: "lib", name: &self.suite };
        };
        let (kind, name) = rest.split_once('/').unwrap_or(("test", rest));
        Target { kind, name }
    }

    pub fn is_doctest(&self) -> bool {
        self.target().kind == "doc"
    }

    /// Each site that it ran, by itself and with each of its contexts. A pair may come more than once.
    pub fn pairs(&self) -> impl Iterator<Item = (SiteId, Option<ContextId>)> {
        self.hits.iter().flat_map(|hits| {
            hits.sites.iter().copied().cartesian_product(hits.contexts.iter().copied().map(Some).chain([None]))
        })
    }
}

impl Run {
    pub fn kind(&self) -> Kind {
        match self.analysis_seed() {
            Some(_) => Kind::Analysis,
            None if self.mutation.is_some() => Kind::Mutation,
            None => Kind::Coverage,
        }
    }

    pub fn has_coverage(&self) -> bool {
        self.kind() != Kind::Mutation
    }

    pub fn analysis_seed(&self) -> Option<u64> {
        self.mutation.as_ref()?.analysis_seed
    }

    pub fn site_ids(&self) -> impl Iterator<Item = SiteId> + use<> {
        (0..self.sites.len() as u32).map(SiteId)
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// A function that a macro writes for many traits or types is named for the one that `context` belongs to.
    pub fn function_name(&self, function: FunctionId, context: Option<ContextId>) -> String {
        let function = &self[function];
        let owner = context.and_then(|context| self[context].owner.as_ref()).filter(|_| function.path.contains("!::"));
        owner.map_or_else(|| function.name.clone(), |owner| format!("{owner}::{}", function.own_name()))
    }

    /// No fewer than its goals, and quick to count.
    pub fn most_goals(&self) -> usize {
        let mut seen = vec![BTreeSet::<ContextId>::new(); self.functions.len()];
        for hits in self.tests.iter().flat_map(|test| &test.hits).filter(|_| self.count_seen) {
            let functions = hits.sites.iter().map(|site| self[*site].function).dedup();
            functions.for_each(|function| seen[function.index()].extend(&hits.contexts));
        }
        let sites = self.sites.iter().counts_by(|site| site.function);
        let of_function = |(id, sites): (FunctionId, usize)| {
            let paired = self[id].pairings.iter().map(|pairing| pairing.sites.as_ref().map_or(sites, BTreeSet::len));
            sites * (1 + seen[id.index()].len()) + paired.sum::<usize>()
        };
        sites.into_iter().map(of_function).sum()
    }

    pub fn mutants(&self) -> &[super::Mutant] {
        self.mutation.as_ref().map_or(&[], |mutation| &mutation.mutants)
    }

    /// The tests whose hits count.
    pub fn counted_tests(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|test| self.counts(test))
    }

    pub fn counts(&self, test: &Test) -> bool {
        !(self.skip_failing && test.outcome.is_failure())
    }

    /// `src/lib.rs:12`.
    pub fn location(&self, place: Place) -> String {
        format!("{}:{}", self[place.file].path, place.line)
    }
}
