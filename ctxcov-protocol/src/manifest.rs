//! The manifest: what the macro tells the subcommand about the code that rustc compiled.
//!
//! Coverage totals come from these records, and never from what ran.

use crate::annotation::SkippedPairing;
use crate::ids::{ContextFunctionId, ExpandedFunctionId, FunctionKey, ImplId, ItemId};
use crate::standard_traits::StandardTrait;
use crate::wire::{DecodeError, Wire};

/// The most operands that a decision may have, so that the values of one evaluation fit in 64 bits.
pub const MAX_OPERANDS: usize = 63;

message_enum! {
    pub enum Record {
        Function(Box<Function>),
        Trait(Trait),
        Impl(Impl),
        StandardImpl(StandardImpl),
        StateType(StateType),
        Enum(Enum),
        Transitions(Transitions),
        /// The code that reads this set of states was compiled.
        StateReader(ItemId),
        Note(Note),
        /// The body of a function that the macro saw and did not weave.
        NotWoven(Place),
        /// In a mutation build, the code with this number, which is inside a macro, was compiled.
        Compiled(u32),
    }
}

message_enum! {
    /// Where the evaluation of a decision goes after one of its operands.
    pub enum Next {
        /// The operand with this index.
        Operand(usize),
        /// The decision ends with this value.
        Outcome(bool),
    }
}

/// The text of a manifest: a line for each record.
pub fn encode(records: &[Record]) -> String {
    let mut text = String::new();
    for record in records {
        record.write(&mut text);
        text.push('\n');
    }
    text
}

pub fn decode(manifest: &str) -> Result<Vec<Record>, DecodeError> {
    manifest.lines().map(Record::decode).collect()
}

message! {
    /// A position in the overlay, not in the user's file.
    #[derive(PartialOrd, Ord)]
    pub struct Place {
        /// The file's path, as rustc writes it.
        pub file: String,
        /// Lines and columns count from 1.
        pub line: u32,
        pub column: u32,
    }

    /// One woven copy of a function. A macro, or compiling with and without `cfg(test)`, makes several.
    pub struct Function {
        /// The key under which this copy's probes record their hits.
        pub key: FunctionKey,
        pub name: String,
        pub name_place: Place,
        pub body_place: Place,
        /// For a method, its impl's type or its trait's name.
        pub owner: Option<String>,
        pub owner_place: Option<Place>,
        pub implemented_trait: Option<String>,
        pub has_receiver: bool,
        /// Whether it has `pub` of any kind.
        pub has_visibility: bool,
        /// For a provided method, its trait.
        pub provided_by: Option<ItemId>,
        pub records_implementor: bool,
        /// For a method of a type with states, that type.
        pub state_type: Option<ItemId>,
        pub records_state: bool,
        /// Whether a private method records its state, which gives it goals of `state.dependent` alone.
        pub records_private_state: bool,
        /// Whether the method may change the state, and cannot read it as it returns.
        pub hides_transitions: bool,
        /// Set for a function in a macro. See [`Expansion`](crate::expansion::Expansion).
        pub expanded_as: Option<ExpandedFunctionId>,
        /// Empty unless MC/DC is measured.
        pub decisions: Vec<Decision>,
        /// The thread roles that `#[ctxcov::threads]` declares.
        pub roles: Option<Vec<String>>,
        pub context: Option<ContextFunction>,
        pub skipped_pairings: Vec<SkippedPairing>,
        /// Whether its closures record an instance. False if the function has an `impl Trait` parameter, since a
        /// closure cannot name that parameter's type.
        pub closures_know_instance: bool,
        /// Set if data flow is measured.
        pub flows: Option<Flows>,
        /// Under `hunt`, why no call of it can be woven.
        pub uncallable: Option<Uncallable>,
        /// The files that its sites are in. There are several only if it is in a macro.
        pub files: Vec<String>,
        /// The function's own site comes first.
        pub sites: Vec<Site>,
    }

    /// The function that `#[ctxcov::context]` names.
    pub struct ContextFunction {
        pub id: ContextFunctionId,
        /// As the user wrote it.
        pub name: String,
        pub values: Option<Vec<String>>,
    }

    /// A whole expression of `&&` and `||`.
    pub struct Decision {
        /// In the order of the source.
        pub operands: Vec<Operand>,
    }

    pub struct Operand {
        /// The slot that is hit if the operand is true.
        pub slot: u32,
        pub if_true: Next,
        pub if_false: Next,
    }

    /// Where the enum values of one function may flow. Sites are named by their slots.
    pub struct Flows {
        /// The slots of the constructors whose value the function may return.
        pub results: Vec<u32>,
        pub receivers: Vec<Receiver>,
    }

    /// A `match`, `if let`, `let else` or `?`, and where its value may come from.
    pub struct Receiver {
        pub slot: u32,
        pub constructors: Vec<u32>,
        /// The paths of the functions whose results it may receive. `self.next()` has the path `Self::next`, and a
        /// method called on anything else has an empty path.
        pub calls: Vec<String>,
    }

    /// A place in a function that can run, such as a statement or one outcome of an `if`.
    pub struct Site {
        pub kind: SiteKind,
        /// The index of its byte in the function's row of hits. Sites that always run together share one.
        pub slot: u32,
        /// An index into [`Function::files`].
        pub file: usize,
        pub line: u32,
        pub column: u32,
        /// Whether it is in a closure or `async` block.
        pub deferred: bool,
        /// The index of a site that always runs before this one.
        pub dominator: usize,
        /// Tells apart the sites that different `$(...)*` wrote from the same macro argument. It is above 0 only if the
        /// site takes its place from such an argument.
        pub repetition: u32,
    }

    /// A trait that has provided methods.
    pub struct Trait {
        pub id: ItemId,
        pub name: String,
        pub place: Place,
        /// The provided methods whose bounds each impl checks. rustc's warning names a method by its index here.
        pub bounded_methods: Vec<String>,
    }

    /// An impl of a trait that has provided methods.
    pub struct Impl {
        pub id: ImplId,
        pub trait_id: ItemId,
        pub implemented_trait: String,
        pub owner: String,
        pub owner_place: Place,
        pub place: Place,
        pub methods: Vec<String>,
        /// Whether a macro in the impl may write methods that are not listed in `methods`.
        pub calls_macros: bool,
        /// The names in its `skip(implementor = ...)`.
        pub skipped: Vec<String>,
    }

    /// An impl of a trait whose laws `hunt` checks.
    pub struct StandardImpl {
        pub id: ImplId,
        pub implemented: StandardTrait,
        /// The trait as it is written, with its arguments.
        pub written_trait: String,
        pub owner: String,
        /// The workspace's type whose laws it is part of: `Name` for `impl PartialEq<Name> for str`.
        pub subject: String,
        pub owner_place: Place,
        pub place: Place,
        /// Whether it has the code by which `hunt` finds it.
        pub has_marker: bool,
    }

    /// A type that has states.
    pub struct StateType {
        pub id: ItemId,
        pub name: String,
        pub place: Place,
        /// Empty if the states are inferred.
        pub annotations: Vec<StateAnnotation>,
    }

    /// One `state` attribute.
    pub struct StateAnnotation {
        /// The method or field that it names. An enum that is its own state has none.
        pub name: Option<String>,
        /// Where it has that name, or else the type's name.
        pub place: Place,
        pub values: Option<Vec<String>>,
    }

    /// One `transitions` attribute.
    pub struct Transitions {
        /// The place of the name of the type that it is on.
        pub type_place: Place,
        /// The method or field whose states it is about, if it says so.
        pub set_name: Option<String>,
        pub list: Vec<Transition>,
    }

    pub struct Transition {
        /// Each state is a list of components, which has one item unless the state is a tuple.
        pub from: Vec<String>,
        pub to: Vec<String>,
        pub place: Place,
    }

    /// An enum whose variants may be the states of a type.
    pub struct Enum {
        pub id: ItemId,
        pub variants: Vec<Variant>,
    }

    pub struct Variant {
        pub name: String,
        pub place: Place,
    }

    /// Code that should have goals, and lacks some or all of them.
    pub struct Note {
        pub place: Place,
        pub measured: Measured,
        /// For the user to read.
        pub reason: String,
    }
}

