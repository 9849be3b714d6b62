//! Gates: the figures that a run must reach.

pub mod baseline;
#[cfg(test)]
mod tests;
mod threshold;

pub use threshold::Threshold;

use crate::console::{self, count};
use crate::criteria::{Coverage, Criterion, Figure, Goal, mutation_score};
use crate::run::{Mutant, Place, Run};
use globset::{GlobBuilder, GlobMatcher};
use itertools::Itertools;

#[derive(Clone, Debug)]
pub struct Gate {
    pub area: Area,
    /// Nothing stands for the mutation score.
    pub criterion: Option<Criterion>,
    pub threshold: Threshold,
}

/// The goals that a gate is about.
#[derive(Clone, Debug)]
pub enum Area {
    Whole,
    /// Each selected package whose name matches, by itself.
    Packages(GlobMatcher),
    /// All the files whose path matches, together.
    Paths(GlobMatcher),
}

/// What came of one gate.
pub struct Verdict<'a> {
    pub passed: bool,
    /// A whole sentence.
    pub message: String,
    /// The gaps that count against it, if it was missed.
    pub gaps: Vec<&'a Goal>,
    /// The same, of the mutants that no test detected.
    pub survivors: Vec<&'a Mutant>,
}

/// The name of a gate on the mutation score.
pub const MUTATION: &str = "mutation";

/// As [`Gate::criterion`] has it.
pub fn subject_named(name: &str) -> Result<Option<Criterion>, String> {
    if name == MUTATION { Ok(None) } else { criterion_named(name).map(Some) }
}

/// The same, for a gate.
pub fn gateable(name: &str) -> Result<Option<Criterion>, String> {
    match subject_named(name)? {
        Some(criterion) if criterion.is_count() => {
            Err(format!("`{name}` counts the pairs that ran and has no total, so it takes no gate"))
        }
        subject => Ok(subject),
    }
}

