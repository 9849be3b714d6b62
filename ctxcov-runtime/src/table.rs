//! A hash table over the records that one process has put in a hit map. It takes no lock and never allocates.
//!
//! This module does not know where the map comes from. `current` holds the map and the table of the running test.

use crate::hash;
use crate::map::{self, CAPACITY, HEADER_SIZE, Head, Header, RecordKind, Words};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64};

const BUCKETS: usize = 4096;

/// The memory of a hit map.
#[derive(Clone, Copy)]
pub(crate) struct Mapping(NonNull<u8>);

impl Mapping {
    /// # Safety
    ///
    /// `start` is aligned to 8 bytes and points at [`CAPACITY`] writable bytes that are never freed. They began as a
    /// header and zeros, and only this module writes records into them.
    pub unsafe fn new(start: NonNull<u8>) -> Self {
        Self(start)
    }

    #[inline]
    pub fn start(self) -> *mut u8 {
        self.0.as_ptr()
    }

    #[inline]
    pub fn header(self) -> &'static Header {
        // SAFETY: by the contract of `new`, the map starts with an aligned header and is never freed. Only the header's
        // atomics are ever written.
        unsafe { self.0.cast().as_ref() }
    }

    /// The records of all processes of the test, up to the first that is still being written.
    pub fn entries(self) -> impl Iterator<Item = Entry> {
        let mut offset = HEADER_SIZE;
        std::iter::from_fn(move || {
            if offset + map::record_size(0) > CAPACITY {
                return None;
            }
            // SAFETY: the check above keeps the head inside the map. Records are padded, so the head is aligned.
            let head = unsafe { self.0.add(offset).cast::<Head>() };
            // SAFETY: this borrows the atomic alone, since a writer may still be filling in the other fields.
            let kind = unsafe { &(*head.as_ptr()).kind };
            if kind.load(Acquire) == 0 {
                return None;
            }
            let entry = Entry(head);
            offset += map::record_size(entry.head().length as usize);
            Some(entry)
        })
    }

    /// Writes a record after all others. `None` if the map is full.
    fn append(self, record: &NewRecord) -> Option<Entry> {
        let size = map::record_size(record.body_length as usize) as u64;
        let offset = self.header().used_bytes.fetch_add(size, Relaxed);
        if offset + size > (CAPACITY - HEADER_SIZE) as u64 {
            return None;
        }
        // SAFETY: the addition above reserved these aligned bytes of the map for this call alone.
        let entry = unsafe {
            let head = self.0.add(HEADER_SIZE + offset as usize).cast::<Head>();
            let fields = head.as_ptr();
            // The length goes first, so that the subcommand can skip a record that a killed process left unfinished.
            (&raw mut (*fields).length).write_volatile(record.body_length);
            (&raw mut (*fields).identity).write_volatile(record.identity);
            (&raw mut (*fields).key).write_volatile(record.key);
            (&raw mut (*fields).words).write_volatile(record.words.map(AtomicU64::new));
            Entry(head)
        };
        for (slot, byte) in entry.body().iter().zip(record.content) {
            slot.store(*byte, Release);
        }
        entry.head().kind.store(record.kind as u32, Release);
        Some(entry)
    }
}

/// A record to add. [`RecordKind`] says what its parts mean.
pub(crate) struct NewRecord<'a> {
    pub kind: RecordKind,
    pub identity: u64,
    pub key: u64,
    pub words: Words,
    pub body_length: u32,
    /// The start of the body. The rest is zeros.
    pub content: &'a [u8],
}

impl<'a> NewRecord<'a> {
    /// A record whose words are zero, and which has no body.
    #[inline(always)]
    pub fn new(kind: RecordKind, identity: u64, key: u64) -> Self {
        Self { kind, identity, key, words: [0; 6], body_length: 0, content: &[] }
    }

    pub fn with_content(self, content: &'a [u8]) -> Self {
        Self { body_length: content.len() as u32, content, ..self }
    }
}

/// A whole record in a [`Mapping`].
#[derive(Clone, Copy)]
pub(crate) struct Entry(NonNull<Head>);

// SAFETY: an entry is a shared reference to memory that is never freed, of which only the atomics are still written.
unsafe impl Send for Entry {}
// SAFETY: as for `Send`.
unsafe impl Sync for Entry {}

impl Entry {
    #[inline]
    pub fn head(self) -> &'static Head {
        // SAFETY: an entry is made only once `Mapping::append` has initialized the head.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub fn body(self) -> &'static [AtomicU8] {
        // SAFETY: `Mapping::append` reserved `length` bytes after the head.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().add(1).cast(), self.head().length as usize) }
    }
}

pub(crate) struct Table {
    /// Each bucket is a linked list, newest first.
    buckets: [AtomicPtr<Head>; BUCKETS],
    text_count: AtomicU32,
}

impl Table {
    pub const fn new() -> Self {
        Self { buckets: [const { AtomicPtr::new(ptr::null_mut()) }; BUCKETS], text_count: AtomicU32::new(0) }
    }

