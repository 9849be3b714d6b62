//! Under `cargo ctxcov`, learns from the hit map what each input covers.
//!
//! This crate is then linked twice: as the user's dependency, and for the probes. The copies share only the hit map.

use super::Choices;
use crate::map::{self, Ending, Fact, RecordKind};
use crate::table::{Entry, Mapping, NewRecord};
use crate::{current, hash};
use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::Ordering::Relaxed;

/// The hash of a site, alone or in one of its contexts.
type Goal = u64;

pub struct Guide {
    mapping: Mapping,
    /// False under mutation, where every mutant must get the same inputs.
    follows_coverage: bool,
    /// The inputs that covered a new goal when they ran.
    inputs: Vec<CoveringInput>,
    /// How many of `inputs` cover each goal.
    cover_counts: HashMap<Goal, usize>,
}

struct CoveringInput {
    description: String,
    goals: BTreeSet<Goal>,
}

impl Guide {
    /// `None` outside a test that `cargo ctxcov` runs.
    pub fn attach() -> Option<Self> {
        let mapping = current::mapping()?;
        let follows_coverage = mapping.header().guides_exploration.load(Relaxed) != 0;
        if follows_coverage {
            // Discard what the test hit before the exploration, so that no input is credited with it.
            take_goals(mapping);
        }
        Some(Self { mapping, follows_coverage, inputs: Vec::new(), cover_counts: HashMap::new() })
    }

    /// Whether coverage decides when the search ends.
    pub fn follows_coverage(&self) -> bool {
        self.follows_coverage
    }

    /// Notes what the input that has just run covered, and tells whether any of that is new.
    pub fn note_coverage(&mut self, input: &Choices) -> bool {
        if !self.follows_coverage {
            return false;
        }
        let goals = take_goals(self.mapping);
        if goals.iter().all(|goal| self.cover_counts.contains_key(goal)) {
            return false;
        }
        for goal in &goals {
            *self.cover_counts.entry(*goal).or_default() += 1;
        }
        self.inputs.push(CoveringInput { description: input.describe(), goals });
        true
    }

    /// Records how the search ended, and a set of inputs that covers all that the search did, with no redundant input.
    pub fn report(mut self, ending: Ending, runs: usize, depth: u32) {
        let mut lines = String::new();
        for CoveringInput { description, goals } in self.inputs {
            let is_needed = goals.iter().any(|goal| self.cover_counts[goal] == 1);
            if is_needed {
                lines.push_str(&description.replace('\n', " "));
                lines.push('\n');
                continue;
            }
            for goal in goals {
                *self.cover_counts.entry(goal).or_default() -= 1;
            }
        }
        let record = NewRecord::new(RecordKind::Exploration, 0, ending as u64).with_content(lines.as_bytes());
        current::insert(&NewRecord { words: [runs as u64, depth.into(), 0, 0, 0, 0], ..record });
    }
}

/// The goals that were hit since the last call.
fn take_goals(mapping: Mapping) -> BTreeSet<Goal> {
    let mut goals = BTreeSet::new();
    for entry in mapping.entries() {
        let head = entry.head();
        match RecordKind::from_number(head.kind.load(Relaxed).into()) {
            Some(RecordKind::Row) => {
                for slot in take_hits(entry) {
                    add_goals(&mut goals, hash::mix(head.key, slot), entry);
                }
            }
            // A data-flow pair is a goal too. Its record has one slot.
            Some(RecordKind::Fact) if head.key != Fact::Assertion as u64 => {
                for _ in take_hits(entry) {
                    add_goals(&mut goals, head.identity, entry);
                }
            }
            _ => {}
        }
    }
    goals
}

/// The slots that were hit since the last call. Each becomes `HIT_EARLIER`, which the subcommand still counts as a hit.
fn take_hits(entry: Entry) -> impl Iterator<Item = u64> {
    let slots = (0..).zip(entry.body());
    slots.filter_map(|(slot, byte)| {
        let was_hit = byte.compare_exchange(map::HIT, map::HIT_EARLIER, Relaxed, Relaxed).is_ok();
        was_hit.then_some(slot)
    })
}

/// Adds the goals of a site: one for the site alone, and one for each context in `entry`.
fn add_goals(goals: &mut BTreeSet<Goal>, site: u64, entry: Entry) {
    goals.insert(site);
    for (kind, word) in (0..).zip(&entry.head().words) {
        let context = word.load(Relaxed);
        if context != 0 {
            goals.insert(hash::mix(hash::mix(site, kind), context));
        }
    }
}
