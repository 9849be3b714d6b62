//! Finds the switches that get a *shortcut*: a plain copy of their code, to run while the mutant that is on lies
//! elsewhere. A run spends nearly all its time in such code, and the copy has no nested switch and no probe.

use super::fates::{Fates, Group};
use crate::mutants::{Found, SwitchSite, Turn};
use crate::source::SourceId;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

/// By the number of a switch, a range of numbers that has each mutant in that switch.
pub type Shortcuts = HashMap<u32, Range<u32>>;

struct Switch {
    bytes: Range<usize>,
    number: u32,
    mutants: Range<u32>,
}

pub fn in_file(file: SourceId, text: &str, fates: &Fates, found: &Found) -> Shortcuts {
    let closure_start = |turn: &Turn| if let Turn::Closure(body) = turn { Some(body.start) } else { None };
    let closures = found.turns.get(&file).into_iter().flatten().filter_map(closure_start).sorted().collect_vec();
    // A block or a closure holds counters of turns, and switches of other kinds. On one line, a panic keeps its place.
    let can_be_copied = |bytes: &Range<usize>| {
        let next_closure = closures.get(closures.partition_point(|start| *start <= bytes.start));
        !text[bytes.clone()].contains(['{', '\n']) && next_closure.is_none_or(|start| !bytes.contains(start))
    };
    let expression_switch = |group: &Group| {
        let mutant = &found.mutants[group.members[0]];
        let SwitchSite::Expression { start, end, .. } = mutant.switch_site else { return None };
        let mutants = group.first..group.first + group.members.len() as u32;
        (mutant.file == file && fates.has_switch(group)).then_some(Switch {
            bytes: start..end,
            number: group.first,
            mutants,
        })
    };
    let switches = fates.groups.iter().filter_map(expression_switch).filter(|switch| can_be_copied(&switch.bytes));

    let mut outermost: Vec<Switch> = Vec::new();
    for switch in switches.sorted_by_key(|switch| (switch.bytes.start, Reverse(switch.bytes.end))) {
        match outermost.last_mut().filter(|outer| switch.bytes.end <= outer.bytes.end) {
            Some(Switch { mutants, .. }) => {
                *mutants = mutants.start.min(switch.mutants.start)..mutants.end.max(switch.mutants.end);
            }
            None => outermost.push(switch),
        }
    }
    outermost.into_iter().map(|switch| (switch.number, switch.mutants)).collect()
}
