//! Changes the fates after a round of the build has failed, and says what changed and why.

use super::blame::{self, Blame};
use super::compile_error::CompileError;
use super::fates::{Fate, Fates};
use crate::mutants::Found;
use crate::process::Exceeded;
use crate::source::{DeclarationId, Location, Sources};
use camino::Utf8Path;
use itertools::Itertools;
use std::collections::BTreeMap;

#[cfg(test)]
mod tests;

/// What one failed round changed in the fates. If nothing changed, another round would fail in the same way.
#[derive(Default)]
pub struct Corrections {
    /// By the index of the mutant.
    mutants: BTreeMap<usize, Correction>,
    /// The functions that the compiler turned out to evaluate, with all that they may call.
    evaluated: Vec<DeclarationId>,
    /// The formulas that lost their probes: for each, one of its mutants and the error.
    unprobed: Vec<(usize, String)>,
}

struct Correction {
    /// True if the mutant is unviable, and false if it only lost its switch.
    is_removed: bool,
    /// The error or limit, as one line for the user.
    cause: String,
}

impl Corrections {
    /// Corrects the fates after rustc has rejected a round.
    pub fn for_errors(errors: &[CompileError], fates: &mut Fates, found: &Found, sources: &Sources) -> Self {
        let mut corrections = Self::for_evaluation(errors.iter().map(|error| error.message.as_str()), fates, sources);
        let iterator_bodies = fates.switched_iterator_bodies(found);
        let mut outside_copies = Vec::new();
        for error in errors {
            // The enum of an iterator's body holds an item, and so may lack a trait that some distant caller needs.
            if blame::is_about_an_auto_trait(error) && !iterator_bodies.is_empty() {
                let named = blame::in_named_functions(error, &iterator_bodies, &found.mutants, sources);
                corrections.take_switches(if named.is_empty() { &iterator_bodies } else { &named }, error, fates);
                continue;
            }
            match blame::in_copy(error, &found.mutants) {
                Some(blame) => corrections.apply(blame, error, fates),
                None => outside_copies.push(error),
            }
        }
        // A formula's probes only explain survivors, so they go at the first suspicion.
        for error in outside_copies {
            corrections.remove_probes(blame::in_formulas(error, fates, found), error, fates);
        }
        // An error outside the patched copies may be a mere consequence of an error inside one. So guess at the nearest
        // switches only if nothing else was corrected.
        if corrections.is_empty() {
            let switched = fates.of.iter().positions(|fate| *fate == Fate::Switched).collect_vec();
            for error in errors {
                let mut suspects = blame::in_named_functions(error, &iterator_bodies, &found.mutants, sources);
                if suspects.is_empty() {
                    suspects = blame::nearest_switches(error, &switched, &found.mutants, sources);
                }
                corrections.take_switches(&suspects, error, fates);
            }
        }
        if corrections.is_empty() {
            for error in errors {
                corrections.remove_probes(blame::formulas_in_function(error, fates, found, sources), error, fates);
            }
        }
        corrections
    }

    /// Corrects the fates for the functions that the compiler's `messages` say it evaluated.
    pub fn for_evaluation<'a>(messages: impl Iterator<Item = &'a str>, fates: &mut Fates, sources: &Sources) -> Self {
        Self { evaluated: fates.add_evaluated(sources, messages), ..Self::default() }
    }

    /// Corrects the fates after a round was stopped at a limit, which a mutated constant may have caused.
    pub fn for_limit(exceeded: Exceeded, fates: &mut Fates, found: &Found) -> Self {
        let correction = || Correction { is_removed: false, cause: format!("a stopped build: {exceeded}") };
        let mutants = fates.patch_constants(found).into_iter().map(|mutant| (mutant, correction()));
        Self { mutants: mutants.collect(), ..Self::default() }
    }

    fn take_switches(&mut self, mutants: &[usize], error: &CompileError, fates: &mut Fates) {
        for &mutant in mutants {
            self.apply(Blame { mutant, fate: Fate::Patched }, error, fates);
        }
    }

    fn remove_probes(&mut self, formulas: Vec<u32>, error: &CompileError, fates: &mut Fates) {
        for number in formulas {
            fates.unprobed.insert(number);
            self.unprobed.push((fates.formulas[number as usize].members[0], error.to_string()));
        }
    }

    /// Sets the mutant's fate. If several errors blame one mutant, the last wins, except that `Unviable` is final.
    fn apply(&mut self, Blame { mutant, fate }: Blame, error: &CompileError, fates: &mut Fates) {
        if matches!(fates.of[mutant], Fate::Unviable(_)) || fates.of[mutant] == fate {
            return;
        }
        let is_removed = matches!(fate, Fate::Unviable(_));
        self.mutants.insert(mutant, Correction { is_removed, cause: error.to_string() });
        fates.of[mutant] = fate;
    }

    /// How many mutants, functions and formulas changed.
    pub fn len(&self) -> usize {
        self.mutants.len() + self.evaluated.len() + self.unprobed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One line that names each changed mutant, grouped by cause. Paths are given from `root`.
    pub fn explain(&self, found: &Found, sources: &Sources, root: &Utf8Path) -> String {
        let place = |location: Location| {
            let file = &sources[location.file];
            let path = file.path.strip_prefix(root).unwrap_or(&file.path);
            format!("{path}:{}", file.tokens.text.line_of(location.offset))
        };
        let mut by_cause: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, correction) in &self.mutants {
            let mutant = &found.mutants[*index];
            let action = if correction.is_removed { "removed" } else { "took the switch from" };
            let named =
                format!("{} ({})", mutant.id, place(Location { file: mutant.file, offset: mutant.bytes.start }));
            by_cause.entry((action, &correction.cause)).or_default().push(named);
        }
        let mut clauses = Vec::new();
        for ((action, cause), mutants) in by_cause {
            clauses.push(format!("{action} {} for {cause}", mutants.join(", ")));
        }
        for (index, cause) in &self.unprobed {
            let mutant = &found.mutants[*index];
            let formula = place(Location { file: mutant.file, offset: mutant.bytes.start });
            clauses.push(format!("took the probes from a formula ({formula}) for {cause}"));
        }
        if !self.evaluated.is_empty() {
            let mut functions = self.evaluated.iter().map(|function| {
                format!("`{}` ({})", sources[*function].name.known().unwrap_or("_"), place(sources.keyword(*function)))
            });
            clauses.push(format!("took the switches from {} for being called by a constant", functions.join(", ")));
        }
        clauses.join("; ")
    }
}
