//! The gaps, survivors and findings of a run that a baseline is about.

use super::entry::EntryKind;
use crate::criteria::{Coverage, Criterion, Goal, Permission, SeenTransition};
use crate::files;
use crate::run::{Finding, Mutant, Mutation};

/// The gaps of `criteria`, or of all criteria if that is empty.
pub fn gaps<'a>(coverage: &'a Coverage, criteria: &[Criterion]) -> Vec<&'a Goal> {
    let gaps = coverage.gaps().filter(|_| EntryKind::Gap.is_measured_by(coverage.run));
    gaps.filter(|goal| criteria.is_empty() || criteria.contains(&goal.criterion)).collect()
}

/// The transitions that tests made against their type's declaration, each with its id.
pub fn forbidden_transitions<'a>(coverage: &Coverage<'a>, criteria: &[Criterion]) -> Vec<(String, SeenTransition<'a>)> {
    let is_chosen = criteria.is_empty() || criteria.contains(&Criterion::Transition);
    let is_wanted = is_chosen && EntryKind::Gap.is_measured_by(coverage.run);
    let forbidden =
        coverage.transitions().into_iter().filter(|seen| is_wanted && seen.permission == Permission::Forbidden);
    let id_of =
        |seen: &SeenTransition| format!("{:016x}", files::digest(&format!("undeclared\n{}", seen.context.path)));
    forbidden.map(|seen| (id_of(&seen), seen)).collect()
}

/// The undetected mutants, whether or not a test reached them. A revert belongs to one diff, so no baseline has it.
pub fn survivors<'a>(coverage: &Coverage<'a>) -> Vec<&'a Mutant> {
    coverage.mutants().filter(|mutant| mutant.verdict.status.is_undetected() && !mutant.is_revert()).collect()
}

/// The findings that no comment accepts.
pub fn findings<'a>(coverage: &Coverage<'a>) -> Vec<&'a Finding> {
    coverage.findings().filter(|finding| !finding.is_accepted).collect()
}

/// Whether a run is complete enough for a baseline: no diff, sample or shard left out a gap or a mutant.
pub fn is_whole(coverage: &Coverage) -> bool {
    let is_partial = |mutation: &Mutation| mutation.is_sample || mutation.is_narrowed || mutation.shard.is_some();
    let is_part_of_a_hunt = coverage.run.hunt.as_ref().is_some_and(|hunt| hunt.is_partial || hunt.shard.is_some());
    coverage.scope.changes.is_none() && !is_part_of_a_hunt && !coverage.run.mutation.as_ref().is_some_and(is_partial)
}
