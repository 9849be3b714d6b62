//! What a name may mean. Only the compiler can resolve one, so these are guesses from aliases and from nearness.

use super::sources::{DeclarationId, Sources};
use itertools::Itertools;
use std::collections::HashMap;

pub struct Names<'a> {
    sources: &'a Sources,
    /// For each name that `use .. as` or `type` introduces, the names that it may stand for.
    aliases: HashMap<&'a str, Vec<&'a str>>,
}

/// How far apart two declarations are. Nearer ones compare as less.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    crosses_crates: bool,
    /// The number of steps from one module to the other, in the tree of modules.
    steps: usize,
}

impl<'a> Names<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let aliases = sources.files.iter().flat_map(|file| &file.outline.aliases);
        let aliases = aliases.map(|(alias, name)| (alias.as_str(), name.as_str()));
        Self { sources, aliases: aliases.unique().into_group_map() }
    }

    pub fn aliases(&self) -> impl Iterator<Item = &'a str> {
        self.aliases.keys().copied()
    }

    /// `name`, and every name that it may stand for through a chain of aliases.
    pub fn with_alias_targets<'name>(&self, name: &'name str) -> Vec<&'name str>
    where
        'a: 'name,
    {
        let mut names = vec![name];
        let mut next = 0;
        while let Some(name) = names.get(next) {
            for target in self.aliases.get(name).into_iter().flatten() {
                if !names.contains(target) {
                    names.push(target);
                }
            }
            next += 1;
        }
        names
    }

    /// An item without a declaration is farthest from everything.
    pub fn distance(&self, one: Option<DeclarationId>, other: Option<DeclarationId>) -> Distance {
        let Some((one, other)) = one.zip(other) else { return Distance { crosses_crates: true, steps: usize::MAX } };
        let one_path = self.sources.module_at(self.sources.keyword(one));
        let other_path = self.sources.module_at(self.sources.keyword(other));
        let shared = one_path.iter().zip(&other_path).take_while(|(one, other)| one == other).count();
        Distance { crosses_crates: shared == 0, steps: one_path.len() + other_path.len() - 2 * shared }
    }
}
