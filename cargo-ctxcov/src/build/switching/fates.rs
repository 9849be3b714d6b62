//! What the build does for each mutant, and the numbers by which the runtime knows the switches.

use super::formula_probes::{FormulaGroup, Probed};
use super::tags;
use crate::mutants::{self, Found, Mutant, SwitchSite};
use crate::source::{DeclarationId, Sources};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// What the build can do for a mutant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    /// The mutant was not asked for.
    LeftOut,
    /// The mutant is in the build, behind a switch.
    Switched,
    /// The mutant needs a build with its real patch.
    Patched,
    /// The mutant flips these bits of a constant, and so needs a build with its real patch.
    /// Mutants that flip the same bits of one constant share that build.
    Changes(u64),
    /// The patch does not compile. This is rustc's message.
    Unviable(String),
    /// A `cfg` or a macro leaves the mutant's code out of this build.
    NotBuilt,
}

/// Mutants that share a switch.
#[derive(Clone)]
pub struct Group {
    /// The number of the switch and of its first mutant. The other mutants have the numbers that follow.
    pub first: u32,
    /// Indices of mutants. A mutant that loses its switch stays listed, so that no number changes between rounds.
    pub members: Vec<usize>,
}

/// The state of the mutation build, which each round corrects.
#[derive(Clone)]
pub struct Fates {
    /// By the index of the mutant.
    pub of: Vec<Fate>,
    pub(super) groups: Vec<Group>,
    /// By the formula's number.
    pub(super) formulas: Vec<FormulaGroup>,
    /// The numbers of the formulas whose probes did not compile.
    pub(super) unprobed: BTreeSet<u32>,
    /// For each function that has mutants, the number of its entry probe. That probe is a switch with no mutants at the
    /// start of the function, and shows which tests enter the function.
    pub(super) entries: BTreeMap<DeclarationId, u32>,
    /// For each of [`Found::initialisers`], the number by which the build reports that it was compiled.
    pub(super) initialisers: Vec<u32>,
    /// The `const fn`s that the compiler may evaluate. If it evaluates any other function that has an entry probe, the
    /// build fails on purpose.
    pub(super) evaluated: BTreeSet<DeclarationId>,
}

/// How the runtime knows a mutant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Numbers {
    /// The number that switches the mutant on. `None` if it has no switch.
    pub own: Option<u32>,
    /// The switch that a test must reach for the mutant to matter. With `None`, any test may detect it.
    pub reached_at: Option<u32>,
    /// `None` unless the mutant has a switch, and its formula has probes.
    pub probed: Option<Probed>,
}

impl Fates {
    /// The fates before the first round. Mutants are numbered first, then entries, then initialisers.
    pub(super) fn new(found: &Found, is_wanted: &[bool]) -> Self {
        let mutants = &found.mutants;
        let fates = mutants.iter().zip(is_wanted).map(|(mutant, is_wanted)| match mutant.switch_site {
            _ if !is_wanted => Fate::LeftOut,
            SwitchSite::Unparsable => Fate::Unviable("the patched text is not Rust".to_owned()),
            SwitchSite::None => Fate::Patched,
            _ => Fate::Switched,
        });
        let of = fates.collect_vec();

        let switch_of = |index: &usize| (mutants[*index].file, mutants[*index].function, &mutants[*index].switch_site);
        let switched = of.iter().positions(|fate| *fate == Fate::Switched).sorted_by_key(switch_of).collect_vec();
        let mut groups = Vec::new();
        let mut next_number = 0;
        for members in switched.chunk_by(|one, other| switch_of(one) == switch_of(other)) {
            groups.push(Group { first: next_number, members: members.to_vec() });
            next_number += members.len() as u32;
        }

        let wanted = mutants.iter().zip(is_wanted).filter(|(_, is_wanted)| **is_wanted);
        let functions: BTreeSet<_> = wanted.filter_map(|(mutant, _)| mutant.function).collect();
        let entries: BTreeMap<_, _> = functions.into_iter().zip(next_number..).collect();
        next_number += entries.len() as u32;

        let initialisers = (next_number..).take(found.initialisers.len()).collect();
        let formulas = FormulaGroup::all(mutants, &switched);
        let evaluated = found.evaluated.clone();
        Self { of, groups, formulas, unprobed: BTreeSet::new(), entries, initialisers, evaluated }
    }

    pub(super) fn has_switch(&self, group: &Group) -> bool {
        group.members.iter().any(|index| self.of[*index] == Fate::Switched)
    }

    /// The mutants that have a switch of the kind [`SwitchSite::IteratorBody`].
    pub(super) fn switched_iterator_bodies(&self, found: &Found) -> Vec<usize> {
        let is_wanted = |(fate, mutant): (&Fate, &Mutant)| {
            *fate == Fate::Switched && matches!(mutant.switch_site, SwitchSite::IteratorBody { .. })
        };
        self.of.iter().zip(&found.mutants).positions(is_wanted).collect()
    }

