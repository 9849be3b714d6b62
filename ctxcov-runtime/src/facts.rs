//! Records facts: events that belong to no function's row, such as an assertion or a data-flow pair.

use crate::map::{self, Fact, RecordKind};
use crate::table::NewRecord;
use crate::{current, hash, thread};
use std::sync::atomic::Ordering::Relaxed;

/// Records a fact if `holds` returns true. `holds` can be slow, so it is not called once the fact is in the map.
pub(crate) fn record_if(fact: Fact, ids: [u64; 2], holds: impl FnOnce() -> bool) {
    if thread::is_muted() {
        return;
    }
    let identity = ids.into_iter().fold(fact as u64, hash::mix);
    let insert = || {
        let record = NewRecord::new(RecordKind::Fact, identity, fact as u64);
        current::insert(&NewRecord { words: [ids[0], ids[1], 0, 0, 0, 0], body_length: 1, ..record })
    };
    let entry = current::find(identity).or_else(|| if holds() { insert() } else { None });
    // The record's one slot is hit each time, so that an exploration sees which inputs make the fact happen.
    if let Some(entry) = entry {
        entry.body()[0].store(map::HIT, Relaxed);
    }
}

probe! {
    /// Records that test code came to the assertion with this id.
    pub fn assertion(id: u64) -> (), at_compile_time (), { record_if(Fact::Assertion, [id, 0], || true) }
}

/// One operand of a decision, for MC/DC.
#[derive(Clone, Copy)]
pub struct Operand {
    pub decision: u64,
    pub is_first: bool,
    /// Whether the decision ends if the operand is true.
    pub ends_if_true: bool,
    pub ends_if_false: bool,
}

probe! {
    /// Appends an operand's value to `values`, and records them if that ends the decision. Returns `value`.
    pub fn evaluated(value: bool, values: &mut u64, operand: Operand) -> bool, at_compile_time value, {
        let earlier = if operand.is_first { 1 } else { *values };
        *values = earlier << 1 | u64::from(value);
        let ends = if value { operand.ends_if_true } else { operand.ends_if_false };
        if ends {
            record_if(Fact::Evaluation, [operand.decision, *values], || true);
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::{Instructions, Record};
    use crate::test_map::TestMap;

    #[test]
    fn a_fact_is_recorded_once_and_only_if_it_holds() {
        let map = TestMap::attached(&Instructions::default());
        assertion(7);
        record_if(Fact::Assertion, [7, 0], || panic!("it is known to hold"));
        record_if(Fact::Application, [1, 2], || false);
        assert_eq!(map.records(), [Record::Fact { fact: Fact::Assertion, ids: [7, 0] }]);
    }
}
