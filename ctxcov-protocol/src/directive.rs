//! What the subcommand tells the macro about one item, in the attribute `#[weave("...")]`.
//!
//! The macro sees one item at a time and cannot resolve names. So the subcommand sends its guesses at what the item's
//! names mean, and the macro writes code that only compiles if a guess is right.

use crate::annotation::AnnotationImport;
use crate::ids::{ClaimId, ItemId};
use crate::states::StateSet;

message! {
    /// The instructions for one item. There is a field for each kind of item, because a user's macro may move the
    /// attribute to an item of another kind. That item is then woven with the default values of its field.
    #[derive(Default)]
    pub struct Directive {
        /// The id of the trait or type that the item declares. `None` for other items.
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
        pub without_hunt: WithoutHunt,
    }

    pub struct Declaration {
        pub id: ItemId,
        /// Whether the name is a macro's variable, as in `struct $name`. Each name then has an id of its own.
        pub is_named_by_macro: bool,
    }

    #[derive(Default)]
    pub struct FunctionDirective {
        pub disabled: DisabledProbes,
        /// The macros that this function calls and that `stringify!` their input. Their input must get no probes.
        pub quoting_macros: Vec<String>,
        /// Whether a private method reads its object's state, as it does if it branches on the state.
        pub reads_state_though_private: bool,
        /// Whether a method is known to leave the state as it is, so that it need not read the state as it returns.
        pub keeps_state: bool,
        /// Whether its result may hold a lock that reading the state would wait for.
        pub may_return_lock: bool,
    }

    /// The probes that a function goes without, because it did not compile with them in an earlier round.
    #[derive(Copy, Default)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct DisabledProbes {
        pub dataflow: bool,
        /// The probes that read the state as a method returns.
        pub transitions: bool,
        /// The probes that wrap an expression: a guard, a condition, a `?` or a macro's argument.
        pub expressions: bool,
        pub state: bool,
        /// The probes that read the implementor, state, user context and instance.
        pub contexts: bool,
        pub all: bool,
    }

    /// The code for `hunt` that an item goes without, because the item did not compile with it in an earlier round.
    #[derive(Copy, Default)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct WithoutHunt {
        /// The code that calls the methods of an impl or trait.
        pub calls: bool,
        pub all: bool,
    }

    #[derive(Default)]
    pub struct TestCodeDirective {
        /// Whether the function is in an impl of a standard trait, which a test may have made lie on purpose.
        pub is_in_standard_impl: bool,
        /// The names of the macros whose calls count as assertions.
        pub asserting_macros: Vec<String>,
    }

    #[derive(Default)]
    pub struct TraitDirective {
        /// How many bound checks each impl of the trait makes. A check has rustc say whether the impl meets the `where`
        /// clause of one provided method. The number may exceed the number of such methods.
        pub bound_checks: usize,
    }

    #[derive(Default)]
    pub struct ImplDirective {
        /// The traits that the impl may be of, likeliest first.
        pub trait_guesses: Vec<TraitGuess>,
        /// The annotated types that the impl may be for, likeliest first.
        pub state_guesses: Vec<StateGuess>,
        /// The guesses that rustc rejected. They stay in the lists above because a macro may write this impl many
        /// times, each for another trait or type.
        pub rejected_traits: Vec<RejectedTrait>,
        pub rejected_claims: Vec<ClaimId>,
        /// Whether the workspace declares a trait with the name of this impl's, which is then no standard trait.
        pub has_own_trait: bool,
        /// Whether the impl's package seems to declare its type, so that a foreign trait can be implemented for it.
        pub has_own_type: bool,
    }

    /// If the impl's trait is written as `written_name`, it may be the trait `id`.
    pub struct TraitGuess {
        pub written_name: String,
        pub id: ItemId,
        /// The trait's own [`TraitDirective::bound_checks`].
        pub bound_checks: usize,
    }

    /// A guess that rustc rejected: the trait written as `path` is not the trait `id`.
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
        pub sets: Vec<StateSet>,
        /// Whether reading a state may wait for a lock or a borrow.
        pub may_wait: bool,
        /// Whether the states are inferred. The user then never promised that reading them cannot panic.
        pub is_inferred: bool,
        /// Whether inherent methods without `pub` have state goals. They do if the type has no public methods.
        pub counts_private_methods: bool,
    }

    #[derive(Default)]
    pub struct TypeDirective {
        /// Whether an enum has its variants as states though it has no `state` attribute.
        pub variants_are_states: bool,
        /// Whether to leave out the checks that have rustc report each variant with an uninhabited field.
        pub skips_variant_checks: bool,
        /// For `struct $name` in a macro, those of every type that it declares.
        pub sets: Vec<StateSet>,
        /// Whether a struct has `sets` though it has no `state` attribute.
        pub is_inferred: bool,
    }

    pub struct Postponed {
        /// A hash of the item's name. Another macro may copy the attribute onto an item that it generates. That item
        /// has another name, and is not woven.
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
