//! The variables that a test gets besides cargo's.

/// Probes and switches make stack frames larger, and those of a tiny function many times so.
pub const STACK_FACTOR: u64 = 16;
/// What the standard library gives a thread, in bytes, unless `RUST_MIN_STACK` is set.
const DEFAULT_STACK: u64 = 2 << 20;
/// In bytes. A larger stack may be more than the system will map.
const LARGEST_STACK: u64 = 1 << 30;

/// The variables by which libraries for property tests take their seed.
const SEED_VARIABLES: [&str; 2] = ["PROPTEST_RNG_SEED", "BOLERO_RANDOM_SEED"];

/// A seed for each library that the user has given none, so that figures and verdicts can be repeated.
pub fn fixed_seeds() -> impl Iterator<Item = (&'static str, String)> {
    SEED_VARIABLES.into_iter().filter(|name| std::env::var_os(name).is_none()).map(|name| (name, "1".to_owned()))
}

pub fn for_tests() -> impl Iterator<Item = (&'static str, String)> {
    let asked_for = std::env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse().ok()).unwrap_or(DEFAULT_STACK);
    let stack = asked_for.saturating_mul(STACK_FACTOR).min(LARGEST_STACK).max(asked_for);
    fixed_seeds().chain([("RUST_MIN_STACK", stack.to_string())])
}
