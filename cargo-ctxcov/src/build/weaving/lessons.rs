//! What earlier rounds of the build taught. It is kept, so that the next run compiles once.

use crate::files;
use crate::source::{DeclarationId, Sources};
use ctxcov_protocol::directive::{DisabledProbes, RejectedTrait};
use ctxcov_protocol::ids::{ClaimId, ItemId};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lessons {
    /// By a digest of the declaration's place and text.
    setbacks: BTreeMap<u64, Setback>,
    pub names: NameLessons,
}

/// How much of the weaving a declaration has lost.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Setback {
    /// A trait or impl is woven only after its other attribute macros have read it.
    pub woven_last: bool,
    /// rustc is not asked which of its pairings cannot occur.
    pub no_bounds: bool,
    pub disabled: DisabledProbes,
    /// It has no attribute at all.
    pub unmarked: bool,
    /// rustc's first complaint.
    pub cause: String,
}

/// What rustc said about guessed names.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NameLessons {
    /// An impl's file and index, and a trait that it is not of.
    pub wrong_traits: BTreeSet<(usize, usize, RejectedTrait)>,
    /// An impl's file and index, and a claim that failed.
    pub wrong_types: BTreeSet<(usize, usize, ClaimId)>,
    /// A type's id, and that of an enum which its state function does not return.
    pub wrong_enums: BTreeSet<(ItemId, ItemId)>,
    /// A type's id, and the name that rustc gave for what its state function returns.
    pub returned_names: BTreeSet<(ItemId, String)>,
    /// The traits and types that only the build showed, by id.
    pub traits: BTreeMap<ItemId, String>,
    pub types: BTreeMap<ItemId, LearntType>,
    /// The types that turned out to have no public method.
    pub private_types: BTreeSet<ItemId>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LearntType {
    pub name: String,
    pub method: Option<String>,
    pub has_values: bool,
}

impl Lessons {
    pub fn setback(&self, sources: &Sources, id: DeclarationId) -> Option<&Setback> {
        if self.setbacks.is_empty() { None } else { self.setbacks.get(&key(sources, id)) }
    }

    pub fn setback_mut(&mut self, sources: &Sources, id: DeclarationId, cause: &str) -> &mut Setback {
        self.setbacks
            .entry(key(sources, id))
            .or_insert_with(|| Setback { cause: cause.to_owned(), ..Setback::default() })
    }
}

fn key(sources: &Sources, id: DeclarationId) -> u64 {
    let (file, declaration) = (&sources[id.file], &sources[id]);
    let parent = declaration.parent.map(|index| file.outline.declarations[index].name.known());
    files::fingerprint((
        &file.path,
        sources.module_at(sources.keyword(id)),
        parent,
        &file.tokens.text.as_str()[declaration.bytes.clone()],
    ))
}
