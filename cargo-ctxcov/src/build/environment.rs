//! The environment variables that a test gets besides cargo's.

use std::ffi::OsString;

/// Tests get this many times their usual stack, since probes and switches enlarge frames. A tiny frame may grow to many
/// times its size.
pub const STACK_FACTOR: u64 = 16;
/// The stack size of a new thread, unless `RUST_MIN_STACK` is set.
const DEFAULT_STACK_BYTES: u64 = 2 << 20;
/// A larger stack may be more than the system will map.
const MAX_STACK_BYTES: u64 = 1 << 30;

/// Names cargo's target folder for the build that a test came from. `scratch/programs.rs` says why.
pub(super) const TARGET_FOLDER_VARIABLE: &str = "CTXCOV_TARGET_DIR";

/// The variables from which libraries for property tests take their seed.
const SEED_VARIABLES: [&str; 2] = ["PROPTEST_RNG_SEED", "BOLERO_RANDOM_SEED"];

/// The value of a variable in the user's own environment.
pub(super) fn user_value(name: &str) -> Option<OsString> {
    std::env::var_os(name)
}

/// A fixed value for each seed variable that the user has not set, so that figures and verdicts can be repeated.
pub(super) fn fixed_seeds(user_value: impl Fn(&str) -> Option<OsString>) -> Vec<(&'static str, String)> {
    let unset = SEED_VARIABLES.into_iter().filter(|name| user_value(name).is_none());
    unset.map(|name| (name, "1".to_owned())).collect()
}

/// The seeds and the stack size for a test with probes or switches.
pub(super) fn for_tests(user_value: impl Fn(&str) -> Option<OsString>) -> Vec<(&'static str, String)> {
    let requested = user_value("RUST_MIN_STACK").and_then(|bytes| bytes.to_str()?.parse().ok());
    let requested_bytes = requested.unwrap_or(DEFAULT_STACK_BYTES);
    let enlarged_bytes = requested_bytes.saturating_mul(STACK_FACTOR).min(MAX_STACK_BYTES);
    let mut variables = fixed_seeds(user_value);
    variables.push(("RUST_MIN_STACK", enlarged_bytes.max(requested_bytes).to_string()));
    variables
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stack_is_enlarged_up_to_a_limit_and_never_shrunk() {
        let cases: [(Option<&str>, u64); 5] = [
            (None, 32 << 20),
            (Some("large"), 32 << 20),
            (Some("1000"), 16_000),
            (Some("500000000"), MAX_STACK_BYTES),
            (Some("2000000000"), 2_000_000_000),
        ];
        for (requested, expected) in cases {
            let variables = for_tests(|_| requested.map(Into::into));
            assert_eq!(variables.last(), Some(&("RUST_MIN_STACK", expected.to_string())), "{requested:?}");
        }
    }

    #[test]
    fn a_seed_that_the_user_gave_is_kept() {
        let seeds = fixed_seeds(|name| (name == "PROPTEST_RNG_SEED").then(|| "7".into()));
        assert_eq!(seeds, [("BOLERO_RANDOM_SEED", "1".to_owned())]);
    }
}
