//! The coverage build: marks declarations for the macro, and builds in rounds until rustc agrees.

mod assertions;
mod blame;
mod error_messages;
mod guesses;
mod lessons;
mod plan;
#[cfg(test)]
mod tests;

pub use ctxcov_protocol::environment::Features as Options;
pub use lessons::Lessons;
pub use plan::Plan;

use super::memory::Memory;
use super::{Builder, Built, Overlay, Project, Purpose, Recipe, Rejected, diagnostics};
use crate::console;
use crate::source::{Position, Sources, Spot};
use anyhow::{Context, Result, anyhow, bail};
use blame::Judge;
use ctxcov_protocol::manifest::{self, Place, Record};
use error_messages::WeavingError;
use itertools::Itertools;
use lessons::LearntType;

pub struct Weaver<'a> {
    pub builder: Builder<'a>,
    sources: &'a Sources,
    options: Options,
    pub lessons: Lessons,
    memory: Memory,
    original_compiles: bool,
}

/// A build that succeeded, with all that it takes to read its manifests.
pub struct Woven<'a> {
    pub plan: Plan<'a>,
    pub overlay: Overlay<'a>,
    pub built: Built,
    /// For each unit.
    pub records: Vec<Vec<Record>>,
}

impl<'a> Weaver<'a> {
    /// With `fresh`, what was rolled back in earlier runs is tried again.
    pub fn new(project: &'a Project, sources: &'a Sources, options: Options, fresh: bool) -> Result<Self> {
        let words = [
            ("auto-states", options.auto_states),
            ("instances", options.instances),
            ("assertions", options.assertions),
            ("dataflow", options.dataflow),
        ];
        let recipe = Recipe {
            purpose: Purpose::Coverage,
            macro_options: words.iter().filter(|(_, is_on)| *is_on).map(|(word, _)| *word).collect(),
            stand_in_root: None,
            stops_endless_constants: false,
        };
        let builder = Builder::new(project, recipe)?;
        let mut memory = Memory::new(builder.folder.join("lessons.json"), (sources.texts(), &project.flags));
        let lessons = if fresh { None } else { memory.recall() };
        Ok(Self { builder, sources, options, lessons: lessons.unwrap_or_default(), memory, original_compiles: false })
    }

