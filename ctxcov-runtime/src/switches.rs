//! The probes of a mutation build: they turn one mutant on, and stop a test that runs away.

use crate::{map, os, table};
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Threads add to the shared count in steps, so that they do not fight over it.
const TURNS_IN_A_STEP: u64 = 1024;

/// The header's mutant, which stays for the life of the process: its number plus one, or zero.
static ACTIVE: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static TURNS: Cell<u64> = const { Cell::new(0) };
}

probe! {
    /// Which of the `count` mutants from `first` on is turned on, counting from 1. Zero stands for none.
    ///
    /// With no mutant on anywhere, it records that the test reached these.
    pub fn switch(first: u32, count: u32) -> u32, idle 0, {
        match ACTIVE.load(Relaxed) {
            0 => ask_header(first, count),
            active => position(active, first, count),
        }
    }
}

probe! {
    /// Fails the build with `message` if the compiler runs the function around it, where no switch is ever on.
    pub fn forbid_const_evaluation(_message: &'static str) -> (), idle panic!("{}", _message), {}
}

fn position(active: u64, first: u32, count: u32) -> u32 {
    let position = active.wrapping_sub(first.into());
    if position <= count.into() { position as u32 } else { 0 }
}

/// Out of line, so that a switch needs no stack frame once the mutant is known.
#[inline(never)]
fn ask_header(first: u32, count: u32) -> u32 {
    let Some(header) = table::header() else { return 0 };
    let active = header.mutant.load(Relaxed);
    if active == 0 {
        record_reach(first);
        return 0;
    }
    ACTIVE.store(active, Relaxed);
    position(active, first, count)
}

fn record_reach(first: u32) {
    let (row, slot) = (u64::from(first / map::SWITCHES_IN_A_ROW), first % map::SWITCHES_IN_A_ROW);
    let entry = table::find(row).or_else(|| table::append(map::ROW, row, row, [0; 5], map::SWITCHES_IN_A_ROW, &[]));
    if let Some(byte) = entry.map(|entry| &entry.body()[slot as usize]).filter(|byte| byte.load(Relaxed) == 0) {
        byte.store(1, Relaxed);
    }
}

probe! {
    /// Counts a call, or a turn of a loop.
    pub fn turn() -> (), idle (), {
        let turns = TURNS.get() + 1;
        TURNS.set(turns);
        if turns.is_multiple_of(TURNS_IN_A_STEP) {
            count_step();
        }
    }
}

#[cold]
fn count_step() {
    let Some(header) = table::header() else { return };
    let limit = header.most_turns.load(Relaxed);
    if header.turns.fetch_add(TURNS_IN_A_STEP, Relaxed) + TURNS_IN_A_STEP > limit && limit != 0 {
        os::kill_group();
    }
}
