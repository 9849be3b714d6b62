//! The probes inside a function's body.

use crate::table::{self, Entry};
use crate::{map, thread};
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

/// Where one call of a function records its hits: the row for the contexts that it was entered in.
#[derive(Clone, Copy)]
pub struct Frame(Option<Entry>);

/// A slot that no function has, so that hitting it records nothing.
pub const NO_SLOT: u32 = u32::MAX;

#[inline(always)]
fn open(function: u64, slots: u32, first: u32, identity: u64, contexts: [u64; 5]) -> Frame {
    let row = table::find(identity).or_else(|| table::append(map::ROW, identity, function, contexts, slots, &[]));
    let frame = Frame(row);
    frame.mark(first);
    frame
}

#[inline(always)]
fn open_in(function: u64, slots: u32, first: u32, contexts: [u64; 5]) -> Frame {
    open(function, slots, first, contexts.into_iter().fold(function, table::mix), contexts)
}

probe! {
    /// Enters a function whose only context is its thread, and hits slot 0.
    pub fn enter(function: u64, slots: u32) -> Frame, idle Frame(None), {
        let Some(role) = thread::role(function, 0) else { return Frame(None) };
        open(function, slots, 0, function ^ role, [0, 0, role, 0, 0])
    }
}

probe! {
    /// Enters a function in the contexts given, and hits slot 0.
    pub fn enter_in(function: u64, slots: u32, implementor: u64, state: u64, user: u64, instance: u64) -> Frame, idle Frame(None), {
        let Some(role) = thread::role(function, 0) else { return Frame(None) };
        open_in(function, slots, 0, [implementor, state, role, user, instance])
    }
}

/// Enters the body of a closure or `async` block, which has only the contexts that its types decide.
#[inline(never)]
pub fn resume(function: u64, slots: u32, first: u32, implementor: u64, instance: u64) -> Frame {
    match thread::role(function, first) {
        Some(_) => open_in(function, slots, first, [implementor, 0, 0, 0, instance]),
        None => Frame(None),
    }
}

probe! {
    /// Records that `slot` ran.
    pub fn hit(frame: Frame, slot: u32) -> (), idle (), { frame.mark(slot) }
}

probe! {
    /// Hits `slot` if `value` is true and the next slot if it is not, and passes `value` on.
    pub fn decide(value: bool, frame: Frame, slot: u32) -> bool, idle value, {
        frame.mark(slot + u32::from(!value));
        value
    }
}

/// Hits `slot` if `?` will go on with `value` and the next slot if it will return.
pub fn question<T: Fallible>(value: T, frame: Frame, slot: u32) -> T {
    decide(!value.returns_early(), frame, slot);
    value
}

/// Runs a probe before a value is computed. A block would shorten the life of its temporaries.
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
        // Reading first keeps threads from fighting over the cache line.
        if let Some(byte) = self.0.and_then(|row| row.body().get(slot as usize))
            && byte.load(Relaxed) != map::HIT
        {
            byte.store(map::HIT, Relaxed);
        }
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
