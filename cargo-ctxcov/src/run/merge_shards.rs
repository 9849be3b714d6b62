//! Joins the shards of a mutation run.

use super::model::Run;
use super::mutation::Mutation;
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use std::collections::HashMap;

/// The runs are of the same source. Each comes with a name for messages.
pub fn merge(runs: Vec<(String, Run)>) -> Result<Run> {
    let mut shards = Vec::new();
    for (name, mut run) in runs {
        let mutation = run.mutation.take().with_context(|| {
            format!("{name} is a run of coverage, and the others are of mutation; merge each kind by itself")
        })?;
        let shard =
            mutation.shard.with_context(|| format!("{name} is no shard; only runs made with --shard K/N merge"))?;
        shards.push((shard, name, run, mutation));
    }
    shards.sort_by_key(|(shard, ..)| shard.index);
    let is_alike = |one: &Mutation, other: &Mutation| {
        one.mutants
            .iter()
            .map(|mutant| (&mutant.id, mutant.shard))
            .eq(other.mutants.iter().map(|mutant| (&mutant.id, mutant.shard)))
    };
    for ((one, one_name, one_run, ones), (other, other_name, other_run, others)) in shards.iter().tuple_windows() {
        ensure!(
            one.count == other.count,
            "{one_name} is one of {} shards, and {other_name} one of {}; give every job the same N",
            one.count,
            other.count
        );
        ensure!(
            one.index != other.index,
            "{one_name} and {other_name} are both shard {}/{}; give each shard once",
            one.index,
            one.count
        );
        ensure!(
            ones.analysis_seed.is_some() == others.analysis_seed.is_some(),
            "of {one_name} and {other_name}, only one is a run of `analyze`; give every shard the same command"
        );
        ensure!(
            ones.analysis_seed.is_none() || test_names(one_run) == test_names(other_run),
            "{one_name} and {other_name} ran different tests, so they make no matrix; give every shard the same flags"
        );
        ensure!(
            is_alike(ones, others),
            "{one_name} and {other_name} were made from different mutants; give every shard the same flags"
        );
    }
    let count = shards.first().map_or(0, |(shard, ..)| shard.count);
    let missing =
        (1..=count).filter(|index| !shards.iter().any(|(shard, ..)| shard.index == *index)).take(20).join(", ");
    if !missing.is_empty() {
        bail!("of {count} shards, these are missing: {missing}; a score without them would be wrong");
    }

    let mut shards = shards.into_iter();
    let (_, _, mut merged, mut whole) = shards.next().context("there is no run to merge")?;
    for (shard, _, run, mutation) in shards {
        let known: HashMap<_, _> =
            merged.tests.iter().map(|test| (test.suite.clone(), test.name.clone())).zip(0..).collect();
        let indices = run.tests.into_iter().map(|test| match known.get(&(test.suite.clone(), test.name.clone())) {
            Some(&index) => {
                if test.outcome.is_failure() {
                    let known = &mut merged.tests[index as usize];
                    (known.outcome, known.output) = (test.outcome, test.output);
                }
                index
            }
            None => {
                merged.tests.push(test);
                merged.tests.len() as u32 - 1
            }
        });
        let indices = indices.collect_vec();
        for (kept, mut mutant) in
            whole.mutants.iter_mut().zip(mutation.mutants).filter(|(_, mutant)| mutant.shard == Some(shard.index))
        {
            mutant.verdict.renumber(&indices);
            kept.verdict = mutant.verdict;
            kept.context_gaps = mutant.context_gaps;
            kept.verification = mutant.verification;
        }
        merged.interrupted |= run.interrupted;
        merged.warnings.extend(run.warnings);
        whole.is_sample |= mutation.is_sample;
        whole.reused += mutation.reused;
        whole.seconds.building += mutation.seconds.building;
        whole.seconds.weeding += mutation.seconds.weeding;
        whole.seconds.running += mutation.seconds.running;
    }
    Ok(Run { mutation: Some(Mutation { shard: None, ..whole }), ..merged })
}

fn test_names(run: &Run) -> Vec<(&String, &String)> {
    run.tests.iter().map(|test| (&test.suite, &test.name)).sorted().collect()
}
