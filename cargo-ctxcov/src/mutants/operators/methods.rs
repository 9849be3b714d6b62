//! Methods that have an opposite.

use super::{Finder, Node, Operator, Tier};
use syn::Expr;

const OPPOSITES: [[&str; 2]; 5] =
    [["min", "max"], ["any", "all"], ["is_some", "is_none"], ["is_ok", "is_err"], ["first", "last"]];

pub const OPERATORS: &[Operator] = &[Operator {
    name: "method",
    meaning: "`min` and `max` swap, as do `any` and `all`, `is_some` and `is_none`, `is_ok` and `is_err`, `first` and `last`",
    tier: Tier::Sensible,
    find: swap,
}];

fn swap(node: Node, finder: &mut Finder) {
    let Some((expression, path)) = node.expression() else { return };
    let name = match expression {
        Expr::MethodCall(call) => Some(&call.method),
        Expr::Call(call) => {
            if let Expr::Path(function) = &*call.func {
                function.path.segments.last().map(|last| &last.ident)
            } else {
                None
            }
        }
        _ => None,
    };
    let Some(name) = name else { return };
    for pair in OPPOSITES.iter().filter(|pair| pair.iter().any(|member| name == member)) {
        finder.patch(finder.bytes(name), pair[usize::from(name == pair[0])], finder.around(path));
    }
}
