//! Joins runs of the same source: other features, other platforms, other tests.

use super::assemble::Assembler;
use super::model::*;
use anyhow::{Result, bail};
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap};

/// Each run comes with a name for messages.
pub fn merge(runs: Vec<(String, Run)>) -> Result<Run> {
    for ((one_name, one), (other_name, other)) in runs.iter().tuple_combinations() {
        if let Some(difference) = difference(one, other) {
            bail!("cannot merge {one_name} with {other_name}: {difference}");
        }
    }
    if runs.iter().any(|(_, run)| run.mutation.is_some()) {
        return super::merge_shards::merge(runs);
    }
    let (mut assembler, mut tests) = (Assembler::default(), HashMap::new());
    for (_, run) in runs {
        add(&mut assembler, &mut tests, run);
    }
    Ok(assembler.finish())
}

fn difference(one: &Run, other: &Run) -> Option<String> {
    if let Some(difference) = one.source_difference(other) {
        return Some(format!("they are runs of different source ({difference}); measure one commit in both"));
    }
    // One run's tests would seem to miss the contexts that only the other recorded.
    let options = [
        ("--auto-states", one.auto_states, other.auto_states),
        ("--count-seen", one.count_seen, other.count_seen),
        ("--dataflow", one.dataflow, other.dataflow),
        ("--skip-failing", one.skip_failing, other.skip_failing),
    ];
    options
        .iter()
        .find(|(_, one, other)| one != other)
        .map(|(flag, ..)| format!("only one was made with {flag}; give it to both"))
}

fn add(assembler: &mut Assembler, tests: &mut HashMap<(String, String), usize>, run: Run) {
    let files = run.files.into_iter().map(|file| assembler.file(&file.path.clone(), || file)).collect_vec();
    let moved = |place: Place| Place { file: files[place.file.index()], ..place };
    let contexts = run.contexts.into_iter().map(|context| {
        let id = assembler.context(Context { place: context.place.map(moved), ..context.clone() });
        keep_longer(&mut assembler.run.contexts[id.index()].name, &context.name);
        id
    });
    let contexts = contexts.collect_vec();
    let functions = run.functions.iter().map(|function| {
        let place = moved(function.place);
        let id = assembler.function(place, || Function { place, pairings: Vec::new(), ..function.clone() });
        keep_longer(&mut assembler.run.functions[id.index()].name, &function.name);
        id
    });
    let functions = functions.collect_vec();
    let (mut sites, mut sites_of) = (Vec::<SiteId>::new(), vec![Vec::new(); functions.len()]);
    for site in &run.sites {
        let dominator = site.dominator.map(|before| sites[before.index()]);
        sites.push(assembler.site(Site {
            function: functions[site.function.index()],
            place: moved(site.place),
            dominator,
            ..site.clone()
        }));
        sites_of[site.function.index()].extend(sites.last());
    }
    for ((function, id), own_sites) in run.functions.iter().zip(&functions).zip(&sites_of) {
        for pairing in &function.pairings {
            let listed =
                pairing.sites.as_ref().map(|listed| listed.iter().map(|site| sites[site.index()]).collect_vec());
            assembler.pair(
                *id,
                contexts[pairing.context.index()],
                pairing.status,
                listed.unwrap_or_else(|| own_sites.clone()),
            );
        }
    }

    let merged = &mut assembler.run;
    for mut test in run.tests {
        for hits in &mut test.hits {
            hits.contexts.iter_mut().for_each(|context| *context = contexts[context.index()]);
            hits.sites.iter_mut().for_each(|site| *site = sites[site.index()]);
        }
        let index = *tests.entry((test.suite.clone(), test.name.clone())).or_insert(merged.tests.len());
        match merged.tests.get_mut(index) {
            Some(known) => join(known, test),
            None => merged.tests.push(test),
        }
    }
    merged.source_digest = run.source_digest;
    merged.file_digests.extend(run.file_digests);
    merged.members.extend(run.members);
    merged.packages.extend(run.packages);
    merged.notes.extend(run.notes);
    merged.warnings.extend(run.warnings);
    merged.interrupted |= run.interrupted;
    merged.runs_ignored |= run.runs_ignored;
    merged.build_flags = merged.build_flags.drain(..).chain(run.build_flags).unique().collect();
    merged.dataflow = run.dataflow;
    (merged.auto_states, merged.count_seen, merged.skip_failing) = (run.auto_states, run.count_seen, run.skip_failing);
}

/// The run that knew more namesakes gave the longer name.
fn keep_longer(known: &mut String, other: &str) {
    if other.len() > known.len() {
        other.clone_into(known);
    }
}

/// A test that is in several runs has all their hits, and fails if it fails in any.
fn join(known: &mut Test, mut other: Test) {
    let mut by_contexts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for hits in known.hits.drain(..).chain(other.hits.drain(..)) {
        by_contexts.entry(hits.contexts).or_default().extend(hits.sites);
    }
    if (!other.outcome.is_failure(), other.outcome) < (!known.outcome.is_failure(), known.outcome) {
        *known = other;
    }
    known.hits = by_contexts
        .into_iter()
        .map(|(contexts, sites)| Hits { contexts, sites: sites.into_iter().sorted_unstable().dedup().collect() })
        .collect();
}
