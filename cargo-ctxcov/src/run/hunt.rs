//! What a run of `hunt` adds to a saved run. These types are part of the saved format.

use super::ids::Place;
use super::mutation::Shard;
use serde::{Deserialize, Serialize};

/// An impl of a trait whose laws `hunt` checks. Every run of coverage lists these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StandardImpl {
    /// As they are written, such as `Borrow<str>` and `Name<'a>`.
    pub implemented: String,
    pub owner: String,
    /// The workspace's type whose laws it is part of: `Name` for `impl PartialEq<Name> for str`.
    pub subject: String,
    /// The whole impl, which may be in a macro's definition.
    pub place: Place,
    /// Where its type is named. For an impl that a macro writes, that may be in the macro's call.
    pub type_place: Place,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hunt {
    pub findings: Vec<Finding>,
    /// The likeliest to show a fault come first.
    pub observations: Vec<Observation>,
    /// Each impl and each gap that the run set out to try.
    pub targets: Vec<HuntTarget>,
    pub shard: Option<Shard>,
    /// Whether a diff or the time budget left some targets out.
    pub is_partial: bool,
    /// Whether the time budget did.
    pub ran_out_of_time: bool,
}

/// A fault that has happened twice, the second time without `fork`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub kind: FindingKind,
    /// The method that is at fault, or else its impl.
    pub place: Place,
    /// The other impls that take part and the type, or else the context. A diff that touches one has the finding too.
    pub other_places: Vec<Place>,
    /// The functions that make the iterator or stream. A diff that touches one has the finding too.
    pub origins: Vec<Place>,
    pub type_name: String,
    pub function: String,
    /// The state or implementor, for a finding of the kind `panic`.
    pub context: Option<String>,
    /// The test that built the object.
    pub test: String,
    /// What should hold, as a sentence.
    pub rule: String,
    /// What the calls start from, a phrase each.
    pub values: Vec<String>,
    pub calls: Vec<String>,
    pub expected: String,
    pub got: String,
    /// The other methods that seem to show the same fault.
    pub also_in: Vec<String>,
    /// Whether a comment in the source says that it is deliberate.
    pub is_accepted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// An impl breaks a law of its trait.
    Law,
    /// A method panics, crashes or runs away in a context that no test ran it in.
    Panic,
}

/// What a call that no test makes gave, for the user to judge.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observation {
    pub kind: ObservationKind,
    pub place: Place,
    pub context_place: Option<Place>,
    pub function: String,
    pub context: String,
    pub test: String,
    /// The object, by `Debug`.
    pub object: Option<String>,
    /// Such as `get(1)`.
    pub call: String,
    pub result: String,
    /// What the same call gave elsewhere, each with the name of that context or with "the provided body".
    pub elsewhere: Vec<(String, String)>,
}

/// Reports list observations in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ObservationKind {
    /// It did not return, and no context that tests ran could be tried for comparison.
    Failed,
    /// An override gave another result than the provided body.
    Differs,
    /// It gave what one other context gives, though not all contexts agree. It may have taken one for the other.
    LikeAnother,
    Returned,
    /// It gave what every other context gives.
    LikeAll,
    /// It panicked on purpose, or does so in the other contexts too.
    Refused,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HuntTarget {
    pub kind: HuntTargetKind,
    /// Such as `impl Hash for Name`, or "`Ring::pop` in state `Full`".
    pub name: String,
    pub places: Vec<Place>,
    /// The type's declaration, and the functions that make its objects. A diff that touches one has the target too.
    pub origins: Vec<Place>,
    /// `None` if it was tried.
    pub why_untried: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HuntTargetKind {
    Impl,
    Pairing,
}
