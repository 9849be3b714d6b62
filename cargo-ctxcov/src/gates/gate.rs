//! A gate on a percentage, and how a run is judged by it.

use super::area::{Area, package_label};
use super::names::gateable;
use super::threshold::Threshold;
use super::verdict::Verdict;
use crate::console::count;
use crate::criteria::{
    Coverage, Criterion, Figure, Goal, Permission, SeenTransition, Subject, context_score, mutation_score,
};
use crate::run::{Mutant, Place, Run};
use globset::GlobMatcher;
use itertools::Itertools;

#[derive(Clone, Debug)]
pub struct Gate {
    pub area: Area,
    pub subject: Subject,
    pub threshold: Threshold,
}

/// The figure of a gate's subject in one part of the workspace, and what lowers it.
struct Measurement<'a> {
    figure: Figure,
    /// What the figure counts: "goal" or "mutant".
    noun: &'static str,
    gaps: Vec<&'a Goal>,
    survivors: Vec<&'a Mutant>,
}

/// One verdict for each gate, or for each package that a gate on packages matches.
pub fn judge<'a>(gates: &[Gate], coverage: &'a Coverage) -> Vec<Verdict<'a>> {
    gates.iter().flat_map(|gate| gate.judge(coverage)).collect()
}

impl Gate {
    /// Reads `NAME=PERCENT`.
    pub fn parse(area: Area, text: &str) -> Result<Self, String> {
        let (name, percent) = text.split_once('=').ok_or("write NAME=PERCENT, such as `branch=80`")?;
        Ok(Self { area, subject: gateable(name.trim())?, threshold: percent.parse()? })
    }

    /// Whether a run measures the gate's subject.
    pub fn suits(&self, run: &Run) -> bool {
        match self.subject {
            Subject::Criterion(_) => run.has_coverage(),
            Subject::Mutation => run.mutation.is_some(),
            Subject::ContextMutation => run.mutation.as_ref().is_some_and(|mutation| mutation.is_by_context),
        }
    }

    /// Whether both gates are on the same subject in the same area, whatever their thresholds.
    pub fn has_same_target(&self, other: &Self) -> bool {
        self.subject == other.subject && self.area == other.area
    }

