//! Groups the gaps of `state.dependent` so that one test would close each group.
//!
//! A test can call one method in several states in turn. That also runs the methods which that one calls. And a test
//! that has an object in each state can ask it any number of simple questions.

use super::risk;
use super::suggestions::Entry;
use crate::criteria::{Coverage, Goal};
use crate::run::Status;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::HashMap;

/// `gaps` are those of one type.
pub fn group<'a>(coverage: &Coverage, gaps: Vec<&'a Goal>) -> Vec<Entry<'a>> {
    let weights: HashMap<_, _> = gaps.iter().map(|gap| (*gap, risk::pairing_weight(coverage, gap))).collect();
    let weight = |gap: &Goal| weights[gap];
    let riskiest_first = gaps.into_iter().sorted_by_key(|gap| Reverse(weight(gap)));
    let mut by_method = riskiest_first.into_group_map_by(|gap| coverage.function_of(gap)).into_iter().collect_vec();
    // A method must come before those that it calls. So the public ones lead, and of equals the one with more callees.
    by_method.sort_by_cached_key(|(method, gaps)| {
        let is_private =
            gaps.iter().any(|gap| coverage.pairing_of(gap).is_some_and(|pairing| pairing.status == Status::Private));
        (
            is_private,
            Reverse(if is_private { 0 } else { weight(gaps[0]) }),
            Reverse(callees(coverage, gaps[0]).count()),
            *method,
        )
    });

    let mut entries: Vec<Entry> = Vec::new();
    let mut questions = Vec::new();
    // By the name of a method and a state, the entry whose test would run that.
    let mut closed_by: HashMap<_, usize> = HashMap::new();
    for (_, mut gaps) in by_method {
        gaps.retain(|gap| match closed_by.get(&(coverage.own_name_of(gap), gap.context)) {
            Some(entry) => {
                entries[*entry].gaps_of_callees.push(gap);
                false
            }
            None => true,
        });
        if gaps.iter().all(|gap| risk::is_trivial(coverage, gap)) {
            questions.extend(gaps);
            continue;
        }
        for gap in &gaps {
            for callee in callees(coverage, gap) {
                closed_by.entry((callee, gap.context)).or_insert(entries.len());
            }
        }
        entries.push(Entry { gaps, gaps_of_callees: Vec::new() });
    }
    entries.extend((!questions.is_empty()).then(|| Entry { gaps: questions, gaps_of_callees: Vec::new() }));
    entries
}

fn callees<'a>(coverage: &Coverage<'a>, gap: &Goal) -> impl Iterator<Item = &'a str> {
    let pairing = coverage.pairing_of(gap);
    let state_use = pairing.and_then(|pairing| pairing.state_use.as_ref());
    state_use.into_iter().flat_map(|state_use| &state_use.callees).map(String::as_str)
}
