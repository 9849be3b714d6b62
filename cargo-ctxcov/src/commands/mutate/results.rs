//! What a run of mutation has found out so far, and why it may leave mutants untried.

use super::choice::Choice;
use crate::run::{ContextVerdict, Explanation, Mutation, Outcome, Run, Verification};
use crate::trials::MutantVerdict;
use std::collections::HashMap;

pub struct Results {
    /// Has the options, the warnings, and the tests as they ran without any mutant.
    pub run: Run,
    /// Its list of mutants stays empty until `record::to_run` fills it.
    pub mutation: Mutation,
    /// For each mutant: its verdict, or `None` if it is yet to be tried.
    pub verdicts: Vec<Option<MutantVerdict>>,
    /// What `--verify` found, by the mutant's index.
    pub verifications: HashMap<usize, Verification>,
    /// Why each survivor survived, by its id.
    pub explanations: HashMap<String, Explanation>,
    /// By the mutant's index. Only `analyze` fills it.
    pub never_differs_in: HashMap<usize, Vec<u32>>,
    /// What `--by-context` found, by the mutant's index.
    pub by_context: HashMap<usize, Vec<ContextVerdict>>,
}

impl Results {
    /// The results before anything is built. `run` and `mutation` hold only the options so far.
    pub fn new(choice: &Choice, mut run: Run, mutation: Mutation) -> Self {
        run.warnings.extend(choice.warnings.iter().cloned());
        Self {
            run,
            mutation: Mutation { is_sample: choice.is_sample, ..mutation },
            verdicts: choice.verdicts.clone(),
            verifications: HashMap::new(),
            explanations: HashMap::new(),
            never_differs_in: HashMap::new(),
            by_context: HashMap::new(),
        }
    }

    pub fn warn(&mut self, warning: String) {
        self.run.warnings.insert(warning);
    }
}

/// Why mutants that were chosen have no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    OnlyListed,
    Interrupted,
    BaselineFailed,
    OutOfTime,
}

impl SkipReason {
    /// Why the baseline tests in `run` rule out trying mutants, or `None` if mutants can be tried.
    pub fn after_baseline(run: &Run) -> Option<Self> {
        let any_passed = run.tests.iter().any(|test| test.outcome == Outcome::Passed);
        let any_failed = run.counted_tests().any(|test| test.outcome.is_failure());
        if run.interrupted {
            Some(Self::Interrupted)
        } else if any_failed || !any_passed {
            Some(Self::BaselineFailed)
        } else {
            None
        }
    }

    /// The reason that is saved in the verdict of each skipped mutant.
    pub fn message(self) -> &'static str {
        match self {
            Self::OnlyListed => "it was only listed",
            Self::Interrupted => "the run was interrupted",
            Self::BaselineFailed => "the tests do not pass without it",
            Self::OutOfTime => "the time budget ran out",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::test_data::saved_tests;
    use Outcome::{Failed, Ignored, Passed};

    #[test]
    fn mutants_need_a_test_that_passes_and_no_failure_that_counts() {
        let run_with = |outcomes: &[Outcome]| Run { tests: saved_tests(outcomes), ..Run::default() };
        for (run, expected) in [
            (run_with(&[Passed, Ignored]), None),
            (run_with(&[Ignored]), Some(SkipReason::BaselineFailed)),
            (run_with(&[Passed, Failed]), Some(SkipReason::BaselineFailed)),
            (Run { skip_failing: true, ..run_with(&[Passed, Failed]) }, None),
            (Run { skip_failing: true, ..run_with(&[Failed]) }, Some(SkipReason::BaselineFailed)),
            (Run { interrupted: true, ..run_with(&[Failed]) }, Some(SkipReason::Interrupted)),
        ] {
            assert_eq!(SkipReason::after_baseline(&run), expected);
        }
    }
}