    fn judge<'a>(&self, coverage: &'a Coverage) -> Vec<Verdict<'a>> {
        match &self.area {
            Area::Whole => vec![self.judge_part(coverage, "", &|_| true)],
            Area::Paths(glob) => vec![self.judge_paths(coverage, glob)],
            Area::Packages(glob) => self.judge_packages(coverage, glob),
        }
    }

    fn judge_paths<'a>(&self, coverage: &'a Coverage, glob: &GlobMatcher) -> Verdict<'a> {
        let label = self.area.label();
        let file_matches = coverage.run.files.iter().map(|file| glob.is_match(&file.path)).collect_vec();
        if !file_matches.contains(&true) {
            return self.missed(&label, "no measured file matches");
        }
        self.judge_part(coverage, &label, &|place| file_matches[place.file.index()])
    }

    fn judge_packages<'a>(&self, coverage: &'a Coverage, glob: &GlobMatcher) -> Vec<Verdict<'a>> {
        let run = coverage.run;
        let judge_package = |package: &String| {
            self.judge_part(coverage, &package_label(package), &|place| run[place.file].package == *package)
        };
        let verdicts = run.packages.iter().filter(|package| glob.is_match(package)).map(judge_package).collect_vec();
        if !verdicts.is_empty() {
            verdicts
        } else if run.members.iter().any(|package| glob.is_match(package)) {
            vec![self.passed(&self.area.label(), "that package was not selected")]
        } else {
            vec![self.missed(&self.area.label(), "the workspace has no such package")]
        }
    }

    /// Judges the goals or mutants that have a place in one part of the workspace, which `label` names.
    fn judge_part<'a>(&self, coverage: &'a Coverage, label: &str, is_in_part: &dyn Fn(Place) -> bool) -> Verdict<'a> {
        if let Some(reason) = self.why_it_cannot_pass(coverage) {
            return self.missed(label, &reason);
        }
        let mut verdict = self.judge_figure(coverage, label, is_in_part);
        if self.subject == Subject::Criterion(Criterion::Transition) {
            add_forbidden_transitions(&mut verdict, coverage, is_in_part);
        }
        verdict
    }

    fn judge_figure<'a>(&self, coverage: &'a Coverage, label: &str, is_in_part: &dyn Fn(Place) -> bool) -> Verdict<'a> {
        let Measurement { figure, noun, gaps, survivors } = self.measure(coverage, is_in_part);
        if figure.total == 0 {
            return if is_narrowed_to_diff(coverage) {
                self.passed(label, &format!("the diff touches none of its {noun}s"))
            } else {
                self.passed(label, &format!("it has no {noun}s there"))
            };
        }
        let summary = format!("{} of {} is {}", figure.covered, figure.total, figure.percent());
        match self.threshold.shortfall(figure) {
            0 => self.passed(label, &summary),
            shortfall => {
                let reason = format!("{summary}, {} short", count(shortfall, noun));
                Verdict { gaps, survivors, ..self.missed(label, &reason) }
            }
        }
    }

    fn measure<'a>(&self, coverage: &'a Coverage, is_in_part: &dyn Fn(Place) -> bool) -> Measurement<'a> {
        match self.subject {
            Subject::Criterion(criterion) => {
                let of_criterion = coverage.goals.iter().filter(|goal| goal.criterion == criterion);
                let goals = of_criterion.filter(|goal| coverage.places(goal).any(is_in_part)).collect_vec();
                Measurement {
                    figure: goals.iter().map(|goal| goal.covered).collect(),
                    noun: "goal",
                    gaps: goals.into_iter().filter(|goal| !goal.covered).collect(),
                    survivors: Vec::new(),
                }
            }
            Subject::Mutation => {
                let mutants = coverage.mutants().filter(|mutant| is_in_part(mutant.place)).collect_vec();
                Measurement {
                    figure: mutation_score(mutants.iter().copied()),
                    noun: "mutant",
                    gaps: Vec::new(),
                    survivors: mutants.into_iter().filter(|mutant| mutant.verdict.status.is_undetected()).collect(),
                }
            }
            Subject::ContextMutation => {
                let mutants = coverage.mutants().filter(|mutant| is_in_part(mutant.place)).collect_vec();
                let is_missed =
                    |mutant: &&Mutant| mutant.by_context.iter().any(|each| each.verdict.status.is_undetected());
                Measurement {
                    figure: context_score(mutants.iter().copied()),
                    noun: "mutant",
                    gaps: Vec::new(),
                    survivors: mutants.into_iter().filter(is_missed).collect(),
                }
            }
        }
    }

    /// A run that did not measure the subject misses the gate, even one of 0%, so that CI cannot pass by mistake.
    fn why_it_cannot_pass(&self, coverage: &Coverage) -> Option<String> {
        let run = coverage.run;
        if run.interrupted {
            return Some("the run was interrupted".to_owned());
        }
        match (self.subject, &run.mutation) {
            (Subject::Mutation, None) => Some("this run tried no mutants; `cargo ctxcov mutate` does".to_owned()),
            (Subject::ContextMutation, _) if !self.suits(run) => {
                Some("this run tried no mutants by context; `cargo ctxcov mutate --by-context` does".to_owned())
            }
            (Subject::Mutation | Subject::ContextMutation, mutation) => {
                // A diff with no mutants passes, unless a sample was taken: the sample may have left them all out.
                let may_be_empty = is_narrowed_to_diff(coverage) && !mutation.as_ref().is_some_and(|it| it.is_sample);
                let (score, reason) = match self.subject {
                    Subject::Mutation => (mutation_score(run.mutants()), "the run has no mutant that counts"),
                    _ => (
                        context_score(run.mutants()),
                        "no detected mutant is in a function with implementors or states",
                    ),
                };
                (score.total == 0 && !may_be_empty).then(|| reason.to_owned())
            }
            (Subject::Criterion(_), _) if !run.has_coverage() => {
                Some("a run of `mutate` measures no coverage; `cargo ctxcov` does".to_owned())
            }
            (Subject::Criterion(criterion), _) => {
                let has_goals = coverage.unnarrowed.contains_key(&criterion);
                (!has_goals)
                    .then(|| format!("the run has no goals of this criterion ({})", criterion.when_it_applies()))
            }
        }
    }

    fn passed<'a>(&self, label: &str, reason: &str) -> Verdict<'a> {
        let message = format!("{} at {}{label}: {reason}", self.subject, self.threshold);
        Verdict { passed: true, message, ..Verdict::default() }
    }

    fn missed<'a>(&self, label: &str, reason: &str) -> Verdict<'a> {
        Verdict { passed: false, ..self.passed(label, reason) }
    }
}

/// A transition that its type does not declare misses the gate, whatever the figure.
fn add_forbidden_transitions<'a>(
    verdict: &mut Verdict<'a>,
    coverage: &'a Coverage,
    is_in_part: &dyn Fn(Place) -> bool,
) {
    let is_made_in_part =
        |seen: &SeenTransition| seen.methods.iter().any(|method| is_in_part(coverage.run[*method].place));
    verdict.transitions = coverage.transitions();
    verdict.transitions.retain(|seen| seen.permission == Permission::Forbidden && is_made_in_part(seen));
    if !verdict.transitions.is_empty() {
        let conjunction = if verdict.passed { "but" } else { "and" };
        verdict.message +=
            &format!(", {conjunction} tests made {}", count(verdict.transitions.len(), "undeclared transition"));
        verdict.passed = false;
    }
}

/// Whether a diff narrows the figures, or narrowed the mutants when the run was made.
fn is_narrowed_to_diff(coverage: &Coverage) -> bool {
    coverage.scope.changes.is_some() || coverage.run.mutation.as_ref().is_some_and(|mutation| mutation.is_narrowed)
}
