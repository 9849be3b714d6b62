//! The probes in and around a formula. They turn `a + f()` into this, where `s` is an array of slots:
//!
//! ```text
//! end_formula(begin_formula(7, 1, &mut s), operand(a, &mut s[0]) + operand(f(), &mut s[1]), &mut s, "+ab +ab -ab")
//! ```
//!
//! The string holds the formula's program, and then *pairs* of programs: a part of the original, and what a mutant
//! makes of that part. While nothing is recorded every slot is zero, and the probes only pass their values on.

use super::program::{self, MAX_SLOTS, Outcome};
use super::value::{NOT_EVALUATED, OPAQUE, Slot, Value};
use crate::current::RECENT_EVALUATIONS;
use crate::map::{CHECKSUM_EVALUATIONS, RecordKind};
use crate::table::{Entry, NewRecord};
use crate::{current, hash};
use std::any::Any;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Defines a generic function that is `const` if the probes that it calls are.
macro_rules! generic_probe {
    ($(#[$doc:meta])* pub fn $($rest:tt)*) => {
        #[cfg(ctxcov_const_probes)]
        $(#[$doc])*
        #[inline(always)]
        pub const fn $($rest)*

        #[cfg(not(ctxcov_const_probes))]
        $(#[$doc])*
        #[inline(always)]
        pub fn $($rest)*
    };
}

/// One evaluation of a formula. It holds the formula's record, or `None` if the evaluation is not recorded.
#[derive(Clone, Copy)]
pub struct Evaluation(Option<Entry>);

/// Lets a probe ask for the type of any value, though `Any` alone takes only types without lifetimes.
pub trait AnyLifetime {
    fn as_any(&self) -> &dyn Any
    where
        Self: 'static;
}

impl<T> AnyLifetime for T {
    fn as_any(&self) -> &dyn Any
    where
        Self: 'static,
    {
        self
    }
}

probe! {
    /// Starts an evaluation of the formula with this number.
    pub fn begin_formula(number: u32, pair_count: u32, slots: &mut [Slot]) -> Evaluation,
    at_compile_time Evaluation(None),
    {
        if current::process().mutant.load(Relaxed) != 0 {
            return Evaluation(None);
        }
        let record = count_start(number, pair_count);
        slots.fill(if record.is_some() { NOT_EVALUATED } else { 0 });
        Evaluation(record)
    }
}

generic_probe! {
    /// Copies an operand that its operator takes by value.
    pub fn operand<T>(value: T, slot: &mut Slot) -> T {
        if *slot != 0 {
            copy_into(slot, &&value);
        }
        value
    }
}

generic_probe! {
    /// Copies one side of a comparison, which only borrows it.
    pub fn compared<'a, T: ?Sized>(value: &'a T, slot: &mut Slot) -> &'a T {
        if *slot != 0 {
            copy_into(slot, &value);
        }
        value
    }
}

generic_probe! {
    /// Copies the left side of `+=` or its like, before it changes.
    pub fn assigned<'a, T: ?Sized>(value: &'a mut T, slot: &mut Slot) -> &'a mut T {
        if *slot != 0 {
            copy_into(slot, &&*value);
        }
        value
    }
}

generic_probe! {
    /// Ends an evaluation. `value` is that of the whole formula, and goes into the last slot.
    pub fn end_formula<T>(evaluation: Evaluation, value: T, slots: &mut [Slot], programs: &str) -> T {
        if let Some(_record) = evaluation.0 {
            record_evaluation(evaluation, &&value, slots, programs);
        }
        value
    }
}

