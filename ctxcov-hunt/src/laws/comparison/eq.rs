//! `Eq`: beyond what `PartialEq` asks, each value equals itself.

use super::judge::{Claim, Judge};
use crate::log::Law;
use ctxcov_protocol::standard_traits::StandardTrait::{Eq, PartialEq};

const REFLEXIVITY: Law =
    Law { name: "eq_reflexivity", rule: "A value whose type is `Eq` must equal itself.", traits: &[PartialEq, Eq] };

pub fn check(judge: &mut Judge) {
    judge.for_all(&REFLEXIVITY, "eq", |table, [a]| {
        let got = table.pair(a, a).eq?;
        table.is_eq.then(|| Claim::new("", "a == a", true, got))
    });
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_values;

    #[derive(Debug, PartialEq)]
    struct Reading<const CLAIMS_TO_BE_EQ: bool>(f32);

    impl Eq for Reading<true> {}

    #[test]
    fn a_value_unequal_to_itself_is_a_breach_only_for_a_type_that_claims_to_be_eq() {
        insta::assert_snapshot!(check_values(&[Reading::<true>(1.0), Reading(f32::NAN)]), @"
        eq_reflexivity, by eq: a = Reading(NaN), a == a gives false, not true
        ");
        assert_eq!(check_values(&[Reading::<false>(1.0), Reading(f32::NAN)]), "sound");
    }
}
