//! Pairs each function with its implementors, states, thread roles and user contexts.

use super::implementors::Implementors;
use super::skips::Skips;
use super::state_pairings;
use super::states::States;
use crate::collect::compiled::Compiled;
use crate::collect::functions::MeasuredCopy;
use crate::run::{Assembler, ContextId, ContextKind, Status};
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::manifest;
use itertools::Itertools;
use std::collections::HashMap;

pub fn add(
    copies: &[&MeasuredCopy],
    implementors: &Implementors,
    states: &HashMap<ItemId, States>,
    compiled: &Compiled,
    assembler: &mut Assembler,
) {
    let mut skips = Skips::default();
    for copy in copies {
        let mut pairings = pairings_with_all_sites(copy.record, implementors, assembler);
        let mut contexts = pairings.iter().map(|(context, _)| *context).collect_vec();
        if let Some(states) = copy.record.state_type.and_then(|id| states.get(&id)) {
            for pairing in state_pairings::of(copy, states, compiled, &assembler.run) {
                contexts.push(pairing.context);
                assembler.add_pairing(copy.function, pairing);
            }
        }
        for skip in &copy.record.skipped_pairings {
            let skipped = skips.resolve(skip, copy.function, &contexts, assembler);
            // The assembler keeps the highest status that a pairing is given, and `Skipped` is the highest.
            pairings.extend(skipped.into_iter().map(|context| (context, Status::Skipped)));
        }
        for (context, status) in pairings {
            assembler.pair(copy.function, context, status, copy.sites.iter().copied());
        }
    }
    assembler.run.warnings.extend(skips.warnings());
}

/// The pairings of one copy with anything but states, before its skips apply.
fn pairings_with_all_sites(
    record: &manifest::Function,
    implementors: &Implementors,
    assembler: &mut Assembler,
) -> Vec<(ContextId, Status)> {
    let mut pairings = match record.provided_by {
        Some(trait_id) if record.records_implementor => implementors.of_method(trait_id, &record.name),
        _ => Vec::new(),
    };
    let mut require = |context| pairings.push((context, Status::Required));
    for role in record.roles.iter().flatten() {
        require(assembler.named_context(ContextKind::Thread, role));
    }
    for value in record.context.iter().flat_map(|function| function.values.iter().flatten()) {
        require(assembler.named_context(ContextKind::User, value));
    }
    pairings
}
