//! The start of a hit map: what the subcommand tells a test, and the totals that the test gives back.

use super::{CAPACITY, ContextFilter, bytes_at};
use std::mem::offset_of;
use std::sync::atomic::AtomicU64;

/// The map's first bytes. Change them whenever the layout changes, since a test may link another release of this crate.
pub(crate) const MAGIC: [u8; 8] = *b"ctxcov\0\x04";
/// The most instructions that a seccomp program in the header may have.
pub const MAX_FILTER_LENGTH: usize = 61;
/// How many bits record which functions a test entered. With this many, the header fits in one page of memory.
pub const ENTRY_BITS: usize = 64 * 432;
pub const HEADER_SIZE: usize = size_of::<Header>();

/// Every field is a multiple of 8 bytes, so no platform adds padding.
#[repr(C, align(8))]
pub(crate) struct Header {
    magic: [u8; 8],
    /// How many bytes records have reserved. It exceeds the capacity once the map has overflowed.
    pub used_bytes: AtomicU64,
    /// Not zero once a process has exceeded [`MAX_CONTEXTS`](super::MAX_CONTEXTS).
    pub too_many_contexts: AtomicU64,
    /// The number of the mutant that is on, plus one. Zero means that none is.
    pub mutant: AtomicU64,
    /// The calls and loop turns so far.
    pub turns: AtomicU64,
    /// The limit on `turns`, past which the test is killed. Zero means no limit.
    pub max_turns: AtomicU64,
    /// Not zero if coverage may decide when an exploration ends.
    pub guides_exploration: AtomicU64,
    /// Not zero once a process has opened the map. This separates a test that hit no probe from one
    /// built without probes.
    pub was_opened: AtomicU64,
    /// How many instructions of `filter` are in use.
    pub filter_length: u64,
    /// A seccomp program for the test to install as it starts.
    pub filter: [u64; MAX_FILTER_LENGTH],
    /// How many evaluations of each formula to record.
    pub max_evaluations: u64,
    /// The [`ContextFilter`] that the mutant is limited to, as [`ContextFilter::to_words`] gives it.
    pub context: [u64; 2],
    /// A bit for each function that was entered and left no row, at its [`entry_bit`]. Functions may share a bit.
    pub entered: [AtomicU64; ENTRY_BITS / 64],
}

const _: () = assert!(HEADER_SIZE == 8 * 73 + ENTRY_BITS / 8);

/// The bit that stands for the function with this id.
#[inline]
pub fn entry_bit(function: u64) -> u16 {
    (function % ENTRY_BITS as u64) as u16
}

/// The bits of the functions that a test entered and that left no row, in order.
pub fn entry_bits(header: &[u8; HEADER_SIZE]) -> Vec<u16> {
    let words = header[offset_of!(Header, entered)..].as_chunks().0.iter().copied().map(u64::from_ne_bytes);
    let mut bits = Vec::new();
    for (first, mut word) in (0..).step_by(64).zip(words) {
        while word != 0 {
            bits.push(first + word.trailing_zeros() as u16);
            word &= word - 1;
        }
    }
    bits
}

/// What a test is told through the header of its map.
#[derive(Default)]
pub struct Instructions<'a> {
    pub mutant: Option<u32>,
    /// Limits the mutant to the calls in one context.
    pub context: Option<ContextFilter>,
    pub max_turns: Option<u64>,
    /// How many evaluations of each formula to record.
    pub max_evaluations: u64,
    pub guides_exploration: bool,
    /// Each instruction is a `struct sock_filter`.
    pub filter: &'a [[u8; 8]],
}

/// What the header says about a test.
#[derive(Debug, PartialEq, Eq)]
pub struct Totals {
    /// Whether any process of the test had probes and could reach the map.
    pub was_opened: bool,
    /// The calls and loop turns that a mutation build counted. Each thread reports only whole batches of them.
    pub turns: u64,
    /// How many bytes of the map, from its start, hold anything.
    pub used_size: usize,
}

/// A limit that a test exceeded, so that some of its hits are missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Capacity,
    Contexts,
}

/// The start of a new map.
pub fn new_header(instructions: &Instructions) -> [u8; HEADER_SIZE] {
    let mutant = instructions.mutant.map_or(0, |number| u64::from(number) + 1);
    let mut header = [0; HEADER_SIZE];
    let mut write = |offset: usize, bytes: &[u8]| header[offset..][..bytes.len()].copy_from_slice(bytes);
    write(offset_of!(Header, magic), &MAGIC);
    write(offset_of!(Header, mutant), &mutant.to_ne_bytes());
    write(offset_of!(Header, max_turns), &instructions.max_turns.unwrap_or(0).to_ne_bytes());
    write(offset_of!(Header, guides_exploration), &u64::from(instructions.guides_exploration).to_ne_bytes());
    write(offset_of!(Header, filter_length), &(instructions.filter.len() as u64).to_ne_bytes());
    write(offset_of!(Header, filter), instructions.filter.as_flattened());
    write(offset_of!(Header, max_evaluations), &instructions.max_evaluations.to_ne_bytes());
    let context = instructions.context.map_or([0; 2], ContextFilter::to_words);
    write(offset_of!(Header, context), context.map(u64::to_ne_bytes).as_flattened());
    header
}

impl Totals {
    pub fn read(header: &[u8; HEADER_SIZE]) -> Result<Self, Overflow> {
        let number_at = |offset| u64::from_ne_bytes(bytes_at(header, offset));
        if number_at(offset_of!(Header, too_many_contexts)) != 0 {
            return Err(Overflow::Contexts);
        }
        let used_bytes = number_at(offset_of!(Header, used_bytes));
        if used_bytes > (CAPACITY - HEADER_SIZE) as u64 {
            return Err(Overflow::Capacity);
        }
        Ok(Self {
            was_opened: number_at(offset_of!(Header, was_opened)) != 0,
            turns: number_at(offset_of!(Header, turns)),
            used_size: HEADER_SIZE + used_bytes as usize,
        })
    }
}
