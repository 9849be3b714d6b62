//! How a type's states are read. The subcommand decides that, and the macro writes the code.

use crate::ids::ItemId;

/// The states that follow from `is_empty` and `is_full`.
pub const FILL_STATES: [&str; 3] = ["Empty", "Partial", "Full"];

/// The most components that a tuple of states may have.
pub const MAX_COMPONENTS: usize = 4;

message! {
    /// One of a type's independent sets of states. Each `state` attribute makes one.
    pub struct StateSet {
        pub id: ItemId,
        pub source: StateSource,
        /// The method or field that gives the state. Empty for an enum that is its own state.
        pub name: String,
        /// The enum that the state seems to be of. A tuple has one for each component.
        pub enums: Vec<ItemId>,
    }
}

keyword_enum! {
    /// Where a state is read from. That decides where the code that reads it goes.
    pub enum StateSource {
        /// The variant of the object itself.
        OwnVariant = "own_variant",
        Field = "field",
        /// A method that an impl in the source defines. Beside that impl it is visible, and its bounds hold.
        Method = "method",
        /// A method that a macro writes. It is called from beside the type.
        GeneratedMethod = "generated_method",
        /// `is_empty` and `is_full`. They are called from beside the impl of the one that the set names.
        Fill = "fill",
    }
}

impl StateSet {
    /// The id of the set that the method or field `name` gives a type. `None` stands for an enum's own variants.
    pub fn id_for(type_id: ItemId, name: Option<&str>) -> ItemId {
        name.map_or(type_id, |name| type_id.with_name(name))
    }

    /// The id under which rustc reports a wrong guess at the enum of one component.
    pub fn component_id(set_id: ItemId, index: usize) -> ItemId {
        set_id.with_name(&index.to_string())
    }

    pub fn has_state_function(&self) -> bool {
        matches!(self.source, StateSource::Method | StateSource::GeneratedMethod)
    }
}
