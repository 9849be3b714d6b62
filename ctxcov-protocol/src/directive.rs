//! What the subcommand tells the macro about one item, in the attribute `#[weave("...")]`.
//!
//! The macro sees one item at a time and cannot resolve names. So the subcommand sends its guesses at what the item's
//! names mean, and the macro writes code that only compiles if a guess is right.

use crate::annotation::AnnotationImport;
use crate::ids::{ClaimId, ItemId};

message! {
    /// It has a part for each kind of item, because a user's macro may move the attribute to an item of another kind.
    /// That item is then woven by the defaults.
    #[derive(Default)]
    pub struct Directive {
        /// Set on a trait or type.
        pub declaration: Option<Declaration>,
        /// Whether a function is in a macro's definition or input, where its tokens may come from elsewhere.
        pub is_in_macro: bool,
        pub for_function: FunctionDirective,
        /// Set on a function of test code, which has no goals.
        pub for_test_code: Option<TestCodeDirective>,
        pub for_trait: TraitDirective,
        pub for_impl: ImplDirective,
        pub for_type: TypeDirective,
        /// Whether to weave a trait or impl only after its other attribute macros have read it.
        pub weave_last: bool,
        /// Set by the macro itself, on the attribute that it appends to carry out `weave_last`.
        pub postponed: Option<Postponed>,
        pub imports: Vec<AnnotationImport>,
    }

    pub struct Declaration {
        pub id: ItemId,
        /// Whether the name is a macro's variable, as in `struct $name`. Each name then has an id of its own.
        pub is_named_by_macro: bool,
    }

    #[derive(Default)]
    pub struct FunctionDirective {
        pub disabled: DisabledProbes,
        /// The macros that the function calls and that `stringify!` their input, which must therefore stay as written.
        pub quoting_macros: Vec<String>,
    }

    /// The probes that a function goes without, because it did not compile with them in an earlier round.
    #[derive(Copy, Default)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct DisabledProbes {
        pub dataflow: bool,
        /// Those that wrap an expression: on guards, conditions, `?` and the arguments of macros.
        pub expressions: bool,
        pub state: bool,
        /// Those that read the implementor, state, user context and instance.
        pub contexts: bool,
        pub all: bool,
    }

    pub struct TestCodeDirective {
        /// The names of the macros whose calls count as assertions.
        pub asserting_macros: Vec<String>,
    }

    #[derive(Default)]
    pub struct TraitDirective {
        /// An upper bound on the provided methods that have a `where` clause. Each impl makes this many checks, by
        /// which rustc says whose bounds it does not meet.
        pub bound_checks: usize,
    }

    #[derive(Default)]
    pub struct ImplDirective {
        /// Likeliest first.
        pub trait_guesses: Vec<TraitGuess>,
        /// Likeliest first.
        pub state_guesses: Vec<StateGuess>,
        /// The guesses that rustc rejected. They stay in the lists above because a macro may write this impl many
        /// times, each for another trait or type.
        pub rejected_traits: Vec<RejectedTrait>,
        pub rejected_claims: Vec<ClaimId>,
    }

    /// If the impl's trait is written as `written_name`, it may be the trait `id`.
    pub struct TraitGuess {
        pub written_name: String,
        pub id: ItemId,
        /// The trait's own [`TraitDirective::bound_checks`].
        pub bound_checks: usize,
    }

    /// The trait written as `path` is not the trait `id`.
    #[derive(PartialOrd, Ord)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct RejectedTrait {
        pub id: ItemId,
        pub path: String,
    }

    /// If the impl's type is written as `written_name`, it may be the annotated type `id`.
    pub struct StateGuess {
        pub written_name: String,
        pub id: ItemId,
        /// The name of the state function. An enum that is its own state has none.
        pub method: Option<String>,
        /// The enum that the state function seems to return, if the impl that holds the function is to call it.
        pub returned_enum: Option<ItemId>,
        /// Whether inherent methods without `pub` have state goals, as they do if the type has no others.
        pub counts_private_methods: bool,
    }

    #[derive(Default)]
    pub struct TypeDirective {
        /// Whether an enum has its variants as states though it has no `state` attribute.
        pub variants_are_states: bool,
        /// Whether to leave out the checks by which rustc says which variants can have no value.
        pub skips_variant_checks: bool,
        /// The enum that the state function seems to return, if no impl in the source holds that function, so that the
        /// type's own attribute must call it.
        pub returned_enum: Option<ItemId>,
    }

    pub struct Postponed {
        /// Of the item's name. Another macro may copy the attribute onto an item that it generates, which must not be
        /// woven.
        pub item: ItemId,
        pub methods: Vec<PostponedMethod>,
    }

    /// The attribute that was taken off a method, to be put back when its trait or impl is woven.
    pub struct PostponedMethod {
        pub name: String,
        pub directive: Directive,
    }
}

impl Directive {
    /// The id of the trait or type that the item declares under `name`.
    pub fn declared_id(&self, name: &str) -> Option<ItemId> {
        let Declaration { id, is_named_by_macro } = *self.declaration.as_ref()?;
        Some(if is_named_by_macro { id.with_name(name) } else { id })
    }
}
