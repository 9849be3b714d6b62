//! Merges the shards of a run of mutation.

use super::model::Run;
use super::mutation::{Mutation, Shard};
use super::test_list;
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

const MAX_MISSING_SHARDS_LISTED: usize = 20;

/// The run of one shard, with its `mutation` taken out.
struct ShardRun {
    /// For messages.
    name: String,
    shard: Shard,
    run: Run,
    mutation: Mutation,
}

/// Merges the runs of all shards, which must be of the same source. Each run comes with a name for messages.
pub fn merge(runs: Vec<(String, Run)>) -> Result<Run> {
    let mut shards: Vec<_> = runs.into_iter().map(|(name, run)| ShardRun::new(name, run)).try_collect()?;
    shards.sort_by_key(|each| each.shard.index);
    for (one, next) in shards.iter().tuple_windows() {
        check_compatible(one, next)?;
    }
    check_none_missing(&shards.iter().map(|each| each.shard).collect_vec())?;

    let mut shards = shards.into_iter();
    let mut merged = shards.next().context("there is no run to merge")?;
    for shard in shards {
        merged.add(shard);
    }
    Ok(Run { mutation: Some(Mutation { shard: None, ..merged.mutation }), ..merged.run })
}

impl ShardRun {
    fn new(name: String, mut run: Run) -> Result<Self> {
        let Some(mutation) = run.mutation.take() else {
            bail!("{name} is a run of coverage, and the others are of mutation; merge each kind by itself");
        };
        let Some(shard) = mutation.shard else {
            bail!("{name} is no shard; only runs made with --shard K/N merge");
        };
        Ok(Self { name, shard, run, mutation })
    }

    fn is_analysis(&self) -> bool {
        self.mutation.analysis_seed.is_some()
    }

    fn sorted_test_names(&self) -> Vec<(&String, &String)> {
        self.run.tests.iter().map(|test| (&test.suite, &test.name)).sorted().collect()
    }

    /// The id of each mutant, and the shard that it belongs to.
    fn mutant_assignments(&self) -> impl Iterator<Item = (&String, Option<usize>)> {
        self.mutation.mutants.iter().map(|mutant| (&mutant.id, mutant.shard))
    }

    /// Adds the verdicts of another shard. Every shard lists all mutants in the same order, but tries only its own.
    fn add(&mut self, other: Self) {
        let test_indices = test_list::extend(&mut self.run.tests, other.run.tests, |known, other| {
            if other.outcome.is_failure() {
                known.outcome = other.outcome;
                known.output = other.output;
            }
        });
        for (merged, mut mutant) in self.mutation.mutants.iter_mut().zip(other.mutation.mutants) {
            if mutant.shard == Some(other.shard.index) {
                mutant.renumber_tests(&test_indices);
                *merged = mutant;
            }
        }
        self.run.interrupted |= other.run.interrupted;
        self.run.warnings.extend(other.run.warnings);
        self.mutation.is_sample |= other.mutation.is_sample;
        self.mutation.reused += other.mutation.reused;
        self.mutation.seconds.building += other.mutation.seconds.building;
        self.mutation.seconds.removing_unviable += other.mutation.seconds.removing_unviable;
        self.mutation.seconds.running += other.mutation.seconds.running;
    }
}

/// Each shard comes with the name of its run.
pub fn check_are_two_of_one_whole((one_name, one): (&str, Shard), (other_name, other): (&str, Shard)) -> Result<()> {
    let Shard { index, count } = one;
    ensure!(
        count == other.count,
        "{one_name} is one of {count} shards, and {other_name} one of {}; give every job the same N",
        other.count
    );
    ensure!(index != other.index, "{one_name} and {other_name} are both shard {index}/{count}; give each shard once");
    Ok(())
}

fn check_compatible(one: &ShardRun, other: &ShardRun) -> Result<()> {
    check_are_two_of_one_whole((&one.name, one.shard), (&other.name, other.shard))?;
    let both = format!("{} and {}", one.name, other.name);
    ensure!(
        one.is_analysis() == other.is_analysis(),
        "of {both}, only one is a run of `analyze`; give every shard the same command"
    );
    ensure!(
        one.mutation.is_by_context == other.mutation.is_by_context,
        "of {both}, only one was made with --by-context; give every shard the same flags"
    );
    ensure!(
        !one.is_analysis() || one.sorted_test_names() == other.sorted_test_names(),
        "{both} ran different tests, so they make no matrix; give every shard the same flags"
    );
    ensure!(
        one.mutant_assignments().eq(other.mutant_assignments()),
        "{both} were made from different mutants; give every shard the same flags"
    );
    Ok(())
}

pub fn check_none_missing(shards: &[Shard]) -> Result<()> {
    let count = shards.first().map_or(0, |first| first.count);
    let is_missing = |index: &usize| !shards.iter().any(|each| each.index == *index);
    let missing = (1..=count).filter(is_missing).take(MAX_MISSING_SHARDS_LISTED).join(", ");
    ensure!(
        missing.is_empty(),
        "of {count} shards, these are missing: {missing}; a result without them would be wrong"
    );
    Ok(())
}
