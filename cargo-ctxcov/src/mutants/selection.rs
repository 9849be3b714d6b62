//! Which mutants to make, from the names of presets and operators that the user gave.

use super::operator::{Operator, Preset};
use super::operators;

/// Which mutants to make.
pub struct Selection {
    pub operators: Vec<&'static Operator>,
    /// Whether to mutate the code that cargo-mutants skips too, such as `new` and the arguments of macros.
    pub goes_beyond_cargo_mutants: bool,
    /// Expressions `e` for which a body that returns a `Result` becomes `Err(e)`.
    pub errors: Vec<String>,
}

impl Selection {
    /// Empty `names` select the preset `default`.
    pub fn new(names: &[String], errors: Vec<String>) -> Self {
        let is_named = |name: &str| names.iter().any(|given| given == name);
        let widest_preset = if names.is_empty() {
            Some(Preset::Default)
        } else {
            Preset::EACH.into_iter().filter(|preset| is_named(preset.name())).max()
        };
        let is_chosen = |operator: &&Operator| {
            is_named(operator.name) || widest_preset.is_some_and(|preset| operator.preset <= preset)
        };
        Self {
            operators: operators::all().filter(is_chosen).collect(),
            goes_beyond_cargo_mutants: names != [Preset::CargoMutants.name()],
            errors,
        }
    }

    pub fn has_reverts(&self) -> bool {
        self.operators.iter().any(|operator| operator.name == super::revert::OPERATOR.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn names_select_operators_and_presets_hold_the_smaller_ones() {
        let cases: [(&[&str], &str); 5] = [
            (&[], "unary range"),
            (&["cargo-mutants"], "unary"),
            (&["cargo-mutants", "jump"], "unary jump"),
            (&["all", "default"], "unary range jump"),
            (&["range"], "range"),
        ];
        for (names, expected) in cases {
            let selection = Selection::new(&names.iter().map(ToString::to_string).collect_vec(), Vec::new());
            let selected = selection.operators.iter().map(|operator| operator.name);
            let one_of_each_tier = selected.filter(|name| ["unary", "range", "jump"].contains(name)).join(" ");
            assert_eq!(one_of_each_tier, expected, "{names:?}");
            assert_eq!(selection.goes_beyond_cargo_mutants, names != ["cargo-mutants"]);
        }
    }
}
