//! Where a site is, when it starts with a macro's argument.
//!
//! A site is known by its place, and an argument has the place of the call. So the arms `$kind::Left` and
//! `$kind::Right` would be one goal. Each takes the place of its first token in the function's own text instead.
//! Where a repetition writes that text many times, as `$($kind::$name => ..),*` does, each takes the place of the
//! argument that sets it apart.

use crate::place::place_of;
use ctxcov_protocol::manifest::{Place, SiteKind};
use proc_macro2::TokenStream;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

/// No more of a site's tokens are looked at.
const MOST_TOKENS: usize = 32;

/// The places that one site could have.
#[derive(Clone)]
pub struct Candidates {
    pub kind: SiteKind,
    start: Place,
    /// For a site that starts with an argument, its first token in the function's own text.
    own: Option<Place>,
    /// Its tokens that are arguments.
    arguments: Vec<Place>,
}

impl Candidates {
    pub fn only(kind: SiteKind, start: Place) -> Self {
        Self { kind, start, own: None, arguments: Vec::new() }
    }

    pub fn in_macro(
        kind: SiteKind,
        start: Place,
        body: &RangeInclusive<Place>,
        tokens: impl FnOnce() -> TokenStream,
    ) -> Self {
        if body.contains(&start) {
            return Self::only(kind, start);
        }
        let places = tokens().into_iter().take(MOST_TOKENS).map(|token| place_of(token.span()));
        let (own, arguments): (Vec<_>, Vec<_>) = places.partition(|place| body.contains(place));
        Self { kind, start, own: own.into_iter().next(), arguments }
    }
}

/// Each site's place. With that of an argument goes a number above 0 for the text that was repeated, since other
/// repetitions may use the same argument.
pub fn choose<'a>(sites: &[&'a Candidates]) -> Vec<(&'a Place, usize)> {
    // Kinds are ordered by name, because that order numbers the repetitions, and the ids of goals come from those.
    let mut copies: BTreeMap<_, usize> = BTreeMap::new();
    let mut uses: BTreeMap<_, usize> = BTreeMap::new();
    for site in sites.iter().filter(|site| site.own.is_some()) {
        *copies.entry((site.kind.name(), &site.own)).or_default() += 1;
        for argument in BTreeSet::from_iter(&site.arguments) {
            *uses.entry((site.kind.name(), &site.own, argument)).or_default() += 1;
        }
    }
    let choose_one = |site: &&'a Candidates| {
        let Some(own) = &site.own else { return (&site.start, 0) };
        let key = (site.kind.name(), &site.own);
        let distinct = site.arguments.iter().find(|argument| uses[&(site.kind.name(), &site.own, *argument)] == 1);
        match distinct.filter(|_| copies[&key] > 1) {
            Some(argument) => (argument, 1 + copies.range(..key).count()),
            None => (own, 0),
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

    /// Each arm has its own token on one line, and its arguments on the others.
    fn chosen(arms: &[(u32, &[u32])]) -> Vec<(u32, usize)> {
        let arms = arms.iter().map(|(own, arguments)| Candidates {
            kind: SiteKind::Arm,
            start: line(arguments[0]),
            own: Some(line(*own)),
            arguments: arguments.iter().copied().map(line).collect(),
        });
        let arms: Vec<_> = arms.collect();
        choose(&Vec::from_iter(&arms)).into_iter().map(|(place, template)| (place.line, template)).collect()
    }

    #[test]
    fn arms_that_start_alike_have_their_own_places() {
        assert_eq!(chosen(&[(1, &[90]), (2, &[90])]), [(1, 0), (2, 0)]);
    }

    #[test]
    fn repeated_arms_are_told_apart_by_an_argument_and_their_repetition() {
        assert_eq!(
            chosen(&[(1, &[90, 91]), (1, &[90, 92]), (5, &[91]), (5, &[92])]),
            [(91, 1), (92, 1), (91, 2), (92, 2)]
        );
    }
}
