//! Converts the mutants and their verdicts into a `Run`, the form that is saved.

use super::choice::Choice;
use super::results::{Results, SkipReason};
use crate::mutants::Extent;
use crate::run::{self, File, FileId, MutantStatus, MutantVerdict, Note, Place, Run};
use crate::source::{SourceId, Sources};
use itertools::Itertools;
use std::collections::HashMap;

/// Each mutant that has no verdict in `results` is recorded as skipped, for `skip_reason`.
pub fn to_run(results: Results, skip_reason: SkipReason, choice: &Choice, sources: &Sources) -> Run {
    let Results {
        run,
        mut mutation,
        verdicts,
        mut verifications,
        mut explanations,
        mut never_differs_in,
        mut by_context,
    } = results;
    // Mutants are tried in a random order, so those that fit in the time budget are a sample.
    mutation.is_sample |= skip_reason == SkipReason::OutOfTime && verdicts.contains(&None);

    let mutated_files = choice.found.mutants.iter().map(|mutant| mutant.file).dedup().collect_vec();
    let file_ids: HashMap<_, _> = mutated_files.iter().copied().zip((0..).map(FileId)).collect();
    for (index, (mutant, verdict)) in choice.found.mutants.iter().zip(verdicts).enumerate() {
        let text = &sources[mutant.file].tokens.text;
        let start = text.position(mutant.bytes.start);
        let end_line = text.last_line_of(&mutant.bytes);
        let verdict = match verdict {
            Some(verdict) => verdict.into(),
            None => MutantVerdict::untried(MutantStatus::Skipped, skip_reason.message()),
        };
        mutation.mutants.push(run::Mutant {
            id: mutant.id.clone(),
            place: Place { file: file_ids[&mutant.file], line: start.line, column: start.column, end_line },
            function: mutant.item.clone(),
            operator: mutant.operator.name.to_owned(),
            original: mutant.original(sources).to_owned(),
            replacement: mutant.replacement.clone(),
            shard: choice.shards[index],
            verification: verifications.remove(&index),
            // `--verify` may have corrected a verdict since it was explained.
            explanation: explanations
                .remove(&mutant.id)
                .filter(|_| verdict.status == MutantStatus::Survived)
                .map(Box::new),
            never_differs_in: never_differs_in.remove(&index).unwrap_or_default(),
            by_context: by_context.remove(&index).unwrap_or_default(),
            verdict,
            context_gaps: Vec::new(),
        });
    }
    Run {
        files: mutated_files.iter().map(|id| saved_file(*id, choice, sources)).collect(),
        notes: saved_notes(choice, sources),
        mutation: Some(mutation),
        ..run
    }
}

fn saved_file(id: SourceId, choice: &Choice, sources: &Sources) -> File {
    let file = &sources[id];
    File {
        path: choice.paths[id.0].to_string(),
        package: file.package().to_owned(),
        text: file.tokens.text.as_str().to_owned(),
        has_byte_order_mark: file.tokens.text.had_byte_order_mark,
    }
}

/// The notes on code that has no mutants, or only some.
fn saved_notes(choice: &Choice, sources: &Sources) -> Vec<Note> {
    let notes = choice.found.notes.iter().map(|note| {
        let file = &sources[note.location.file];
        Note {
            file: choice.paths[note.location.file.0].to_string(),
            line: file.tokens.text.line_of(note.location.offset),
            package: file.package().to_owned(),
            partly: note.extent == Extent::Partial,
            reason: note.reason.clone(),
        }
    });
    notes.sorted().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::mutate::choice::tests::{choose, library};
    use crate::commands::test_data::verdict;
    use crate::run::Mutation;

    /// A run of [`library`] that stopped after it had tried one mutant.
    fn stopped_early(skip_reason: SkipReason) -> Run {
        let sources = library();
        let choice = choose(&sources, "");
        let mut results = Results::new(&choice, Run::default(), Mutation::default());
        results.verdicts[0] = Some(verdict(crate::trials::MutantStatus::Killed, &[0]));
        to_run(results, skip_reason, &choice, &sources)
    }

    #[test]
    fn each_mutant_is_saved_with_its_place_and_a_verdict() {
        let run = stopped_early(SkipReason::OutOfTime);
        let describe = |mutant: &run::Mutant| {
            let MutantVerdict { status, reason, .. } = &mutant.verdict;
            format!("{} {} {status:?} {reason:?}", run.location(mutant.place), mutant.function)
        };
        insta::assert_snapshot!(run.mutants().iter().map(describe).join("\n"), @r#"
        lib.rs:2 a Killed None
        lib.rs:3 b Skipped Some("the time budget ran out")
        other.rs:1 c Skipped Some("the time budget ran out")
        other.rs:3 d Skipped Some("an attribute or comment skips it")
        "#);
    }

    #[test]
    fn a_note_says_partly_only_of_code_that_has_some_mutants() {
        let source = "fn bad_body() { let }\nfn bad_signature(a b c) { !a }";
        let sources = crate::source::tests::sources(&[("lib.rs", source)]);
        let notes = saved_notes(&choose(&sources, ""), &sources);
        assert_eq!(notes.iter().map(|note| (note.line, note.partly)).collect_vec(), [(1, false), (2, true)]);
    }

    #[test]
    fn the_time_budget_makes_a_run_a_sample_and_an_interruption_does_not() {
        assert!(stopped_early(SkipReason::OutOfTime).mutation.unwrap().is_sample);
        assert!(!stopped_early(SkipReason::Interrupted).mutation.unwrap().is_sample);
    }
}