probe! {
    pub fn copy_into(slot: &mut Slot, reference: &dyn AnyLifetime) -> (), at_compile_time (), {
        // SAFETY: only the lifetime changes. `Value::behind` copies a primitive out, and keeps no reference.
        let reference = unsafe { std::mem::transmute::<&dyn AnyLifetime, &(dyn AnyLifetime + 'static)>(reference) };
        *slot = Value::behind(AnyLifetime::as_any(reference)).map_or(OPAQUE, Value::to_slot);
    }
}

probe! {
    pub fn record_evaluation(
        evaluation: Evaluation, result: &dyn AnyLifetime, slots: &mut [Slot], programs: &str
    ) -> (),
    at_compile_time (),
    {
        if let Some((record, last)) = evaluation.0.zip(slots.last_mut()) {
            copy_into(last, result);
            count_end(record, slots, programs);
        }
    }
}

/// The formula's record, if this evaluation is to be recorded.
#[inline(never)]
fn count_start(number: u32, pair_count: u32) -> Option<Entry> {
    let stopped_formulas = &current::process().stopped_formulas;
    if stopped_formulas.contains(number) {
        return None;
    }
    let max_evaluations = current::header()?.max_evaluations;
    if max_evaluations == 0 {
        return None;
    }
    let identity = hash::mix(RecordKind::Formula as u64, number.into());
    let new_record =
        NewRecord { body_length: pair_count, ..NewRecord::new(RecordKind::Formula, identity, number.into()) };
    let record = current::find(identity).or_else(|| current::insert(&new_record))?;
    let [started, _, _, has_stopped, ..] = &record.head().words;
    if has_stopped.load(Relaxed) != 0 {
        stopped_formulas.insert(number);
        return None;
    }
    if started.fetch_add(1, Relaxed) >= max_evaluations {
        has_stopped.store(1, Relaxed);
        return None;
    }
    Some(record)
}

fn count_end(record: Entry, slots: &[Slot], programs: &str) {
    let [_, ended, checksum, ..] = &record.head().words;
    let digest = digest(record, slots);
    // A loop often has the same operands again, and those can show nothing new.
    let recent = &current::process().recent_evaluations[digest as usize % RECENT_EVALUATIONS];
    if recent.load(Relaxed) != digest {
        record_outcomes(record, slots, programs);
        recent.store(digest, Relaxed);
    }
    if ended.fetch_add(1, Relaxed) < CHECKSUM_EVALUATIONS {
        checksum.fetch_add(digest, Relaxed);
    }
}

/// Adds the outcome of each pair to its set, and keeps the slots as a sample if any outcome is new.
fn record_outcomes(record: Entry, slots: &[Slot], programs: &str) {
    let [_, _, _, has_stopped, ..] = &record.head().words;
    let mut programs = programs.split(' ');
    let formula = programs.next().unwrap_or_default();
    let mut has_new_outcome = false;
    let mut have_all_differed = true;
    for outcomes in record.body() {
        let Some((original, patched)) = programs.next().zip(programs.next()) else { break };
        if !has(outcomes, Outcome::Differs) {
            let outcome = program::compare(original, patched, slots);
            has_new_outcome |=
                !has(outcomes, outcome) && outcomes.fetch_or(outcome.bit(), Relaxed) & outcome.bit() == 0;
            have_all_differed &= outcome == Outcome::Differs;
        }
    }
    if has_new_outcome {
        add_sample(record, slots);
    }
    program::visit_comparisons(formula, slots, &mut |position, left, right| {
        keep_if_nearest(record, slots, position, left, right);
    });
    if have_all_differed {
        has_stopped.store(1, Relaxed);
    }
}

fn has(outcomes: &AtomicU8, outcome: Outcome) -> bool {
    outcomes.load(Relaxed) & outcome.bit() != 0
}

fn digest(record: Entry, slots: &[Slot]) -> u64 {
    let halves = slots.iter().flat_map(|slot| [*slot as u64, (*slot >> 64) as u64]);
    halves.fold(record.head().identity, hash::mix)
}

fn add_sample(record: Entry, slots: &[Slot]) {
    insert_sample(record, digest(record, slots), slots);
}

fn insert_sample(record: Entry, identity: u64, slots: &[Slot]) -> Option<Entry> {
    let mut bytes = [[0; size_of::<Slot>()]; MAX_SLOTS];
    for (slot_bytes, slot) in bytes.iter_mut().zip(slots) {
        *slot_bytes = slot.to_le_bytes();
    }
    let content = bytes.get(..slots.len())?.as_flattened();
    current::insert(&NewRecord::new(RecordKind::Sample, identity, record.head().key).with_content(content))
}

/// Keeps the slots if the sides of the comparison at `position` are nearer than ever before in this order.
///
/// The sample is overwritten, since a counter that climbs to its limit would otherwise fill the map.
fn keep_if_nearest(record: Entry, slots: &[Slot], position: usize, left: Value, right: Value) {
    let Some(Some(ordering)) = left.ordering(right) else { return };
    let identity = hash::mix(hash::mix(record.head().identity, position as u64), ordering as u64);
    let Some(sample) = current::find(identity).or_else(|| insert_sample(record, identity, slots)) else { return };
    let [is_being_written, best_nearness, ..] = &sample.head().words;
    let nearness = u64::MAX - left.distance_to(right);
    if nearness <= best_nearness.load(Relaxed) {
        return;
    }
    // A probe must not wait for another thread.
    if is_being_written.swap(1, Acquire) != 0 {
        return add_sample(record, slots);
    }
    if best_nearness.fetch_max(nearness, Relaxed) < nearness {
        for (stored, byte) in sample.body().iter().zip(slots.iter().flat_map(|slot| slot.to_le_bytes())) {
            stored.store(byte, Relaxed);
        }
    }
    is_being_written.store(0, Release);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::{Instructions, Record};
    use crate::test_map::TestMap;

    /// `age >= 18`, with the mutants `>` and `<`.
    fn is_adult(age: u32) -> bool {
        let mut slots = [0; 3];
        end_formula(
            begin_formula(7, 2, &mut slots),
            *compared(&age, &mut slots[0]) >= *compared(&18, &mut slots[1]),
            &mut slots,
            "]ab ]ab >ab ]ab <ab",
        )
    }

    fn map_for(max_evaluations: u64) -> TestMap {
        TestMap::attached(&Instructions { max_evaluations, ..Instructions::default() })
    }

    /// Whether every evaluation was recorded, and the outcomes of each pair.
    fn outcomes(map: &TestMap) -> (bool, &'static [u8]) {
        let Record::Formula { number: 7, is_complete, outcomes, .. } = map.records()[0] else { panic!("no formula") };
        (is_complete, outcomes)
    }

    #[test]
    fn outcomes_and_the_nearest_values_are_recorded() {
        let map = map_for(100);
        assert_eq!([3, 40, 17, 5, 20, 21].map(is_adult), [false, true, false, false, true, true]);
        assert_eq!(outcomes(&map), (true, &[Outcome::Identical.bit(), Outcome::Differs.bit()][..]));
        let ages = map.records().into_iter().filter_map(|record| match record {
            Record::Sample { slots, .. } => Some(slots[0]),
            _ => None,
        });
        assert_eq!(ages.collect::<Vec<_>>(), [3, 17, 20]);
    }

    #[test]
    fn evaluations_past_the_limit_leave_the_record_incomplete() {
        let map = map_for(2);
        assert_eq!([1, 2, 18].map(is_adult), [false, false, true]);
        assert_eq!(outcomes(&map), (false, &[Outcome::Identical.bit(), Outcome::Differs.bit()][..]));
    }

    #[test]
    fn an_evaluation_that_never_ends_leaves_the_record_incomplete() {
        let map = map_for(100);
        is_adult(1);
        begin_formula(7, 2, &mut [0; 3]);
        assert!(!outcomes(&map).0);
    }

    #[test]
    fn nothing_is_recorded_unless_the_header_asks_for_it() {
        let map = map_for(0);
        assert!(is_adult(18));
        assert_eq!(map.records(), []);
    }

    #[test]
    fn operands_pass_through_whatever_their_types() {
        let mut slots = [NOT_EVALUATED; 3];
        let mut text = operand(String::from("a"), &mut slots[0]);
        *assigned(&mut text, &mut slots[1]) += "b";
        assert!(*compared(text.as_str(), &mut slots[2]) == *"ab");
        assert_eq!(slots, [OPAQUE; 3]);
    }
}
