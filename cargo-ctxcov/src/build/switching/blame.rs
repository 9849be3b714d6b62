//! Decides which mutant a compile error is about, and what becomes of that mutant. The functions here do no I/O.

use super::compile_error::CompileError;
use super::fates::{Fate, Fates};
use super::formula_probes::FormulaGroup;
use super::tags::{self, Tag};
use crate::mutants::{Found, Mutant, SwitchSite};
use crate::source::{Location, Sources};
use itertools::Itertools;

#[cfg(test)]
mod tests;

/// Errors that a patch would have without its switch too: missing operators, methods, names and arms, wrong operands,
/// and constants that cannot be evaluated. Any other error, such as one of borrowing, may be the switch's fault.
const PATCH_ERRORS: &[&str] = &[
    "E0004",
    "E0015",
    "E0061",
    "E0063",
    "E0080",
    "E0107",
    "E0277",
    "E0308",
    "E0368",
    "E0369",
    "E0408",
    "E0412",
    "E0423",
    "E0425",
    "E0433",
    "E0599",
    "E0600",
    "E0604",
    "E0605",
    "E0606",
    "E0608",
    "E0614",
    "E0624",
    "E0658",
    "E0696",
    "long_running_const_eval",
];

/// Phrases in rustc's errors which mean that a patched copy's type differs from the original's. The real patch may
/// still compile, since it has no original beside it to fix the type.
const CONFLICTS_WITH_ORIGINAL: &[&str] = &["incompatible types", "opaque type", "because of return type `impl"];

/// Phrases in rustc's errors about `Send`, `Sync`, `Unpin` and unwind safety.
const AUTO_TRAIT_PHRASES: &[&str] = &["between threads safely", "cannot be unpinned", "unwind"];

/// The mutant that an error is about, and what becomes of it.
#[derive(Debug, PartialEq, Eq)]
pub struct Blame {
    pub mutant: usize,
    pub fate: Fate,
}

/// What an error means if it points into a mutant's patched copy. `None` if it points into no copy.
///
/// A mutant is unviable only if its real patch would surely fail too. In doubt, it gets a build with that patch.
pub fn in_copy(error: &CompileError, mutants: &[Mutant]) -> Option<Blame> {
    // An error from `forbid_const_evaluation` is about the function that was evaluated. The mutated constant that
    // called the function is not to blame.
    if tags::evaluated_entries(&error.message).next().is_some() {
        return None;
    }
    let mutant = [error.primary_tag, error.any_tag].into_iter().find_map(|tag| match tag? {
        Tag::Copy(mutant) | Tag::Comparison(mutant) => Some(mutant),
        Tag::Formula(_) => None,
    })?;
    let fate = match error.primary_tag {
        Some(Tag::Comparison(_)) => tags::changed_bits(&error.rendered).map_or(Fate::Patched, Fate::Changes),
        Some(Tag::Copy(_)) if is_fault_of_patch(error, &mutants[mutant].switch_site) => {
            Fate::Unviable(error.message.clone())
        }
        _ => Fate::Patched,
    };
    Some(Blame { mutant, fate })
}

fn is_fault_of_patch(error: &CompileError, site: &SwitchSite) -> bool {
    if CONFLICTS_WITH_ORIGINAL.iter().any(|words| error.rendered.contains(words)) {
        return false;
    }
    // The runtime's enum cannot be made in a `const fn`.
    if matches!(site, SwitchSite::IteratorBody { .. }) && error.code.as_deref() == Some("E0015") {
        return false;
    }
    // A body's copy is just `return value`, which is equivalent to the real patch. So any error in it is the patch's.
    *site == SwitchSite::Body || error.code.as_deref().is_some_and(|code| PATCH_ERRORS.contains(&code))
}

/// For an error outside every copy: the numbers of the formulas whose probes may have caused it.
pub fn in_formulas(error: &CompileError, fates: &Fates, found: &Found) -> Vec<u32> {
    let is_suspect = |number: u32, group: &FormulaGroup| {
        let file = found.mutants[group.members[0]].file;
        let bytes = &group.formula(found).bytes;
        let encloses = |location: &Location| location.file == file && bytes.contains(&location.offset);
        error.primary_tag == Some(Tag::Formula(number)) || error.primary_locations.iter().any(encloses)
    };
    fates.probed_formulas().filter(|(number, group)| is_suspect(*number, group)).map(|(number, _)| number).collect()
}

/// The numbers of the formulas with probes in the function of an error.
pub fn formulas_in_function(error: &CompileError, fates: &Fates, found: &Found, sources: &Sources) -> Vec<u32> {
    let is_in_function = |group: &FormulaGroup| {
        error.locations.iter().any(|location| is_in_function_of(&found.mutants[group.members[0]], *location, sources))
    };
    fates.probed_formulas().filter(|(_, group)| is_in_function(group)).map(|(number, _)| number).collect()
}

