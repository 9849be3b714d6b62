//! Guesses, by name, which traits and types the workspace declares itself. `hunt` treats those differently.

use crate::source::{DeclarationId, Item, Name, Sources};
use ctxcov_protocol::standard_traits::StandardTrait;
use std::collections::HashSet;

pub struct OwnNames<'a> {
    sources: &'a Sources,
    /// Only those that a standard trait has too.
    traits: HashSet<&'a str>,
    /// Each with its package.
    types: HashSet<(&'a str, &'a str)>,
}

impl<'a> OwnNames<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let mut names = Self { sources, traits: HashSet::new(), types: HashSet::new() };
        for file in &sources.files {
            for declaration in &file.outline.declarations {
                match (&declaration.item, declaration.name.known()) {
                    (Item::Trait { .. }, Some(name)) if StandardTrait::from_name(name).is_some() => {
                        names.traits.insert(name)
                    }
                    (Item::Type { .. }, Some(name)) => names.types.insert((file.package(), name)),
                    _ => continue,
                };
            }
        }
        names
    }

    pub fn is_namesake_of_standard_trait(&self, name: &str) -> bool {
        self.traits.contains(name)
    }

    /// Whether an impl is for a type that its own package declares.
    pub fn is_type_of_own_package(&self, id: DeclarationId) -> bool {
        self.sources[id].name.known().is_some_and(|name| self.types.contains(&(self.sources[id.file].package(), name)))
    }
}

/// Whether a function is a method of an impl of a trait whose laws `hunt` checks.
pub fn is_in_standard_impl(sources: &Sources, function: DeclarationId) -> bool {
    let parent = sources[function].parent.map(|index| &sources[DeclarationId { index, ..function }].item);
    let Some(Item::Impl { implemented: Some(Name::Known(name)), .. }) = parent else { return false };
    StandardTrait::from_name(name).is_some()
}
