//! A hit map in plain memory, so that a unit test can call probes and read back what they wrote.

use crate::current::Process;
use crate::map::{self, CAPACITY, HEADER_SIZE, Instructions, Overflow, Record, Totals};
use crate::table::Mapping;
use std::ptr::NonNull;

/// The state of the current thread, which stands for a process because each unit test has its own thread. It has no map
/// until [`TestMap::attached`] is called.
pub fn process() -> &'static Process {
    thread_local! {
        static PROCESS: &'static Process = {
            let process = Box::leak(Box::new(Process::new()));
            process.attach(None);
            process
        };
    }
    PROCESS.with(|process| *process)
}

pub struct TestMap(Mapping);

// SAFETY: a mapping is made to be shared: its writers reserve their bytes with an atomic addition.
unsafe impl Sync for TestMap {}

impl TestMap {
    pub fn new(instructions: &Instructions) -> Self {
        // The allocator leaves zeroed pages untouched, so this takes little memory.
        let memory = NonNull::from(vec![0_u64; CAPACITY / 8].leak()).cast::<u8>();
        // SAFETY: the memory is leaked, aligned as `u64`, and of the right size, and nothing else points at it.
        unsafe {
            memory.cast().write(map::new_header(instructions));
            Self(Mapping::new(memory))
        }
    }

    /// A map that the probes of this thread write to.
    pub fn attached(instructions: &Instructions) -> Self {
        let map = Self::new(instructions);
        process().attach(Some(map.0));
        map
    }

    pub fn mapping(&self) -> Mapping {
        self.0
    }

    pub fn totals(&self) -> Result<Totals, Overflow> {
        Totals::read(&self.copy(HEADER_SIZE).try_into().unwrap())
    }

    /// What the subcommand would read now.
    pub fn records(&self) -> Vec<Record<'static>> {
        let copy = self.copy(self.totals().unwrap().used_size).leak();
        map::records(copy).map(Result::unwrap).collect()
    }

    /// The text that has this id.
    pub fn text(&self, wanted: u64) -> &'static str {
        let text = self.records().into_iter().find_map(|record| match record {
            Record::Text { id, text, .. } if id == wanted => Some(text),
            _ => None,
        });
        std::str::from_utf8(text.unwrap()).unwrap()
    }

    /// For each row, its function and the slots that were hit.
    pub fn rows(&self) -> Vec<(u64, Vec<usize>)> {
        let hit_slots = |slots: &[u8]| (0..slots.len()).filter(|slot| slots[*slot] != 0).collect();
        let rows = self.records().into_iter().filter_map(|record| match record {
            Record::Row { function, slots, .. } => Some((function, hit_slots(slots))),
            _ => None,
        });
        rows.collect()
    }

    fn copy(&self, length: usize) -> Vec<u8> {
        // SAFETY: `length` is within the map, and a test reads it only while none of its threads writes.
        unsafe { std::slice::from_raw_parts(self.0.start(), length) }.to_vec()
    }
}
