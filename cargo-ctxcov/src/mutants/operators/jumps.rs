//! Jumps out of a loop's body.

use super::{Finder, Node, Operator, Tier};
use syn::Expr;

pub const OPERATORS: &[Operator] =
    &[Operator { name: "jump", meaning: "`break` and `continue` swap", tier: Tier::Foolish, find: swap }];

fn swap(node: Node, finder: &mut Finder) {
    match node.expression() {
        Some((Expr::Break(jump), path)) if jump.expr.is_none() => {
            finder.patch(finder.bytes(&jump.break_token), "continue", finder.exactly(path))
        }
        Some((Expr::Continue(jump), path)) => {
            finder.patch(finder.bytes(&jump.continue_token), "break", finder.exactly(path))
        }
        _ => {}
    }
}
