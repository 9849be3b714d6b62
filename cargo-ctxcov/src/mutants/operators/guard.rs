//! Makes the guard of an arm, or of a `matches!`, always or never hold.
//!
//! ```text
//! before: Some(n) if n > 0 => ..
//! after:  Some(n) if true => ..
//! after:  Some(n) if false => ..
//! ```

use super::common::force_condition;
use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};

pub const OPERATOR: Operator =
    Operator { name: "guard", description: "a guard becomes `true` or `false`", preset: Preset::CargoMutants, find };

fn find(input: &Input) -> Vec<Patch> {
    let Node::Guard(guard) = input.node else { return Vec::new() };
    force_condition(input, guard)
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::{check, switched};
    use insta::assert_snapshot;

    #[test]
    fn a_guard_becomes_true_and_false() {
        assert_snapshot!(check(&OPERATOR, "match a { A if b => c }"), @"
        match a { A if true => c }
        match a { A if false => c }
        ");
        assert_snapshot!(check(&OPERATOR, "matches!(a, A if b)"), @"
        matches!(a, A if true)
        matches!(a, A if false)
        ");
    }

    #[test]
    fn other_conditions_stay() {
        assert_snapshot!(check(&OPERATOR, "match a { A => if b {} }"), @"no mutants");
    }

    #[test]
    fn a_guard_that_binds_has_no_switch() {
        assert_eq!(switched("guard", "match a { A if let B = b => c }"), ["the whole body"]);
    }
}
