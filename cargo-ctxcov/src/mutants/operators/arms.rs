//! The arms of a `match`, and their patterns.

use super::{Finder, Node, Operator, Tier};
use crate::mutants::Carrier;
use itertools::Itertools;
use syn::visit::{self, Visit};
use syn::{Arm, Expr, Pat, PatOr};

pub const OPERATORS: &[Operator] = &[
    Operator {
        name: "arm",
        meaning: "an arm is deleted from a `match` that has a `_` arm",
        tier: Tier::Shared,
        find: delete,
    },
    Operator {
        name: "alternative",
        meaning: "an alternative leaves an or-pattern",
        tier: Tier::Sensible,
        find: drop_alternative,
    },
    Operator { name: "arm-order", meaning: "two neighbouring arms change places", tier: Tier::Foolish, find: swap },
];

fn unguarded(arm: &Arm) -> &Pat {
    match &arm.pat {
        Pat::Guard(guarded) => &guarded.pat,
        pattern => pattern,
    }
}

fn delete(node: Node, finder: &mut Finder) {
    let Some((Expr::Match(decision), _)) = node.expression() else { return };
    if decision.arms.iter().any(|arm| matches!(unguarded(arm), Pat::Wild(_))) {
        for arm in decision.arms.iter().filter(|arm| !matches!(arm.pat, Pat::Wild(_) | Pat::Guard(_))) {
            finder.patch(finder.bytes(arm), "", Carrier::Arm { pattern_end: finder.bytes(&arm.pat).end });
        }
    }
}

struct OrPatterns<'ast>(Vec<&'ast PatOr>);

impl<'ast> Visit<'ast> for OrPatterns<'ast> {
    fn visit_pat_or(&mut self, pattern: &'ast PatOr) {
        self.0.push(pattern);
        visit::visit_pat_or(self, pattern);
    }
}

fn drop_alternative(node: Node, finder: &mut Finder) {
    let mut found = OrPatterns(Vec::new());
    let path = match (node, node.expression()) {
        (Node::Pattern(pattern), _) => {
            found.visit_pat(pattern);
            &[][..]
        }
        (_, Some((Expr::Match(decision), path))) => {
            decision.arms.iter().for_each(|arm| found.visit_pat(unguarded(arm)));
            path
        }
        (_, Some((Expr::Let(binding), path))) => {
            found.visit_pat(&binding.pat);
            &path[..path
                .iter()
                .rposition(|step| !matches!(step.expression, Expr::Let(_) | Expr::Binary(_)))
                .map_or(0, |owner| owner + 1)]
        }
        _ => return,
    };
    for pattern in found.0 {
        let cases = pattern.cases.iter().map(|case| finder.bytes(case)).collect_vec();
        for (index, case) in cases.iter().enumerate().filter(|_| cases.len() > 1) {
            let with_bar = if index == 0 { case.start..cases[1].start } else { cases[index - 1].end..case.end };
            finder.patch(with_bar, "", finder.keeping_temporaries(path));
        }
    }
}

fn swap(node: Node, finder: &mut Finder) {
    let Some((Expr::Match(decision), path)) = node.expression() else { return };
    for (first, second) in decision.arms.iter().tuple_windows() {
        let (one, other) = (finder.bytes(first), finder.bytes(second));
        let comma = if second.comma.is_some() { "" } else { "," };
        let swapped =
            [finder.text(other.clone()), comma, finder.text(one.end..other.start), finder.text(one.clone())].concat();
        finder.patch(one.start..other.end, swapped, finder.keeping_temporaries(path));
    }
}
