//! Things that happened and belong to no function's row.

use crate::map::{self, Fact};
use crate::table;

/// Records a fact once.
pub(crate) fn record(fact: Fact, numbers: [u64; 2]) {
    let identity = numbers.into_iter().fold(fact as u64, table::mix);
    if table::find(identity).is_none() {
        table::append(map::FACT, identity, fact as u64, [numbers[0], numbers[1], 0, 0, 0], 0, &[]);
    }
}

probe! {
    /// Records that test code came to the assertion with this id.
    pub fn assertion(id: u64) -> (), idle (), { record(Fact::Assertion, [id, 0]) }
}
