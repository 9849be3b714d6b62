//! This process's index of the records that it has put in the hit map.

use crate::map::{self, CAPACITY, HEADER_SIZE, Head, Header};
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64};

const BUCKETS: usize = 4096;
static CHAINS: [AtomicPtr<Head>; BUCKETS] = [const { AtomicPtr::new(ptr::null_mut()) }; BUCKETS];

/// Null before the first probe, and `ABSENT` outside a test.
static MAP: AtomicPtr<u8> = AtomicPtr::new(ptr::null_mut());
const ABSENT: *mut u8 = ptr::dangling_mut();

static TEXTS: AtomicU32 = AtomicU32::new(0);

/// A whole record in the map, which stays mapped until the process ends.
#[derive(Clone, Copy)]
pub(crate) struct Entry(ptr::NonNull<Head>);

// SAFETY: once a record is published, only its atomics are written.
unsafe impl Send for Entry {}
// SAFETY: as for `Send`.
unsafe impl Sync for Entry {}

impl Entry {
    #[inline]
    pub fn head(self) -> &'static Head {
        // SAFETY: `append` initialised the head, and the map is never unmapped.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub fn body(self) -> &'static [AtomicU8] {
        // SAFETY: `append` reserved `length` bytes after the head.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().add(1).cast(), self.head().length as usize) }
    }
}

#[inline]
pub(crate) fn mix(seed: u64, value: u64) -> u64 {
    let product = u128::from(seed ^ 0x9e37_79b9_7f4a_7c15) * u128::from(value ^ 0xd6e8_feb8_6659_fd93);
    (product as u64) ^ (product >> 64) as u64
}

pub(crate) fn mix_bytes(seed: u64, bytes: &[u8]) -> u64 {
    bytes.chunks(8).fold(mix(seed, bytes.len() as u64), |hash, chunk| {
        let mut word = [0; 8];
        word[..chunk.len()].copy_from_slice(chunk);
        mix(hash, u64::from_le_bytes(word))
    })
}

#[inline]
pub(crate) fn find(identity: u64) -> Option<Entry> {
    let mut next = CHAINS[identity as usize % BUCKETS].load(Acquire);
    loop {
        let entry = Entry(ptr::NonNull::new(next)?);
        if entry.head().identity == identity {
            return Some(entry);
        }
        next = entry.head().next.load(Relaxed);
    }
}

/// Adds a record whose body is `content` and then zeros, `length` bytes in all.
///
/// Two threads may add the same record. Both copies are read, so no hit is lost.
#[cold]
pub(crate) fn append(
    kind: u32,
    identity: u64,
    key: u64,
    words: [u64; 5],
    length: u32,
    content: &[u8],
) -> Option<Entry> {
    let (start, header) = attached()?;
    let size = map::record_size(length as usize) as u64;
    let offset = header.used.fetch_add(size, Relaxed);
    if offset + size > (CAPACITY - HEADER_SIZE) as u64 {
        return None;
    }
    // SAFETY: the addition above reserved these aligned bytes of the map for this call alone.
    let entry = unsafe {
        let head = start.add(HEADER_SIZE + offset as usize).cast::<Head>();
        // The length goes first, so that a reader can pass over a record left half written.
        (&raw mut (*head).length).write_volatile(length);
        (&raw mut (*head).identity).write_volatile(identity);
        (&raw mut (*head).key).write_volatile(key);
        (&raw mut (*head).words).write_volatile(words.map(AtomicU64::new));
        Entry(ptr::NonNull::new_unchecked(head))
    };
    for (slot, byte) in entry.body().iter().zip(content) {
        slot.store(*byte, Release);
    }
    entry.head().kind.store(kind, Release);

    let chain = &CHAINS[identity as usize % BUCKETS];
    let mut first = chain.load(Acquire);
    loop {
        entry.head().next.store(first, Relaxed);
        match chain.compare_exchange_weak(first, entry.0.as_ptr(), AcqRel, Acquire) {
            Ok(_) => return Some(entry),
            Err(newer) => first = newer,
        }
    }
}

/// The records that any process of the test has put in the map, up to the first that is still being written.
pub(crate) fn all() -> impl Iterator<Item = Entry> {
    let mut offset = HEADER_SIZE;
    std::iter::from_fn(move || {
        let (start, _) = attached().filter(|_| offset + map::record_size(0) <= CAPACITY)?;
        // SAFETY: the head lies in the map, where the record before it ended. Nothing else of it is read until its
        // kind, which is written last, is set.
        let (head, kind) = unsafe {
            let head = start.add(offset).cast::<Head>();
            (head, &(*head).kind)
        };
        let entry = Entry(ptr::NonNull::new(head).filter(|_| kind.load(Acquire) != 0)?);
        offset += map::record_size(entry.head().length as usize);
        Some(entry)
    })
}

/// Records a context's value once, and gives its id.
pub(crate) fn intern(previous: u64, text: &[u8]) -> u64 {
    let id = mix_bytes(previous, text) | 1;
    if find(id).is_none() {
        let Some((_, header)) = attached() else { return 0 };
        if TEXTS.load(Relaxed) >= map::MOST_CONTEXTS {
            header.too_many_contexts.store(1, Relaxed);
            return 0;
        }
        TEXTS.fetch_add(1, Relaxed);
        append(map::TEXT, id, previous, [0; 5], text.len() as u32, text);
    }
    id
}

#[inline]
pub(crate) fn header() -> Option<&'static Header> {
    attached().map(|(_, header)| header)
}

#[inline]
fn attached() -> Option<(*mut u8, &'static Header)> {
    let mut start = MAP.load(Acquire);
    if start.is_null() {
        // Threads that race here each map the same memory, and either mapping serves.
        start = crate::os::attach().unwrap_or(ABSENT);
        MAP.store(start, Release);
    }
    // SAFETY: a map starts with its header, and is never unmapped.
    (start != ABSENT).then(|| (start, unsafe { &*start.cast::<Header>() }))
}
