//! `Borrow`: a value hashes and compares as its borrowed form does, so that a map can look it up by either.

use super::judge::{Claim, Judge};
use super::table::Table;
use crate::log::Law;
use ctxcov_protocol::ids::ImplId;
use ctxcov_protocol::standard_traits::StandardTrait::Borrow;

const HASH: Law = Law {
    name: "borrow_hash",
    rule: "A value must have the hash of its borrowed form, or a `HashMap` will not find it by that.",
    traits: &[Borrow],
};
const EQUALITY: Law = Law {
    name: "borrow_eq",
    rule: "Two values must be equal exactly when their borrowed forms are.",
    traits: &[Borrow],
};
const ORDER: Law = Law {
    name: "borrow_cmp",
    rule: "Two values must be in the order of their borrowed forms, or a `BTreeMap` will not find them by those.",
    traits: &[Borrow],
};

/// `borrowed` has the same values as the judge's table, in the form that the impl `impl_id` gives.
pub fn check(judge: &mut Judge, impl_id: u64, borrowed: &Table) {
    let earlier_count = judge.log.breaches.len();
    let form = format!("borrowed as {}", borrowed.type_name);
    judge.for_all(&HASH, "borrow", |table, [a]| {
        let got = table.values[a].hash? == borrowed.values[a].hash?;
        Some(Claim::new(&form, "hash(&a) == hash(a.borrow())", true, got))
    });
    judge.for_all(&EQUALITY, "borrow", |table, [a, b]| {
        let is_equal = table.pair(a, b).eq.filter(|_| table.is_eq && borrowed.is_eq)?;
        let given = format!("a == b is {is_equal}, {form}");
        Some(Claim::new(given, "a.borrow() == b.borrow()", is_equal, borrowed.pair(a, b).eq?))
    });
    judge.for_all(&ORDER, "borrow", |table, [a, b]| {
        let order = table.pair(a, b).cmp?;
        let given = format!("a.cmp(&b) is {order:?}, {form}");
        Some(Claim::new(given, "a.borrow().cmp(b.borrow())", order, borrowed.pair(a, b).cmp?))
    });
    // A type may have several impls of `Borrow`, and only this one is at fault.
    for breach in &mut judge.log.breaches[earlier_count..] {
        breach.impls = vec![ImplId(impl_id)];
    }
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_values;
    use crate::{Marker, Methods, StandardImpl, StandardTrait, Table};
    use std::borrow::Borrow;

    /// A name that can be borrowed as `$form`, with the marker that the macro would weave.
    macro_rules! check_borrowed_as {
        ($form:ty) => {{
            #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            struct Name(&'static str);
            impl Borrow<$form> for Name {
                fn borrow(&self) -> &$form {
                    self.0.as_ref()
                }
            }
            impl Marker<0> for Name {
                const STANDARD: &'static [StandardImpl] =
                    &[StandardImpl { id: 2, implemented: StandardTrait::Borrow, methods: Methods::Unknown }];
                fn borrowed(values: &[&Self]) -> Table {
                    Table::of_borrowed::<Self, $form>(values)
                }
            }
            check_values(&[Name("a"), Name("b")])
        }};
    }

    #[test]
    fn text_that_is_borrowed_as_bytes_is_a_breach_since_the_two_hash_differently() {
        insta::assert_snapshot!(check_borrowed_as!([u8]), @r#"
        borrow_hash, by borrow: a = Name("a"), borrowed as [u8], hash(&a) == hash(a.borrow()) gives false, not true
        "#);
    }

    #[test]
    fn a_wrapper_that_is_borrowed_as_its_only_field_only_seems_wrong() {
        assert_eq!(check_borrowed_as!(str), "sound");
    }
}