    #[inline]
    pub fn find(&self, identity: u64) -> Option<Entry> {
        let mut next = self.bucket(identity).load(Acquire);
        loop {
            let entry = Entry(NonNull::new(next)?);
            if entry.head().identity == identity {
                return Some(entry);
            }
            next = ptr::with_exposed_provenance_mut(entry.head().next_address.load(Relaxed) as usize);
        }
    }

    /// `None` if the map is full.
    ///
    /// Two threads may both add the same record. The subcommand reads both copies, so no hit is lost.
    pub fn insert(&self, mapping: Mapping, record: &NewRecord) -> Option<Entry> {
        let entry = mapping.append(record)?;
        let bucket = self.bucket(record.identity);
        let mut first = bucket.load(Acquire);
        loop {
            entry.head().next_address.store(first.expose_provenance() as u64, Relaxed);
            match bucket.compare_exchange_weak(first, entry.0.as_ptr(), AcqRel, Acquire) {
                Ok(_) => return Some(entry),
                Err(newer) => first = newer,
            }
        }
    }

    /// Records a context's value once, and gives its id. `previous` is the id of the text before it in a list.
    ///
    /// An id is always odd. The result is zero if the process has recorded too many values.
    #[inline]
    pub fn intern(&self, mapping: Mapping, previous: u64, text: &[u8]) -> u64 {
        let id = hash::mix_bytes(previous, text) | 1;
        if self.find(id).is_some() {
            return id;
        }
        if self.text_count.load(Relaxed) >= map::MAX_CONTEXTS {
            mapping.header().too_many_contexts.store(1, Relaxed);
            return 0;
        }
        self.text_count.fetch_add(1, Relaxed);
        self.insert(mapping, &NewRecord::new(RecordKind::Text, id, previous).with_content(text));
        id
    }

    #[inline]
    fn bucket(&self, identity: u64) -> &AtomicPtr<Head> {
        &self.buckets[identity as usize % BUCKETS]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::{Instructions, Overflow, Record};
    use crate::test_map::TestMap;

    fn memo(identity: u64, key: u64) -> NewRecord<'static> {
        NewRecord::new(RecordKind::Memo, identity, key)
    }

    #[test]
    fn records_in_one_bucket_are_each_found() {
        let map = TestMap::new(&Instructions::default());
        let table = Table::new();
        let colliding = [5, 5 + BUCKETS as u64, 5 + 2 * BUCKETS as u64];
        table.insert(map.mapping(), &memo(colliding[0], 10));
        table.insert(map.mapping(), &memo(colliding[1], 20));
        let keys = colliding.map(|identity| table.find(identity).map(|entry| entry.head().key));
        assert_eq!(keys, [Some(10), Some(20), None]);
    }

    #[test]
    fn threads_that_insert_at_once_lose_no_record() {
        let map = TestMap::new(&Instructions::default());
        let table = Table::new();
        let identity = |thread: u64, number: u64| (thread * 500 + number) * BUCKETS as u64;
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let map = &map;
                let table = &table;
                scope.spawn(move || {
                    for number in 0..500 {
                        table.insert(map.mapping(), &memo(identity(thread, number), number));
                    }
                });
            }
        });
        assert_eq!(map.mapping().entries().count(), 2000);
        assert!((0..2000).all(|number| table.find(identity(0, number)).is_some()));
    }

    #[test]
    fn a_text_is_written_once_for_each_list_that_it_ends() {
        let map = TestMap::new(&Instructions::default());
        let table = Table::new();
        let first = table.intern(map.mapping(), 0, b"u8");
        assert_eq!(table.intern(map.mapping(), 0, b"u8"), first);
        let second = table.intern(map.mapping(), first, b"u8");
        let expected = [
            Record::Text { id: first, previous: 0, text: b"u8" },
            Record::Text { id: second, previous: first, text: b"u8" },
        ];
        assert_eq!(map.records(), expected);
    }

    #[test]
    fn one_text_too_many_is_an_overflow() {
        let map = TestMap::new(&Instructions::default());
        let table = Table::new();
        table.text_count.store(map::MAX_CONTEXTS - 1, Relaxed);
        assert_ne!(table.intern(map.mapping(), 0, b"last"), 0);
        assert!(map.totals().is_ok());
        assert_eq!(table.intern(map.mapping(), 0, b"too many"), 0);
        assert_eq!(map.totals(), Err(Overflow::Contexts));
    }

    #[test]
    fn one_record_too_many_is_an_overflow() {
        let map = TestMap::new(&Instructions::default());
        let table = Table::new();
        let room = CAPACITY - HEADER_SIZE - map::record_size(0);
        assert!(table.insert(map.mapping(), &NewRecord { body_length: room as u32, ..memo(1, 0) }).is_some());
        assert_eq!(map.totals().map(|totals| totals.used_size), Ok(CAPACITY));
        assert_eq!(map.mapping().entries().count(), 1);
        assert!(table.insert(map.mapping(), &memo(2, 0)).is_none());
        assert_eq!(map.totals(), Err(Overflow::Capacity));
    }
}
