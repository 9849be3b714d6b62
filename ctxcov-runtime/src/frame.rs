//! The probes inside a function's body.

use crate::map::{self, Contexts, RecordKind};
use crate::table::{Entry, NewRecord};
use crate::{current, hash, hunting, thread};
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

/// Where one call of a function records its hits: the row for the contexts that it was entered in.
#[derive(Clone, Copy)]
pub struct Frame(Option<Entry>);

/// A slot that no function has, so that hitting it records nothing.
pub const NO_SLOT: u32 = u32::MAX;

/// Finds or adds the row of `slots` slots that has the hash `identity`.
#[inline(always)]
fn row(function: u64, slots: u32, contexts: Contexts, identity: u64) -> Frame {
    let insert = || {
        let record = NewRecord::new(RecordKind::Row, identity, function);
        current::insert(&NewRecord { words: contexts.to_words(), body_length: slots, ..record })
    };
    Frame(current::find(identity).or_else(insert))
}

/// A muted call earns no coverage, but an edit to its function may still change the test.
#[inline(never)]
fn muted(function: u64) -> Frame {
    current::record_entry(map::entry_bit(function));
    Frame(None)
}

#[inline(always)]
fn identity(function: u64, contexts: Contexts) -> u64 {
    contexts.to_words().into_iter().fold(function, hash::mix)
}

probe! {
    /// Enters a function whose only context is its thread, and hits slot 0.
    pub fn enter(function: u64, slots: u32) -> Frame, at_compile_time Frame(None), {
        let Some(thread) = thread::role(function, 0) else { return muted(function) };
        // Most calls take this path. Both numbers are hashes already, so XOR is enough to combine them.
        let frame = row(function, slots, Contexts { thread, ..Contexts::NONE }, function ^ thread);
        frame.mark(0);
        frame
    }
}

probe! {
    /// Enters a function in the contexts given, and hits slot 0.
    pub fn enter_in(
        function: u64, slots: u32, implementor: u64, state: u64, user: u64, instance: u64, expansion: u64
    ) -> Frame,
    at_compile_time Frame(None),
    {
        let Some(thread) = thread::role(function, 0) else { return muted(function) };
        let contexts = Contexts { implementor, state, thread, user, instance, expansion };
        let frame = row(function, slots, contexts, identity(function, contexts));
        frame.mark(0);
        frame
    }
}

/// Enters the body of a closure or `async` block, and hits `first_slot`.
///
/// The body may run later and on another thread. So it has only the contexts that are fixed when it is compiled:
/// the implementor, the instance and the expansion.
#[inline(never)]
pub fn enter_deferred(
    function: u64,
    slots: u32,
    first_slot: u32,
    implementor: u64,
    instance: u64,
    expansion: u64,
) -> Frame {
    if thread::role(function, first_slot).is_none() {
        return Frame(None);
    }
    let contexts = Contexts { implementor, instance, expansion, ..Contexts::NONE };
    let frame = row(function, slots, contexts, identity(function, contexts));
    frame.mark(first_slot);
    frame
}

probe! {
    /// Records that `slot` ran.
    pub fn hit(frame: Frame, slot: u32) -> (), at_compile_time (), { frame.mark(slot) }
}

probe! {
    /// Hits `slot` if `value` is true, or else `slot + 1`. Returns `value`.
    pub fn hit_outcome(value: bool, frame: Frame, slot: u32) -> bool, at_compile_time value, {
        frame.mark(slot + u32::from(!value));
        value
    }
}

/// Hits `slot` if `?` will continue with `value`, or `slot + 1` if it will return early. Returns `value`.
pub fn hit_try<T: Fallible>(value: T, frame: Frame, slot: u32) -> T {
    hit_outcome(!value.returns_early(), frame, slot);
    value
}

/// Runs a probe before a value is computed, as `before(probe, value)`. The block `{ probe; value }` would drop the
/// temporaries of `value` earlier than the user's code does.
pub const fn before<T>((): (), value: T) -> T {
    value
}

/// Runs a probe after a value is computed.
pub fn after<T>(value: T, (): ()) -> T {
    value
}

impl Frame {
    #[inline(always)]
    fn mark(self, slot: u32) {
        let Some(row) = self.0 else { return hunting::count_turn() };
        // Writing only the first time keeps threads from contending for the cache line.
        if let Some(byte) = row.body().get(slot as usize)
            && byte.load(Relaxed) != map::HIT
        {
            byte.store(map::HIT, Relaxed);
        }
    }

