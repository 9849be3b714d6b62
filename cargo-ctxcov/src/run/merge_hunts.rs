//! Merges the shards of a run of `hunt`. Each has the whole coverage, and its own share of the targets.

use super::hunt::Hunt;
use super::merge_shards;
use super::model::Run;
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

/// The runs must be of the same source. Each comes with a name for messages.
pub fn merge(runs: Vec<(String, Run)>) -> Result<Run> {
    let mut shards = Vec::new();
    for (name, mut run) in runs {
        let Some(hunt) = run.hunt.take() else {
            bail!("{name} is no run of `hunt`, and another is; merge each kind by itself")
        };
        let shard = hunt.shard.with_context(|| format!("{name} is no shard; only runs made with --shard K/N merge"))?;
        shards.push((name, shard, run, hunt));
    }
    shards.sort_by_key(|(_, shard, ..)| shard.index);
    for ((one_name, one_shard, one, _), (other_name, other_shard, other, _)) in shards.iter().tuple_windows() {
        merge_shards::check_are_two_of_one_whole((one_name, *one_shard), (other_name, *other_shard))?;
        // A finding's place names its file by its index.
        let has_same_files = one.files.iter().map(|file| &file.path).eq(other.files.iter().map(|file| &file.path));
        ensure!(
            has_same_files && one.standard_impls == other.standard_impls,
            "{one_name} and {other_name} were made from different builds; give every shard the same flags"
        );
    }
    merge_shards::check_none_missing(&shards.iter().map(|(_, shard, ..)| *shard).collect_vec())?;

    let mut shards = shards.into_iter();
    let (_, _, mut merged, mut whole) = shards.next().context("there is no run to merge")?;
    for (_, _, run, hunt) in shards {
        merged.interrupted |= run.interrupted;
        merged.warnings.extend(run.warnings);
        whole.findings.extend(hunt.findings);
        whole.observations.extend(hunt.observations);
        whole.targets.extend(hunt.targets);
        whole.is_partial |= hunt.is_partial;
        whole.ran_out_of_time |= hunt.ran_out_of_time;
    }
    whole.sort(&merged);
    Ok(Run { hunt: Some(Hunt { shard: None, ..whole }), ..merged })
}
