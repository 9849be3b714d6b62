//! Turns the macro's manifests and the tests' hit maps into a run.
//!
//! `compiled` is the input and `builder` the output. Between them, each part uses only those before it:
//!
//! 1. `functions` adds the functions and their sites, and maps the slots of each compiled copy to those sites.
//! 2. `contexts` adds the implementors and states, and pairs each function with the contexts that it must run in.
//! 3. `transitions` adds the declared changes of state, `decisions` those of MC/DC, and `flows` pairs the sites that
//!    make a value with the sites that use it.
//! 4. `notes` lists the code that should have goals and lacks them, and `inferable` the types that could have states.
//! 5. `hits` turns the rows that a test recorded into its hits. `impossible` checks that none was thought impossible.
//! 6. `hunt` adds the impls of standard traits, and lists what `hunt` could try in which test.
//!
//! Ids are given in the order in which things are added, so reordering these steps changes the saved run. Only this
//! file touches the file system.

mod builder;
mod compiled;
mod contexts;
mod decisions;
mod flows;
mod functions;
mod hits;
mod hunt;
mod impossible;
mod inferable;
mod names;
mod notes;
mod source_digest;
mod stored;
#[cfg(test)]
mod tests;
mod transitions;

use crate::build::weaving::{self, Corrections, Woven};
use crate::hunting::Catalog;
use crate::run::{self, Assembler, ContextId, Run};
use crate::testing::{Test, TestResult};
use crate::workspace::Workspace;
use anyhow::Result;
use builder::RunBuilder;
use compiled::Compiled;
use contexts::KnownContexts;
use ctxcov_protocol::manifest::Record;
use ctxcov_protocol::states::StateSource;
use ctxcov_runtime::map::ContextFilter;
use decisions::Decisions;
use flows::DataFlow;
use functions::{Copies, Functions};
use hits::{AssertionNumbers, RowReader};
use std::collections::HashMap;
use transitions::Transitions;

/// A run that has its goals, and waits for the results of its tests.
pub struct Collector {
    assembler: Assembler,
    copies: Copies,
    contexts: KnownContexts,
    transitions: Transitions,
    decisions: Decisions,
    data_flow: DataFlow,
    catalog: Catalog,
    counts_assertions: bool,
}

impl Collector {
    /// Adds to `empty_run` everything that needs no test result: the functions, sites, declared contexts and notes.
    pub fn new(
        empty_run: Run,
        workspace: &Workspace,
        woven: &Woven,
        corrections: &Corrections,
        doctest_manifest: &str,
    ) -> Result<Self> {
        let compiled = Compiled::new(woven);
        let doctest_records = weaving::read_manifest(doctest_manifest)?;
        let mut builder = RunBuilder::new(workspace, compiled.sources);
        builder.assembler.run = empty_run;
        let functions = Functions::add(&compiled, &mut builder);
        let contexts = KnownContexts::add(&compiled, &functions.measured, &mut builder);

        let transitions =
            Transitions::declare(&contexts.states, &functions.measured, &compiled, &workspace.root, &mut builder)?;

        let mut copies = Copies::default();
        let mut decisions = Decisions::default();
        let mut data_flow = DataFlow::new(&functions.measured);
        for record in woven.records.iter().flatten().chain(&doctest_records) {
            if let Record::Function(record) = record
                && let Some(copy) = copies.add(record, &compiled, &functions.sites, &builder.assembler.run)
            {
                data_flow.add_ends(&copy, compiled.sources);
                decisions.add(&copy, compiled.sources, &mut builder.assembler);
            }
        }

        notes::add(&compiled, corrections, &functions, &contexts.implementors, &mut builder);
        inferable::add(&compiled, corrections, &functions.measured, &mut builder);
        for file in notes::unknown_files(&compiled, workspace) {
            if let Ok(text) = std::fs::read_to_string(file.path) {
                file.note_if_it_has_functions(&text, &mut builder);
            }
        }
        let catalog = hunt::start_catalog(&compiled, &functions.measured, &mut builder);
        let counts_assertions = woven.plan.features.assertions;
        Ok(Self {
            assembler: builder.assembler,
            copies,
            contexts,
            transitions,
            decisions,
            data_flow,
            catalog,
            counts_assertions,
        })
    }

    /// A phrase for messages about each state or context function, by the id that the runtime reports.
    pub fn context_function_names(&self) -> HashMap<u64, String> {
        let mut names = HashMap::new();
        for function in self.copies.context_functions() {
            names.insert(function.id.0, format!("the context function `{}`", function.name));
        }
        for states in self.contexts.states.values() {
            for set in &states.sets {
                let name = match set.set.source {
                    StateSource::Fill => {
                        format!("`{}::is_empty` or `is_full`, which `--infer-states` calls,", states.type_name)
                    }
                    _ => format!("the state function `{}`", states.function_path(set)),
                };
                names.insert(set.set.id.0, name);
            }
        }
        names
    }

    /// How the runtime knows each implementor and each state.
    pub fn context_filters(&self) -> HashMap<ContextId, ContextFilter> {
        let of_states = self.contexts.states.values().flat_map(|states| states.filters());
        self.contexts.implementors.filters().chain(of_states).collect()
    }

    /// Adds what the tests ran. `results` has one entry for each of `tests`.
    pub fn finish(self, tests: &[Test], results: &[TestResult]) -> (Run, Catalog) {
        let Self {
            mut assembler,
            copies,
            contexts,
            transitions,
            decisions,
            mut data_flow,
            mut catalog,
            counts_assertions,
        } = self;
        let row_reader = RowReader { copies: &copies, contexts: &contexts };
        let mut assertion_numbers = AssertionNumbers::default();
        for (test, result) in tests.iter().zip(results) {
            let test_threads = hits::test_thread_names(test, result, tests);
            let mut test_hits = row_reader.hits(&result.hits, &test_threads, &mut assembler);
            test_hits.extend(data_flow.hits(&result.hits, &mut assembler));
            let mut saved = run::Test::of(test, result, test_hits);
            transitions.add_to_test(&mut saved, &result.hits, &copies, &contexts.states, &mut assembler);
            saved.evaluations = decisions.evaluations_in(&result.hits);
            let assertions = assertion_numbers.reached_in(&result.hits);
            // A doctest's assertions have no probes, because rustdoc compiles it from the user's own text.
            saved.assertions = (counts_assertions && !saved.is_doctest()).then_some(assertions);
            hunt::add_targets(&mut catalog, assembler.run.tests.len(), &result.hits, &copies, &contexts);
            assembler.run.tests.push(saved);
        }
        data_flow.add_possible_pairs(&mut assembler);
        hits::shorten_type_names(&mut assembler.run.contexts);
        let mut run = assembler.finish();
        impossible::restore_refuted(&mut run);
        (run, catalog)
    }
}
