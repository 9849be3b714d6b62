//! Gives each thing the shortest name that no other has.

use itertools::Itertools;
use regex::Regex;
use std::sync::LazyLock;

/// The names that a thing can go by.
pub struct Naming {
    /// Its crate, then its modules.
    pub module: Vec<String>,
    /// Such as `Door::fmt`.
    pub plain: String,
    /// Such as `<Door as Debug>::fmt`, for namesakes in one module.
    pub qualified: String,
}

impl Naming {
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

    pub fn path(&self) -> String {
        self.module.iter().chain([&self.qualified]).join("::")
    }
}

pub fn shortest(namings: &[Naming]) -> Vec<String> {
    let mut names = vec![String::new(); namings.len()];
    for namesakes in (0..namings.len()).into_group_map_by(|index| &namings[*index].plain).into_values() {
        let in_module = namesakes
            .iter()
            .map(|index| (&namings[*index].module, &namings[*index].qualified))
            .unique()
            .counts_by(|(module, _)| module);
        let deepest = in_module.keys().map(|module| module.len()).max().unwrap_or(0);
        let tail = |module: &[String], length: usize| module[module.len().saturating_sub(length)..].to_vec();
        let tails = (0..=deepest).map(|length| in_module.keys().counts_by(|module| tail(module, length))).collect_vec();
        for index in namesakes {
            let Naming { module, plain, qualified } = &namings[index];
            let unique_tail = (0..=deepest)
                .map(|length| (length, tail(module, length)))
                .find(|(length, tail)| tails[*length][tail] == 1);
            let own = if in_module[module] > 1 { qualified } else { plain };
            names[index] = unique_tail.map_or(module.clone(), |(_, tail)| tail).iter().chain([own]).join("::");
        }
    }
    names
}

/// One name for all that a macro supplies in a place: `A`, `{A, B}` or `{A, B, C, …}`.
pub fn one_of<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    const MOST_SHOWN: usize = 3;
    let names = names.unique().collect_vec();
    let rest = if names.len() > MOST_SHOWN { ", …" } else { "" };
    match names.as_slice() {
        [] => None,
        [only] => Some((*only).to_owned()),
        _ => Some(format!("{{{}{rest}}}", names.iter().take(MOST_SHOWN).join(", "))),
    }
}

/// `Vec<String>` for `alloc::vec::Vec<alloc::string::String>`.
pub fn without_paths(type_name: &str) -> String {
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
    fn paths_leave_every_part_of_a_type() {
        assert_eq!(without_paths("&[alloc::vec::Vec<größe::Maß_2>; 2]"), "&[Vec<Maß_2>; 2]");
    }
}
