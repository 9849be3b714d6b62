//! The layout of the hit map: shared memory that a test and its children append
//! records to, and that the subcommand reads once they have ended.
//!
//! Only what ran takes room, and what was written outlives `abort` and SIGKILL.

pub use crate::thread::without_numbers;
use std::mem::{offset_of, size_of};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};

/// Names a path that opens the map.
pub const PATH_VARIABLE: &std::ffi::CStr = c"CTXCOV_HITS";
/// The descriptor that also opens the map, for a child whose environment was emptied.
///
/// It is high, so that a test's own files keep their usual numbers.
pub fn descriptor(most_open_files: i32) -> i32 {
    237.min(most_open_files - 1)
}
/// The map's first bytes. They change with its layout, since a test may link another release of this crate.
pub(crate) const MAGIC: [u8; 8] = *b"ctxcov\0\x03";
/// The map's size in bytes. Pages that are never touched cost nothing.
pub const CAPACITY: usize = 256 << 20;
/// How many different context values one process may record.
pub const MOST_CONTEXTS: u32 = 50_000;
/// In a mutation build, a row's slots are this many switches in a run, and its key tells which run.
pub const SWITCHES_IN_A_ROW: u32 = 256;
/// Starts the role of an unnamed thread. The key and slot of the first probe that it ran follow.
pub const UNNAMED_ROLE: char = '\0';

/// Start the roles of the first and the second thread of a process, if they have names.
pub const FIRST_THREADS: [char; 2] = ['\u{1}', '\u{2}'];

#[repr(C)]
pub(crate) struct Header {
    magic: [u8; 8],
    /// Bytes handed out after the header. Passes the capacity when the map is full.
    pub used: AtomicU64,
    pub too_many_contexts: AtomicU64,
    /// One more than the number of the mutant that is on, or zero.
    pub mutant: AtomicU64,
    /// The calls and loop turns so far, and how many are allowed. Zero allows any number.
    pub turns: AtomicU64,
    pub most_turns: AtomicU64,
    /// Not zero if an exploration may go by coverage.
    pub guides_exploration: AtomicU64,
    /// Not zero once a process has opened the map. Without it, no hits may mean no probes.
    pub was_opened: AtomicU64,
    /// A seccomp program for the test to install as it starts, and the number of its instructions.
    pub filter_length: u64,
    pub filter: [u64; LONGEST_FILTER],
}

/// The most instructions that a seccomp program in the header may have.
pub const LONGEST_FILTER: usize = 64;

/// What a test is told through the header of its map.
#[derive(Default)]
pub struct Instructions<'a> {
    pub mutant: Option<u32>,
    pub most_turns: Option<u64>,
    pub guides_exploration: bool,
    /// Each instruction is a `struct sock_filter`.
    pub filter: &'a [[u8; 8]],
}

pub(crate) const ROW: u32 = 1;
pub(crate) const TEXT: u32 = 2;
pub(crate) const READER: u32 = 3;
/// Of use only to the process that wrote it.
pub(crate) const PRIVATE: u32 = 4;
pub(crate) const FACT: u32 = 5;
pub(crate) const EXPLORATION: u32 = 6;

/// What a probe writes into its slot, and what an exploration makes of that to see whether it is hit again.
pub(crate) const HIT: u8 = 1;
pub(crate) const HIT_EARLIER: u8 = 2;

/// What the two numbers of a [`Record::Fact`] say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    /// The first is an assertion that was reached.
    Assertion,
    /// A closure, and the call that applied it.
    Application,
    /// A constructor, and the receiver of its value. Where no constructor is known, the first is the function that
    /// returned the value, or zero.
    Reception,
}

impl Fact {
    const ALL: [Self; 3] = [Self::Assertion, Self::Application, Self::Reception];
}

/// What ended an exploration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    NoNewGoal,
    MostRuns,
    Exhausted,
    Depth,
    Failure,
}

impl Ending {
    const ALL: [Self; 5] = [Self::NoNewGoal, Self::MostRuns, Self::Exhausted, Self::Depth, Self::Failure];
}

/// The head of a record. `length` bytes follow it.
#[repr(C)]
pub(crate) struct Head {
    /// Zero until the record is whole.
    pub kind: AtomicU32,
    pub length: u32,
    pub identity: u64,
    pub next: AtomicPtr<Head>,
    pub key: u64,
    pub words: [AtomicU64; 5],
}

pub(crate) const fn record_size(length: usize) -> usize {
    size_of::<Head>() + length.next_multiple_of(8)
}

/// The contexts in which a function was entered. Zero stands for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contexts {
    /// An impl's id, or the text of a type's name where the impl has no id.
    pub implementor: u64,
    pub state: u64,
    pub thread: u64,
    pub user: u64,
    pub instance: u64,
}

/// One record of a map.
#[derive(Debug, PartialEq, Eq)]
pub enum Record<'a> {
    /// The probes of one function in one set of contexts. A slot that was hit is not zero.
    Row {
        function: u64,
        contexts: Contexts,
        slots: &'a [u8],
    },
    /// A context's value. A list is a chain of texts, each naming the one before it.
    Text {
        id: u64,
        previous: u64,
        text: &'a [u8],
    },
    /// How the calls of one state or context function went.
    Reader {
        id: u64,
        started: u64,
        ended: u64,
        panicked: bool,
    },
    Fact(Fact, [u64; 2]),
    /// `inputs` has a line for each.
    Exploration {
        ending: Ending,
        runs: u64,
        depth: u64,
        inputs: &'a [u8],
    },
}

