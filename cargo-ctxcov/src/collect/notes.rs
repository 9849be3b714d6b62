//! Lists all that was compiled and should have goals, but has none or only some.

use super::functions::Measured;
use super::{Collector, Sighted};
use crate::build::Unit;
use crate::build::weaving::Corrections;
use crate::run::Note;
use crate::source::{self, DeclarationId, Item, SourceId, Spot};
use camino::Utf8Path;
use ctxcov_protocol::manifest::{self, Record};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

impl<'a> Collector<'a> {
    pub(super) fn note(&mut self, spot: Spot, partly: bool, reason: String) {
        let file = &self.sources[spot.file];
        self.note_line(&file.path, file.tokens.text.line_of(spot.offset), file.package(), partly, reason);
    }

    fn note_line(&mut self, path: &Utf8Path, line: u32, package: &str, partly: bool, reason: String) {
        let file = self.workspace.relative(path).into_string();
        self.assembler.run.notes.push(Note { file, line, package: package.to_owned(), partly, reason });
    }

    pub(super) fn add_notes(&mut self, all: &[Sighted], measured: &[Measured], corrections: &Corrections) {
        for &Sighted { unit, record, is_product } in all {
            match record {
                Record::Note(manifest::Note { place, measured, reason }) if is_product => {
                    let Some(spot) = self.woven.spot(place).filter(|spot| self.has_goals(*spot, unit)) else {
                        continue;
                    };
                    let fallback = self
                        .declaration_at(spot)
                        .and_then(|id| corrections.fallback(self.sources, id))
                        .filter(|fallback| fallback.disabled.all);
                    self.note(
                        spot,
                        *measured == manifest::Measured::Partly,
                        fallback.map_or_else(|| reason.clone(), |fallback| format!("{reason} ({})", fallback.cause)),
                    );
                }
                Record::NotWoven(place) => {
                    self.accounted_for.extend(self.woven.spot(place).and_then(|spot| self.function_with_landmark(spot)))
                }
                _ => {}
            }
        }
        for Measured { record, declaration, .. } in measured {
            let Some(fallback) = corrections.fallback(self.sources, *declaration) else { continue };
            let has_contexts = record.provided_by.is_some() || record.has_receiver;
            let losses = [
                (fallback.disabled.dataflow, "its flows of closures and enum values"),
                (fallback.disabled.expressions, "its guards, conditions, `?` and macro arguments"),
                (fallback.disabled.contexts && has_contexts, "its contexts"),
                (fallback.disabled.state && !fallback.disabled.contexts, "its states"),
            ];
            let lost = losses.iter().filter(|(is_lost, _)| *is_lost).map(|(_, what)| what).join(", and ");
            let cause = if fallback.disabled.state {
                "the state function needs bounds that its impl lacks"
            } else {
                &fallback.cause
            };
            if !lost.is_empty() {
                self.note(
                    self.sources.keyword(*declaration),
                    true,
                    format!("`{}`: {lost} have no goals ({cause})", record.name),
                );
            }
        }
        for id in self.woven.plan.uncounted_assertions.iter() {
            let reason = "this test code can hold no probe, so its assertions are not counted";
            self.note(self.sources.keyword(*id), true, reason.to_owned());
        }
        let compiled = self.note_unread_files();
        self.note_unmarked(&compiled);
    }

    /// Also gives the product units that each known file is in.
    fn note_unread_files(&mut self) -> HashMap<SourceId, Vec<&'a Unit>> {
        let (sources, workspace) = (self.sources, self.workspace);
        let data = sources.files.iter().flat_map(|file| {
            file.outline
                .included_data
                .iter()
                .filter_map(|(_, path)| Some(crate::files::normalised(&file.path.parent()?.join(path))))
        });
        let data: HashSet<_> = data.collect();
        let mut compiled: HashMap<_, Vec<_>> = HashMap::new();
        for unit in self.woven.built.units.iter().filter(|unit| source::is_product(&unit.target)) {
            for path in &unit.report.inputs {
                let is_own_source = || {
                    path.extension() == Some("rs")
                        && path.starts_with(&workspace.root)
                        && !path.starts_with(&workspace.build_folder)
                        && !path.starts_with(&workspace.target_folder)
                };
                match sources.find(path) {
                    Some(file) => compiled.entry(file).or_default().push(unit),
                    None if is_own_source()
                        && !data.contains(path)
                        && std::fs::read_to_string(path).is_ok_and(|text| text.contains("fn ")) =>
                    {
                        let reason = "ctxcov cannot follow the path to this file, which a macro computes".to_owned();
                        self.note_line(path, 1, &unit.package, false, reason);
                    }
                    None => {}
                }
            }
        }
        for file in compiled.keys().map(|id| &sources[*id]).filter(|file| file.has_goals(0, None)) {
            if let Some(unreadable) = &file.unreadable {
                self.note_line(&file.path, unreadable.line, file.package(), false, unreadable.reason.clone());
            }
        }
        compiled
    }

    fn note_unmarked(&mut self, compiled: &HashMap<SourceId, Vec<&Unit>>) {
        let (sources, plan) = (self.sources, &self.woven.plan);
        let called: HashSet<_> =
            sources.files.iter().flat_map(|file| &file.outline.macro_calls).map(|call| call.name.as_str()).collect();
        for (&id, reason) in &plan.unmarked {
            let (file, declaration, keyword) = (&sources[id.file], &sources[id], sources.keyword(id));
            let is_in = |unit: &&Unit| {
                self.has_goals(keyword, unit) && file.may_be_compiled(keyword.offset, &unit.report.options)
            };
            let is_expanded = declaration
                .macro_definition
                .is_none_or(|index| called.contains(file.outline.macro_definitions[index].name.as_str()));
            if self.accounted_for.contains(&id)
                || !is_expanded
                || !compiled.get(&id.file).is_some_and(|units| units.iter().any(is_in))
            {
                continue;
            }
            let name = declaration
                .name
                .known()
                .map(|name| format!("`{name}`"))
                .unwrap_or_else(|| format!("this `{}`", file.tokens.at(declaration.keyword)));
            match &declaration.item {
                Item::Function(_) => self.note(keyword, false, format!("{name}: {reason}")),
                Item::Trait { may_provide: true } => {
                    self.note(keyword, true, format!("{name} has no implementor goals: {reason}"))
                }
                Item::Impl { .. } if self.may_be_a_context(id) => {
                    self.note(keyword, true, format!("this impl has no context goals: {reason}"))
                }
                _ => {}
            }
        }
    }

    /// Whether an impl without an attribute looks like an implementor or has a type with states, and its macro did not rewrite it as one that has.
    fn may_be_a_context(&self, id: DeclarationId) -> bool {
        let (guesses, declaration) = (&self.woven.plan.guesses, &self.sources[id]);
        let Item::Impl { implemented, .. } = &declaration.item else { return false };
        let is_implementor = implemented.as_ref().is_some_and(|name| !guesses.traits_named(name, id).is_empty());
        let has_states = !guesses.state_types_named(&declaration.name, id).is_empty();
        let lines = [declaration.bytes.start, declaration.bytes.end]
            .map(|offset| self.sources[id.file].tokens.text.line_of(offset));
        let is_here = |place: crate::run::Place| {
            Some(&place.file) == self.file_ids.get(&id.file) && (lines[0]..=lines[1]).contains(&place.line)
        };
        (is_implementor || has_states)
            && !self.implementors.values().any(|context| self.assembler.run[*context].place.is_some_and(is_here))
    }
}
