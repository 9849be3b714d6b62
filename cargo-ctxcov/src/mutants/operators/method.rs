//! Replaces a method or function with its opposite.
//!
//! ```text
//! before: a.min(b)
//! after:  a.max(b)
//! ```

use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use crate::mutants::syntax::called_name;

pub const OPERATOR: Operator = Operator {
    name: "method",
    description: "`min` and `max` swap, as do `any` and `all`, `is_some` and `is_none`, `is_ok` and `is_err`, \
              `first` and `last`",
    preset: Preset::Default,
    find,
};

const OPPOSITES: &[[&str; 2]] =
    &[["min", "max"], ["any", "all"], ["is_some", "is_none"], ["is_ok", "is_err"], ["first", "last"]];

fn find(input: &Input) -> Vec<Patch> {
    let Node::Expression(expression) = input.node else { return Vec::new() };
    let Some(name) = called_name(expression) else { return Vec::new() };
    let both_ways = OPPOSITES.iter().flat_map(|&[one, other]| [(one, other), (other, one)]);
    both_ways.filter(|(original, _)| name == original).map(|(_, opposite)| input.replace(name, opposite)).collect()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn a_call_becomes_its_opposite() {
        assert_snapshot!(check(&OPERATOR, "a.min(b)"), @"a.max(b)");
        assert_snapshot!(check(&OPERATOR, "a.is_none()"), @"a.is_some()");
        assert_snapshot!(check(&OPERATOR, "cmp::max(a, b)"), @"cmp::min(a, b)");
    }

    #[test]
    fn fields_variables_and_other_methods_stay() {
        assert_snapshot!(check(&OPERATOR, "a.min.minimum(max)"), @"no mutants");
    }
}
