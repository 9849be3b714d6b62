//! Swaps `break` and `continue`.
//!
//! ```text
//! before: if done { break; }
//! after:  if done { continue; }
//! ```

use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use syn::Expr;

pub const OPERATOR: Operator =
    Operator { name: "jump", description: "`break` and `continue` swap", preset: Preset::All, find };

fn find(input: &Input) -> Vec<Patch> {
    let (keyword, replacement) = match input.node {
        Node::Expression(Expr::Break(jump)) if jump.expr.is_none() => (jump.break_token.span, "continue"),
        Node::Expression(Expr::Continue(jump)) => (jump.continue_token.span, "break"),
        _ => return Vec::new(),
    };
    vec![Patch::new(input.code.bytes(&keyword), replacement, input.ancestry.exact_site())]
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn break_and_continue_swap() {
        assert_snapshot!(check(&OPERATOR, "loop { break; }"), @"loop { continue; }");
        assert_snapshot!(check(&OPERATOR, "'a: loop { continue 'a; }"), @"'a: loop { break 'a; }");
    }

    #[test]
    fn a_break_with_a_value_stays() {
        assert_snapshot!(check(&OPERATOR, "loop { break a; }"), @"no mutants");
    }
}
