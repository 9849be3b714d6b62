//! Chooses the place of a site that starts with a macro's argument.
//!
//! A site is identified by its place, and a macro's argument has its place in the macro's call. The arms `$kind::Left`
//! and `$kind::Right` both start at `$kind`, so they would be one goal. Instead, each takes the place of its first
//! token in the function's own text, here its `::`.
//!
//! A repetition such as `$($kind::$name => ..),*` writes many sites from the same text. Each of those takes the place
//! of an argument that only it has, here its `$name`.

use crate::syntax::place::place_of;
use ctxcov_protocol::manifest::{Place, SiteKind};
use proc_macro2::TokenStream;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

/// How many of a site's tokens are looked at.
const MAX_TOKENS: usize = 32;

/// The places of one site's tokens. [`choose`] picks one of them as the site's place.
#[derive(Clone)]
pub struct Candidates {
    pub kind: SiteKind,
    start: Place,
    /// For a site that starts with an argument, its first token in the function's own text.
    first_own_token: Option<Place>,
    /// The places of the site's tokens that come from the macro's arguments.
    arguments: Vec<Place>,
}

pub struct Chosen<'a> {
    pub place: &'a Place,
    /// Above 0 if `place` is that of an argument. It then numbers the site's [`Template`], since two repetitions may
    /// write sites from the same argument.
    pub repetition: u32,
}

/// The text in a macro's definition that a site was written from. A repetition writes many sites from one template.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Template<'a> {
    /// The name of the site's kind. Templates are numbered in sorted order, and goal ids depend on those numbers, so
    /// the order must not depend on how `SiteKind` is declared.
    kind: &'static str,
    first_own_token: &'a Place,
}

impl Candidates {
    pub fn only(kind: SiteKind, start: Place) -> Self {
        Self { kind, start, first_own_token: None, arguments: Vec::new() }
    }

    /// `body` is the range of the function's own text.
    pub fn in_macro(
        kind: SiteKind,
        start: Place,
        body: &RangeInclusive<Place>,
        tokens: impl FnOnce() -> TokenStream,
    ) -> Self {
        if body.contains(&start) {
            return Self::only(kind, start);
        }
        let places = tokens().into_iter().take(MAX_TOKENS).map(|token| place_of(token.span()));
        let (own, arguments): (Vec<_>, Vec<_>) = places.partition(|place| body.contains(place));
        Self { kind, start, first_own_token: own.into_iter().next(), arguments }
    }

    fn template(&self) -> Option<Template<'_>> {
        let first_own_token = self.first_own_token.as_ref()?;
        Some(Template { kind: self.kind.name(), first_own_token })
    }
}

/// The place of each site, in order.
pub fn choose<'a>(sites: &[&'a Candidates]) -> Vec<Chosen<'a>> {
    let mut copies: BTreeMap<Template, usize> = BTreeMap::new();
    let mut argument_uses: BTreeMap<(Template, &Place), usize> = BTreeMap::new();
    for site in sites {
        let Some(template) = site.template() else { continue };
        *copies.entry(template).or_default() += 1;
        for argument in BTreeSet::from_iter(&site.arguments) {
            *argument_uses.entry((template, argument)).or_default() += 1;
        }
    }
    let choose_one = |site: &&'a Candidates| {
        let Some(template) = site.template() else { return Chosen { place: &site.start, repetition: 0 } };
        let unique_argument = site.arguments.iter().find(|argument| argument_uses[&(template, *argument)] == 1);
        match unique_argument {
            Some(place) if copies[&template] > 1 => {
                Chosen { place, repetition: 1 + copies.range(..template).count() as u32 }
            }
            _ => Chosen { place: template.first_own_token, repetition: 0 },
        }
    };
    sites.iter().map(choose_one).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(number: u32) -> Place {
        Place { file: "lib.rs".to_owned(), line: number, column: 1 }
    }

    fn arm(own_line: u32, argument_lines: &[u32]) -> Candidates {
        Candidates {
            kind: SiteKind::Arm,
            start: line(argument_lines[0]),
            first_own_token: Some(line(own_line)),
            arguments: argument_lines.iter().copied().map(line).collect(),
        }
    }

    fn check(arms: &[Candidates], lines: &[u32], repetitions: &[u32]) {
        let chosen = choose(&Vec::from_iter(arms));
        assert_eq!(chosen.iter().map(|chosen| chosen.place.line).collect::<Vec<_>>(), lines);
        assert_eq!(chosen.iter().map(|chosen| chosen.repetition).collect::<Vec<_>>(), repetitions);
    }

    #[test]
    fn arms_that_start_alike_have_their_own_places() {
        check(&[arm(1, &[90]), arm(2, &[90])], &[1, 2], &[0, 0]);
    }

    #[test]
    fn repeated_arms_are_told_apart_by_an_argument_and_their_repetition() {
        check(&[arm(1, &[90, 91]), arm(1, &[90, 92]), arm(5, &[91]), arm(5, &[92])], &[91, 92, 91, 92], &[1, 1, 2, 2]);
    }
}
