//! The probes of a mutation build: they turn one mutant on, and stop a test that runs away.

use crate::frame::Frame;
use crate::map::{ContextFilter, Fact, HIT, RecordKind, SWITCHES_IN_A_ROW};
use crate::table::NewRecord;
use crate::{current, facts, os};
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

/// A thread adds its turns to the shared count in batches, so that threads do not contend for that cache line.
const TURNS_IN_A_BATCH: u64 = 1024;

const PLAIN_ARM: u32 = u32::MAX;

thread_local! {
    static TURNS: Cell<u64> = const { Cell::new(0) };
}

probe! {
    /// Which arm of a switch to take. Arm 0 is the original code, and arms 1 to `count` are the mutants numbered
    /// from `first` on.
    ///
    /// In a run with no mutant on, it also records that the test reached the switch.
    pub fn switch(first: u32, count: u32) -> u32, at_compile_time 0, {
        match current::process().mutant.load(Relaxed) {
            0 if current::process().reached_switches.contains(first) => 0,
            0 => switch_by_header(first, count),
            mutant_plus_one => arm(mutant_plus_one, first, count),
        }
    }
}

probe! {
    /// As [`switch`], for a switch whose original holds the `nested_count` mutants numbered from `first_nested` on.
    ///
    /// Gives [`PLAIN_ARM`] if some other mutant is on. That arm has neither switches nor probes, and so is faster.
    pub fn outer_switch(first: u32, count: u32, first_nested: u32, nested_count: u32) -> u32, at_compile_time 0, {
        match current::process().mutant.load(Relaxed) {
            0 if current::process().reached_switches.contains(first) => 0,
            0 => switch_by_header(first, count),
            mutant_plus_one if arm(mutant_plus_one, first_nested, nested_count) == 0 => PLAIN_ARM,
            mutant_plus_one => arm(mutant_plus_one, first, count),
        }
    }
}

probe! {
    /// As [`switch`], in a build for `--by-context`. A mutant is on only if `frame` is in the header's context.
    ///
    /// In a run with no mutant on, it records the contexts in which the test reached the switch.
    pub fn switch_in_frame(first: u32, count: u32, frame: Frame) -> u32, at_compile_time 0, {
        let Some((header, (_, contexts))) = current::header().zip(frame.row()) else { return 0 };
        let mutant_plus_one = header.mutant.load(Relaxed);
        if mutant_plus_one == 0 {
            let facts = [(Fact::SwitchForImplementor, contexts.implementor), (Fact::SwitchInState, contexts.state)];
            for (fact, id) in facts {
                facts::record_if(fact, [first.into(), id], || id != 0);
            }
        }
        let states = current::texts(contexts.state);
        let is_in_context = |filter: ContextFilter| filter.accepts(contexts.implementor, states);
        let arm = arm(mutant_plus_one, first, count);
        if arm != 0 && ContextFilter::from_words(header.context).is_some_and(is_in_context) { arm } else { 0 }
    }
}

probe! {
    /// The macro replaces each call of this with [`switch_in_frame`]. Where it cannot, no mutant is ever on.
    pub fn switch_without_frame(_first: u32, _count: u32) -> u32, at_compile_time 0, { 0 }
}

