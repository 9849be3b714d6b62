//! What earlier rounds of the build found out. It is cached, so that the next run needs only one round.

use crate::files;
use crate::source::{DeclarationId, Sources};
use ctxcov_protocol::directive::{DisabledProbes, RejectedTrait, WithoutHunt};
use ctxcov_protocol::ids::{ClaimId, ItemId};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Corrections {
    /// By [`declaration_key`].
    fallbacks: BTreeMap<u64, Fallback>,
    pub rejected: RejectedGuesses,
    pub discovered: Discovered,
}

/// How a declaration is woven, after it failed to compile when woven in full.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fallback {
    /// Whether a trait or impl is woven only after its other attribute macros have read it.
    pub is_woven_last: bool,
    /// Whether to omit the checks that make rustc report which of the declaration's pairings cannot occur.
    pub skips_bound_checks: bool,
    pub disabled: DisabledProbes,
    pub without_hunt: WithoutHunt,
    /// Whether the declaration gets no attribute at all.
    pub is_unmarked: bool,
    /// The first error that the declaration was blamed for.
    pub cause: String,
}

/// The guesses at names that rustc rejected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RejectedGuesses {
    /// Pairs of an impl and a trait that it turned out not to implement.
    pub traits: BTreeSet<(ImplKey, RejectedTrait)>,
    /// Pairs of an impl and a rejected claim that the impl is for some annotated type.
    pub claims: BTreeSet<(ImplKey, ClaimId)>,
    pub enums: BTreeSet<RejectedEnum>,
    /// The types whose inferred states cannot be read, each with rustc's error.
    pub inferences: BTreeMap<ItemId, String>,
}

/// A [`DeclarationId`] that can be cached. The cache is dropped when any source changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ImplKey {
    file: usize,
    index: usize,
}

/// A state, or one component of it, is not of the enum `guessed`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RejectedEnum {
    pub component: ItemId,
    pub guessed: ItemId,
    /// The name of the type that it does have, without its path or an `Option` around it.
    pub returned_name: String,
}

/// Facts that only a build reveals, such as the name of a trait that takes its name from a macro's argument.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Discovered {
    pub trait_names: BTreeMap<ItemId, String>,
    pub state_types: BTreeMap<ItemId, AnnotatedType>,
    /// The annotated types whose public methods were all left out of the build.
    pub without_public_methods: BTreeSet<ItemId>,
    /// The sets of states for which no method was compiled. A macro's method of that name is for other types.
    pub sets_without_method: BTreeSet<ItemId>,
}

/// A type with what its `state` attributes say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnnotatedType {
    pub name: String,
    pub sets: Vec<AnnotatedSet>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnnotatedSet {
    /// The name of the method or field. An enum that is its own state has none.
    pub name: Option<String>,
    /// Whether the attribute lists `values`.
    pub has_values: bool,
}

impl Corrections {
    /// Has every declaration woven in full again.
    pub fn forget_fallbacks(&mut self) {
        self.fallbacks.clear();
    }

    pub fn fallback(&self, sources: &Sources, id: DeclarationId) -> Option<&Fallback> {
        // A shortcut: most builds have no fallback, and computing a key hashes the declaration's whole text.
        if self.fallbacks.is_empty() {
            return None;
        }
        self.fallbacks.get(&declaration_key(sources, id))
    }

    /// The declaration's fallback. If it has none, this adds one that changes nothing yet.
    pub fn fallback_mut(&mut self, sources: &Sources, id: DeclarationId, cause: &str) -> &mut Fallback {
        let unchanged = || Fallback { cause: cause.to_owned(), ..Fallback::default() };
        self.fallbacks.entry(declaration_key(sources, id)).or_insert_with(unchanged)
    }
}

impl From<DeclarationId> for ImplKey {
    fn from(id: DeclarationId) -> Self {
        Self { file: id.file.0, index: id.index }
    }
}

/// A hash of the declaration's file, module, parent and text.
fn declaration_key(sources: &Sources, id: DeclarationId) -> u64 {
    let file = &sources[id.file];
    let declaration = &sources[id];
    let module = sources.module_at(sources.keyword(id));
    let parent = declaration.parent.map(|index| file.outline.declarations[index].name.known());
    let text = &file.tokens.text.as_str()[declaration.bytes.clone()];
    files::fingerprint((&file.path, module, parent, text))
}