/// Whether the error says that a type lacks a trait such as `Send`.
pub fn is_about_an_auto_trait(error: &CompileError) -> bool {
    AUTO_TRAIT_PHRASES.iter().any(|phrase| error.message.contains(phrase))
}

/// Those of `among` that are in a function that the error names.
pub fn in_named_functions(error: &CompileError, among: &[usize], mutants: &[Mutant], sources: &Sources) -> Vec<usize> {
    let is_named = |mutant: &Mutant| error.locations.iter().any(|place| is_in_function_of(mutant, *place, sources));
    among.iter().copied().filter(|index| is_named(&mutants[*index])).collect()
}

/// For an error outside every copy: those of the `switched` mutants whose switches most likely caused it.
///
/// Returns the first of these groups that is not empty:
///
/// 1. the deletions that give a new value to the variable that the error is about;
/// 2. the deletions around a place that the error names;
/// 3. the deletions in the error's function that could cause an error of its kind;
/// 4. the innermost switches around a place that the error names;
/// 5. all switches in the error's function.
pub fn nearest_switches(error: &CompileError, switched: &[usize], mutants: &[Mutant], sources: &Sources) -> Vec<usize> {
    let select = |among: &[usize], keeps: &dyn Fn(&Mutant) -> bool| {
        among.iter().copied().filter(|index| keeps(&mutants[*index])).collect_vec()
    };
    let around = select(switched, &|mutant| error.locations.iter().any(|location| switch_encloses(mutant, *location)));
    let in_function = select(switched, &|mutant| {
        error.locations.first().is_some_and(|location| is_in_function_of(mutant, *location, sources))
    });
    let enclosed_length = |index: &usize| mutants[*index].switch_site.enclosed().map(|bytes| bytes.len());
    let candidates = [
        select(&in_function, &|mutant| deletes_refill(error, mutant, sources)),
        select(&around, &|mutant| matches!(mutant.switch_site, SwitchSite::Statement { .. })),
        select(&in_function, &|mutant| deletion_may_cause(error, mutant, sources)),
        around.iter().copied().min_set_by_key(enclosed_length),
        in_function,
    ];
    candidates.into_iter().find(|suspects| !suspects.is_empty()).unwrap_or_default()
}

/// Whether the mutant deletes `x = y;`, where the error says that `x` is moved or not initialised.
///
/// `x = f(x);` does not count, since `x` holds a value after it whether or not it runs.
fn deletes_refill(error: &CompileError, mutant: &Mutant, sources: &Sources) -> bool {
    let SwitchSite::Statement { start, end } = mutant.switch_site else { return false };
    let tokens = &sources[mutant.file].tokens;
    let first = tokens.index_at(start);
    let variable = tokens.at(first);
    let is_assignment = tokens.at(first + 1) == "=";
    let is_read_too = (first + 1..tokens.index_at(end)).any(|index| tokens.at(index) == variable);
    let is_named = error.message.contains(&format!("`{variable}`"));
    matches!(error.code.as_deref(), Some("E0381" | "E0382")) && is_assignment && is_named && !is_read_too
}

/// Whether a deletion's switch could cause the error, by making a statement or an arm conditional.
fn deletion_may_cause(error: &CompileError, mutant: &Mutant, sources: &Sources) -> bool {
    match (&mutant.switch_site, error.code.as_deref()) {
        // The `match` is no longer exhaustive.
        (SwitchSite::Arm { .. }, Some("E0004")) => true,
        // A variable may now be uninitialised, or still moved.
        (SwitchSite::Statement { .. }, Some("E0381" | "E0382")) => true,
        // A block that ends in `exit(1);` fits any type. Once that call is conditional, the block's type is `()`.
        (SwitchSite::Statement { end, .. }, Some("E0308" | "E0317")) => {
            let tokens = &sources[mutant.file].tokens;
            tokens.at(tokens.index_at(*end)) == "}"
        }
        _ => false,
    }
}

/// The mutant of `patched` whose function holds the error. Each of `patched` must be in a different function.
pub fn in_patched_function(
    error: &CompileError,
    patched: &[usize],
    mutants: &[Mutant],
    sources: &Sources,
) -> Option<usize> {
    let patched_at =
        |location| patched.iter().copied().find(|index| is_in_function_of(&mutants[*index], location, sources));
    // Only primary locations count. The others may be in a function that the faulty code merely calls.
    error.primary_locations.iter().copied().find_map(patched_at)
}

/// Whether the mutant's switch encloses `location`. Its end counts too, since the closing text is inserted there.
fn switch_encloses(mutant: &Mutant, location: Location) -> bool {
    mutant.file == location.file
        && mutant.switch_site.enclosed().is_some_and(|bytes| (bytes.start..=bytes.end).contains(&location.offset))
}

fn is_in_function_of(mutant: &Mutant, location: Location, sources: &Sources) -> bool {
    mutant.file == location.file
        && mutant.function.is_some_and(|function| sources[function].bytes.contains(&location.offset))
}