probe! {
    /// Fails the build with `message` if the calling function is evaluated at compile time, where no mutant can be on.
    pub fn forbid_const_evaluation(_message: &'static str) -> (), at_compile_time panic!("{}", _message), {}
}

fn arm(mutant_plus_one: u64, first: u32, count: u32) -> u32 {
    let arm = mutant_plus_one.wrapping_sub(first.into());
    if arm <= count.into() { arm as u32 } else { 0 }
}

/// The slow path of [`switch`]. It is not inlined, so that a switch needs no stack frame once the mutant is known.
#[inline(never)]
fn switch_by_header(first: u32, count: u32) -> u32 {
    let Some(header) = current::header() else { return 0 };
    let mutant_plus_one = header.mutant.load(Relaxed);
    if mutant_plus_one == 0 {
        record_reached(first);
        current::process().reached_switches.insert(first);
        return 0;
    }
    current::process().mutant.store(mutant_plus_one, Relaxed);
    arm(mutant_plus_one, first, count)
}

fn record_reached(switch: u32) {
    let key = u64::from(switch / SWITCHES_IN_A_ROW);
    let insert =
        || current::insert(&NewRecord { body_length: SWITCHES_IN_A_ROW, ..NewRecord::new(RecordKind::Row, key, key) });
    let Some(row) = current::find(key).or_else(insert) else { return };
    let slot = &row.body()[(switch % SWITCHES_IN_A_ROW) as usize];
    if slot.load(Relaxed) == 0 {
        slot.store(HIT, Relaxed);
    }
}

probe! {
    /// Counts a call, or a turn of a loop.
    pub fn turn() -> (), at_compile_time (), { count_turn() }
}

probe! {
    /// Counts a call, and records that the function with this [`entry_bit`](crate::map::entry_bit) was entered.
    pub fn call(bit: u16) -> (), at_compile_time (), {
        current::record_entry(bit);
        count_turn();
    }
}

#[inline(always)]
fn count_turn() {
    let turns = TURNS.get() + 1;
    TURNS.set(turns);
    if turns.is_multiple_of(TURNS_IN_A_BATCH) {
        add_batch_of_turns();
    }
}

#[cold]
fn add_batch_of_turns() {
    let Some(header) = current::header() else { return };
    let turns = header.turns.fetch_add(TURNS_IN_A_BATCH, Relaxed) + TURNS_IN_A_BATCH;
    if has_run_away(turns, header.max_turns.load(Relaxed)) {
        os::kill_process_group();
    }
}

fn has_run_away(turns: u64, max_turns: u64) -> bool {
    max_turns != 0 && turns > max_turns
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::Instructions;
    use crate::test_map::TestMap;

    #[test]
    fn an_outer_switch_takes_its_plain_arm_for_a_mutant_that_is_not_in_it() {
        let arm_with = |mutant| {
            let _map = TestMap::attached(&Instructions { mutant: Some(mutant), ..Instructions::default() });
            current::process().mutant.store(u64::from(mutant) + 1, Relaxed);
            outer_switch(11, 2, 10, 4)
        };
        assert_eq!([9, 10, 11, 12, 13, 14].map(arm_with), [PLAIN_ARM, 0, 1, 2, 0, PLAIN_ARM]);
    }

    #[test]
    fn only_the_switch_that_holds_the_mutant_leaves_the_original() {
        let map = TestMap::attached(&Instructions { mutant: Some(11), ..Instructions::default() });
        assert_eq!([switch(10, 3), switch(11, 1), switch(9, 2), switch(12, 5), switch(10, 3)], [2, 1, 0, 0, 2]);
        assert_eq!(map.rows(), []);
    }

    #[test]
    fn with_no_mutant_on_each_switch_records_that_it_was_reached() {
        let map = TestMap::attached(&Instructions::default());
        assert_eq!([switch(0, 3), switch(SWITCHES_IN_A_ROW + 4, 1), switch(7, 1)], [0, 0, 0]);
        assert_eq!(map.rows(), [(0, vec![0, 7]), (1, vec![4])]);
    }

    #[test]
    fn outside_a_test_a_switch_takes_the_original() {
        assert_eq!(switch(0, 3), 0);
    }

    #[test]
    fn turns_are_counted_in_whole_batches() {
        let map = TestMap::attached(&Instructions::default());
        for _ in 0..3 * TURNS_IN_A_BATCH - 1 {
            turn();
        }
        assert_eq!(map.totals().unwrap().turns, 2 * TURNS_IN_A_BATCH);
    }

    #[test]
    fn a_test_runs_away_only_past_a_limit_that_it_has() {
        assert_eq!([has_run_away(100, 100), has_run_away(101, 100), has_run_away(101, 0)], [false, true, false]);
    }
}
