//! Turns the macro's manifests and the tests' hits into a run.

mod callees;
mod contexts;
mod flows;
mod functions;
mod hits;
mod missed;
mod names;
mod naming;
mod notes;
mod stored;
#[cfg(test)]
mod tests;

use crate::build::weaving::{Corrections, Woven};
use crate::build::{Unit, weaving};
use crate::files;
use crate::run::Assembler;
use crate::run::{ContextId, File, FileId, FunctionId, Place, Run, SiteId};
use crate::source::{self, DeclarationId, Sources, Spot};
use crate::testing::{Test, TestResult};
use crate::workspace::Workspace;
use anyhow::Result;
use ctxcov_protocol::ids::{FunctionKey, ImplId, ItemId};
use ctxcov_protocol::manifest::Record;
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

pub struct Collector<'a> {
    workspace: &'a Workspace,
    woven: &'a Woven<'a>,
    sources: &'a Sources,
    assembler: Assembler,
    file_ids: HashMap<source::SourceId, FileId>,
    /// By the key that a function's probes name.
    copies: HashMap<FunctionKey, Expansion>,
    /// For each source file, the sites by offset, kind and repetition, for finding those of a copy that gave no goals itself.
    sites: Vec<HashMap<(usize, crate::run::SiteKind, u32), SiteId>>,
    /// The declarations that some copy measures or rightly leaves out.
    accounted_for: HashSet<DeclarationId>,
    /// By impl id.
    implementors: HashMap<ImplId, ContextId>,
    states: HashMap<ItemId, contexts::States>,
    declared_roles: HashSet<String>,
    ends: flows::Ends,
    /// Describes each state and context function, by the id that the runtime reports.
    pub reader_names: HashMap<u64, String>,
}

/// One expansion of a function.
struct Expansion {
    function: FunctionId,
    /// The sites that each slot stands for.
    slots: Vec<Vec<SiteId>>,
    state_type: Option<ItemId>,
    /// The context function's name, and its values if they are listed.
    user: Option<(String, Option<Vec<String>>)>,
}

/// A record, and the build that it is from.
#[derive(Clone, Copy)]
struct Sighted<'a> {
    unit: &'a Unit,
    record: &'a Record,
    /// Whether the unit compiles a library or binary and not only what `cfg(test)` adds to one.
    is_product: bool,
}

impl<'a> Collector<'a> {
    /// Reads what was compiled.
    pub fn new(
        workspace: &'a Workspace,
        woven: &'a Woven<'a>,
        corrections: &Corrections,
        doctest_manifest: &str,
    ) -> Result<Self> {
        let mut collector = Self {
            workspace,
            woven,
            sources: woven.overlay.sources,
            assembler: Assembler::default(),
            file_ids: HashMap::new(),
            copies: HashMap::new(),
            sites: vec![HashMap::new(); woven.overlay.sources.files.len()],
            accounted_for: HashSet::new(),
            implementors: HashMap::new(),
            states: HashMap::new(),
            declared_roles: HashSet::new(),
            ends: Default::default(),
            reader_names: HashMap::new(),
        };
        let units = &woven.built.units;
        let all = units.iter().zip(&woven.records).flat_map(|(unit, records)| {
            // Where the same crate was also compiled without `cfg(test)`, that build shows exactly what is product.
            let is_twin = |other: &Unit| {
                other.package == unit.package
                    && other.target == unit.target
                    && unit.report.options.symmetric_difference(&other.report.options).eq(["test"])
            };
            let is_product =
                source::is_product(&unit.target) && !(unit.report.is_for_tests() && units.iter().any(is_twin));
            records.iter().map(move |record| Sighted { unit, record, is_product })
        });
        let all = all.collect_vec();

        let measured = collector.add_functions(&all);
        let in_doctests = weaving::read_manifest(doctest_manifest)?;
        all.iter().map(|sighted| sighted.record).chain(&in_doctests).for_each(|record| collector.add_copy(record));
        collector.add_contexts(&all, &measured);
        collector.add_notes(&all, &measured, corrections);
        collector.note_missed();
        Ok(collector)
    }

    /// Adds what the tests ran.
    pub fn finish(mut self, tests: &[Test], results: Vec<TestResult>) -> Run {
        self.add_tests(tests, results);
        self.assembler.finish()
    }

    /// From a spot to the end of the token before `end`.
    fn place(&mut self, spot: Spot, end_offset: usize) -> Place {
        let source = &self.sources[spot.file];
        let file = *self.file_ids.entry(spot.file).or_insert_with(|| {
            let path = self.workspace.relative(&source.path).into_string();
            let text = with_plain_line_ends(source.tokens.text.as_str());
            self.assembler.file(&path.clone(), || File {
                path,
                package: source.package().to_owned(),
                text,
                has_byte_order_mark: false,
            })
        });
        let start = source.tokens.text.position(spot.offset);
        Place {
            file,
            line: start.line,
            column: start.column,
            end_line: source.tokens.text.last_line_of(&(spot.offset..end_offset)),
        }
    }

    fn has_goals(&self, spot: Spot, unit: &Unit) -> bool {
        self.sources[spot.file].has_goals(spot.offset, Some(&unit.report.options))
    }

    /// The innermost declaration around a spot.
    fn declaration_at(&self, spot: Spot) -> Option<DeclarationId> {
        self.sources[spot.file]
            .outline
            .declarations_at(spot.offset)
            .next()
            .map(|index| DeclarationId { file: spot.file, index })
    }

    fn module_at(&self, spot: Spot) -> Vec<String> {
        self.sources.module_at(spot).into_iter().map(str::to_owned).collect()
    }
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n")
}

impl Run {
    /// Notes the digests of every source file of the workspace, line ends aside.
    pub fn of_source(workspace: &Workspace, sources: &Sources) -> Self {
        let digests = sources
            .texts()
            .into_iter()
            .map(|(path, text)| (workspace.relative(path), files::digest(&with_plain_line_ends(text))));
        let digests = digests.sorted().collect_vec();
        let list = digests.iter().map(|(path, digest)| format!("{path} {digest}\n")).join("");
        Self {
            source_digest: format!("{:016x}", files::digest(&list)),
            file_digests: digests
                .into_iter()
                .map(|(path, digest)| (path.into_string(), format!("{digest:016x}")))
                .collect(),
            ..Self::default()
        }
    }
}
