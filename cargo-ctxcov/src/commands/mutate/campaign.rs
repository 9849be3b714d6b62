//! Tries the mutants. Worker threads try the switched ones, while the main thread builds and tries the others.

use super::choice::Choice;
use super::comparisons::Comparisons;
use super::rebuilt_tests;
use super::switched_build::SwitchedBuild;
use super::workers::{Workers, until_no_killer_is_flaky};
use crate::build::switching::{Fate, Numbers, Patcher};
use crate::build::{Built, Project};
use crate::console::{self, count};
use crate::mutants::{Mutant, SwitchSite};
use crate::process::Exceeded;
use crate::source::{Location, Sources};
use crate::testing::{Policy, Test, doctests};
use crate::trials::{self, Journal, MutantStatus, MutantVerdict, Trial, TrialRunner};
use anyhow::Result;
use ctxcov_runtime::map::entry_bit;
use itertools::Itertools;
use std::collections::HashMap;
use std::sync::PoisonError;

/// All that is needed to try the chosen mutants.
pub struct Campaign<'a> {
    pub project: &'a Project,
    pub sources: &'a Sources,
    pub choice: &'a Choice,
    pub build: &'a SwitchedBuild<'a>,
    pub policy: &'a Policy,
    pub runner: &'a TrialRunner<'a>,
    pub journal: &'a Journal,
    pub comparisons: &'a Comparisons<'a>,
}

impl Campaign<'_> {
    /// Fills in the missing `verdicts`, as far as the time budget allows. Returns how many came from an earlier run.
    pub fn run(&self, verdicts: &mut [Option<MutantVerdict>]) -> Result<usize> {
        let Self { choice: Choice { found, .. }, runner, .. } = self;
        let fates = &self.build.switched.fates;
        let numbers = &self.build.switched.numbers;
        let earlier_verdict = |index: usize| {
            self.journal.reusable(&found.mutants[index].id, &runner.reaching(numbers[index].reached_at), runner.depth)
        };
        let reused = fill_known_verdicts(verdicts, &found.mutants, &fates.of, earlier_verdict);
        until_no_killer_is_flaky(verdicts, self.runner, |verdicts| self.run_round(verdicts))?;
        Ok(reused)
    }

    /// Tries each mutant that has no verdict, once.
    fn run_round(&self, verdicts: &mut [Option<MutantVerdict>]) -> Result<()> {
        let fates = &self.build.switched.fates;
        let untried = self.choice.order.iter().copied().filter(|index| verdicts[*index].is_none());
        let (switched, patched): (Vec<_>, Vec<_>) = untried.partition(|index| fates.of[*index] == Fate::Switched);
        let workers = Workers::new(verdicts, self.runner, patched.len() + switched.len())?;
        let round = Round { campaign: self, numbers: &self.build.switched.numbers, workers: &workers };
        workers.run(switched, self.policy.jobs, &|index| round.try_switched(index), || round.try_patched(&patched))
    }
}

/// Fills in missing verdicts from the build's outcome, or else from an earlier run. Returns how many were reused.
fn fill_known_verdicts(
    verdicts: &mut [Option<MutantVerdict>],
    mutants: &[Mutant],
    fates: &[Fate],
    earlier_verdict: impl Fn(usize) -> Option<MutantVerdict>,
) -> usize {
    let mut reused = 0;
    for (index, verdict, mutant, fate) in itertools::izip!(0.., verdicts, mutants, fates) {
        if verdict.is_none() {
            *verdict = verdict_of_build(mutant, fate);
        }
        if verdict.is_none()
            && let Some(earlier) = earlier_verdict(index)
        {
            *verdict = Some(earlier);
            reused += 1;
        }
    }
    reused
}

/// The verdict of a mutant that needs no test.
fn verdict_of_build(mutant: &Mutant, fate: &Fate) -> Option<MutantVerdict> {
    match (fate, &mutant.switch_site) {
        (Fate::Unviable(error_text), _) => Some(MutantVerdict::untried(MutantStatus::Unviable, error_text)),
        (Fate::NotBuilt, _) => Some(MutantVerdict::untried(MutantStatus::NotBuilt, "this build leaves the code out")),
        // If the patch changed the constant's value, the fate would not be `Switched`: it would need its own build.
        (Fate::Switched, SwitchSite::Constant { .. }) => {
            Some(MutantVerdict::untried(MutantStatus::Survived, "the constant keeps its value"))
        }
        _ => None,
    }
}

