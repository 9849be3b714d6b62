//! `Clone`: a clone equals its original, if that equals itself, and `clone_from` gives what `clone` does.

use super::judge::{Claim, Judge};
use crate::log::Law;
use ctxcov_protocol::standard_traits::StandardTrait::{Clone, PartialEq};

const CLONE: Law =
    Law { name: "clone", rule: "If a value equals itself, its clone must equal it too.", traits: &[Clone, PartialEq] };
const CLONE_FROM: Law =
    Law { name: "clone_from", rule: "`b.clone_from(&a)` must leave `b` as `b = a.clone()` would.", traits: &[Clone] };

pub fn check(judge: &mut Judge) {
    judge.for_all(&CLONE, "clone", |table, [a]| {
        let got = table.values[a].clone_is_equal?;
        table.pair(a, a).eq?.then(|| Claim::new("", "a.clone() == a", true, got))
    });
    judge.for_all(&CLONE_FROM, "clone_from", |table, [a, b]| {
        let got = table.pair(a, b).clone_from_is_equal?;
        table.values[a].clone_is_equal?.then(|| Claim::new("", "b.clone_from(&a); b == a", true, got))
    });
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_values;

    #[test]
    fn a_clone_that_forgets_a_field_is_a_breach() {
        #[derive(Debug, PartialEq)]
        struct Cursor(usize);
        impl Clone for Cursor {
            fn clone(&self) -> Self {
                Self(0)
            }
        }
        insta::assert_snapshot!(check_values(&[Cursor(0), Cursor(2)]), @"
        clone, by clone: a = Cursor(2), a.clone() == a gives false, not true
        ");
    }

    #[test]
    fn a_clone_from_that_keeps_old_content_is_a_breach() {
        #[derive(Debug, PartialEq)]
        struct Buffer(Vec<u8>);
        impl Clone for Buffer {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
            fn clone_from(&mut self, source: &Self) {
                self.0.extend(&source.0);
            }
        }
        insta::assert_snapshot!(check_values(&[Buffer(vec![]), Buffer(vec![1])]), @"
        clone_from, by clone_from: a = Buffer([]), b = Buffer([1]), b.clone_from(&a); b == a gives false, not true
        ");
    }

    #[test]
    fn an_unequal_clone_of_a_value_that_equals_nothing_only_seems_wrong() {
        assert_eq!(check_values(&[vec![f32::NAN], vec![1.0]]), "sound");
    }
}
