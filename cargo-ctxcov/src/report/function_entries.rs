//! Groups the functions that never ran so that one test would close each group.
//!
//! A test for a function also runs its private helpers. One test can also call any number of one-line functions.

use super::risk::Risks;
use super::suggestions::Entry;
use crate::criteria::{Coverage, Goal};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// A function that weighs less is not worth an entry of its own.
const MIN_WEIGHT_ALONE: u32 = 4;
/// Real faults were as common in short functions that never ran as in long ones, so several short ones weigh much.
const SEVERAL_FUNCTIONS: usize = 3;
const WEIGHT_OF_SEVERAL: u32 = 5;

/// `gaps` are those of one type, or of the free functions of one file.
pub fn group<'a>(coverage: &Coverage, risks: &Risks, gaps: Vec<&'a Goal>) -> Vec<Entry<'a>> {
    let callees = helpers_called(coverage, &gaps);
    let helpers: HashSet<_> = callees.iter().flatten().copied().collect();
    let mut is_taken = vec![false; gaps.len()];
    let mut entries = Vec::new();
    let mut light = Entry::default();
    // Helpers come last, and lead an entry only if they call each other in a circle.
    for caller in (0..gaps.len()).sorted_by_key(|index| helpers.contains(index)) {
        let reached = take_reachable(caller, &callees, &mut is_taken);
        let mut reached = reached.into_iter().map(|index| gaps[index]);
        let Some(first) = reached.next() else { continue };
        let entry = Entry { gaps: vec![first], gaps_of_callees: reached.collect() };
        if weight(coverage, risks, &entry) >= MIN_WEIGHT_ALONE {
            entries.push(entry);
        } else {
            light.gaps.push(first);
            light.gaps_of_callees.extend(entry.gaps_of_callees);
        }
    }
    light.gaps.sort_by_key(|gap| std::cmp::Reverse(risks.weight(gap)));
    entries.extend((!light.gaps.is_empty()).then_some(light));
    entries
}

pub fn weight(coverage: &Coverage, risks: &Risks, entry: &Entry) -> u32 {
    let first = entry.gaps[0];
    let worthwhile = entry.gaps.iter().filter(|gap| risks.weight(gap) > 0 && !risks.is_in_boilerplate(gap));
    // The impls of one trait for several operand types are as one function.
    let names = worthwhile.map(|gap| coverage.own_name_of(gap)).unique();
    match entry.gaps.len() {
        1 => risks.function_weight(first, entry.all_gaps().map(|gap| risks.size(gap)).sum()),
        _ if names.count() >= SEVERAL_FUNCTIONS => WEIGHT_OF_SEVERAL,
        _ => risks.weight(first),
    }
}

/// For each of `gaps`, the indices of the private functions among them that its text calls by name.
fn helpers_called(coverage: &Coverage, gaps: &[&Goal]) -> Vec<Vec<usize>> {
    let run = coverage.run;
    let functions = gaps.iter().map(|gap| &run[coverage.function_of(gap)]).collect_vec();
    let private = functions.iter().enumerate().filter(|(_, function)| !function.is_public);
    let by_name: HashMap<_, _> = private.map(|(index, function)| (function.own_name(), index)).collect();
    let callees = functions.iter().enumerate().map(|(caller, function)| {
        let lines = run[function.place.file].text.lines().take(function.place.end_line as usize);
        let names = lines.skip(function.place.line as usize).flat_map(called_names);
        names.filter_map(|name| by_name.get(name).copied()).filter(|callee| *callee != caller).unique().collect()
    });
    callees.collect()
}

/// The names in calls that can be of a sibling: `f(..)`, `self.f(..)` and `Self::f(..)`, but not `other.f(..)`.
fn called_names(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split("//").next().unwrap_or_default();
    code.split('(').dropping_back(1).filter_map(|text| {
        let before = text.trim_end_matches(|each: char| each.is_alphanumeric() || each == '_');
        let is_sibling = !before.ends_with(['.', ':']) || before.ends_with("self.") || before.ends_with("Self::");
        is_sibling.then_some(&text[before.len()..])
    })
}

/// Marks and returns `start` and all that it leads to, apart from what is taken already.
fn take_reachable(start: usize, callees: &[Vec<usize>], is_taken: &mut [bool]) -> Vec<usize> {
    let mut reached = Vec::new();
    let mut pending = vec![start];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_taken[index], true) {
            reached.push(index);
            pending.extend(callees[index].iter().rev());
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_call_without_another_receiver_may_be_of_a_sibling() {
        let line = "let h = self.f(g_2(b), h, other.len(), Vec::new(), Self::make()); // skip(it)";
        assert_eq!(called_names(line).collect_vec(), ["f", "g_2", "make"]);
    }

    #[test]
    fn a_helper_goes_to_its_first_caller_even_in_a_circle() {
        let callees = [vec![2], vec![2], vec![3], vec![2]];
        let mut is_taken = [false; 4];
        let groups = [0, 1, 2].map(|start| take_reachable(start, &callees, &mut is_taken));
        assert_eq!(groups, [vec![0, 2, 3], vec![1], vec![]]);
    }
}
