//! Makes a hit map for a test, and reads what the test left in it.

use crate::process::os::{FileExt, SharedFile};
use anyhow::{Context, Result, bail};
use ctxcov_runtime::formula::Slot;
use ctxcov_runtime::map::{self, Contexts, Fact, Overflow, Record, Totals};
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap};

pub struct HitMap(pub SharedFile);

/// What one test ran, by the ids that the macro gave to functions and slots.
#[derive(Default)]
pub struct Hits {
    /// Whether the test had the runtime, and could reach the map.
    pub was_opened: bool,
    pub rows: Vec<Row>,
    pub explorations: Vec<Exploration>,
    /// Each is an encoded `hunt::Report`.
    pub hunt_reports: Vec<String>,
    pub facts: BTreeSet<(Fact, [u64; 2])>,
    /// The calls and loop turns that a mutation build counted.
    pub turns: u64,
    /// The entry bits of the functions that ran and left no row: all in a mutation build, else those that ran muted.
    pub entered: Vec<u16>,
    /// What a mutation build recorded of each formula, by the formula's number.
    pub formulas: HashMap<u32, FormulaHits>,
    /// The texts of contexts' values, by id. A list is a chain, so each text comes with the id of the text before it.
    pub texts: HashMap<u64, (u64, String)>,
    /// The state and context functions that panicked.
    pub panicked_context_functions: Vec<u64>,
    /// The state and context functions that were in a call when the map was read:
    /// `(id, number of calls that had ended)`.
    pub unfinished_context_functions: Vec<(u64, u64)>,
}

/// The evaluations of one formula, in all processes of a test.
#[derive(Default)]
pub struct FormulaHits {
    /// Whether some evaluation was not recorded to its end.
    pub is_incomplete: bool,
    /// Equal in two runs if the first evaluations had the same operands.
    pub checksum: u64,
    /// For each of the formula's pairs, its outcomes as a set of bits.
    pub outcomes: Vec<u8>,
    /// The slots of the evaluations that gave a new outcome, or that came nearest to a comparison's boundary.
    pub samples: BTreeSet<Vec<Slot>>,
}

/// One search for inputs that a test made.
#[derive(Clone, Debug)]
pub struct Exploration {
    pub ending: map::Ending,
    pub runs: u64,
    pub depth: u64,
    /// A set of inputs that covers as much as the whole search, and from which none can be dropped.
    pub inputs: Vec<String>,
}

/// The hits of one function in one set of contexts.
#[derive(Clone)]
pub struct Row {
    pub function: u64,
    pub contexts: Contexts,
    /// The slots that were hit.
    pub slots: Vec<u32>,
}

impl Hits {
    fn from_records(records: Vec<Record>) -> Self {
        let mut hits = Self::default();
        // Each process of the test has rows of its own.
        let mut rows: HashMap<_, BTreeSet<u32>> = HashMap::new();
        for record in records {
            match record {
                Record::Row { function, contexts, slots } => {
                    let hit_slots = (0..).zip(slots).filter(|(_, byte)| **byte != 0).map(|(slot, _)| slot);
                    rows.entry((function, contexts)).or_default().extend(hit_slots);
                }
                Record::Text { id, previous, text } => {
                    hits.texts.insert(id, (previous, String::from_utf8_lossy(text).into_owned()));
                }
                Record::Exploration { ending, runs, depth, inputs } => {
                    let inputs = String::from_utf8_lossy(inputs).lines().map(str::to_owned).collect();
                    hits.explorations.push(Exploration { ending, runs, depth, inputs });
                }
                Record::Report(text) => hits.hunt_reports.push(String::from_utf8_lossy(text).into_owned()),
                Record::Formula { number, is_complete, checksum, outcomes } => {
                    let formula = hits.formulas.entry(number).or_default();
                    formula.is_incomplete |= !is_complete;
                    formula.checksum = formula.checksum.wrapping_add(checksum);
                    formula.outcomes.resize(outcomes.len(), 0);
                    formula.outcomes.iter_mut().zip(outcomes).for_each(|(known, new)| *known |= new);
                }
                Record::Sample { formula, slots } => {
                    let sample = slots.as_chunks().0.iter().copied().map(Slot::from_le_bytes).collect();
                    hits.formulas.entry(formula).or_default().samples.insert(sample);
                }
                Record::Fact { fact, ids } => {
                    hits.facts.insert((fact, ids));
                }
                Record::ContextCalls { id, panicked: true, .. } => hits.panicked_context_functions.push(id),
                Record::ContextCalls { id, started, ended, .. } if started > ended => {
                    hits.unfinished_context_functions.push((id, ended));
                }
                Record::ContextCalls { .. } => {}
            }
        }
        for ((function, contexts), slots) in rows {
            hits.rows.push(Row { function, contexts, slots: slots.into_iter().collect() });
        }
        hits
    }

