//! Joins a run of coverage with a run of mutation of the same source.

use super::{FileId, Outcome, Run};
use itertools::Itertools;
use std::collections::HashMap;

/// A test counts as passed only if it passed in both.
pub fn join(mut run: Run, mutated: Run) -> Run {
    let paths: HashMap<_, _> = run.files.iter().map(|file| file.path.clone()).zip(0..).collect();
    let files = mutated.files.into_iter().map(|file| match paths.get(&file.path) {
        // This copy keeps its line ends, so that patches apply.
        Some(&index) => (FileId(index), run.files[index as usize] = file).0,
        None => (FileId(run.files.len() as u32), run.files.push(file)).0,
    });
    let files = files.collect_vec();

    let names: HashMap<_, _> = run.tests.iter().map(|test| (test.suite.clone(), test.name.clone())).zip(0..).collect();
    let tests = mutated.tests.into_iter().map(|test| match names.get(&(test.suite.clone(), test.name.clone())) {
        Some(&index) => {
            let known = &mut run.tests[index as usize];
            if known.outcome == Outcome::Passed && test.outcome != Outcome::Passed {
                (known.outcome, known.output) = (test.outcome, test.output);
            }
            index
        }
        None => (run.tests.len() as u32, run.tests.push(test)).0,
    });
    let tests = tests.collect_vec();

    run.mutation = mutated.mutation;
    for mutant in run.mutation.iter_mut().flat_map(|mutation| &mut mutation.mutants) {
        mutant.place.file = files[mutant.place.file.index()];
        mutant.verdict.renumber(&tests);
    }
    run.notes = run.notes.into_iter().merge(mutated.notes).dedup().collect();
    run.interrupted |= mutated.interrupted;
    run.warnings.extend(mutated.warnings);
    run
}
