//! Puts the mutants and their verdicts in a run.

use super::plan::{Plan, Results};
use crate::criteria::{Coverage, Criterion, Plain, Scope};
use crate::report::wording;
use crate::run::{self, File, FileId, MutantStatus, MutantVerdict, Mutation, Note, Place, Run};
use crate::source::{DeclarationId, Item};
use itertools::Itertools;
use std::collections::HashMap;

impl Plan<'_> {
    /// The mutants that have no verdict were skipped because `why_untried`.
    pub(super) fn record(&self, results: Results, why_untried: &str) -> Run {
        let Results { verdicts, mut verifications, mutation, tests, warnings } = results;
        let Self { session, sources, choice, .. } = self;
        let workspace = &session.project.workspace;
        let used = choice.found.mutants.iter().map(|mutant| mutant.file).dedup().collect_vec();
        let ids: HashMap<_, _> = used.iter().zip(0..).map(|(file, id)| (*file, FileId(id))).collect();
        let files = used.iter().map(|id| {
            let (file, text) = (&sources[*id], &sources[*id].tokens.text);
            File {
                path: workspace.relative(&file.path).into_string(),
                package: file.package().to_owned(),
                text: text.as_str().to_owned(),
                has_byte_order_mark: text.had_byte_order_mark,
            }
        });
        let mutants = choice.found.mutants.iter().zip(verdicts).enumerate().map(|(index, (mutant, verdict))| {
            let text = &sources[mutant.file].tokens.text;
            let (start, end_line) = (text.position(mutant.bytes.start), text.last_line_of(&mutant.bytes));
            run::Mutant {
                id: mutant.id.clone(),
                place: Place { file: ids[&mutant.file], line: start.line, column: start.column, end_line },
                function: mutant.item.clone(),
                operator: mutant.operator.name.to_owned(),
                original: mutant.original(sources).to_owned(),
                replacement: mutant.replacement.clone(),
                shard: choice.shards[index],
                verification: verifications.remove(&index),
                verdict: verdict.map_or_else(|| MutantVerdict::untried(MutantStatus::Skipped, why_untried), Into::into),
                context_gaps: Vec::new(),
            }
        });
        let notes = choice.found.notes.iter().map(|(spot, reason)| {
            let file = &sources[spot.file];
            Note {
                file: workspace.relative(&file.path).into_string(),
                line: file.tokens.text.line_of(spot.offset),
                package: file.package().to_owned(),
                partly: !reason.contains("` has no mutants:"),
                reason: reason.clone(),
            }
        });
        Run {
            files: files.collect(),
            notes: notes.sorted().collect(),
            mutation: Some(Mutation { mutants: mutants.collect(), ..mutation }),
            tests,
            warnings,
            ..session.empty_run(sources)
        }
    }

    /// Whether a coverage run could say more about any survivor.
    pub(super) fn may_have_context_gaps(&self, run: &Run) -> bool {
        let Self { session, sources, choice, .. } = self;
        let declares_contexts =
            session.measuring.auto_states || sources.files.iter().any(|file| file.outline.declares_contexts);
        let is_provided = |function: DeclarationId| {
            sources[function]
                .parent
                .is_some_and(|index| matches!(sources[DeclarationId { index, ..function }].item, Item::Trait { .. }))
        };
        let mut survivors = run
            .mutants()
            .iter()
            .zip(&choice.found.mutants)
            .filter(|(mutant, _)| mutant.verdict.status == MutantStatus::Survived);
        survivors.any(|(_, mutant)| mutant.function.is_some_and(|function| declares_contexts || is_provided(function)))
    }

    pub fn add_context_gaps(&self, run: &mut Run, measured: &Run) {
        let Self { sources, choice, .. } = self;
        let scope = Scope::default();
        let coverage = Coverage::new(measured, &scope);
        let gaps = coverage
            .gaps()
            .filter(|goal| matches!(goal.criterion, Criterion::Context(_, Plain::Function)))
            .filter_map(|goal| {
                let place = measured[goal.site].place;
                Some((
                    (measured[place.file].path.as_str(), place.line, place.column),
                    wording::in_context(measured, goal.context?),
                ))
            });
        let gaps = gaps.into_group_map();
        let mutants = run.mutation.iter_mut().flat_map(|mutation| &mut mutation.mutants);
        for (mutant, found) in
            mutants.zip(&choice.found.mutants).filter(|(mutant, _)| mutant.verdict.status == MutantStatus::Survived)
        {
            let Some(keyword) = found
                .function
                .map(|function| sources[found.file].tokens.text.position(sources.keyword(function).offset))
            else {
                continue;
            };
            mutant.context_gaps = gaps
                .get(&(run.files[mutant.place.file.index()].path.as_str(), keyword.line, keyword.column))
                .cloned()
                .unwrap_or_default();
        }
    }
}
