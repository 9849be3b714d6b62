//! The end of a range.

use super::{Finder, Node, Operator, Tier};
use syn::{Expr, RangeLimits};

pub const OPERATORS: &[Operator] =
    &[Operator { name: "range", meaning: "`..` and `..=` swap", tier: Tier::Sensible, find: swap }];

fn swap(node: Node, finder: &mut Finder) {
    if let Some((Expr::Range(range), path)) = node.expression()
        && range.end.is_some()
    {
        let replacement = if matches!(range.limits, RangeLimits::HalfOpen(_)) { "..=" } else { ".." };
        finder.patch(finder.bytes(&range.limits), replacement, finder.around_its_use(path));
    }
}
