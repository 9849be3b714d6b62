//! Operators between two operands.

use super::{Finder, Node, Operator, Tier, conditions};
use crate::mutants::Carrier;
use syn::Expr;

type Table = &'static [(&'static str, &'static [&'static str])];

const COMPARISON: Table = &[
    ("==", &["!="]),
    ("!=", &["=="]),
    ("<", &["==", ">", "<="]),
    (">", &["==", "<", ">="]),
    ("<=", &[">"]),
    (">=", &["<"]),
];
const BOUNDARY: Table = &[("<=", &["<"]), (">=", &[">"])];
const LOGIC: Table = &[("&&", &["||"]), ("||", &["&&"])];
const ARITHMETIC: Table = &[
    ("+", &["-", "*"]),
    ("-", &["+", "/"]),
    ("*", &["+", "/"]),
    ("/", &["%", "*"]),
    ("%", &["/", "+"]),
    ("+=", &["-=", "*="]),
    ("-=", &["+=", "/="]),
    ("*=", &["+=", "/="]),
    ("/=", &["%=", "*="]),
    ("%=", &["/=", "+="]),
];
const BITWISE: Table = &[
    ("<<", &[">>"]),
    (">>", &["<<"]),
    ("&", &["|", "^"]),
    ("|", &["&", "^"]),
    ("^", &["|", "&"]),
    ("<<=", &[">>="]),
    (">>=", &["<<="]),
    ("&=", &["|="]),
    ("|=", &["&="]),
    ("^=", &["|=", "&="]),
];

pub const OPERATORS: &[Operator] = &[
    Operator {
        name: "comparison",
        meaning: "a comparison becomes another",
        tier: Tier::Shared,
        find: |node, finder| swap(COMPARISON, node, finder),
    },
    Operator {
        name: "logic",
        meaning: "`&&` and `||` swap",
        tier: Tier::Shared,
        find: |node, finder| swap(LOGIC, node, finder),
    },
    Operator {
        name: "arithmetic",
        meaning: "an arithmetic operator becomes another",
        tier: Tier::Shared,
        find: |node, finder| swap(ARITHMETIC, node, finder),
    },
    Operator {
        name: "bitwise",
        meaning: "a bit operator or shift becomes another",
        tier: Tier::Shared,
        find: |node, finder| swap(BITWISE, node, finder),
    },
    Operator {
        name: "boundary",
        meaning: "`<=` becomes `<`, and `>=` becomes `>`",
        tier: Tier::Sensible,
        find: |node, finder| swap(BOUNDARY, node, finder),
    },
];

/// A higher number binds more tightly.
fn precedence(operator: &str) -> u8 {
    const LEVELS: [&[&str]; 9] = [
        &["||"],
        &["&&"],
        &["==", "!=", "<", ">", "<=", ">="],
        &["|"],
        &["^"],
        &["&"],
        &["<<", ">>"],
        &["+", "-"],
        &["*", "/", "%"],
    ];
    LEVELS.iter().position(|level| level.contains(&operator)).map_or(0, |level| level as u8 + 1)
}

fn swap(table: Table, node: Node, finder: &mut Finder) {
    let Some((Expr::Binary(binary), path)) = node.expression() else { return };
    let bytes = finder.bytes(&binary.op);
    let original = finder.text(bytes.clone());
    for replacement in table.iter().filter(|(from, _)| *from == original).flat_map(|(_, replacements)| *replacements) {
        // The copy must hold every operator that the patched text groups differently.
        let loosest = precedence(original).min(precedence(replacement));
        let regroups = |parent: &Expr| matches!(parent, Expr::Binary(parent) if precedence(finder.text(finder.bytes(&parent.op))) >= loosest);
        let parents = path
            .iter()
            .rev()
            .skip(1)
            .take_while(|step| precedence(original) != precedence(replacement) && regroups(step.expression));
        let chain = &path[..path.len() - parents.count()];
        let has_let = chain.last().is_some_and(|top| conditions::binds(top.expression));
        finder.patch(bytes.clone(), *replacement, if has_let { Carrier::Unparsable } else { finder.around(chain) });
    }
}
