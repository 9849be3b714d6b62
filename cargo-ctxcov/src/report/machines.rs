//! Groups transitions into state machines: one for each set of states of each type.

use crate::criteria::{Coverage, Criterion, SeenTransition};
use crate::run::TransitionEnds;
use itertools::Itertools;
use std::collections::BTreeMap;

pub struct Machine<'a> {
    pub type_name: &'a str,
    /// Set if the type has several sets of states.
    pub set_name: Option<&'a str>,
    pub seen: Vec<SeenTransition<'a>>,
    /// The declared transitions that no test made.
    pub missed: Vec<&'a TransitionEnds>,
}

impl<'a> Machine<'a> {
    /// Those that have a transition, seen or declared.
    pub fn all(coverage: &Coverage<'a>) -> Vec<Self> {
        let run = coverage.run;
        let mut machines = BTreeMap::new();
        let new = |type_name, ends: &'a TransitionEnds| Self {
            type_name,
            set_name: ends.set_name.as_deref(),
            seen: Vec::new(),
            missed: Vec::new(),
        };
        for seen in coverage.transitions() {
            machines.entry(&seen.ends.machine).or_insert_with(|| new(seen.type_name(), seen.ends)).seen.push(seen);
        }
        let gaps = coverage.gaps().filter(|gap| gap.criterion == Criterion::Transition);
        for context in gaps.filter_map(|gap| Some(&run[gap.context?])) {
            let Some((ends, type_name)) = context.ends.as_ref().zip(context.owner.as_deref()) else { continue };
            machines.entry(&ends.machine).or_insert_with(|| new(type_name, ends)).missed.push(ends);
        }
        machines.into_values().collect_vec()
    }

    /// The type's name, and the set's if there are several: `Link` or `Link.phase`.
    pub fn name(&self) -> String {
        std::iter::once(self.type_name).chain(self.set_name).join(".")
    }
}
