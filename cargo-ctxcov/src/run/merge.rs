//! Merges runs of the same source that differ in features, platforms or tests.

use super::assemble::Assembler;
use super::decisions::{Decision, Evaluation};
use super::hunt::StandardImpl;
use super::ids::{ContextId, DecisionId, FileId, FunctionId, Place, SiteId};
use super::model::{Context, Function, Hits, Pairing, Run, Site, Test};
use super::states::Transition;
use super::test_list::TestKey;
use super::{merge_hunts, merge_shards};
use anyhow::{Result, bail};
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap};

/// Merges runs of coverage, or the shards of a run of mutation or of `hunt`. Each run comes with a name for messages.
pub fn merge(runs: Vec<(String, Run)>) -> Result<Run> {
    for ((one_name, one), (other_name, other)) in runs.iter().tuple_combinations() {
        if let Some(reason) = why_incompatible(one, other) {
            bail!("cannot merge {one_name} with {other_name}: {reason}");
        }
    }
    if runs.iter().any(|(_, run)| run.hunt.is_some()) {
        return merge_hunts::merge(runs);
    }
    if runs.iter().any(|(_, run)| run.mutation.is_some()) {
        return merge_shards::merge(runs);
    }
    let mut merger = Merger::default();
    let has_later_format = runs.iter().any(|(_, run)| run.has_format_5_goals);
    for (name, mut run) in runs {
        if has_later_format && !run.has_format_5_goals {
            run.warnings
                .insert(format!("an earlier release saved {name}, so its tests cover no expansion or transition"));
        }
        merger.add(run);
    }
    Ok(merger.assembler.finish())
}

fn why_incompatible(one: &Run, other: &Run) -> Option<String> {
    if let Some(difference) = one.source_difference(other) {
        return Some(format!("they are runs of different source ({difference}); measure one commit in both"));
    }
    // These flags must agree. Otherwise one run's tests would seem to miss goals that only the other run recorded.
    let flags = [
        ("--auto-states", one.auto_states != other.auto_states),
        ("--count-seen", one.count_seen != other.count_seen),
        ("--dataflow", one.dataflow != other.dataflow),
        ("--infer-states", one.infer_states != other.infer_states),
        ("--mcdc", one.mcdc != other.mcdc),
        ("--skip-failing", one.skip_failing != other.skip_failing),
    ];
    let (flag, _) = flags.into_iter().find(|(_, differs)| *differs)?;
    Some(format!("only one was made with {flag}; give it to both"))
}

#[derive(Default)]
struct Merger {
    assembler: Assembler,
    test_indices: HashMap<TestKey, usize>,
}

/// For each id of one run, the id of the same item in the merged run.
#[derive(Default)]
struct NewIds {
    files: Vec<FileId>,
    contexts: Vec<ContextId>,
    functions: Vec<FunctionId>,
    sites: Vec<SiteId>,
    decisions: Vec<DecisionId>,
}

impl NewIds {
    fn place(&self, place: Place) -> Place {
        Place { file: self.files[place.file.index()], ..place }
    }
}

impl Merger {
    fn add(&mut self, run: Run) {
        let mut ids = NewIds::default();
        for file in run.files {
            let path = file.path.clone();
            ids.files.push(self.assembler.file(&path, || file));
        }
        self.add_contexts(&run.contexts, &mut ids);
        self.add_functions(&run.functions, &mut ids);
        self.add_sites(&run.sites, &mut ids);
        self.add_pairings(&run.functions, &run.sites, &ids);
        self.add_decisions(run.decisions, &mut ids);
        for test in run.tests {
            self.add_test(test, &ids);
        }

        let merged = &mut self.assembler.run;
        for each in run.standard_impls {
            let each = StandardImpl { place: ids.place(each.place), type_place: ids.place(each.type_place), ..each };
            if !merged.standard_impls.contains(&each) {
                merged.standard_impls.push(each);
            }
        }
        merged.file_digests.extend(run.file_digests);
        merged.members.extend(run.members);
        merged.packages.extend(run.packages);
        merged.notes.extend(run.notes);
        merged.inferable_types = merged.inferable_types.drain(..).chain(run.inferable_types).sorted().dedup().collect();
        merged.noticed_by_hunt.extend(run.noticed_by_hunt);
        merged.has_format_5_goals |= run.has_format_5_goals;
        merged.warnings.extend(run.warnings);
        merged.interrupted |= run.interrupted;
        merged.runs_ignored |= run.runs_ignored;
        merged.build_flags = merged.build_flags.drain(..).chain(run.build_flags).unique().collect();
        // `why_incompatible` has checked that these are the same in every run.
        merged.source_digest = run.source_digest;
        merged.auto_states = run.auto_states;
        merged.count_seen = run.count_seen;
        merged.dataflow = run.dataflow;
        merged.infer_states = run.infer_states;
        merged.mcdc = run.mcdc;
        merged.skip_failing = run.skip_failing;
    }