pub fn criterion_named(name: &str) -> Result<Criterion, String> {
    Criterion::parse(name).ok_or_else(|| {
        let names = Criterion::all().map(|criterion| criterion.to_string()).chain([MUTATION.to_owned()]).collect_vec();
        let of_kind = names.iter().find(|known| known.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')));
        let nearest = of_kind.map(String::as_str).or_else(|| console::nearest(name, names.iter().map(String::as_str)));
        format!("there is no criterion `{name}`; did you mean `{}`?", nearest.unwrap_or_default())
    })
}

/// A pattern for paths from the workspace's root. `*` stays within a folder, and a folder stands for all in it.
pub fn path_glob(pattern: &str) -> Result<globset::Glob, String> {
    let build = |pattern: &str| GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build();
    let plain = pattern.trim_start_matches("./").trim_end_matches('/');
    build(plain).and_then(|_| build(&format!("{plain}{{,/**}}"))).map_err(|error| error.to_string())
}

/// The pattern that [`path_glob`] was given.
pub fn as_written(glob: &globset::Glob) -> &str {
    glob.glob().trim_end_matches("{,/**}")
}

impl Area {
    pub fn packages(pattern: &str) -> Result<Self, String> {
        globset::Glob::new(pattern)
            .map(|glob| Self::Packages(glob.compile_matcher()))
            .map_err(|error| error.to_string())
    }

    pub fn paths(pattern: &str) -> Result<Self, String> {
        path_glob(pattern).map(|glob| Self::Paths(glob.compile_matcher()))
    }

    /// Two gates with the same label and criterion are one gate.
    pub fn label(&self) -> String {
        match self {
            Self::Whole => String::new(),
            Self::Packages(glob) => format!(" in package `{}`", glob.glob()),
            Self::Paths(glob) => format!(" in `{}`", as_written(glob.glob())),
        }
    }
}

impl Gate {
    /// `NAME=PERCENT`.
    pub fn parse(area: Area, text: &str) -> Result<Self, String> {
        let (name, percent) = text.split_once('=').ok_or("write NAME=PERCENT, such as `branch=80`")?;
        Ok(Self { area, criterion: gateable(name.trim())?, threshold: percent.parse()? })
    }

    fn judge<'a>(&self, coverage: &'a Coverage) -> Vec<Verdict<'a>> {
        let run = coverage.run;
        match &self.area {
            Area::Whole => vec![self.judge_where(coverage, String::new(), &|_| true)],
            Area::Paths(glob) if !run.files.iter().any(|file| glob.is_match(&file.path)) => {
                vec![self.verdict(false, &self.area.label(), "no measured file matches".to_owned())]
            }
            Area::Paths(glob) => {
                let matches = run.files.iter().map(|file| glob.is_match(&file.path)).collect_vec();
                vec![self.judge_where(coverage, self.area.label(), &|place| matches[place.file.index()])]
            }
            Area::Packages(glob) => {
                let packages = run.packages.iter().filter(|package| glob.is_match(package));
                let verdicts = packages.map(|package| {
                    self.judge_where(coverage, format!(" in package `{package}`"), &|place| {
                        run[place.file].package == *package
                    })
                });
                let verdicts = verdicts.collect_vec();
                let is_member = || run.members.iter().any(|package| glob.is_match(package));
                match verdicts.is_empty() {
                    true if is_member() => {
                        vec![self.verdict(true, &self.area.label(), "that package was not selected".to_owned())]
                    }
                    true => {
                        vec![self.verdict(false, &self.area.label(), "the workspace has no such package".to_owned())]
                    }
                    false => verdicts,
                }
            }
        }
    }

    fn judge_where<'a>(&self, coverage: &'a Coverage, label: String, is_in: &dyn Fn(Place) -> bool) -> Verdict<'a> {
        let run = coverage.run;
        let goals = coverage
            .goals
            .iter()
            .filter(|goal| Some(goal.criterion) == self.criterion && coverage.places(goal).any(is_in))
            .collect_vec();
        let mutants = coverage.mutants().filter(|mutant| self.criterion.is_none() && is_in(mutant.place)).collect_vec();
        let (figure, noun) = match self.criterion {
            Some(_) => (goals.iter().map(|goal| goal.covered).collect::<Figure>(), "goal"),
            None => (mutation_score(mutants.iter().copied()), "mutant"),
        };
        let is_narrowed =
            coverage.scope.changes.is_some() || run.mutation.as_ref().is_some_and(|mutation| mutation.is_narrowed);
        let standing = format!("{} of {} is {}", figure.covered, figure.total, figure.percent());
        match (self.threshold.shortfall(figure), self.why_it_cannot_pass(coverage, is_narrowed)) {
            (_, Some(reason)) => self.verdict(false, &label, reason),
            _ if figure.total == 0 && is_narrowed => {
                self.verdict(true, &label, format!("the diff touches none of its {noun}s"))
            }
            _ if figure.total == 0 => self.verdict(true, &label, format!("it has no {noun}s there")),
            (0, _) => self.verdict(true, &label, standing),
            (shortfall, _) => Verdict {
                gaps: goals.into_iter().filter(|goal| !goal.covered).collect(),
                survivors: mutants.into_iter().filter(|mutant| mutant.verdict.status.is_undetected()).collect(),
                ..self.verdict(false, &label, format!("{standing}, {} short", count(shortfall, noun)))
            },
        }
    }

    fn why_it_cannot_pass(&self, coverage: &Coverage, is_narrowed: bool) -> Option<String> {
        let run = coverage.run;
        let is_unscored = |mutation: &crate::run::Mutation| {
            mutation_score(&mutation.mutants).total == 0 && (!is_narrowed || mutation.is_sample)
        };
        let reason = match (self.criterion, &run.mutation) {
            _ if run.interrupted => "the run was interrupted",
            (None, None) => "this run tried no mutants; `cargo ctxcov mutate` does",
            (None, Some(mutation)) if is_unscored(mutation) => "the run has no mutant that counts",
            (Some(_), _) if !run.has_coverage() => "a run of `mutate` measures no coverage; `cargo ctxcov` does",
            (Some(criterion), _) if !coverage.unnarrowed.contains_key(&criterion) => {
                return Some(format!("the run has no goals of this criterion ({})", criterion.when_it_applies()));
            }
            _ => return None,
        };
        Some(reason.to_owned())
    }

    /// Whether a run measures what the gate is about.
    pub fn suits(&self, run: &Run) -> bool {
        if self.criterion.is_some() { run.has_coverage() } else { run.mutation.is_some() }
    }

    pub fn name(&self) -> String {
        self.criterion.map_or(MUTATION.to_owned(), |criterion| criterion.to_string())
    }

    fn verdict<'a>(&self, passed: bool, label: &str, reason: String) -> Verdict<'a> {
        Verdict {
            passed,
            message: format!("{} at {}{label}: {reason}", self.name(), self.threshold),
            gaps: Vec::new(),
            survivors: Vec::new(),
        }
    }
}

impl Verdict<'_> {
    /// Makes a gate that passed a missed one.
    pub fn overrule(&mut self, reason: &str) {
        if std::mem::take(&mut self.passed) {
            self.message = format!("{}, but {reason}", self.message);
        }
    }
}

pub fn judge<'a>(gates: &[Gate], coverage: &'a Coverage) -> Vec<Verdict<'a>> {
    gates.iter().flat_map(|gate| gate.judge(coverage)).collect()
}
