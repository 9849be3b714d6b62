//! Deletes a field of a struct literal, so that its value comes from the base.
//!
//! ```text
//! before: Options { depth: 2, ..base }
//! after:  Options { ..base }
//! ```

use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use syn::{Expr, Member};

pub const OPERATOR: Operator = Operator {
    name: "field",
    description: "a field is deleted from a literal that has `..base`",
    preset: Preset::CargoMutants,
    find,
};

fn find(input: &Input) -> Vec<Patch> {
    let Node::Expression(Expr::Struct(literal)) = input.node else { return Vec::new() };
    if literal.rest.is_none() {
        return Vec::new();
    }
    // A pair is a field with its comma.
    let named = literal.fields.pairs().filter(|pair| matches!(pair.value().member, Member::Named(_)));
    named.map(|pair| input.replace(&pair, "")).collect()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn each_field_is_deleted_with_its_comma() {
        assert_snapshot!(check(&OPERATOR, "S { a, b: 1, ..c }"), @"
        S { b: 1, ..c }
        S { a, ..c }
        ");
    }

    #[test]
    fn numbered_fields_and_literals_without_a_base_stay() {
        assert_snapshot!(check(&OPERATOR, "S { a, b: 1 }"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "S { 0: a, ..c }"), @"no mutants");
    }
}
