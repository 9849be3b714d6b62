//! Makes a hit map for a test, and reads what the test left in it.

use crate::process::os::{FileExt, SharedFile};
use anyhow::{Result, bail};
use ctxcov_runtime::map::{self, Contexts, Fact, Overflow, Record};
use std::collections::{BTreeSet, HashMap};

pub struct HitMap(pub SharedFile);

/// What one test ran, in the macro's terms.
#[derive(Default)]
pub struct Hits {
    pub rows: Vec<Row>,
    pub facts: BTreeSet<(Fact, [u64; 2])>,
    /// The calls and loop turns that a mutation build counted.
    pub turns: u64,
    /// By id: the id of the text before it in a list, and the text.
    pub texts: HashMap<u64, (u64, String)>,
    /// The state and context functions that panicked.
    pub panicked_readers: Vec<u64>,
    /// Those that had not returned, each with how often it had.
    pub unfinished_readers: Vec<(u64, u64)>,
}

pub struct Row {
    pub function: u64,
    pub contexts: Contexts,
    /// The slots that were hit.
    pub slots: Vec<u32>,
}

impl HitMap {
    pub fn new(mutant: Option<u32>, most_turns: Option<u64>) -> Result<Self> {
        let shared = SharedFile::new()?;
        shared.file.set_len(map::CAPACITY as u64)?;
        shared.file.write_all_at(&map::new_header(mutant, most_turns), 0)?;
        Ok(Self(shared))
    }

    pub fn read(&self) -> Result<Hits> {
        let mut header = [0; map::HEADER_SIZE];
        self.0.file.read_exact_at(&mut header, 0)?;
        let mut content = match map::used_size(&header) {
            Ok(size) => vec![0; size],
            Err(Overflow::Capacity) => {
                bail!("its hits need more than the {} MiB that one test has", map::CAPACITY >> 20)
            }
            Err(Overflow::Contexts) => {
                bail!(
                    "it ran in more than {} different contexts; make the state or context function return fewer values",
                    map::MOST_CONTEXTS
                )
            }
        };
        self.0.file.read_exact_at(&mut content, 0)?;

        let mut hits = Hits { turns: map::turns(&header), ..Hits::default() };
        // Each process of the test has rows of its own.
        let mut rows: HashMap<_, BTreeSet<u32>> = HashMap::new();
        for record in map::records(&content) {
            match record {
                Record::Row { function, contexts, slots } => {
                    rows.entry((function, contexts))
                        .or_default()
                        .extend((0..).zip(slots).filter(|(_, hit)| **hit != 0).map(|(slot, _)| slot));
                }
                Record::Text { id, previous, text } => {
                    drop(hits.texts.insert(id, (previous, String::from_utf8_lossy(text).into_owned())))
                }
                Record::Fact(fact, numbers) => drop(hits.facts.insert((fact, numbers))),
                Record::Reader { id, panicked: true, .. } => hits.panicked_readers.push(id),
                Record::Reader { id, started, ended, .. } => {
                    hits.unfinished_readers.extend((started > ended).then_some((id, ended)))
                }
            }
        }
        hits.rows = rows
            .into_iter()
            .map(|((function, contexts), slots)| Row { function, contexts, slots: slots.into_iter().collect() })
            .collect();
        Ok(hits)
    }
}
