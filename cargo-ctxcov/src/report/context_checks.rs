//! The result of `--by-context` as grids: for each function and context, whether tests check it or only run it.

use super::survivors::is_in_same_function;
use crate::criteria::{Coverage, Figure};
use crate::run::{ContextKind, ContextVerdict, Mutant, MutantStatus, Place};
use itertools::Itertools;
use std::cmp::Reverse;

/// The functions of one trait or type, by its implementors or states.
pub struct CheckGrid<'a> {
    pub kind: ContextKind,
    pub owner: &'a str,
    pub contexts: Vec<&'a str>,
    /// The worst first, by [`CheckRow::rank`].
    pub rows: Vec<CheckRow<'a>>,
}

pub struct CheckRow<'a> {
    pub function: &'a str,
    /// Of the function's first mutant.
    pub place: Place,
    /// One for each of the grid's contexts. `None` if no mutant of the function counts there.
    pub cells: Vec<Option<Check>>,
    /// Never empty.
    mutants: Vec<&'a Mutant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// Tests detect this many of the function's mutants in the context, and at least one.
    Checked(Figure),
    /// Tests reach mutants in the context, and detect none.
    OnlyRun,
    NeverRun,
}

impl Check {
    fn of(verdicts: &[&ContextVerdict]) -> Option<Self> {
        let statuses = verdicts.iter().map(|each| each.verdict.status).filter(|status| status.is_scored());
        let detected: Figure = statuses.clone().map(MutantStatus::is_detected).collect();
        match detected {
            Figure { total: 0, .. } => None,
            Figure { covered: 1.., .. } => Some(Self::Checked(detected)),
            _ if statuses.clone().contains(&MutantStatus::Survived) => Some(Self::OnlyRun),
            _ => Some(Self::NeverRun),
        }
    }
}

impl CheckRow<'_> {
    pub fn count(&self, is_wanted: impl Fn(Check) -> bool) -> usize {
        self.cells.iter().flatten().filter(|check| is_wanted(**check)).count()
    }

    pub fn only_run_count(&self) -> usize {
        self.count(|check| check == Check::OnlyRun)
    }

    /// A context that only runs the function is the worst, then a partial check, then one that never runs it.
    fn rank(&self) -> impl Ord + use<> {
        let partly_checked = self.count(|check| matches!(check, Check::Checked(it) if it.covered < it.total));
        let never_run = self.count(|check| check == Check::NeverRun);
        Reverse((self.only_run_count(), partly_checked, never_run))
    }
}

impl<'a> CheckGrid<'a> {
    /// The names of the contexts in which a row has such a cell.
    pub fn contexts_where(&self, row: &CheckRow, is_wanted: impl Fn(Check) -> bool) -> Vec<&'a str> {
        let cells = self.contexts.iter().zip(&row.cells);
        cells.filter(|(_, check)| check.is_some_and(&is_wanted)).map(|(context, _)| *context).collect()
    }

    /// The mutant that best explains a cell: one that survives in the context, or else one that was tried there.
    pub fn telling_mutant<'r>(&self, row: &'r CheckRow, context: &str) -> &'r Mutant {
        let is_here = |each: &&ContextVerdict| each.owner == self.owner && each.context == context;
        let rank = |mutant: &&&Mutant| match mutant.by_context.iter().find(is_here).map(|each| each.verdict.status) {
            Some(MutantStatus::Survived) => 0,
            Some(MutantStatus::Uncovered) => 1,
            Some(_) => 2,
            None => 3,
        };
        row.mutants.iter().min_by_key(rank).expect("a row has a mutant")
    }

    /// Each of `functions` is the mutants of one function.
    fn of(kind: ContextKind, owner: &'a str, functions: &[&[&'a Mutant]]) -> Self {
        let verdicts_of = |mutants: &[&'a Mutant]| {
            let all = mutants.iter().flat_map(|mutant| &mutant.by_context);
            all.filter(|each| each.kind == kind && each.owner == owner).collect_vec()
        };
        let all_verdicts = functions.iter().flat_map(|mutants| verdicts_of(mutants));
        let contexts = all_verdicts.map(|each| each.context.as_str()).unique().collect_vec();
        let rows = functions.iter().map(|mutants| {
            let by_context = verdicts_of(mutants).into_iter().into_group_map_by(|each| each.context.as_str());
            let cells = contexts.iter().map(|context| Check::of(by_context.get(context)?)).collect();
            CheckRow { function: &mutants[0].function, place: mutants[0].place, cells, mutants: mutants.to_vec() }
        });
        let rows = rows.filter(|row| row.count(|_| true) > 0).sorted_by_key(CheckRow::rank);
        Self { kind, owner, rows: rows.collect(), contexts }
    }
}

pub fn grids<'a>(coverage: &Coverage<'a>) -> Vec<CheckGrid<'a>> {
    let mutants = coverage.mutants().collect_vec();
    let functions = mutants.chunk_by(|one, next| is_in_same_function(one, next)).collect_vec();
    let owners = mutants.iter().flat_map(|mutant| &mutant.by_context).map(|each| (each.kind, each.owner.as_str()));
    let grids = owners.unique().map(|(kind, owner)| CheckGrid::of(kind, owner, &functions));
    grids.filter(|grid| !grid.rows.is_empty()).collect()
}
