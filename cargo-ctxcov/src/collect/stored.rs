//! Turns the working types of the protocol, `testing` and `trials` into the saved types of `run`.
//!
//! Each match is exhaustive, so a change to a working type stops the build here instead of changing the saved format.

use crate::{run, testing, trials};
use ctxcov_protocol::annotation::PairingKind;
use ctxcov_protocol::manifest;
use ctxcov_runtime::map;
use std::collections::BTreeSet;

impl run::Test {
    pub fn of(test: &testing::Test, result: &testing::TestResult, hits: Vec<run::Hits>) -> Self {
        Self {
            name: test.name.clone(),
            suite: test.suite.label(),
            outcome: result.outcome.into(),
            whole_binary: matches!(test.method, testing::Method::WholeBinary(_)),
            reused: result.is_reused,
            pass_condition: result.pass_condition.map(Into::into),
            seconds: result.seconds,
            output: result.output.clone(),
            hits,
            assertions: None,
            explorations: result.hits.explorations.iter().cloned().map(Into::into).collect(),
            transitions: BTreeSet::new(),
            evaluations: BTreeSet::new(),
        }
    }
}

impl From<testing::Outcome> for run::Outcome {
    fn from(value: testing::Outcome) -> Self {
        match value {
            testing::Outcome::Passed => Self::Passed,
            testing::Outcome::Failed => Self::Failed,
            testing::Outcome::TimedOut => Self::TimedOut,
            testing::Outcome::Exited => Self::Exited,
            testing::Outcome::Ignored => Self::Ignored,
            testing::Outcome::Excluded => Self::Excluded,
            testing::Outcome::NotRun => Self::NotRun,
        }
    }
}

impl From<testing::PassCondition> for run::PassCondition {
    fn from(value: testing::PassCondition) -> Self {
        match value {
            testing::PassCondition::Flaky => Self::Flaky,
            testing::PassCondition::RunsAlone => Self::RunsAlone,
            testing::PassCondition::SharesProcess => Self::SharesProcess,
        }
    }
}

impl From<map::Ending> for run::ExplorationEnding {
    fn from(value: map::Ending) -> Self {
        match value {
            map::Ending::NoNewGoal => Self::NoNewGoal,
            map::Ending::MaxRuns => Self::MostRuns,
            map::Ending::Exhausted => Self::Exhausted,
            map::Ending::Depth => Self::Depth,
            map::Ending::Failure => Self::Failure,
        }
    }
}

impl From<trials::MutantStatus> for run::MutantStatus {
    fn from(value: trials::MutantStatus) -> Self {
        match value {
            trials::MutantStatus::Killed => Self::Killed,
            trials::MutantStatus::Timeout => Self::Timeout,
            trials::MutantStatus::OutOfMemory => Self::OutOfMemory,
            trials::MutantStatus::Survived => Self::Survived,
            trials::MutantStatus::Uncovered => Self::Uncovered,
            trials::MutantStatus::Unviable => Self::Unviable,
            trials::MutantStatus::NotBuilt => Self::NotBuilt,
            trials::MutantStatus::Flaky => Self::Flaky,
            trials::MutantStatus::Skipped => Self::Skipped,
        }
    }
}

impl From<manifest::SiteKind> for run::SiteKind {
    fn from(value: manifest::SiteKind) -> Self {
        match value {
            manifest::SiteKind::Function => Self::Function,
            manifest::SiteKind::Statement => Self::Statement,
            manifest::SiteKind::Arm => Self::Arm,
            manifest::SiteKind::IfTrue => Self::IfTrue,
            manifest::SiteKind::IfFalse => Self::IfFalse,
            manifest::SiteKind::WhileTrue => Self::WhileTrue,
            manifest::SiteKind::WhileFalse => Self::WhileFalse,
            manifest::SiteKind::ForItem => Self::ForItem,
            manifest::SiteKind::ForEnd => Self::ForEnd,
            manifest::SiteKind::GuardTrue => Self::GuardTrue,
            manifest::SiteKind::GuardFalse => Self::GuardFalse,
            manifest::SiteKind::LetMatched => Self::LetMatched,
            manifest::SiteKind::LetElse => Self::LetElse,
            manifest::SiteKind::TryOk => Self::TryOk,
            manifest::SiteKind::TryReturn => Self::TryReturn,
            manifest::SiteKind::True => Self::True,
            manifest::SiteKind::False => Self::False,
            manifest::SiteKind::Call => Self::Call,
            manifest::SiteKind::Expression => Self::Expression,
            manifest::SiteKind::Constructor => Self::Constructor,
            manifest::SiteKind::Receiver => Self::Receiver,
            manifest::SiteKind::Closure => Self::Closure,
            manifest::SiteKind::Application => Self::Application,
        }
    }
}

impl From<&manifest::Next> for run::Next {
    fn from(value: &manifest::Next) -> Self {
        match *value {
            manifest::Next::Operand(index) => Self::Operand(index),
            manifest::Next::Outcome(outcome) => Self::Outcome(outcome),
        }
    }
}

impl From<PairingKind> for run::ContextKind {
    fn from(value: PairingKind) -> Self {
        match value {
            PairingKind::State => Self::State,
            PairingKind::Implementor => Self::Implementor,
            PairingKind::Thread => Self::Thread,
            PairingKind::User => Self::User,
        }
    }
}

impl From<testing::Exploration> for run::Exploration {
    fn from(value: testing::Exploration) -> Self {
        Self { ending: value.ending.into(), runs: value.runs, depth: value.depth, inputs: value.inputs }
    }
}

impl From<trials::MutantVerdict> for run::MutantVerdict {
    fn from(value: trials::MutantVerdict) -> Self {
        let trials::MutantVerdict { status, reason, killed_by, reached_by } = value;
        Self { status: status.into(), reason, killed_by, reached_by }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_is_saved_with_its_status_and_its_tests() {
        let status = trials::MutantStatus::Timeout;
        let verdict = trials::MutantVerdict { status, reason: None, killed_by: vec![2], reached_by: vec![1, 2] };
        let saved = run::MutantVerdict::from(verdict);
        assert_eq!(saved.status, run::MutantStatus::Timeout);
        assert_eq!(saved.killed_by, [2]);
        assert_eq!(saved.reached_by, [1, 2]);
    }
}
