//! What a run of `mutate` adds to a saved run. These types are part of the saved format.

use super::ids::Place;
use super::model::ContextKind;
use super::why::{Equivalence, Explanation, Need, Why};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mutation {
    /// In the order of the source. Every shard lists them all.
    pub mutants: Vec<Mutant>,
    pub shard: Option<Shard>,
    /// Whether a sample or a time budget left some mutants out at random.
    pub is_sample: bool,
    /// Whether only the mutants in a diff are listed.
    pub is_narrowed: bool,
    /// How many verdicts came from an earlier run.
    pub reused: usize,
    pub seconds: Seconds,
    /// Set only in a run of `analyze`. Such a run also has coverage, and every killer of each mutant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub analysis_seed: Option<u64>,
    /// Whether the run was made with `--by-context`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_by_context: bool,
}

/// Shard number `index` out of `count`. The first shard is number 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

/// How long each phase took.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Seconds {
    pub building: f64,
    #[serde(rename = "weeding")]
    pub removing_unviable: f64,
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
    /// If the mutant is undetected, the contexts that its function never ran in.
    pub context_gaps: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
    /// Only a survivor whose value could be compared has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Box<Explanation>>,
    /// In a run of `analyze`, the reaching tests in which the mutant's value never differed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub never_differs_in: Vec<u32>,
    /// Under `--by-context`, a detected mutant's verdict in each context of its function.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_context: Vec<ContextVerdict>,
}

/// What came of a mutant that was on only in the calls in one context.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ContextVerdict {
    pub kind: ContextKind,
    /// The trait of an implementor, or the type of a state.
    pub owner: String,
    pub context: String,
    pub verdict: MutantVerdict,
}

/// Reports list mutants in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MutantStatus {
    Killed,
    Timeout,
    OutOfMemory,
    /// Tests reached the mutant, and all passed.
    Survived,
    /// No test reached the mutant.
    Uncovered,
    /// The mutant does not compile.
    Unviable,
    /// The build did not compile the code that the mutant is in.
    NotBuilt,
    /// The only tests that fail also fail without the mutant.
    Flaky,
    /// An attribute, a sample, a shard or the time budget left the mutant out.
    Skipped,
}

impl MutantStatus {
    pub fn is_detected(self) -> bool {
        matches!(self, Self::Killed | Self::Timeout | Self::OutOfMemory)
    }

    pub fn is_undetected(self) -> bool {
        matches!(self, Self::Survived | Self::Uncovered)
    }

    /// Whether the mutant counts in the mutation score.
    pub fn is_scored(self) -> bool {
        self.is_detected() || self.is_undetected()
    }
}

/// What came of one mutant. Each test is given by its index in `Run::tests`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MutantVerdict {
    pub status: MutantStatus,
    /// Why the mutant is left out of the score.
    pub reason: Option<String>,
    pub killed_by: Vec<u32>,
    pub reached_by: Vec<u32>,
}

impl MutantVerdict {
    pub fn untried(status: MutantStatus, reason: impl Into<String>) -> Self {
        Self { status, reason: Some(reason.into()), killed_by: Vec::new(), reached_by: Vec::new() }
    }
}

/// The result of `--verify`, which checks a verdict against plain `cargo test` on the real patch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verification {
    pub result: VerificationResult,
    /// Why the verdict and `cargo test` differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VerificationResult {
    Agrees,
    /// The verdict and `cargo test` differ in a way that the manual allows.
    Allowed,
    /// `cargo test` does not give the same result each time.
    Inconclusive,
    /// The verdict was wrong, and is now that of `cargo test`.
    Corrected,
}

impl Mutant {
    /// Each index of a test that the mutant holds.
    pub fn tests_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let verdicts = self.by_context.iter_mut().map(|each| &mut each.verdict).chain([&mut self.verdict]);
        let of_verdicts = verdicts.flat_map(|verdict| verdict.killed_by.iter_mut().chain(&mut verdict.reached_by));
        let difference = self.explanation.as_mut().and_then(|explanation| explanation.difference.as_mut());
        of_verdicts.chain(&mut self.never_differs_in).chain(difference.map(|difference| &mut difference.test))
    }

    /// Adapts the mutant to another run, in which test `i` has the index `new_indices[i]`.
    pub fn renumber_tests(&mut self, new_indices: &[u32]) {
        self.tests_mut().for_each(|test| *test = new_indices[*test as usize]);
    }

    pub fn why(&self) -> Option<Why> {
        self.explanation.as_ref()?.why
    }

    pub fn need(&self) -> Option<Need> {
        self.explanation.as_ref()?.need()
    }

    pub fn equivalence(&self) -> Option<Equivalence> {
        self.explanation.as_ref()?.equivalence
    }

    /// Whether the patch replaces a function's whole body.
    pub fn replaces_body(&self) -> bool {
        self.operator == "body"
    }

    /// Whether the patch undoes a hunk of a diff.
    pub fn is_revert(&self) -> bool {
        self.operator == "revert"
    }

    /// Such as "in `add`, `+` becomes `-`". Reports and baseline files both show it.
    pub fn describe(&self) -> String {
        format!("in `{}`, {}", self.function, self.change())
    }

    /// Such as "`+` becomes `-`".
    pub fn change(&self) -> String {
        let original =
            if self.replaces_body() { "the body".to_owned() } else { format!("`{}`", abbreviate(&self.original)) };
        match self.replacement.as_str() {
            _ if self.is_revert() => "the change is undone".to_owned(),
            "" => format!("{original} is deleted"),
            replacement => format!("{original} becomes `{}`", abbreviate(replacement)),
        }
    }
}

/// The start of `code`, on one line.
pub fn abbreviate(code: &str) -> String {
    const MAX_CHARS: usize = 40;
    let one_line = code.split_whitespace().join(" ");
    let ellipsis = one_line.chars().nth(MAX_CHARS).map(|_| '…');
    one_line.chars().take(MAX_CHARS).chain(ellipsis).collect()
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ADVICE: &str = "write K/N, with K from 1 to N, such as 1/4";
        let (index, count) = text.split_once('/').ok_or(ADVICE)?;
        let index = index.parse().map_err(|_| ADVICE)?;
        let count = count.parse().map_err(|_| ADVICE)?;
        if (1..=count).contains(&index) { Ok(Self { index, count }) } else { Err(ADVICE) }
    }
}
