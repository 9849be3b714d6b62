//! Deletes one alternative of an or-pattern, in a `match`, an `if let`, a `while let` or a `matches!`.
//!
//! ```text
//! before: Some(1 | 2) => ..
//! after:  Some(2) => ..
//! after:  Some(1) => ..
//! ```

use super::common::pattern_without_guard;
use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use itertools::Itertools;
use syn::visit::{self, Visit};
use syn::{Expr, PatOr};

pub const OPERATOR: Operator =
    Operator { name: "alternative", description: "an alternative leaves an or-pattern", preset: Preset::Default, find };

fn find(input: &Input) -> Vec<Patch> {
    let mut or_patterns = OrPatterns(Vec::new());
    let mut switched = input.ancestry;
    match input.node {
        // All mutants in a `matches!` share the switch around the call.
        Node::Pattern(pattern) => or_patterns.visit_pat(pattern),
        Node::Expression(Expr::Match(decision)) => {
            for arm in &decision.arms {
                or_patterns.visit_pat(pattern_without_guard(arm));
            }
        }
        Node::Expression(Expr::Let(binding)) => {
            or_patterns.visit_pat(&binding.pat);
            // The switch goes around the `if` or `while`, since none can stand around a `let` or its `&&` chain.
            let chain = switched.parents().take_while(|parent| matches!(parent, Expr::Let(_) | Expr::Binary(_)));
            switched = switched.up(chain.count() + 1);
        }
        _ => return Vec::new(),
    }
    let mut patches = Vec::new();
    for pattern in or_patterns.0.into_iter().filter(|pattern| pattern.cases.len() > 1) {
        let cases = pattern.cases.iter().map(|case| input.code.bytes(case)).collect_vec();
        for (index, case) in cases.iter().enumerate() {
            let with_bar = if index == 0 { case.start..cases[1].start } else { cases[index - 1].end..case.end };
            patches.push(Patch::new(with_bar, "", switched.keeping_temporaries()));
        }
    }
    patches
}

/// Collects the or-patterns at any depth of a pattern.
struct OrPatterns<'ast>(Vec<&'ast PatOr>);

impl<'ast> Visit<'ast> for OrPatterns<'ast> {
    fn visit_pat_or(&mut self, pattern: &'ast PatOr) {
        self.0.push(pattern);
        visit::visit_pat_or(self, pattern);
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::{check, switched};
    use insta::assert_snapshot;

    #[test]
    fn each_alternative_is_deleted_with_its_bar() {
        assert_snapshot!(check(&OPERATOR, "matches!(a, Some(1 | 2))"), @"
        matches!(a, Some(2))
        matches!(a, Some(1))
        ");
        assert_snapshot!(check(&OPERATOR, "match a { A | B if c => d }"), @"
        match a { B if c => d }
        match a { A if c => d }
        ");
        assert_snapshot!(check(&OPERATOR, "if let A | B = a {}"), @"
        if let B = a {}
        if let A = a {}
        ");
    }

    #[test]
    fn a_single_pattern_stays() {
        assert_snapshot!(check(&OPERATOR, "match a { | A => b | c }"), @"no mutants");
    }

    #[test]
    fn the_switch_for_a_let_encloses_its_if() {
        assert_eq!(switched("alternative", "g(if b && let A | B = a {})"), ["if b && let A | B = a {}"]);
    }
}
