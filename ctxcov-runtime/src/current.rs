//! The hit map of the running test, and this process's hash table of its records. Outside a test there is no map, and
//! nothing is recorded.

use crate::map::Header;
use crate::table::{Entry, Mapping, NewRecord, Table};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};

pub(crate) const RECENT_EVALUATIONS: usize = 2048;

/// The state that all probes of one process share.
pub(crate) struct Process {
    table: Table,
    /// Null until the map is first asked for, and [`NO_MAP`] outside a test.
    map_start: AtomicPtr<u8>,
    /// A copy of the header's `mutant`, which a switch can read without following a pointer.
    pub mutant: AtomicU64,
    /// The digests of some evaluations of formulas that are recorded already.
    pub recent_evaluations: [AtomicU64; RECENT_EVALUATIONS],
    /// Some of the switches whose hits are recorded already.
    pub reached_switches: RecentNumbers,
    /// Some of the formulas that are recorded no further.
    pub stopped_formulas: RecentNumbers,
}

/// A set that may forget a number when another is added. It spares a hot loop the look-up of a record.
pub(crate) struct RecentNumbers([AtomicU32; 1024]);

impl RecentNumbers {
    const fn new() -> Self {
        Self([const { AtomicU32::new(0) }; _])
    }

    #[inline(always)]
    pub fn contains(&self, number: u32) -> bool {
        self.0[number as usize % self.0.len()].load(Relaxed) == !number
    }

    /// The number is stored inverted, so that an empty place does not hold the number 0.
    pub fn insert(&self, number: u32) {
        self.0[number as usize % self.0.len()].store(!number, Relaxed);
    }
}

const NO_MAP: *mut u8 = ptr::dangling_mut();

impl Process {
    pub const fn new() -> Self {
        Self {
            table: Table::new(),
            map_start: AtomicPtr::new(ptr::null_mut()),
            mutant: AtomicU64::new(0),
            recent_evaluations: [const { AtomicU64::new(0) }; RECENT_EVALUATIONS],
            reached_switches: RecentNumbers::new(),
            stopped_formulas: RecentNumbers::new(),
        }
    }

    pub fn attach(&self, mapping: Option<Mapping>) {
        self.map_start.store(mapping.map_or(NO_MAP, Mapping::start), Release);
    }
}

#[cfg(not(test))]
#[inline(always)]
pub(crate) fn process() -> &'static Process {
    static PROCESS: Process = Process::new();
    &PROCESS
}

#[cfg(test)]
pub(crate) use crate::test_map::process;

#[inline]
pub(crate) fn mapping() -> Option<Mapping> {
    let start = process().map_start.load(Acquire);
    if start.is_null() {
        return open_mapping();
    }
    let start = NonNull::new(start).filter(|_| start != NO_MAP)?;
    // SAFETY: apart from null and `NO_MAP`, `Process::attach` stores only the start of a `Mapping`.
    Some(unsafe { Mapping::new(start) })
}

/// Threads may race here. Each then maps the same file, so it does not matter whose mapping is kept.
#[cold]
fn open_mapping() -> Option<Mapping> {
    let mapping = crate::os::open_map();
    process().attach(mapping);
    mapping
}

#[inline]
pub(crate) fn header() -> Option<&'static Header> {
    mapping().map(Mapping::header)
}

/// Sets a function's [`entry_bit`](crate::map::entry_bit).
#[inline]
pub(crate) fn record_entry(bit: u16) {
    let Some(word) = header().and_then(|header| header.entered.get(usize::from(bit) / 64)) else { return };
    let mask = 1 << (bit % 64);
    // Writing only the first time keeps threads from contending for the cache line.
    if word.load(Relaxed) & mask == 0 {
        word.fetch_or(mask, Relaxed);
    }
}

#[inline]
pub(crate) fn find(identity: u64) -> Option<Entry> {
    process().table.find(identity)
}

#[cold]
pub(crate) fn insert(record: &NewRecord) -> Option<Entry> {
    process().table.insert(mapping()?, record)
}

/// See [`Table::intern`]. Zero outside a test.
pub(crate) fn intern(previous: u64, text: &[u8]) -> u64 {
    mapping().map_or(0, |mapping| process().table.intern(mapping, previous, text))
}

/// The texts of the list whose last has the id `last`, from that one back to the first.
pub(crate) fn texts(last: u64) -> impl Iterator<Item = &'static [u8]> {
    let text_with = |id: u64| find(id).filter(|_| id != 0);
    let entries = std::iter::successors(text_with(last), move |entry| text_with(entry.head().key));
    // SAFETY: `AtomicU8` has the layout of `u8`, and a text is never written again once it can be found.
    entries.map(|entry| unsafe { &*(ptr::from_ref(entry.body()) as *const [u8]) })
}
