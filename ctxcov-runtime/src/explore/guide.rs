//! Under `cargo ctxcov`, learns from the hit map what each input covers.
//!
//! This crate is then linked twice, as the user's dependency and for the probes. The two share only the map.

use super::Choices;
use crate::map::{self, Ending, Fact};
use crate::table;
use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::Ordering::Relaxed;

pub struct Guide {
    /// Whether coverage decides when the search ends.
    leads: bool,
    /// How many of `inputs` cover each goal.
    holders: HashMap<u64, usize>,
    /// Those that covered something new.
    inputs: Vec<(String, BTreeSet<u64>)>,
}

impl Guide {
    /// Nothing outside a test that `cargo ctxcov` runs.
    pub fn attach() -> Option<Self> {
        let leads = table::header()?.guides_exploration.load(Relaxed) != 0;
        if leads {
            take_goals();
        }
        Some(Self { leads, holders: HashMap::new(), inputs: Vec::new() })
    }

    pub fn leads(&self) -> bool {
        self.leads
    }

    /// Whether the input that has just run reached a new goal.
    pub fn learn(&mut self, input: &Choices) -> bool {
        let goals = if self.leads { take_goals() } else { BTreeSet::new() };
        let is_new = goals.iter().any(|goal| !self.holders.contains_key(goal));
        if is_new {
            goals.iter().for_each(|goal| *self.holders.entry(*goal).or_default() += 1);
            self.inputs.push((input.describe(), goals));
        }
        is_new
    }

    /// Writes down how the search ended, with inputs that have its coverage and of which none can be spared.
    pub fn report(mut self, ending: Ending, runs: usize, depth: u32) {
        let mut text = String::new();
        for (input, goals) in self.inputs {
            if goals.iter().any(|goal| self.holders[goal] == 1) {
                text.extend([&input.replace('\n', " "), "\n"]);
            } else {
                goals.iter().for_each(|goal| *self.holders.entry(*goal).or_default() -= 1);
            }
        }
        let words = [runs as u64, depth.into(), 0, 0, 0];
        table::append(map::EXPLORATION, 0, ending as u64, words, text.len() as u32, text.as_bytes());
    }
}

/// The goals that were hit since the last call: each slot by itself and in each of its contexts, and each pair.
fn take_goals() -> BTreeSet<u64> {
    let mut goals = BTreeSet::new();
    for entry in table::all() {
        let (head, kind) = (entry.head(), entry.head().kind.load(Relaxed));
        let is_flow = kind == map::FACT && head.key != Fact::Assertion as u64;
        let slots = entry.body().iter().zip(0..).filter(|_| kind == map::ROW || is_flow);
        for (_, slot) in
            slots.filter(|(byte, _)| byte.compare_exchange(map::HIT, map::HIT_EARLIER, Relaxed, Relaxed).is_ok())
        {
            let site = if is_flow { head.identity } else { table::mix(head.key, slot) };
            let contexts =
                head.words.iter().map(|word| word.load(Relaxed)).zip(0..).filter(|(context, _)| *context != 0);
            goals.extend(contexts.map(|(context, kind)| table::mix(table::mix(site, kind), context)).chain([site]));
        }
    }
    goals
}
