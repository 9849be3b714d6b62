//! `Hash`: equal values have equal hashes. Unequal values may have them too.

use super::judge::{Claim, Judge};
use crate::log::Law;
use ctxcov_protocol::standard_traits::StandardTrait::{Hash, PartialEq};

const EQUAL_HASHES: Law = Law {
    name: "hash",
    rule: "Equal values must have equal hashes, or a `HashMap` will not find them.",
    traits: &[Hash, PartialEq],
};

pub fn check(judge: &mut Judge) {
    judge.for_all(&EQUAL_HASHES, "hash", |table, [a, b]| {
        let got = table.values[a].hash? == table.values[b].hash?;
        // The law is stated only for a type that is `Eq`, as a map's key must be.
        (table.is_eq && table.pair(a, b).eq?).then(|| Claim::new("a == b", "hash(&a) == hash(&b)", true, got))
    });
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_values;
    use std::hash::{Hash, Hasher};

    #[derive(Debug, Eq)]
    struct Header<const HASHES_THE_TEXT: bool>(&'static str);

    impl<const HASHES_THE_TEXT: bool> PartialEq for Header<HASHES_THE_TEXT> {
        fn eq(&self, other: &Self) -> bool {
            self.0.eq_ignore_ascii_case(other.0)
        }
    }

    impl<const HASHES_THE_TEXT: bool> Hash for Header<HASHES_THE_TEXT> {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            if HASHES_THE_TEXT { self.0.hash(hasher) } else { self.0.len().hash(hasher) }
        }
    }

    #[test]
    fn a_hash_of_what_equality_ignores_is_a_breach() {
        insta::assert_snapshot!(check_values(&["Host", "host"].map(Header::<true>)), @r#"
        hash, by hash: a = Header("Host"), b = Header("host"), a == b, hash(&a) == hash(&b) gives false, not true
        "#);
    }

    #[test]
    fn a_hash_that_unequal_values_share_only_seems_wrong() {
        assert_eq!(check_values(&["Host", "host", "Date"].map(Header::<false>)), "sound");
    }
}
