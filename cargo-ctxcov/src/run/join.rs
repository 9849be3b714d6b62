//! Joins a run of coverage with a run of mutation of the same source, which makes a run of `analyze`.

use super::ids::FileId;
use super::model::{File, Run};
use super::outcome::Outcome;
use super::test_list;
use itertools::Itertools;
use std::collections::HashMap;

/// Adds the mutants of `mutated` to `run`. A test counts as passed only if it passed in both.
pub fn join(mut run: Run, mutated: Run) -> Run {
    let file_ids = add_files(&mut run.files, mutated.files);
    let test_indices = test_list::extend(&mut run.tests, mutated.tests, |known, other| {
        if known.outcome == Outcome::Passed && other.outcome != Outcome::Passed {
            known.outcome = other.outcome;
            known.output = other.output;
        }
    });

    run.mutation = mutated.mutation;
    for mutant in run.mutation.iter_mut().flat_map(|mutation| &mut mutation.mutants) {
        mutant.place.file = file_ids[mutant.place.file.index()];
        mutant.renumber_tests(&test_indices);
    }
    run.notes = run.notes.into_iter().merge(mutated.notes).dedup().collect();
    run.interrupted |= mutated.interrupted;
    run.warnings.extend(mutated.warnings);
    run
}

/// Merges `mutated_files` into `files`, and returns the id that each of them has there.
fn add_files(files: &mut Vec<File>, mutated_files: Vec<File>) -> Vec<FileId> {
    let known_ids: HashMap<_, _> = files.iter().map(|file| file.path.clone()).zip((0..).map(FileId)).collect();
    let mut ids = Vec::new();
    for file in mutated_files {
        if let Some(&id) = known_ids.get(&file.path) {
            // Prefer the mutation run's text. Only that text keeps `\r\n`, which the patches need in order to apply.
            files[id.index()] = file;
            ids.push(id);
        } else {
            ids.push(FileId(files.len() as u32));
            files.push(file);
        }
    }
    ids
}
