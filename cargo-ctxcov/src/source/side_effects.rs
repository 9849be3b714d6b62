//! Finds the functions that change something, whatever their names suggest. A parser's `is_keyword` may consume it.

use super::sources::{DeclarationId, Sources};
use std::collections::HashSet;

/// The methods by which code changes a value through a shared reference.
const MUTATING_METHODS: [&str; 9] =
    ["borrow_mut", "compare_exchange", "fetch_add", "fetch_sub", "replace", "set", "store", "swap", "update"];

/// The names of the methods that take `&mut self` or call one of [`MUTATING_METHODS`], also through calls on `self`.
pub fn acting_names(sources: &Sources) -> HashSet<String> {
    let methods = sources.product_declarations().filter(|(id, _)| sources.receiver(*id).is_some());
    let mut undecided: Vec<_> = methods.filter_map(|(id, method)| Some((id, method.name.known()?))).collect();
    let mut acting = HashSet::new();
    loop {
        let (found, rest): (Vec<_>, Vec<_>) = undecided.iter().partition(|(id, _)| acts(sources, *id, &acting));
        if found.is_empty() {
            return acting;
        }
        acting.extend(found.into_iter().map(|(_, name)| name.to_owned()));
        undecided = rest;
    }
}

fn acts(sources: &Sources, method: DeclarationId, acting: &HashSet<String>) -> bool {
    let tokens = &sources[method.file].tokens;
    let is_acting_call = |index: usize| {
        let name = tokens.at(index);
        let is_on_self = tokens.at(index.wrapping_sub(2)) == "self";
        let is_call = tokens.before(index) == "." && tokens.at(index + 1) == "(";
        is_call && (MUTATING_METHODS.contains(&name) || is_on_self && acting.contains(name))
    };
    let borrows_self_mutably = sources.receiver_has(method, "&") && sources.receiver_has(method, "mut");
    borrows_self_mutably || sources.body(method).any(is_acting_call)
}

#[cfg(test)]
mod tests {
    use crate::source::tests::library;
    use itertools::Itertools;

    #[test]
    fn a_method_acts_if_it_mutates_or_calls_one_that_does() {
        let sources = library(
            "impl Parser {
                fn is_keyword(&self) -> bool { self.eat() }
                fn eat(&self) -> bool { self.position.set(1); true }
                fn has_next(&mut self) -> bool { true }
                fn is_empty(&self) -> bool { self.position.get() == 0 && other.eat() }
            }",
        );
        assert_eq!(sources.acting_names().iter().sorted().collect_vec(), ["eat", "has_next", "is_keyword"]);
    }
}