    /// The key of the function, and the contexts that it was entered in. `None` if the frame records nothing.
    pub fn row(self) -> Option<(u64, Contexts)> {
        let head = self.0?.head();
        Some((head.key, Contexts::from_words(head.words.each_ref().map(|word| word.load(Relaxed)))))
    }
}

/// The types that `?` takes on stable Rust.
pub trait Fallible {
    fn returns_early(&self) -> bool;
}

impl<T> Fallible for Option<T> {
    fn returns_early(&self) -> bool {
        self.is_none()
    }
}

impl<T, E> Fallible for Result<T, E> {
    fn returns_early(&self) -> bool {
        self.is_err()
    }
}

impl<B, C> Fallible for ControlFlow<B, C> {
    fn returns_early(&self) -> bool {
        self.is_break()
    }
}

impl<T, E> Fallible for Poll<Result<T, E>> {
    fn returns_early(&self) -> bool {
        matches!(self, Poll::Ready(Err(_)))
    }
}

impl<T, E> Fallible for Poll<Option<Result<T, E>>> {
    fn returns_early(&self) -> bool {
        matches!(self, Poll::Ready(Some(Err(_))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::{Instructions, Record};
    use crate::test_map::TestMap;

    fn contexts_of_rows(map: &TestMap) -> Vec<Contexts> {
        let rows = map.records().into_iter().filter_map(|record| match record {
            Record::Row { contexts, .. } => Some(contexts),
            _ => None,
        });
        rows.collect()
    }

    #[test]
    fn calls_of_one_function_share_a_row() {
        let map = TestMap::attached(&Instructions::default());
        hit(enter(10, 4), 3);
        hit(enter(10, 4), 1);
        hit(enter(20, 4), NO_SLOT);
        assert_eq!(map.rows(), [(10, vec![0, 1, 3]), (20, vec![0])]);
    }

    #[test]
    fn each_set_of_contexts_has_a_row() {
        let map = TestMap::attached(&Instructions::default());
        hit(enter_in(10, 3, 1, 2, 3, 4, 0), 1);
        hit(enter_in(10, 3, 1, 5, 3, 4, 0), 2);
        enter_in(10, 3, 1, 2, 3, 4, 0);
        assert_eq!(map.rows(), [(10, vec![0, 1]), (10, vec![0, 2])]);
        let thread = thread::role(0, 0).unwrap();
        let first = Contexts { implementor: 1, state: 2, thread, user: 3, instance: 4, expansion: 0 };
        assert_eq!(contexts_of_rows(&map), [first, Contexts { state: 5, ..first }]);
    }

    #[test]
    fn a_closure_has_no_thread_and_does_not_hit_its_functions_entry() {
        let map = TestMap::attached(&Instructions::default());
        enter_deferred(10, 3, 2, 1, 4, 0);
        assert_eq!(map.rows(), [(10, vec![2])]);
        assert_eq!(contexts_of_rows(&map), [Contexts { implementor: 1, instance: 4, ..Contexts::NONE }]);
    }

    #[test]
    fn a_decision_hits_the_slot_of_its_outcome_and_keeps_its_value() {
        let map = TestMap::attached(&Instructions::default());
        let frame = enter(10, 9);
        assert!(hit_outcome(true, frame, 1));
        assert!(!hit_outcome(false, frame, 3));
        assert_eq!(hit_try(Some(1), frame, 5), Some(1));
        assert_eq!(hit_try(Err::<u8, _>(2), frame, 7), Err(2));
        assert_eq!(map.rows(), [(10, vec![0, 1, 4, 5, 8])]);
    }

    #[test]
    fn a_poll_returns_early_only_with_an_error() {
        let failed = Err::<u8, u8>(1);
        assert!(Poll::Ready(failed).returns_early());
        assert!(Poll::Ready(Some(failed)).returns_early());
        assert!(!Poll::<Result<u8, u8>>::Pending.returns_early());
        assert!(!Poll::<Option<Result<u8, u8>>>::Ready(None).returns_early());
        assert!(ControlFlow::<u8>::Break(1).returns_early());
    }

    #[test]
    fn a_muted_thread_records_nothing() {
        let map = TestMap::attached(&Instructions::default());
        let _muted = thread::MuteGuard::new();
        hit(enter(10, 2), 1);
        enter_deferred(10, 2, 1, 0, 0, 0);
        assert_eq!(map.records(), []);
    }
}