    pub fn build(&mut self) -> Result<Woven<'a>> {
        let workspace = &self.builder.project.workspace;
        loop {
            let plan = Plan::new(self.sources, &self.lessons, self.options);
            let overlay = Overlay::new(self.sources, &workspace.root, |file| plan.edits(file));
            overlay.write(&self.builder.settings.overlay_root, workspace)?;
            let attempt = self.builder.attempt()?;
            if self.memory.is_refuted_by(attempt.as_ref().ok()) && self.lessons != Lessons::default() {
                self.lessons = Lessons::default();
                continue;
            }
            match attempt {
                Err(rejected) => self.mend(&Judge { plan: &plan, overlay: &overlay, rejected: &rejected })?,
                Ok(built) => {
                    let records =
                        built.units.iter().map(|unit| read_manifest(&unit.report.manifest)).collect::<Result<_>>()?;
                    let woven = Woven { plan, overlay, built, records };
                    if !self.learn_names(&woven) {
                        self.refuse(woven.missing_state_functions())?;
                        return Ok(woven);
                    }
                }
            }
        }
    }

    pub fn keep_lessons(&self, built: &Built) -> Result<()> {
        self.memory.keep(&self.lessons, built)
    }

    /// Takes the attributes out of exported macros, whose expansion in a doctest cannot be rolled back. Tells whether there were any.
    pub fn unmark_exported_macros(&mut self, plan: &Plan) -> bool {
        let exported = plan.directives.keys().filter(|id| self.sources.is_in_exported_macro(**id)).collect_vec();
        for id in &exported {
            self.lessons.setback_mut(self.sources, **id, "a doctest that calls the macro failed").unmarked = true;
        }
        !exported.is_empty()
    }

    /// Changes the lessons so that the next round differs, or fails.
    fn mend(&mut self, judge: &Judge) -> Result<()> {
        let before = self.lessons.clone();
        judge.correct_guesses(&mut self.lessons);
        if self.lessons != before {
            return Ok(());
        }
        let Rejected { errors, complaint } = judge.rejected;
        for (_, error) in errors {
            if let Some(WeavingError::CannotWrite { reason }) = WeavingError::parse(&error.message) {
                bail!("the macro cannot write down what it compiled: {reason}");
            }
        }
        // With no error from rustc, cargo refused a flag or a build script failed.
        if errors.is_empty() {
            bail!("{}", complaint.trim().trim_start_matches("error: "));
        }
        if !std::mem::replace(&mut self.original_compiles, true) {
            self.builder.check_original()?;
        }
        self.refuse(judge.misuses())?;
        judge.roll_back(&mut self.lessons);
        // Without a place, an error is about linking or the disk, and no probe is to blame.
        if self.lessons == before && errors.iter().any(|(_, error)| !error.spans.is_empty()) {
            judge.retreat(&mut self.lessons);
        }
        if self.lessons == before {
            let rendered = judge.rejected.rendered();
            bail!(
                "the source compiles as it is, but not with `--cfg ctxcov` and ctxcov's runtime:\n{rendered}{complaint}"
            );
        }
        console::status("Retrying", "without the probes that did not compile");
        Ok(())
    }

    fn refuse(&self, misuses: Vec<(Spot, String)>) -> Result<()> {
        let root = &self.builder.project.workspace.root;
        let mut rendered =
            misuses.iter().map(|(spot, message)| diagnostics::render(self.sources, root, *spot, message));
        if misuses.is_empty() { Ok(()) } else { Err(anyhow!("{}", rendered.join("\n\nerror: "))) }
    }

    /// Notes the traits and types that macros declared, and tells whether another round is needed for them.
    fn learn_names(&mut self, woven: &Woven) -> bool {
        let guesses = &woven.plan.guesses;
        let before = self.lessons.clone();
        let product =
            woven.built.units.iter().zip(&woven.records).filter(|(unit, _)| crate::source::is_product(&unit.target));
        let records = product.flat_map(|(_, records)| records).collect_vec();
        let with_public_methods: std::collections::HashSet<_> = records
            .iter()
            .filter_map(|record| match record {
                Record::Function(function) if function.has_visibility => function.state_type,
                _ => None,
            })
            .collect();
        for record in records {
            match record {
                Record::Trait(declared) if !guesses.traits.iter().any(|known| known.id == declared.id) => {
                    self.lessons.names.traits.insert(declared.id, declared.name.clone());
                }
                Record::StateType(declared) => {
                    match guesses.types.iter().find(|known| known.candidate.id == declared.id) {
                        None => {
                            let learnt = LearntType {
                                name: declared.name.clone(),
                                method: declared.method.clone(),
                                has_values: declared.values.is_some(),
                            };
                            self.lessons.names.types.insert(declared.id, learnt);
                        }
                        Some(known) if !known.counts_private_methods && !with_public_methods.contains(&declared.id) => {
                            self.lessons.names.private_types.insert(declared.id);
                        }
                        Some(_) => {}
                    }
                }
                _ => {}
            }
        }
        self.lessons != before
    }
}

impl Woven<'_> {
    fn missing_state_functions(&self) -> Vec<(Spot, String)> {
        let product =
            self.built.units.iter().zip(&self.records).filter(|(unit, _)| crate::source::is_product(&unit.target));
        let missing = product.flat_map(|(_, records)| {
            records.iter().filter_map(move |record| {
                let Record::StateType(declared) = record else { return None };
                let (method, spot) = (declared.method.as_ref()?, self.spot(declared.method_place.as_ref()?)?);
                let is_read = records
                    .iter()
                    .any(|other| matches!(other, Record::StateFunction(type_id) if *type_id == declared.id));
                let advice = "write the state function out in one of its impls, with no `cfg` but `cfg(ctxcov)`";
                (!is_read).then(|| {
                    (spot, format!("no method named `{method}` was compiled for `{}`; {advice}", declared.name))
                })
            })
        });
        missing.unique().collect()
    }

    /// Nothing for a place outside the workspace's source.
    pub fn spot(&self, Place { file, line, column }: &Place) -> Option<Spot> {
        Some(self.overlay.spot(self.overlay.file(file)?, Position { line: *line, column: *column }))
    }
}

pub fn read_manifest(text: &str) -> Result<Vec<Record>> {
    manifest::decode(text).context("cannot read what the macro wrote; run `cargo ctxcov clean`")
}

/// The functions that the annotations seem to name as state and context functions.
pub fn reader_functions(sources: &Sources) -> std::collections::BTreeSet<crate::source::DeclarationId> {
    if !sources.files.iter().any(|file| file.outline.declares_contexts) {
        return Default::default();
    }
    let types = Plan::new(sources, &Lessons::default(), Options::default()).guesses.types;
    types.into_iter().flat_map(|state_type| state_type.functions).chain(plan::context_functions(sources)).collect()
}
