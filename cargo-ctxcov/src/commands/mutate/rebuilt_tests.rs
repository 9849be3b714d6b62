//! Finds the tests of the switched build again in a build that has one mutant's real patch.

use crate::build::TestBinary;
use crate::testing::{Method, Test};
use anyhow::{Context, Result};
use std::collections::HashMap;
use std::sync::Arc;

/// Copies of `tests` that run from the rebuilt `binaries`, by index in `tests`. Tests of other binaries are left out.
pub fn in_binaries(tests: &[Test], binaries: &[TestBinary]) -> HashMap<usize, Test> {
    let mut rebuilt = HashMap::new();
    for binary in binaries {
        let launch = Arc::new(binary.launch.clone());
        for (index, test) in tests.iter().enumerate() {
            let suite = &test.suite;
            if suite.package != binary.package || suite.kind != binary.kind || suite.name != binary.name {
                continue;
            }
            let method = match test.method {
                Method::WholeBinary(_) => Method::WholeBinary(launch.clone()),
                _ => Method::ByName(launch.clone()),
            };
            rebuilt.insert(index, Test { name: test.name.clone(), suite: suite.clone(), method });
        }
    }
    rebuilt
}

/// Maps each index in `wanted` to the `recompiled` version of the doctest `tests[index]`.
pub fn among_doctests(tests: &[Test], wanted: &[usize], recompiled: Vec<Test>) -> Result<HashMap<usize, Test>> {
    let mut by_key: HashMap<_, _> = recompiled.into_iter().map(|test| (test.key(), test)).collect();
    let mut rebuilt = HashMap::new();
    for &index in wanted {
        let test = &tests[index];
        let found = by_key.remove(&test.key());
        rebuilt.insert(index, found.with_context(|| format!("a patched build lacks the doctest `{}`", test.name))?);
    }
    Ok(rebuilt)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::test_data::{binary, launch, test};

    #[test]
    fn a_test_runs_from_the_rebuilt_binary_of_its_own_target() {
        let whole = Test { method: Method::WholeBinary(Arc::new(launch("unpatched"))), ..test("whole") };
        let tests = [test("named"), whole];
        assert!(in_binaries(&tests, &[binary("bin")]).is_empty());

        let rebuilt = in_binaries(&tests, &[binary("lib")]);
        assert!(matches!(&rebuilt[&0].method, Method::ByName(launch) if launch.program.ends_with("patched")));
        assert!(matches!(&rebuilt[&1].method, Method::WholeBinary(launch) if launch.program.ends_with("patched")));
    }

    #[test]
    fn a_doctest_is_found_by_its_name_and_must_still_exist() {
        let tests = [test("a"), test("b")];
        assert_eq!(among_doctests(&tests, &[1], vec![test("b"), test("a")]).unwrap()[&1].name, "b");
        let error = among_doctests(&tests, &[1], vec![test("a")]).err().unwrap();
        assert_eq!(error.to_string(), "a patched build lacks the doctest `b`");
    }
}
