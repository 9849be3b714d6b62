//! Literals.

use super::{Finder, Node, Operator, Tier};
use syn::{Expr, Lit};

pub const OPERATORS: &[Operator] = &[
    Operator {
        name: "bool",
        meaning: "`true` and `false` swap",
        tier: Tier::Sensible,
        find: |node, finder| change(flipped, node, finder),
    },
    Operator {
        name: "integer",
        meaning: "an integer moves by one",
        tier: Tier::Foolish,
        find: |node, finder| change(neighbours, node, finder),
    },
    Operator {
        name: "string",
        meaning: "a string is emptied",
        tier: Tier::Foolish,
        find: |node, finder| change(emptied, node, finder),
    },
];

fn flipped(literal: &Lit) -> Vec<String> {
    Vec::from_iter(if let Lit::Bool(value) = literal { Some((!value.value).to_string()) } else { None })
}

fn neighbours(literal: &Lit) -> Vec<String> {
    let Lit::Int(integer) = literal else { return Vec::new() };
    let moved = integer
        .base10_parse::<u128>()
        .into_iter()
        .flat_map(|value| [value.checked_add(1), value.checked_sub(1)])
        .flatten();
    moved.map(|value| format!("{value}{}", integer.suffix())).collect()
}

fn emptied(literal: &Lit) -> Vec<String> {
    Vec::from_iter(matches!(literal, Lit::Str(string) if !string.value().is_empty()).then(|| "\"\"".to_owned()))
}

fn change(replacements: fn(&Lit) -> Vec<String>, node: Node, finder: &mut Finder) {
    let Some((Expr::Lit(literal), path)) = node.expression() else { return };
    // A table of constants would need a build for each of its entries.
    if finder.is_constant && path.iter().any(|step| matches!(step.expression, Expr::Array(_))) {
        return;
    }
    for replacement in replacements(&literal.lit) {
        finder.patch(finder.bytes(&literal.lit), replacement, finder.around(path));
    }
}
