//! A fake coverage build. Each test supplies the macro's records and the runtime's hits by hand.

use crate::build::expansion::ExpandedCrate;
use crate::build::weaving::testing::plan_and_overlay;
use crate::build::weaving::{Corrections, Woven};
use crate::build::{Built, UnitReport, fixtures};
use crate::collect::Collector;
use crate::run::Run;
use crate::source::{self, DeclarationId, Sources, Text};
use crate::testing::fixtures::{passed_in, tests_in};
use crate::testing::{Hits, Row, TestResult};
use crate::workspace::{self, Workspace};
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::ids::{FunctionKey, ImplId, ItemId};
use ctxcov_protocol::manifest::{
    Enum, Function, Impl, Place, Record, Site, SiteKind, StateAnnotation, StateType, Trait, Variant,
};
use ctxcov_runtime::map::Contexts;
use itertools::Itertools;
use std::sync::Arc;

/// The library `subject`, in `/project`.
pub struct Project {
    pub workspace: Workspace,
    pub sources: &'static Sources,
    pub woven: Woven<'static>,
    pub corrections: Corrections,
    pub doctest_manifest: String,
}

impl Project {
    /// A library of one file, `lib.rs`.
    pub fn new(source: &str) -> Self {
        Self::of_files(&[("lib.rs", source)], Features::default())
    }

    /// Takes each file's path and text. The first is the library's root.
    pub fn of_files(files: &[(&str, &str)], features: Features) -> Self {
        // `Woven` borrows the sources. Leaking them lets `Project` hold both the sources and the `Woven`.
        let sources = Box::leak(Box::new(source::tests::sources(files)));
        let corrections = Corrections::default();
        let (plan, overlay) = plan_and_overlay(sources, &corrections, features);
        Self {
            workspace: workspace::tests::workspace("/project".into(), Vec::new()),
            sources,
            woven: Woven::new(plan, overlay, Built::default()).unwrap(),
            corrections,
            doctest_manifest: String::new(),
        }
    }

    /// The first place in the overlay where the user's code reads `pattern`. A `^` in the pattern marks the place,
    /// which is otherwise the pattern's start.
    pub fn place(&self, pattern: &str) -> Place {
        let overlay = &self.woven.overlay;
        let wanted = pattern.replace('^', "");
        for file in self.sources.ids() {
            let text = Text::new(overlay.text(file));
            for (start, _) in text.as_str().match_indices(&wanted) {
                let position = text.position(start + pattern.find('^').unwrap_or(0));
                if overlay.edit_at(file, position).is_none() {
                    let file = self.workspace.relative(&self.sources[file].path).into_string();
                    return Place { file, line: position.line, column: position.column };
                }
            }
        }
        panic!("the overlay has no `{wanted}`");
    }

    /// The innermost declaration around `pattern`.
    pub fn declaration(&self, pattern: &str) -> DeclarationId {
        let location = self.woven.location(&self.place(pattern)).unwrap();
        let index = self.sources[location.file].outline.declarations_at(location.offset).next().unwrap();
        DeclarationId { file: location.file, index }
    }

    fn item_id(&self, pattern: &str) -> ItemId {
        self.woven.plan.guesses.ids[&self.declaration(pattern)]
    }

    /// A free function. `pattern` finds its name, and each of `sites` has a pattern too. The function's own site has
    /// slot 0, and the others follow.
    pub fn function(&self, pattern: &str, sites: &[(SiteKind, &str)]) -> Function {
        let name_place = self.place(pattern);
        let own_site = (SiteKind::Function, pattern);
        let sites = (0..).zip([&own_site].into_iter().chain(sites)).map(|(slot, (kind, pattern))| {
            let Place { line, column, .. } = self.place(pattern);
            Site { kind: *kind, slot, file: 0, line, column, deferred: false, dominator: 0, repetition: 0 }
        });
        Function {
            key: FunctionKey::of(pattern),
            name: word_at(pattern),
            body_place: name_place.clone(),
            files: vec![name_place.file.clone()],
            name_place,
            owner: None,
            owner_place: None,
            implemented_trait: None,
            has_receiver: false,
            has_visibility: false,
            provided_by: None,
            records_implementor: false,
            state_type: None,
            records_state: false,
            records_private_state: false,
            hides_transitions: false,
            expanded_as: None,
            decisions: Vec::new(),
            roles: None,
            context: None,
            skipped_pairings: Vec::new(),
            closures_know_instance: true,
            flows: None,
            uncallable: None,
            sites: sites.collect(),
        }
    }

    pub fn method(&self, owner: &str, pattern: &str) -> Function {
        Function { owner: Some(owner.into()), has_receiver: true, ..self.function(pattern, &[]) }
    }

    pub fn provided_method(&self, owner: &Trait, pattern: &str) -> Function {
        Function { provided_by: Some(owner.id), records_implementor: true, ..self.method(&owner.name, pattern) }
    }

