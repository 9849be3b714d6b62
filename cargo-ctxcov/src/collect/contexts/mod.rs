//! The contexts that each function must run in. They come from what was compiled, never from what ran.

mod implementors;
mod impls;
mod pairings;
mod skips;
mod states;

pub use implementors::Implementors;

use super::builder::RunBuilder;
use super::compiled::Compiled;
use super::functions::MeasuredCopy;
use ctxcov_protocol::ids::ItemId;
use states::States;
use std::collections::{HashMap, HashSet};

/// The contexts that the source declares, for looking up those that a test records.
pub struct KnownContexts {
    pub implementors: Implementors,
    /// The states of each annotated type.
    pub states: HashMap<ItemId, States>,
    /// The thread roles in any `#[ctxcov::threads]`.
    pub declared_roles: HashSet<String>,
}

impl KnownContexts {
    /// Adds the contexts to the run, and pairs each function with those that apply to it.
    pub fn add(compiled: &Compiled, measured: &[MeasuredCopy], builder: &mut RunBuilder) -> Self {
        let product_copies: Vec<_> = measured.iter().filter(|copy| copy.is_product()).collect();
        let implementors = Implementors::add(compiled, builder);
        let states = states::add(compiled, measured, builder);
        pairings::add(&product_copies, &implementors, &states, &mut builder.assembler);
        let declared_roles = product_copies.iter().flat_map(|copy| copy.record.roles.iter().flatten());
        Self { implementors, states, declared_roles: declared_roles.cloned().collect() }
    }
}