keyword_enum! {
    /// How much of the code that a [`Note`] is about has goals.
    pub enum Measured {
        NotAtAll = "not_at_all",
        Partly = "partly",
    }
}

keyword_enum! {
    pub enum SiteKind {
        Function = "function",
        Statement = "statement",
        Arm = "arm",
        IfTrue = "if_true",
        IfFalse = "if_false",
        WhileTrue = "while_true",
        WhileFalse = "while_false",
        ForItem = "for_item",
        ForEnd = "for_end",
        GuardTrue = "guard_true",
        GuardFalse = "guard_false",
        LetMatched = "let_matched",
        LetElse = "let_else",
        TryOk = "try_ok",
        TryReturn = "try_return",
        /// The two outcomes of an operand of `&&` or `||`.
        True = "true",
        False = "false",
        /// A provided method's call of another method of its trait.
        Call = "call",
        /// An expression that may be skipped while its statement runs.
        Expression = "expression",
        /// An expression that makes an enum value.
        Constructor = "constructor",
        /// A `match`, `if let`, `let else` or `?`, as the place where an enum value arrives.
        Receiver = "receiver",
        Closure = "closure",
        /// A call that may apply a closure.
        Application = "application",
    }
}

keyword_enum! {
    /// What keeps `hunt` from calling a method.
    pub enum Uncallable {
        Unsafe = "unsafe",
        Async = "async",
        /// It has type parameters or a `where` clause.
        Generic = "generic",
        /// It takes `self` in a `Box`, a `Pin` or the like.
        Receiver = "receiver",
        /// Its result holds `Self` in another type, whose own methods could wrap that again without end.
        WrapsSelf = "wraps_self",
        /// A macro inside its impl writes it, after the calls of that impl have been woven.
        WrittenByMacro = "written_by_macro",
        /// The call was woven in an earlier round, and rustc rejected it.
        DoesNotCompile = "does_not_compile",
    }
}
