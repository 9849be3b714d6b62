//! Plain coverage by file and line, for the formats that know no contexts.

use crate::criteria::{Coverage, Criterion, Plain};
use crate::run::{FileId, FunctionId, SiteId, SiteKind};
use std::collections::BTreeMap;

/// A count is the number of tests that ran the thing.
pub struct FileLines {
    pub file: FileId,
    pub functions: Vec<(FunctionId, usize)>,
    pub lines: BTreeMap<u32, usize>,
    /// By line, each outcome's count, or nothing if its decision never ran.
    pub branches: BTreeMap<u32, Vec<Option<usize>>>,
}

/// In the order of their paths.
pub fn by_file(coverage: &Coverage) -> Vec<FileLines> {
    let run = coverage.run;
    let (mut counts, mut last_test) = (vec![0; run.sites.len()], vec![None; run.sites.len()]);
    for (index, test) in run.counted_tests().enumerate() {
        for site in test.hits.iter().flat_map(|hits| &hits.sites) {
            counts[site.index()] += usize::from(last_test[site.index()].replace(index) != Some(index));
        }
    }
    let count = |site: SiteId| counts[site.index()];
    let mut files = BTreeMap::new();
    for goal in &coverage.goals {
        let (Criterion::Plain(plain), site) = (goal.criterion, &run[goal.site]) else { continue };
        let new = || FileLines {
            file: site.place.file,
            functions: Vec::new(),
            lines: BTreeMap::new(),
            branches: BTreeMap::new(),
        };
        let file = files.entry(&run[site.place.file].path).or_insert_with(new);
        match plain {
            Plain::Function | Plain::Statement => {
                let line = file.lines.entry(site.place.line).or_default();
                *line = count(goal.site).max(*line);
                file.functions.extend((plain == Plain::Function).then(|| (site.function, count(goal.site))));
            }
            Plain::Branch => {
                let was_reached = goal.covered || site.dominator.is_none_or(|before| count(before) > 0);
                // Readers refuse a branch on a line that is not listed, so it goes with the statement that it is part of.
                let statement = std::iter::successors(site.dominator, |before| run[*before].dominator)
                    .map(|before| &run[before])
                    .find(|before| before.kind == SiteKind::Statement || before.kind == SiteKind::Function);
                let statement =
                    statement.map(|statement| statement.place).filter(|place| place.file == site.place.file);
                file.branches
                    .entry(statement.unwrap_or(site.place).line)
                    .or_default()
                    .push(was_reached.then(|| count(goal.site)));
            }
            Plain::Condition => {}
        }
    }
    files.into_values().collect()
}

impl FileLines {
    /// The lines and branches in a range of lines.
    pub fn within(&self, range: std::ops::RangeInclusive<u32>) -> Self {
        let range = *range.start()..=*range.start().max(range.end());
        Self {
            file: self.file,
            functions: Vec::new(),
            lines: self.lines.range(range.clone()).map(|(line, count)| (*line, *count)).collect(),
            branches: self.branches.range(range).map(|(line, outcomes)| (*line, outcomes.clone())).collect(),
        }
    }
}
