//! Deletes an arm of a `match`, so that its values go to the `_` arm.
//!
//! ```text
//! before: match n { 0 => a, _ => b }
//! after:  match n { _ => b }
//! ```

use super::common::pattern_without_guard;
use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use crate::mutants::switch_site::SwitchSite;
use syn::{Expr, Pat};

pub const OPERATOR: Operator = Operator {
    name: "arm",
    description: "an arm is deleted from a `match` that has a `_` arm",
    preset: Preset::CargoMutants,
    find,
};

fn find(input: &Input) -> Vec<Patch> {
    let Node::Expression(Expr::Match(decision)) = input.node else { return Vec::new() };
    if !decision.arms.iter().any(|arm| matches!(pattern_without_guard(arm), Pat::Wild(_))) {
        return Vec::new();
    }
    // Deleting an arm that has a guard would repeat the `guard` operator's `false`.
    let deletable = decision.arms.iter().filter(|arm| !matches!(arm.pat, Pat::Wild(_) | Pat::Guard(_)));
    let patches = deletable.map(|arm| {
        let site = SwitchSite::Arm { pattern_end: input.code.bytes(&arm.pat).end };
        Patch::new(input.code.bytes(arm), "", site)
    });
    patches.collect()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn each_arm_is_deleted_with_its_comma() {
        assert_snapshot!(check(&OPERATOR, "match a { 1 => b, 2 => c, _ => d }"), @"
        match a { 2 => c, _ => d }
        match a { 1 => b, _ => d }
        ");
    }

    #[test]
    fn guarded_arms_and_matches_without_a_wildcard_stay() {
        assert_snapshot!(check(&OPERATOR, "match a { A => b, B => c }"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "match a { A if b => c, _ => d }"), @"no mutants");
    }
}
