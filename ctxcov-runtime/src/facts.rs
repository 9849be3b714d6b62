//! Things that happened and belong to no function's row.

use crate::map::{self, Fact};
use crate::{table, thread};
use std::sync::atomic::Ordering::Relaxed;

/// Records a fact. `holds` is not asked about one that was found to hold before.
pub(crate) fn record_if(fact: Fact, numbers: [u64; 2], holds: impl FnOnce() -> bool) {
    if thread::is_muted() {
        return;
    }
    let (identity, words) = (numbers.into_iter().fold(fact as u64, table::mix), [numbers[0], numbers[1], 0, 0, 0]);
    let add = || holds().then(|| table::append(map::FACT, identity, fact as u64, words, 1, &[]))?;
    if let Some(entry) = table::find(identity).or_else(add) {
        entry.body()[0].store(map::HIT, Relaxed);
    }
}

probe! {
    /// Records that test code came to the assertion with this id.
    pub fn assertion(id: u64) -> (), idle (), { record_if(Fact::Assertion, [id, 0], || true) }
}
