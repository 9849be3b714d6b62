//! The condition under which a mutant has another value than the original, in its plainest form.

use crate::mutants::formulas::{Pair, Term};
use ctxcov_runtime::formula::Operator;
use std::cmp::Ordering;

pub const ORDERINGS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

/// `None` if the two always differ.
pub fn differs_if(Pair { original, patched }: Pair) -> Option<Term> {
    use Operator::{Add, And, NotEqual, Or, Subtract};
    let unequal = |one: &Term, other: &Term| Some(Term::binary(NotEqual, one.clone(), other.clone()));
    match (original, patched) {
        (_, Term::Bool(false)) => Some(original.clone()),
        (_, Term::Bool(true)) => Some(opposite(original)),
        (Term::Not(inner), _) if **inner == *patched => None,
        (Term::Negation(inner), _) if **inner == *patched => unequal(inner, &Term::Digit(0)),
        (Term::Binary(before, left, right), Term::Binary(after, patched_left, patched_right))
            if left == patched_left && right == patched_right =>
        {
            match (before, after) {
                (Add, Subtract) | (Subtract, Add) => unequal(right, &Term::Digit(0)),
                (And, Or) | (Or, And) => {
                    let only = |one: &Term, other: &Term| Term::binary(And, one.clone(), opposite(other));
                    Some(Term::binary(Or, only(left, right), only(right, left)))
                }
                _ if before.is_comparison() => {
                    comparison(left, right, |ordering| before.holds_for(ordering) != after.holds_for(ordering))
                }
                _ => unequal(original, patched),
            }
        }
        _ => unequal(original, patched),
    }
}

fn opposite(condition: &Term) -> Term {
    if let Term::Not(inner) = condition {
        return Term::clone(inner);
    }
    let sides = condition.as_comparison();
    let inverse = sides.and_then(|(operator, left, right)| comparison(left, right, |each| !operator.holds_for(each)));
    inverse.unwrap_or_else(|| Term::Not(condition.clone().into()))
}

/// The comparison of two sides that holds for just the `wanted` orderings. `None` if that is all of them.
fn comparison(left: &Term, right: &Term, wanted: impl Fn(Option<Ordering>) -> bool) -> Option<Term> {
    let fits = |operator: &Operator| ORDERINGS.map(Some).iter().all(|each| operator.holds_for(*each) == wanted(*each));
    let comparisons = Operator::SPELLINGS.map(|(operator, _)| operator).into_iter().filter(|each| each.is_comparison());
    comparisons.into_iter().find(fits).map(|operator| Term::binary(operator, left.clone(), right.clone()))
}
