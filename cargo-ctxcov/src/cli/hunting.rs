//! Flags about what `hunt` tries.

use crate::run::Shard;
use std::time::Duration;

#[derive(clap::Args, Default)]
pub struct HuntFlags {
    /// Have the finding with this id fail its test, with a backtrace
    #[arg(long, value_name = "ID", value_parser = finding_id, conflicts_with = "shard", help_heading = "Hunting")]
    pub repeat: Option<String>,
    /// Try only shard K of N, counting from 1; `merge` joins them
    #[arg(long, value_name = "K/N", help_heading = "Hunting")]
    pub shard: Option<Shard>,
    /// Stop looking for faults this long after the start
    #[arg(long, value_name = "SECONDS", value_parser = super::measuring::seconds, help_heading = "Hunting")]
    pub time_budget: Option<Duration>,
}

fn finding_id(text: &str) -> Result<String, &'static str> {
    let is_id = crate::gates::baseline::is_id(text);
    is_id.then(|| text.to_owned()).ok_or("write the 16 hex digits that `hunt` prints with a finding")
}
