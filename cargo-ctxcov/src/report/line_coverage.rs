//! Plain coverage by file and line, for LCOV and Cobertura, which know no contexts.
//!
//! ctxcov does not count executions. A "hit count" here is the number of tests that ran the code.

use crate::criteria::{Coverage, Criterion, Figure, Plain};
use crate::run::{FileId, FunctionId, Run, Site, SiteKind};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

pub struct FileLines {
    pub file: FileId,
    /// Each function with its hit count.
    pub functions: Vec<(FunctionId, usize)>,
    /// The hit count of each line, by its number.
    pub lines: BTreeMap<u32, usize>,
    /// By line, the hit count of each branch. It is `None` if the branch's decision never ran.
    pub branches: BTreeMap<u32, Vec<Option<usize>>>,
}

impl FileLines {
    fn empty(file: FileId) -> Self {
        Self { file, functions: Vec::new(), lines: BTreeMap::new(), branches: BTreeMap::new() }
    }

    /// The lines and branches in a range of lines.
    pub fn within(&self, range: RangeInclusive<u32>) -> Self {
        // `BTreeMap::range` panics if the end is before the start.
        let range = *range.start()..=*range.start().max(range.end());
        Self {
            lines: self.lines.range(range.clone()).map(|(line, hits)| (*line, *hits)).collect(),
            branches: self.branches.range(range).map(|(line, branches)| (*line, branches.clone())).collect(),
            ..Self::empty(self.file)
        }
    }
}

pub fn line_figure<'a>(files: impl IntoIterator<Item = &'a FileLines>) -> Figure {
    files.into_iter().flat_map(|file| file.lines.values()).map(|hits| *hits > 0).collect()
}

pub fn branch_figure<'a>(branches: impl IntoIterator<Item = &'a Option<usize>>) -> Figure {
    branches.into_iter().map(|hits| hits.is_some_and(|hits| hits > 0)).collect()
}

/// The files that have plain goals, in the order of their paths.
pub fn by_file(coverage: &Coverage) -> Vec<FileLines> {
    let run = coverage.run;
    let hit_counts = hit_counts(run);
    let mut files = BTreeMap::new();
    for goal in &coverage.goals {
        let Criterion::Plain(criterion) = goal.criterion else { continue };
        let site = &run[goal.site];
        let hits = hit_counts[goal.site.index()];
        let file = files.entry(&run[site.place.file].path).or_insert_with(|| FileLines::empty(site.place.file));
        if criterion == Plain::Function {
            file.functions.push((site.function, hits));
        }
        match criterion {
            Plain::Function | Plain::Statement => {
                let line_hits = file.lines.entry(site.place.line).or_default();
                *line_hits = hits.max(*line_hits);
            }
            Plain::Branch => {
                let decision_ran = goal.covered || site.dominator.is_none_or(|site| hit_counts[site.index()] > 0);
                file.branches.entry(line_of_branch(run, site)).or_default().push(decision_ran.then_some(hits));
            }
            Plain::Condition => {}
        }
    }
    files.into_values().collect()
}

/// For each site, the number of tests that ran it.
fn hit_counts(run: &Run) -> Vec<usize> {
    let mut counts = vec![0; run.sites.len()];
    // A test lists a site once for each combination of contexts, but must count once.
    let mut last_counted_test = vec![None; run.sites.len()];
    for (test_index, test) in run.counted_tests().enumerate() {
        for site in test.hits.iter().flat_map(|hits| &hits.sites) {
            if last_counted_test[site.index()] != Some(test_index) {
                last_counted_test[site.index()] = Some(test_index);
                counts[site.index()] += 1;
            }
        }
    }
    counts
}

/// The first line of the statement that a branch is in. LCOV tools reject a branch on a line that has no hit count.
fn line_of_branch(run: &Run, branch: &Site) -> u32 {
    let mut dominators = std::iter::successors(branch.dominator, |site| run[*site].dominator).map(|site| &run[site]);
    match dominators.find(|site| matches!(site.kind, SiteKind::Statement | SiteKind::Function)) {
        Some(statement) if statement.place.file == branch.place.file => statement.place.line,
        _ => branch.place.line,
    }
}
