//! Tries the mutants: those behind switches on the workers and, meanwhile, those that need their real patch.

use super::choice::Choice;
use crate::build::switching::{Fate, Numbers, Patcher, Switched};
use crate::build::{Built, Project};
use crate::mutants::Carrier;
use crate::process::{Exceeded, Limit};
use crate::source::Sources;
use crate::testing::{Method, Policy, Test, doctests};
use crate::trials::{Depth, Journal, MutantStatus, MutantVerdict, Scratch, Trial, TrialRunner};
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use itertools::Itertools;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// A worker may wait for a slow test that another is running. The runner keeps the processes to the number of jobs.
const WORKERS_FOR_A_JOB: usize = 8;

pub struct Campaign<'a> {
    pub project: &'a Project,
    pub sources: &'a Sources,
    pub choice: &'a Choice,
    pub switched: &'a Switched<'a>,
    pub tests: &'a [Test],
    pub policy: &'a Policy,
    pub scratch: &'a Scratch<'a>,
    pub runner: &'a TrialRunner<'a>,
    /// On each build with a real patch.
    pub build_limit: Limit,
    pub journal: &'a Journal,
}

struct Round<'a> {
    campaign: &'a Campaign<'a>,
    numbers: Vec<Numbers>,
    verdicts: Mutex<&'a mut [Option<MutantVerdict>]>,
    progress: ProgressBar,
    has_failed: AtomicBool,
}

impl Campaign<'_> {
    /// Fills in the verdicts that it can reach, and gives how many it reused.
    pub fn run(&self, verdicts: &mut [Option<MutantVerdict>]) -> Result<usize> {
        let (mutants, mut reused) = (&self.choice.found.mutants, 0);
        for ((verdict, fate), mutant) in
            verdicts.iter_mut().zip(&self.switched.fates.of).zip(mutants).filter(|((verdict, _), _)| verdict.is_none())
        {
            *verdict = match (fate, &mutant.carrier) {
                (Fate::Unviable(complaint), _) => Some(MutantVerdict::untried(MutantStatus::Unviable, complaint)),
                (Fate::NotBuilt, _) => {
                    Some(MutantVerdict::untried(MutantStatus::NotBuilt, "this build leaves the code out"))
                }
                (Fate::Switched, Carrier::Constant { .. }) => {
                    Some(MutantVerdict::untried(MutantStatus::Survived, "the constant keeps its value"))
                }
                _ => self.journal.reusable.get(&mutant.id).cloned().inspect(|_| reused += 1),
            };
        }
        self.round(verdicts)?;
        // A test that turned out to fail by itself may have done so before, in what passed for a kill.
        let is_suspect =
            |verdict: &MutantVerdict| verdict.killed_by.iter().any(|test| self.runner.is_flaky(*test as usize));
        while verdicts.iter_mut().filter_map(|verdict| verdict.take_if(|verdict| is_suspect(verdict))).count() > 0 {
            self.round(verdicts)?;
        }
        Ok(reused)
    }

    fn round(&self, verdicts: &mut [Option<MutantVerdict>]) -> Result<()> {
        let open = self.choice.order.iter().copied().filter(|index| verdicts[*index].is_none());
        let (patched, switched): (Vec<_>, Vec<_>) =
            open.partition(|index| self.switched.fates.of[*index] != Fate::Switched);
        let progress = crate::console::progress_bar("Mutating", patched.len() + switched.len(), ", about {eta} left")?;
        let workers = ((self.policy.jobs - 1) * WORKERS_FOR_A_JOB).min(switched.len()).min(crate::testing::MOST_JOBS);
        let numbers = self.switched.fates.numbers(&self.choice.found);
        let round = Round {
            campaign: self,
            numbers,
            verdicts: Mutex::new(verdicts),
            progress,
            has_failed: AtomicBool::new(false),
        };

        let queue = Mutex::new(switched.into_iter());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|_| round.goes_on());
        let stop_others = |result: Result<()>| result.inspect_err(|_| round.has_failed.store(true, Ordering::Relaxed));
        let work = || stop_others(std::iter::from_fn(next).try_for_each(|index| round.try_switched(index)));
        let finished = std::thread::scope(|scope| {
            // This thread makes the builds, and then joins the others.
            let workers = (0..workers).map(|_| scope.spawn(work)).collect_vec();
            let own = stop_others(round.try_patched(&patched)).and_then(|()| work());
            workers.into_iter().map(|worker| worker.join().expect("no worker panics")).fold(own, Result::and)
        });
        round.progress.finish_and_clear();
        finished
    }
}

