//! Swaps two neighbouring arms of a `match`.
//!
//! ```text
//! before: match n { 0 => a, _ => b }
//! after:  match n { _ => b, 0 => a, }
//! ```

use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use itertools::Itertools;
use syn::Expr;

pub const OPERATOR: Operator =
    Operator { name: "arm-order", description: "two neighbouring arms change places", preset: Preset::All, find };

fn find(input: &Input) -> Vec<Patch> {
    let Node::Expression(Expr::Match(decision)) = input.node else { return Vec::new() };
    let code = input.code;
    let patches = decision.arms.iter().tuple_windows().map(|(first_arm, second_arm)| {
        let first = code.bytes(first_arm);
        let second = code.bytes(second_arm);
        let missing_comma = if second_arm.comma.is_some() { "" } else { "," };
        let between = code.text(first.end..second.start);
        let swapped = [code.text(second.clone()), missing_comma, between, code.text(first.clone())].concat();
        Patch::new(first.start..second.end, swapped, input.ancestry.keeping_temporaries())
    });
    patches.collect()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn each_arm_changes_places_with_the_next() {
        assert_snapshot!(check(&OPERATOR, "match a { 1 => b, 2 => c, _ => d }"), @"
        match a { 2 => c, 1 => b, _ => d }
        match a { 1 => b, _ => d, 2 => c, }
        ");
    }

    #[test]
    fn a_single_arm_stays() {
        assert_snapshot!(check(&OPERATOR, "match a { _ => b }"), @"no mutants");
    }
}
