//! Makes a hit map for a test, and reads what the test left in it.

use crate::process::os::{FileExt, SharedFile};
use anyhow::{Result, bail};
use ctxcov_runtime::map::{self, Contexts, Fact, Overflow, Record};
use std::collections::{BTreeSet, HashMap};

pub struct HitMap(pub SharedFile);

/// What one test ran, in the macro's terms.
#[derive(Default)]
pub struct Hits {
    /// Whether the test had the runtime, and could reach the map.
    pub was_opened: bool,
    pub rows: Vec<Row>,
    pub explorations: Vec<Exploration>,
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

/// One search of a test's for inputs.
#[derive(Clone, Debug)]
pub struct Exploration {
    pub ending: map::Ending,
    pub runs: u64,
    pub depth: u64,
    /// They have its coverage, and none of them can be spared.
    pub inputs: Vec<String>,
}

#[derive(Clone)]
pub struct Row {
    pub function: u64,
    pub contexts: Contexts,
    /// The slots that were hit.
    pub slots: Vec<u32>,
}

impl Hits {
    /// The rows of two runs of a mutation build, with the larger count of turns.
    pub fn joined_with(&self, other: &Self) -> Self {
        let rows = self.rows.iter().chain(&other.rows).cloned().collect();
        Self { was_opened: self.was_opened, rows, turns: self.turns.max(other.turns), ..Self::default() }
    }

    /// Each function and slot that was hit, in whatever context.
    pub fn slots(&self) -> BTreeSet<(u64, u32)> {
        self.rows.iter().flat_map(|row| row.slots.iter().map(|slot| (row.function, *slot))).collect()
    }
}

impl HitMap {
    pub fn new(bounds: &super::Bounds) -> Result<Self> {
        let shared = SharedFile::new()?;
        shared.file.set_len(map::CAPACITY as u64)?;
        let instructions = map::Instructions {
            mutant: bounds.mutant,
            most_turns: bounds.turns,
            guides_exploration: bounds.guides_exploration,
            filter: bounds.filter,
        };
        shared.file.write_all_at(&map::new_header(&instructions), 0)?;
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

        let mut hits = Hits { turns: map::turns(&header), was_opened: map::was_opened(&header), ..Hits::default() };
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
                Record::Exploration { ending, runs, depth, inputs } => {
                    let inputs = String::from_utf8_lossy(inputs).lines().map(str::to_owned).collect();
                    hits.explorations.push(Exploration { ending, runs, depth, inputs });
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
