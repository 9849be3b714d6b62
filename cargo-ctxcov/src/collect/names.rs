//! Names for functions, types and traits that are short, and still tell them apart.

use itertools::Itertools;
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

/// The parts from which an item's name is chosen.
pub struct Naming {
    /// Its crate, then its modules.
    pub module: Vec<String>,
    /// Such as `Door::fmt`.
    pub plain: String,
    /// Such as `<Door as Debug>::fmt`. It is used where two items of one module have the same plain name.
    pub qualified: String,
}

impl Naming {
    /// For an item whose name cannot be qualified by a trait.
    pub fn simple(module: Vec<String>, name: &str) -> Self {
        Self { module, plain: name.to_owned(), qualified: name.to_owned() }
    }

    pub fn of_function(module: Vec<String>, owner: Option<&str>, implemented: Option<&str>, name: &str) -> Self {
        match (owner, implemented) {
            (Some(owner), Some(implemented)) => Self {
                module,
                plain: format!("{owner}::{name}"),
                qualified: format!("<{owner} as {implemented}>::{name}"),
            },
            (Some(owner), None) => Self::simple(module, &format!("{owner}::{name}")),
            (None, _) => Self::simple(module, name),
        }
    }

    /// The full name. It does not depend on any other item, so ids can be made from it.
    pub fn path(&self) -> String {
        self.module.iter().chain([&self.qualified]).join("::")
    }
}

/// The shortest name for each of `namings` that no other has, such as `Tile`, `flat::Tile` or `<Door as Debug>::fmt`.
pub fn shortest(namings: &[Naming]) -> Vec<String> {
    let mut names = vec![String::new(); namings.len()];
    let by_plain_name = (0..namings.len()).into_group_map_by(|index| &namings[*index].plain);
    for namesakes in by_plain_name.into_values() {
        let distinct = namesakes.iter().map(|index| (&namings[*index].module, &namings[*index].qualified)).unique();
        let count_in_module = distinct.counts_by(|(module, _)| module.as_slice());
        let suffixes = unique_suffixes(&count_in_module.keys().copied().collect_vec());
        for index in namesakes {
            let Naming { module, plain, qualified } = &namings[index];
            let name = if count_in_module[module.as_slice()] > 1 { qualified } else { plain };
            names[index] = suffixes[module.as_slice()].iter().chain([name]).join("::");
        }
    }
    names
}

/// For each module, the shortest suffix of its path that tells it from the others. The modules must be distinct.
fn unique_suffixes<'a>(modules: &[&'a [String]]) -> HashMap<&'a [String], &'a [String]> {
    let longest = modules.iter().map(|module| module.len()).max().unwrap_or(0);
    let mut suffixes = HashMap::new();
    for length in 0..=longest {
        let suffix_of = |module: &'a [String]| &module[module.len().saturating_sub(length)..];
        let counts = modules.iter().counts_by(|module| suffix_of(module));
        for module in modules.iter().filter(|module| counts[suffix_of(module)] == 1) {
            suffixes.entry(*module).or_insert(suffix_of(module));
        }
    }
    suffixes
}

/// Joins the names that a macro's calls give one item: `A`, `{A, B}` or `{A, B, C, …}`.
pub fn combined<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    const MAX_SHOWN: usize = 3;
    let names = names.unique().collect_vec();
    let rest = if names.len() > MAX_SHOWN { ", …" } else { "" };
    match names.as_slice() {
        [] => None,
        [only] => Some((*only).to_owned()),
        _ => Some(format!("{{{}{rest}}}", names.iter().take(MAX_SHOWN).join(", "))),
    }
}

/// `Vec<String>` for `alloc::vec::Vec<alloc::string::String>`.
pub fn without_paths(type_name: &str) -> String {
    // A path segment need not be ASCII, so the pattern matches any characters but the punctuation of types.
    static PREFIX: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[^\x00-\x2f\x3a-\x40\[\]{}]+::").expect("the pattern is valid"));
    PREFIX.replace_all(type_name, "").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_only_as_much_path_as_makes_it_unique() {
        let naming = |module: &str, plain: &str, qualified: &str| Naming {
            module: module.split("::").map(str::to_owned).collect(),
            plain: plain.into(),
            qualified: qualified.into(),
        };
        let names = shortest(&[
            naming("app::a::flat", "Tile", "Tile"),
            naming("app::b::flat", "Tile", "Tile"),
            naming("app::solid", "Tile", "Tile"),
            naming("app", "Door::fmt", "<Door as Debug>::fmt"),
            naming("app", "Door::fmt", "<Door as Display>::fmt"),
            naming("app::deep", "Door::drop", "<Door as Drop>::drop"),
        ]);
        assert_eq!(
            names,
            [
                "a::flat::Tile",
                "b::flat::Tile",
                "solid::Tile",
                "<Door as Debug>::fmt",
                "<Door as Display>::fmt",
                "Door::drop"
            ]
        );
    }

    #[test]
    fn a_combined_name_shows_the_first_three() {
        let combine = |names: &str| combined(names.split_whitespace());
        assert_eq!(combine(""), None);
        assert_eq!(combine("A A").unwrap(), "A");
        assert_eq!(combine("A B C").unwrap(), "{A, B, C}");
        assert_eq!(combine("A B C D").unwrap(), "{A, B, C, …}");
    }

    #[test]
    fn paths_leave_every_part_of_a_type() {
        assert_eq!(without_paths("&[alloc::vec::Vec<größe::Maß_2>; 2]"), "&[Vec<Maß_2>; 2]");
    }
}