    fn add_contexts(&mut self, contexts: &[Context], ids: &mut NewIds) {
        for context in contexts {
            let place = context.place.map(|place| ids.place(place));
            let id = self.assembler.context(Context { place, ..context.clone() });
            keep_longer_name(&mut self.assembler.run.contexts[id.index()].name, &context.name);
            ids.contexts.push(id);
        }
    }

    fn add_functions(&mut self, functions: &[Function], ids: &mut NewIds) {
        for function in functions {
            let place = ids.place(function.place);
            let id = self.assembler.function(place, || Function { place, pairings: Vec::new(), ..function.clone() });
            keep_longer_name(&mut self.assembler.run.functions[id.index()].name, &function.name);
            ids.functions.push(id);
        }
    }

    fn add_sites(&mut self, sites: &[Site], ids: &mut NewIds) {
        for site in sites {
            let id = self.assembler.site(Site {
                function: ids.functions[site.function.index()],
                place: ids.place(site.place),
                // A dominator comes before its site in the list, so it already has its new id.
                dominator: site.dominator.map(|dominator| ids.sites[dominator.index()]),
                ..site.clone()
            });
            ids.sites.push(id);
        }
    }

    /// A pairing without a list of sites applies to all the sites that its function has in this run. They are listed
    /// here, because another run may have compiled more sites to which the pairing does not apply.
    fn add_pairings(&mut self, functions: &[Function], sites: &[Site], ids: &NewIds) {
        let mut sites_by_function = vec![Vec::new(); functions.len()];
        for (site, id) in sites.iter().zip(&ids.sites) {
            sites_by_function[site.function.index()].push(*id);
        }
        for (index, function) in functions.iter().enumerate() {
            for pairing in &function.pairings {
                let sites = match &pairing.sites {
                    Some(listed) => listed.iter().map(|site| ids.sites[site.index()]).collect(),
                    None => sites_by_function[index].iter().copied().collect(),
                };
                let pairing = Pairing {
                    context: ids.contexts[pairing.context.index()],
                    sites: Some(sites),
                    impossible: pairing.impossible.iter().map(|site| ids.sites[site.index()]).collect(),
                    ..pairing.clone()
                };
                self.assembler.add_pairing(ids.functions[index], pairing);
            }
        }
    }

    fn add_decisions(&mut self, decisions: Vec<Decision>, ids: &mut NewIds) {
        for mut decision in decisions {
            for site in decision.operands.iter_mut().flat_map(|operand| operand.sites.iter_mut().flatten()) {
                *site = ids.sites[site.index()];
            }
            ids.decisions.push(self.assembler.decision(decision));
        }
    }

    fn add_test(&mut self, mut test: Test, ids: &NewIds) {
        for hits in &mut test.hits {
            for context in &mut hits.contexts {
                *context = ids.contexts[context.index()];
            }
            for site in &mut hits.sites {
                *site = ids.sites[site.index()];
            }
        }
        let renumbered = |each: &Transition| Transition {
            context: ids.contexts[each.context.index()],
            method: ids.functions[each.method.index()],
        };
        test.transitions = test.transitions.iter().map(renumbered).collect();
        let renumbered = |each: &Evaluation| Evaluation { decision: ids.decisions[each.decision.index()], ..*each };
        test.evaluations = test.evaluations.iter().map(renumbered).collect();

        let tests = &mut self.assembler.run.tests;
        let index = *self.test_indices.entry(TestKey::of(&test)).or_insert(tests.len());
        match tests.get_mut(index) {
            Some(known) => combine_tests(known, test),
            None => tests.push(test),
        }
    }
}

/// Keeps the longer name. Each name is only long enough to be unique in its own run, so the longer one is more likely
/// to be unique in the merged run.
fn keep_longer_name(known: &mut String, other: &str) {
    if other.len() > known.len() {
        other.clone_into(known);
    }
}

/// A test that is in several runs has all their hits, and fails if it fails in any.
fn combine_tests(known: &mut Test, mut other: Test) {
    let mut sites_by_contexts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for hits in known.hits.drain(..).chain(other.hits.drain(..)) {
        sites_by_contexts.entry(hits.contexts).or_default().extend(hits.sites);
    }
    let transitions = &known.transitions | &other.transitions;
    let evaluations = &known.evaluations | &other.evaluations;
    // A failure wins. Otherwise the order of `Outcome` decides, so a test that ran wins over one that was left out.
    let rank = |test: &Test| (!test.outcome.is_failure(), test.outcome);
    if rank(&other) < rank(known) {
        *known = other;
    }
    known.transitions = transitions;
    known.evaluations = evaluations;
    for (contexts, mut sites) in sites_by_contexts {
        sites.sort_unstable();
        sites.dedup();
        known.hits.push(Hits { contexts, sites });
    }
}