impl Round<'_> {
    fn goes_on(&self) -> bool {
        !self.has_failed.load(Ordering::Relaxed) && !self.campaign.runner.is_out_of_time()
    }

    fn settle(&self, index: usize, verdict: Option<MutantVerdict>) -> Result<()> {
        self.progress.inc(1);
        let Some(verdict) = verdict else { return Ok(()) };
        self.campaign.journal.add(&self.campaign.choice.found.mutants[index].id, &verdict)?;
        self.verdicts.lock().unwrap_or_else(PoisonError::into_inner)[index] = Some(verdict);
        Ok(())
    }

    fn trial(&self, index: usize) -> (Trial<'_>, Vec<usize>) {
        let (mutant, Numbers { own, reached_at }) = (&self.campaign.choice.found.mutants[index], self.numbers[index]);
        (
            Trial {
                number: own,
                item: &mutant.item,
                old_killer: self.campaign.journal.old_killers.get(&mutant.id).copied(),
            },
            self.campaign.runner.reaching(reached_at),
        )
    }

    fn try_switched(&self, index: usize) -> Result<()> {
        let ((trial, reaching), tests) = (self.trial(index), self.campaign.tests);
        self.settle(index, self.campaign.runner.judge(&trial, &reaching, &|test| &tests[test])?)
    }

    fn try_patched(&self, mutants: &[usize]) -> Result<()> {
        if mutants.is_empty() {
            return Ok(());
        }
        let Campaign { project, sources, choice, scratch, runner, .. } = self.campaign;
        self.progress.suspend(|| {
            crate::console::status(
                "Rebuilding",
                format_args!("for {} that no switch can carry", crate::console::count(mutants.len(), "mutant")),
            )
        });
        let patcher = Patcher::new(project, sources, &choice.found, scratch, self.campaign.build_limit)?;
        let at_run_time =
            mutants.iter().copied().filter(|index| self.numbers[*index].reached_at.is_some()).collect_vec();
        let screened: HashMap<_, _> = patcher.screen(&at_run_time, || !self.goes_on())?.into_iter().collect();
        for &index in mutants.iter().take_while(|_| self.goes_on()) {
            if let Some(verdict) = self.verdict_of_twin(index, mutants) {
                self.settle(index, Some(verdict))?;
                continue;
            }
            let (trial, reaching) = self.trial(index);
            let built = match screened.get(&index) {
                Some(Some(complaint)) => Err(complaint.clone()),
                Some(None) if reaching.is_empty() => Ok(Built::default()),
                _ => patcher.build(index)?,
            };
            let built = match built {
                Ok(built) => built,
                Err(complaint) => {
                    self.settle(index, Some(MutantVerdict::untried(MutantStatus::Unviable, complaint)))?;
                    continue;
                }
            };
            // Doctests take long to compile, so they wait until all else has passed.
            let (in_docs, others): (Vec<_>, Vec<_>) =
                reaching.iter().partition(|test| self.campaign.tests[**test].suite.kind == "doc");
            let rebuilt = self.rebuilt_tests(&built);
            let mut verdict = runner.judge(&trial, &others, &|test| &rebuilt[&test])?;
            let is_open =
                |verdict: &mut MutantVerdict| runner.depth == Depth::EveryKiller || !verdict.status.is_detected();
            if let Some(mut earlier) = verdict.take_if(|verdict| is_open(verdict) && !in_docs.is_empty()) {
                let later = match Exceeded::caught(self.rebuilt_doctests(built, &patcher, &in_docs))? {
                    Ok(rebuilt) => runner.judge(&trial, &in_docs, &|test| &rebuilt[&test])?,
                    Err(exceeded) => {
                        Some(MutantVerdict::untried(MutantStatus::Timeout, format!("rustdoc was stopped: {exceeded}")))
                    }
                };
                verdict = later.map(|later| {
                    earlier.add(later);
                    earlier
                });
            }
            self.settle(
                index,
                verdict.map(|verdict| MutantVerdict {
                    reached_by: reaching.iter().map(|test| *test as u32).collect(),
                    ..verdict
                }),
            )?;
        }
        Ok(())
    }

    /// The verdict of another mutant that gives the same constant the same value.
    fn verdict_of_twin(&self, index: usize, mutants: &[usize]) -> Option<MutantVerdict> {
        let (all, fates) = (&self.campaign.choice.found.mutants, &self.campaign.switched.fates.of);
        let effect = |index: usize| (all[index].file, &all[index].carrier, &fates[index]);
        let verdicts = self.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        let mut twins =
            mutants.iter().filter(|other| matches!(fates[index], Fate::Changes(_)) && effect(**other) == effect(index));
        twins.find_map(|twin| verdicts[*twin].clone())
    }

    /// The tests in the binaries of a patched build, by their indices.
    fn rebuilt_tests(&self, built: &Built) -> HashMap<usize, Test> {
        let mut rebuilt = HashMap::new();
        for binary in &built.binaries {
            let mut launch = binary.launch.clone();
            self.campaign.scratch.move_launch(&mut launch);
            let launch = Arc::new(launch);
            let own = self.campaign.tests.iter().enumerate().filter(|(_, test)| {
                (&test.suite.package, &test.suite.kind, &test.suite.name)
                    == (&binary.package, &binary.kind, &binary.name)
            });
            for (index, test) in own {
                let method = if matches!(test.method, Method::WholeBinary(_)) {
                    Method::WholeBinary(launch.clone())
                } else {
                    Method::ByName(launch.clone())
                };
                rebuilt.insert(index, Test { name: test.name.clone(), suite: test.suite.clone(), method });
            }
        }
        rebuilt
    }

    fn rebuilt_doctests(&self, mut built: Built, patcher: &Patcher, wanted: &[usize]) -> Result<HashMap<usize, Test>> {
        let Campaign { sources, policy, scratch, tests, .. } = self.campaign;
        built.doctests.iter_mut().for_each(|target| scratch.move_launch(&mut target.rustdoc));
        let mut compiled = doctests::compile(&built.doctests, &patcher.builder, sources, policy)?.tests;
        crate::trials::move_tests(&mut compiled, scratch);
        let mut by_key: HashMap<_, _> = compiled.into_iter().map(|test| (test.key(), test)).collect();
        wanted
            .iter()
            .map(|index| {
                Ok((
                    *index,
                    by_key
                        .remove(&tests[*index].key())
                        .with_context(|| format!("a patched build lacks the doctest `{}`", tests[*index].name))?,
                ))
            })
            .collect()
    }
}