    /// A public method of a type that has states.
    pub fn method_with_states(&self, owner: &StateType, pattern: &str) -> Function {
        let method = self.method(&owner.name, pattern);
        Function { state_type: Some(owner.id), records_state: true, has_visibility: true, ..method }
    }

    /// `pattern` finds the trait's name.
    pub fn declared_trait(&self, pattern: &str) -> Trait {
        let id = self.item_id(pattern);
        Trait { id, name: word_at(pattern), place: self.place(pattern), bounded_methods: Vec::new() }
    }

    /// An impl that overrides nothing. `pattern` finds the name of its type.
    pub fn implementor(&self, implemented: &Trait, pattern: &str) -> Impl {
        Impl {
            id: ImplId::of(pattern),
            trait_id: implemented.id,
            implemented_trait: implemented.name.clone(),
            owner: word_at(pattern),
            owner_place: self.place(pattern),
            place: self.place(pattern),
            methods: Vec::new(),
            calls_macros: false,
            skipped: Vec::new(),
        }
    }

    /// An enum that is its own state. `pattern` finds its name.
    pub fn state_type(&self, pattern: &str) -> StateType {
        let id = self.item_id(pattern);
        let place = self.place(pattern);
        let annotations = vec![StateAnnotation { name: None, place: place.clone(), values: None }];
        StateType { id, name: word_at(pattern), place, annotations }
    }

    /// A type under `#[ctxcov::state(mode, values = [..])]`.
    pub fn state_type_with_values(&self, pattern: &str, values: &[&str]) -> StateType {
        let annotation = StateAnnotation {
            name: Some("mode".into()),
            place: self.place("state(^mode"),
            values: Some(strings(values)),
        };
        StateType { annotations: vec![annotation], ..self.state_type(pattern) }
    }

    pub fn state_enum(&self, pattern: &str, variants: &[&str]) -> Enum {
        let variants = variants.iter().map(|name| Variant { name: name.to_string(), place: self.place(name) });
        Enum { id: self.item_id(pattern), variants: variants.collect() }
    }

    /// Adds a build of the library without `cfg(test)`.
    pub fn compile(&mut self, records: impl IntoIterator<Item = Record>) -> &mut UnitReport {
        self.compile_with(&[], records)
    }

    /// Adds a build of the library with these `cfg` options, whose manifest holds `records`.
    pub fn compile_with(&mut self, options: &[&str], records: impl IntoIterator<Item = Record>) -> &mut UnitReport {
        let target = workspace::tests::target("subject", "lib", &self.sources.files[0].path);
        let mut unit = fixtures::unit(&target, options);
        unit.report.inputs = self.sources.files.iter().map(|file| file.path.clone()).collect();
        unit.report.expanded = Some(ExpandedCrate::default());
        self.woven.records.push(records.into_iter().collect());
        self.woven.built.units.push(unit);
        &mut self.woven.built.units.last_mut().unwrap().report
    }

    pub fn collector(&self) -> Collector {
        Collector::new(Run::default(), &self.workspace, &self.woven, &self.corrections, &self.doctest_manifest).unwrap()
    }

    /// The run, with no test.
    pub fn run(&self) -> Run {
        self.collector().finish(&[], &[]).0
    }

    /// The run, with one test, which is called `check`.
    pub fn run_with(&self, hits: Hits) -> Run {
        self.collector().finish(&tests_in("api", &["check"]), &[passed_with(hits)]).0
    }
}

/// The name at the place that a pattern marks.
fn word_at(pattern: &str) -> String {
    let from_mark = pattern.split_once('^').map_or(pattern, |(_, rest)| rest);
    from_mark.chars().take_while(|letter| letter.is_alphanumeric() || *letter == '_').collect()
}

pub fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

pub fn records<const COUNT: usize>(functions: [&Function; COUNT]) -> Vec<Record> {
    functions.into_iter().map(|function| Record::Function(Box::new(function.clone()))).collect_vec()
}

pub fn row(function: &Function, contexts: Contexts, slots: &[u32]) -> Row {
    Row { function: function.key.0, contexts, slots: slots.to_vec() }
}

/// Adds a text to a test's hits, and returns its id.
pub fn add_text(hits: &mut Hits, text: &str) -> u64 {
    add_text_after(hits, 0, text)
}

/// Adds a text that follows the text `previous` in a list, and returns its id.
pub fn add_text_after(hits: &mut Hits, previous: u64, text: &str) -> u64 {
    let id = hits.texts.len() as u64 + 1;
    hits.texts.insert(id, (previous, text.to_owned()));
    id
}

pub fn passed_with(hits: Hits) -> TestResult {
    TestResult { hits: Arc::new(hits), ..passed_in(0.0) }
}
