//! The contexts that each function must run in. They come from what was compiled, never from what ran.

mod expansions;
mod implementors;
mod impls;
mod pairings;
mod skips;
mod state_pairings;
mod states;

pub use implementors::Implementors;
pub use states::{Reading, Set, State, States, state_value};

use super::builder::RunBuilder;
use super::compiled::Compiled;
use super::functions::MeasuredCopy;
use crate::run::ContextId;
use ctxcov_protocol::ids::ItemId;
use std::collections::{HashMap, HashSet};

/// The contexts that the source declares, for looking up those that a test records.
pub struct KnownContexts {
    pub implementors: Implementors,
    /// The states of each annotated type.
    pub states: HashMap<ItemId, States>,
    /// By the id that the probes record.
    pub expansions: HashMap<u64, ContextId>,
    /// The thread roles in any `#[ctxcov::threads]`.
    pub declared_roles: HashSet<String>,
}

impl KnownContexts {
    /// Adds the contexts to the run, and pairs each function with those that apply to it.
    pub fn add(compiled: &Compiled, measured: &[MeasuredCopy], builder: &mut RunBuilder) -> Self {
        let product_copies: Vec<_> = measured.iter().filter(|copy| copy.is_product()).collect();
        let implementors = Implementors::add(compiled, builder);
        let states = states::add(compiled, measured, builder);
        pairings::add(&product_copies, &implementors, &states, compiled, &mut builder.assembler);
        let expansions = expansions::add(&product_copies, compiled, builder);
        let declared_roles = product_copies.iter().flat_map(|copy| copy.record.roles.iter().flatten());
        Self { implementors, states, expansions, declared_roles: declared_roles.cloned().collect() }
    }
}
