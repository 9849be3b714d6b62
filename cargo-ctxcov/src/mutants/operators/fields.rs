//! The fields of a struct literal.

use super::{Finder, Node, Operator, Tier};
use syn::{Expr, Member};

pub const OPERATORS: &[Operator] = &[Operator {
    name: "field",
    meaning: "a field is deleted from a literal that has `..base`",
    tier: Tier::Shared,
    find: delete,
}];

fn delete(node: Node, finder: &mut Finder) {
    let Some((Expr::Struct(literal), path)) = node.expression() else { return };
    for field in literal
        .fields
        .pairs()
        .filter(|field| literal.rest.is_some() && matches!(field.value().member, Member::Named(_)))
    {
        finder.patch(finder.bytes(&field), "", finder.around(path));
    }
}
