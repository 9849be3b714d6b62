//! Stands in for the crate `test` in the test binaries that `cargo ctxcov` builds, and is libtest in all but its start.
//!
//! Most of a small test's time goes to loading its binary, and to libtest copying the list of all tests. So a binary
//! can stop before `main` as a *fork server*, and fork for each test. libtest is then given only the tests to run.
#![feature(test)]

extern crate test as libtest;

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod forking;

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use forking::test_main_static;
pub use libtest::*;