    /// These fates, with all but the `wanted` mutants left out. No mutant's number changes.
    pub fn with_only(&self, wanted: &[usize]) -> Self {
        let mut of = vec![Fate::LeftOut; self.of.len()];
        for &index in wanted {
            of[index] = self.of[index].clone();
        }
        Self { of, ..self.clone() }
    }

    /// The formulas that have probes, each with its number.
    pub(super) fn probed_formulas(&self) -> impl Iterator<Item = (u32, &FormulaGroup)> {
        (0..).zip(&self.formulas).filter(|(number, _)| !self.unprobed.contains(number))
    }

    /// Whether the compiler may evaluate the mutant's code. A switch cannot be turned on at compile time.
    pub(super) fn acts_at_compile_time(&self, mutant: &Mutant) -> bool {
        mutant.acts_at_compile_time || mutant.function.is_some_and(|function| self.evaluated.contains(&function))
    }

    /// Adds the functions that the compiler's messages say it evaluated, and all that those may call.
    /// Returns the ones that are new.
    pub(super) fn add_evaluated<'a>(
        &mut self,
        sources: &Sources,
        messages: impl Iterator<Item = &'a str>,
    ) -> Vec<DeclarationId> {
        let numbers: BTreeSet<_> = messages.flat_map(tags::evaluated_entries).collect();
        if numbers.is_empty() {
            return Vec::new();
        }
        let named = self.entries.iter().filter(|(_, number)| numbers.contains(number)).map(|(function, _)| *function);
        let evaluated = mutants::evaluated_functions(sources, named.collect());
        let new = evaluated.difference(&self.evaluated).copied().collect_vec();
        self.evaluated.extend(&new);
        new
    }

    /// Gives each mutant of a constant its own build, so that this build evaluates no mutated code.
    /// Returns the mutants that lost their switch.
    pub(super) fn patch_constants(&mut self, found: &Found) -> Vec<usize> {
        let mut patched = Vec::new();
        for (index, mutant) in found.mutants.iter().enumerate() {
            if self.of[index] == Fate::Switched && matches!(mutant.switch_site, SwitchSite::Constant { .. }) {
                self.of[index] = Fate::Patched;
                patched.push(index);
            }
        }
        patched
    }

    /// By the index of the mutant.
    pub fn numbers(&self, found: &Found) -> Vec<Numbers> {
        let without_switch = |mutant| Numbers { reached_at: self.entry_before(mutant, found), ..Numbers::default() };
        let mut numbers = found.mutants.iter().map(without_switch).collect_vec();
        for group in &self.groups {
            for (own, index) in (group.first..).zip(&group.members) {
                if self.of[*index] == Fate::Switched {
                    numbers[*index] = Numbers { own: Some(own), reached_at: Some(group.first), probed: None };
                }
            }
        }
        for (index, probed) in self.probed_formulas().flat_map(|(number, group)| group.probed(number, found)) {
            numbers[index].probed = (self.of[index] == Fate::Switched).then_some(probed);
        }
        numbers
    }

    /// The number of the entry that a test must pass for the mutant to matter, if there is one.
    fn entry_before(&self, mutant: &Mutant, found: &Found) -> Option<u32> {
        let function = mutant.function?;
        if self.acts_at_compile_time(mutant) || !found.entries.contains_key(&function) {
            return None;
        }
        self.entries.get(&function).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutants::testing::search;

    #[test]
    fn the_first_fate_follows_from_the_switch_site() {
        let (_, found) = search("unary,logic", "fn f() { !a; !b; [0; !N]; if let A = a && b {} }");
        let fates = Fates::new(&found, &[true, false, true, true]);
        let unparsable = Fate::Unviable("the patched text is not Rust".to_owned());
        assert_eq!(fates.of, [Fate::Switched, Fate::LeftOut, Fate::Patched, unparsable]);
    }

    #[test]
    fn a_mutant_without_a_switch_is_reached_at_its_function_unless_the_compiler_evaluates_it() {
        let (_, found) = search("arithmetic", "fn f() { a + b; c + d; [0; M + N]; }");
        let mut fates = Fates::new(&found, &[true; 6]);
        fates.of[2] = Fate::Patched;
        let switched = |own, switch, formula, pair| Numbers {
            own: Some(own),
            reached_at: Some(switch),
            probed: Some(Probed { formula, whole: pair, patched_part: pair }),
        };
        let at_entry = Numbers { reached_at: Some(4), ..Numbers::default() };
        let anywhere = Numbers::default();
        let expected = [switched(0, 0, 0, 0), switched(1, 0, 0, 1), at_entry, switched(3, 2, 1, 1), anywhere, anywhere];
        assert_eq!(fates.numbers(&found), expected);
    }

    #[test]
    fn patching_the_constants_leaves_other_switches() {
        let (_, found) = search("unary", "fn f() { !a } const C: u8 = !1;");
        let mut fates = Fates::new(&found, &[true; 2]);
        assert_eq!(fates.patch_constants(&found), [1]);
        assert_eq!(fates.of, [Fate::Switched, Fate::Patched]);
        assert_eq!(fates.patch_constants(&found), [0; 0]);
    }
}