    /// Joins two runs of one test in a mutation build: the rows and entries of both, and the larger count of turns.
    pub fn joined_with(&self, other: &Self) -> Self {
        let rows = self.rows.iter().chain(&other.rows).cloned().collect();
        let entered = self.entered.iter().merge(&other.entered).dedup().copied().collect();
        Self { was_opened: self.was_opened, rows, entered, turns: self.turns.max(other.turns), ..Self::default() }
    }

    /// The texts of the list whose last has the id `last`, from the first on.
    pub fn list_of_texts(&self, last: u64) -> Vec<&str> {
        let from_last = std::iter::successors(self.texts.get(&last), |(previous, _)| self.texts.get(previous));
        // A damaged hit map could make the list circular, so its length is limited.
        let mut texts: Vec<_> = from_last.take(self.texts.len()).map(|(_, text)| text.as_str()).collect();
        texts.reverse();
        texts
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
            context: bounds.context,
            max_evaluations: bounds.max_evaluations,
            max_turns: bounds.turns,
            guides_exploration: bounds.guides_exploration,
            filter: bounds.filter,
        };
        shared.file.write_all_at(&map::new_header(&instructions), 0)?;
        Ok(Self(shared))
    }

    pub fn read(&self) -> Result<Hits> {
        let mut header = [0; map::HEADER_SIZE];
        self.0.file.read_exact_at(&mut header, 0)?;
        let totals = match Totals::read(&header) {
            Ok(totals) => totals,
            Err(Overflow::Capacity) => {
                bail!("its hits need more than the {} MiB that one test has", map::CAPACITY >> 20)
            }
            Err(Overflow::Contexts) => {
                bail!(
                    "it ran in more than {} different contexts; make the state or context function return fewer values",
                    map::MAX_CONTEXTS
                )
            }
        };
        let mut content = vec![0; totals.used_size];
        self.0.file.read_exact_at(&mut content, 0)?;
        let records: Result<Vec<_>, _> = map::records(&content).collect();
        let records = records.context("the test has overwritten its hit map")?;
        Ok(Hits {
            turns: totals.turns,
            was_opened: totals.was_opened,
            entered: map::entry_bits(&header),
            ..Hits::from_records(records)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_that_several_processes_have_for_one_function_are_merged() {
        let in_state = Contexts { state: 3, ..Contexts::default() };
        let hits = Hits::from_records(vec![
            Record::Row { function: 7, contexts: Contexts::default(), slots: &[1, 0, 0] },
            Record::Row { function: 7, contexts: Contexts::default(), slots: &[1, 0, 2] },
            Record::Row { function: 7, contexts: in_state, slots: &[0, 1, 0] },
        ]);
        let mut rows: Vec<_> = hits.rows.iter().map(|row| (row.contexts.state, row.slots.as_slice())).collect();
        rows.sort();
        assert_eq!(rows, [(0, &[0, 2][..]), (3, &[1])]);
        assert_eq!(hits.slots(), BTreeSet::from([(7, 0), (7, 1), (7, 2)]));
    }

    #[test]
    fn only_the_context_functions_that_did_not_return_are_listed() {
        let hits = Hits::from_records(vec![
            Record::ContextCalls { id: 1, started: 5, ended: 5, panicked: false },
            Record::ContextCalls { id: 2, started: 5, ended: 4, panicked: false },
            Record::ContextCalls { id: 3, started: 5, ended: 4, panicked: true },
        ]);
        assert_eq!(hits.unfinished_context_functions, [(2, 4)]);
        assert_eq!(hits.panicked_context_functions, [3]);
    }

    #[test]
    fn two_runs_join_to_the_slots_of_both_and_the_larger_count_of_turns() {
        let run = |slots, turns| Hits {
            turns,
            ..Hits::from_records(vec![Record::Row { function: 0, contexts: Contexts::default(), slots }])
        };
        let joined = run(&[1, 0], 10).joined_with(&run(&[0, 1], 30));
        assert_eq!(joined.slots(), BTreeSet::from([(0, 0), (0, 1)]));
        assert_eq!(joined.turns, 30);
    }
}