/// A limit that a test passed, so that some of its hits are missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Capacity,
    Contexts,
}

/// The size of the part of a map that [`used_size`] needs.
pub const HEADER_SIZE: usize = size_of::<Header>();

/// The start of a new map.
pub fn new_header(instructions: &Instructions) -> [u8; HEADER_SIZE] {
    let Instructions { mutant, most_turns, guides_exploration, filter } = *instructions;
    let mut header = [0; HEADER_SIZE];
    let fields = [
        (offset_of!(Header, magic), MAGIC),
        (offset_of!(Header, mutant), mutant.map_or(0, |number| u64::from(number) + 1).to_ne_bytes()),
        (offset_of!(Header, most_turns), most_turns.unwrap_or(0).to_ne_bytes()),
        (offset_of!(Header, guides_exploration), u64::from(guides_exploration).to_ne_bytes()),
        (offset_of!(Header, filter_length), (filter.len() as u64).to_ne_bytes()),
    ];
    fields.iter().for_each(|(offset, bytes)| header[*offset..][..8].copy_from_slice(bytes));
    header[offset_of!(Header, filter)..][..8 * filter.len()].copy_from_slice(filter.as_flattened());
    header
}

/// Whether any process of the test had probes and could reach the map.
pub fn was_opened(header: &[u8; HEADER_SIZE]) -> bool {
    field(header, offset_of!(Header, was_opened)) != [0; 8]
}

/// The calls and loop turns that a mutation build counted, rounded down.
pub fn turns(header: &[u8; HEADER_SIZE]) -> u64 {
    u64::from_ne_bytes(field(header, offset_of!(Header, turns)))
}

/// How many bytes of a map, from its start, hold anything.
pub fn used_size(header: &[u8; HEADER_SIZE]) -> Result<usize, Overflow> {
    let used = u64::from_ne_bytes(field(header, offset_of!(Header, used)));
    if u64::from_ne_bytes(field(header, offset_of!(Header, too_many_contexts))) != 0 {
        Err(Overflow::Contexts)
    } else if used > (CAPACITY - HEADER_SIZE) as u64 {
        Err(Overflow::Capacity)
    } else {
        Ok(HEADER_SIZE + used as usize)
    }
}

/// The whole records in a copy of a map.
pub fn records(map: &[u8]) -> impl Iterator<Item = Record<'_>> {
    let mut rest = map.get(HEADER_SIZE..).unwrap_or_default();
    std::iter::from_fn(move || {
        loop {
            let head = rest.get(..size_of::<Head>())?;
            // A process that was killed just after it reserved a record leaves zeros.
            if head[..8] == [0; 8] {
                rest = &rest[8..];
                continue;
            }
            let length = u32::from_ne_bytes(field(head, offset_of!(Head, length))) as usize;
            let body = rest.get(size_of::<Head>()..)?.get(..length)?;
            rest = rest.get(record_size(length)..)?;
            if let Some(record) = decode(head, body) {
                return Some(record);
            }
        }
    })
}

fn decode<'a>(head: &[u8], body: &'a [u8]) -> Option<Record<'a>> {
    let number = |offset| u64::from_ne_bytes(field(head, offset));
    let word = |index: usize| number(offset_of!(Head, words) + 8 * index);
    let key = number(offset_of!(Head, key));
    match u32::from_ne_bytes(field(head, offset_of!(Head, kind))) {
        ROW => Some(Record::Row {
            function: key,
            contexts: Contexts {
                implementor: word(0),
                state: word(1),
                thread: word(2),
                user: word(3),
                instance: word(4),
            },
            slots: body,
        }),
        TEXT => Some(Record::Text { id: number(offset_of!(Head, identity)), previous: key, text: body }),
        READER => Some(Record::Reader { id: key, started: word(0), ended: word(1), panicked: word(2) != 0 }),
        FACT => Some(Record::Fact(*Fact::ALL.get(key as usize)?, [word(0), word(1)])),
        EXPLORATION => Some(Record::Exploration {
            ending: *Ending::ALL.get(key as usize)?,
            runs: word(0),
            depth: word(1),
            inputs: body,
        }),
        _ => None,
    }
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    std::array::from_fn(|index| bytes[offset + index])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_record(kind: u32, text: &[u8]) -> Vec<u8> {
        let mut record = vec![0; record_size(text.len())];
        record[..4].copy_from_slice(&kind.to_ne_bytes());
        record[4..8].copy_from_slice(&(text.len() as u32).to_ne_bytes());
        record[size_of::<Head>()..][..text.len()].copy_from_slice(text);
        record
    }

    #[test]
    fn records_after_those_of_a_killed_process_are_read() {
        let map =
            [vec![0; HEADER_SIZE + record_size(3)], text_record(0, b"half"), text_record(TEXT, b"whole")].concat();
        let found: Vec<_> = records(&map).collect();
        assert_eq!(found, [Record::Text { id: 0, previous: 0, text: b"whole" }]);
    }

    #[test]
    fn a_record_that_is_cut_short_ends_the_map() {
        let map = [vec![0; HEADER_SIZE], text_record(TEXT, b"a long text")].concat();
        assert_eq!(records(&map[..map.len() - 9]).count(), 0);
    }

    #[test]
    fn a_full_map_is_an_overflow() {
        let mut header = [0; HEADER_SIZE];
        assert_eq!(used_size(&header), Ok(HEADER_SIZE));
        header[8..16].copy_from_slice(&(CAPACITY as u64).to_ne_bytes());
        assert_eq!(used_size(&header), Err(Overflow::Capacity));
    }
}