/// Whether the mutants with these indices give the same constant the same new value, and so can share a verdict.
fn have_same_effect(mutants: &[Mutant], fates: &[Fate], one: usize, other: usize) -> bool {
    matches!(fates[one], Fate::Changes(_))
        && fates[one] == fates[other]
        && mutants[one].file == mutants[other].file
        && mutants[one].switch_site == mutants[other].switch_site
}

/// What the threads share during one pass over the mutants that have no verdict.
struct Round<'a> {
    campaign: &'a Campaign<'a>,
    /// For each mutant, the numbers by which the runtime knows it.
    numbers: &'a [Numbers],
    workers: &'a Workers<'a>,
}

impl Round<'_> {
    /// Adds a verdict to the journal, and returns it. It is `None` if the time budget ran out.
    fn journaled(&self, index: usize, trial: Trial, verdict: Option<MutantVerdict>) -> Result<Option<MutantVerdict>> {
        let Campaign { choice, sources, journal, .. } = self.campaign;
        let mutant = &choice.found.mutants[index];
        let own_function = sources.outermost_function_at(Location { file: mutant.file, offset: mutant.bytes.start });
        // A mutant that acts while compiling may keep any edited body from compiling.
        let entered = own_function.filter(|_| self.numbers[index].reached_at.is_some()).map(|function| {
            let entered = trial.entered.into_inner().unwrap_or_else(PoisonError::into_inner);
            entered.into_iter().chain([entry_bit(sources.body_id(function))]).collect()
        });
        if let Some(verdict) = &verdict {
            journal.add(&mutant.id, verdict, entered)?;
        }
        Ok(verdict)
    }

    fn trial(&self, index: usize) -> Trial<'_> {
        let mutant = &self.campaign.choice.found.mutants[index];
        let old_killer = self.campaign.journal.old_killers.get(&mutant.id).copied();
        Trial { number: self.numbers[index].own, item: &mutant.item, old_killer, ..Trial::default() }
    }

    fn try_switched(&self, index: usize) -> Result<Option<MutantVerdict>> {
        let Campaign { build, runner, comparisons, .. } = self.campaign;
        let reaching = runner.reaching(self.numbers[index].reached_at);
        let trial = Trial {
            unaffected: comparisons.unaffected_tests(index, &reaching),
            unlikely: comparisons.unlikely_killers(index, &reaching),
            ..self.trial(index)
        };
        let verdict = runner.judge(&trial, &reaching, &|test| &build.tests[test])?;
        self.journaled(index, trial, verdict)
    }

    /// Builds each of these mutants with its real patch, and tests it.
    fn try_patched(&self, indices: &[usize]) -> Result<()> {
        if indices.is_empty() {
            return Ok(());
        }
        let Campaign { project, sources, choice, build, runner, .. } = self.campaign;
        let mutants = count(indices.len(), "mutant");
        self.workers
            .progress
            .suspend(|| console::status("Rebuilding", format_args!("for {mutants} that no switch can carry")));
        let patcher = Patcher::new(project, sources, &choice.found, &build.scratch, build.patched_build_limit)?;
        let at_run_time =
            indices.iter().copied().filter(|index| self.numbers[*index].reached_at.is_some()).collect_vec();
        // For each mutant that could be checked without a full build: rustc's error, or `None` if it compiles.
        let screened: HashMap<_, _> =
            patcher.screen(&at_run_time, || self.workers.should_stop())?.into_iter().collect();

        for &index in indices.iter().take_while(|_| !self.workers.should_stop()) {
            let trial = self.trial(index);
            if let Some(verdict) = self.verdict_of_equivalent(index, indices) {
                self.workers.record(index, self.journaled(index, trial, Some(verdict))?);
                continue;
            }
            let reaching = runner.reaching(self.numbers[index].reached_at);
            let built = match screened.get(&index) {
                Some(Some(error_text)) => Err(error_text.clone()),
                // The patch compiles, and no test would run it.
                Some(None) if reaching.is_empty() => Ok(Built::default()),
                _ => patcher.build(index)?,
            };
            let verdict = match built {
                Ok(built) => self.test_patched_build(&trial, &reaching, built, &patcher)?,
                Err(error_text) => Some(MutantVerdict::untried(MutantStatus::Unviable, error_text)),
            };
            self.workers.record(index, self.journaled(index, trial, verdict)?);
        }
        Ok(())
    }

    /// Looks in `others` for a mutant that has the same effect as mutant `index`, and returns its verdict if known.
    fn verdict_of_equivalent(&self, index: usize, others: &[usize]) -> Option<MutantVerdict> {
        let mutants = &self.campaign.choice.found.mutants;
        let fates = &self.campaign.build.switched.fates.of;
        let mut equivalents = others.iter().filter(|other| have_same_effect(mutants, fates, index, **other));
        equivalents.find_map(|other| self.workers.verdict(*other))
    }

    /// Runs the `reaching` tests in a build with one mutant's patch. `None` if the time budget ran out.
    fn test_patched_build(
        &self,
        trial: &Trial,
        reaching: &[usize],
        mut built: Built,
        patcher: &Patcher,
    ) -> Result<Option<MutantVerdict>> {
        let Campaign { build, runner, .. } = self.campaign;
        let (doctests, others): (Vec<_>, Vec<_>) =
            reaching.iter().partition(|test| build.tests[**test].suite.kind == "doc");
        for binary in &mut built.binaries {
            build.scratch.move_launch(&mut binary.launch);
        }
        let rebuilt = rebuilt_tests::in_binaries(&build.tests, &built.binaries);
        let Some(mut verdict) = runner.judge(trial, &others, &|test| &rebuilt[&test])? else { return Ok(None) };

        // Doctests take long to compile, so they are run only if the other tests have not settled the verdict.
        if !runner.is_settled(&verdict) && !doctests.is_empty() {
            let of_doctests = match Exceeded::caught(self.recompile_doctests(built, patcher, &doctests))? {
                Ok(rebuilt) => {
                    let remaining = rebuilt.keys().copied().sorted().collect_vec();
                    runner.judge(trial, &remaining, &|test| &rebuilt[&test])?
                }
                Err(exceeded) => {
                    Some(MutantVerdict::untried(MutantStatus::Timeout, format!("rustdoc was stopped: {exceeded}")))
                }
            };
            let Some(of_doctests) = of_doctests else { return Ok(None) };
            verdict.add(of_doctests);
        }
        verdict.reached_by = reaching.iter().map(|test| *test as u32).collect();
        Ok(Some(verdict))
    }

    /// The doctests with the `wanted` indices, compiled against a patched build.
    fn recompile_doctests(
        &self,
        mut built: Built,
        patcher: &Patcher,
        wanted: &[usize],
    ) -> Result<HashMap<usize, Test>> {
        let Campaign { sources, policy, build, .. } = self.campaign;
        for target in &mut built.doctests {
            build.scratch.move_launch(&mut target.rustdoc);
        }
        let mut recompiled = doctests::compile(&built.doctests, &patcher.builder, sources, policy)?.tests;
        trials::move_tests(&mut recompiled, &build.scratch);
        Ok(rebuilt_tests::among_doctests(&build.tests, wanted, recompiled))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::test_data::{mutants_of, verdict};
    use MutantStatus::{Killed, NotBuilt, Skipped, Survived, Unviable};

    const FUNCTION: &str = "fn f() { x() }";
    /// The first two mutants are of `A`, and the last two of `B`.
    const CONSTANTS: &str = "const A: bool = X && Y && Z; const B: bool = X && Y && Z;";

    #[test]
    fn the_build_decides_some_verdicts_and_an_earlier_run_the_rest() {
        // The source, the verdict so far, the fate, and the status that results. The earlier verdict is `Killed`.
        for (source, operator, so_far, fate, expected) in [
            (FUNCTION, "body", Some(Skipped), Fate::LeftOut, Skipped),
            (FUNCTION, "body", None, Fate::Unviable("error".to_owned()), Unviable),
            (FUNCTION, "body", None, Fate::NotBuilt, NotBuilt),
            (FUNCTION, "body", None, Fate::Switched, Killed),
            (CONSTANTS, "cargo-mutants", None, Fate::Switched, Survived),
            (CONSTANTS, "cargo-mutants", None, Fate::Changes(1), Killed),
        ] {
            let mutants = mutants_of(source, operator);
            let mut verdicts = [so_far.map(|status| verdict(status, &[]))];
            let reused = fill_known_verdicts(&mut verdicts, &mutants, &[fate], |_| Some(verdict(Killed, &[0])));
            assert_eq!(verdicts[0].as_ref().unwrap().status, expected);
            assert_eq!(reused, usize::from(expected == Killed));
        }
    }

    #[test]
    fn only_the_same_change_to_the_same_constant_shares_a_verdict() {
        let mutants = mutants_of(CONSTANTS, "cargo-mutants");
        assert_eq!(mutants.len(), 4);
        assert!(have_same_effect(&mutants, &vec![Fate::Changes(1); 4], 0, 1));
        assert!(!have_same_effect(&mutants, &vec![Fate::Changes(1); 4], 0, 2));
        assert!(!have_same_effect(&mutants, &[Fate::Changes(1), Fate::Changes(2)], 0, 1));
        assert!(!have_same_effect(&mutants, &[Fate::Patched, Fate::Patched], 0, 1));
    }
}
