//! Makes a range include its end, or exclude it.
//!
//! ```text
//! before: 0..n
//! after:  0..=n
//! ```

use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use syn::{Expr, RangeLimits};

pub const OPERATOR: Operator =
    Operator { name: "range", description: "`..` and `..=` swap", preset: Preset::Default, find };

fn find(input: &Input) -> Vec<Patch> {
    let Node::Expression(Expr::Range(range)) = input.node else { return Vec::new() };
    if range.end.is_none() {
        return Vec::new();
    }
    let replacement = match range.limits {
        RangeLimits::HalfOpen(_) => "..=",
        RangeLimits::Closed(_) => "..",
    };
    // The two kinds of range have different types.
    vec![Patch::new(input.code.bytes(&range.limits), replacement, input.ancestry.site_around_its_use())]
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn the_two_kinds_of_range_swap() {
        assert_snapshot!(check(&OPERATOR, "0..a"), @"0..=a");
        assert_snapshot!(check(&OPERATOR, "g(..=a)"), @"g(..a)");
    }

    #[test]
    fn patterns_and_ranges_without_an_end_stay() {
        assert_snapshot!(check(&OPERATOR, "g(a.., ..)"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "match a { 1..=2 => b }"), @"no mutants");
    }
}
