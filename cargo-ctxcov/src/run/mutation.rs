//! What a run of `mutate` adds to a saved run. These types are part of the saved format.

use super::model::Place;
pub use crate::trials::{MutantStatus, MutantVerdict};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mutation {
    /// In the order of the source. Every shard lists them all.
    pub mutants: Vec<Mutant>,
    pub shard: Option<Shard>,
    /// Whether a sample or a time budget left some out at random.
    pub is_sample: bool,
    /// Whether only the mutants in a diff are listed.
    pub is_narrowed: bool,
    /// How many verdicts came from an earlier run.
    pub reused: usize,
    pub seconds: Seconds,
    /// Only a run of `analyze` has one. It also has coverage, and every killer of each mutant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub analysis_seed: Option<u64>,
}

/// Shard `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Seconds {
    pub building: f64,
    pub weeding: f64,
    pub running: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mutant {
    pub id: String,
    pub place: Place,
    /// The function or other item that it is in.
    pub function: String,
    pub operator: String,
    pub original: String,
    pub replacement: String,
    /// The shard that it belongs to, if there are shards.
    pub shard: Option<usize>,
    pub verdict: MutantVerdict,
    /// For one that is undetected, the contexts that its function never ran in.
    pub context_gaps: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
}

/// What came of holding a verdict against plain `cargo test` on the real patch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verification {
    pub result: VerificationResult,
    /// Why the two differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VerificationResult {
    Agrees,
    /// The two differ by a rule of the manual.
    Allowed,
    /// `cargo test` does not give the same each time.
    Inconclusive,
    /// The verdict was wrong, and is now that of `cargo test`.
    Corrected,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        numbers
            .filter(|(index, count)| (1..=*count).contains(index))
            .map(|(index, count)| Self { index, count })
            .ok_or("write K/N, with K from 1 to N, such as 1/4")
    }
}
