//! Finds the tests of the switched build again in a build that has one mutant's real patch.

use crate::build::TestBinary;
use crate::reuse;
use crate::testing::{Method, Suite, Test};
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
            // Each patched binary replaces the last at the same path, so no fork server may be kept for it.
            let suite = Arc::new(Suite { can_fork: false, ..Suite::clone(suite) });
            rebuilt.insert(index, Test { name: test.name.clone(), suite, method });
        }
    }
    rebuilt
}

/// Maps each index in `wanted` to the `recompiled` version of the doctest `tests[index]`.
///
/// A patch may move a doctest to another line, so those of one item are matched in their order. A revert may also
/// remove one, which is then left out.
pub fn among_doctests(tests: &[Test], wanted: &[usize], recompiled: Vec<Test>) -> HashMap<usize, Test> {
    let earlier_keys = reuse::test_keys(tests);
    let mut by_key: HashMap<_, _> = reuse::test_keys(&recompiled).into_iter().zip(recompiled).collect();
    wanted.iter().filter_map(|index| Some((*index, by_key.remove(&earlier_keys[*index])?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::test_data::{binary, launch, test};
    use crate::testing::Suite;
    use itertools::Itertools;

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
    fn a_doctest_is_found_on_another_line_and_may_be_gone() {
        let doctest = |name: &str| {
            let suite = Suite { kind: "doc".into(), ..Arc::into_inner(test(name).suite).unwrap() };
            Test { suite: Arc::new(suite), ..test(name) }
        };
        let tests = ["a (line 10)", "a (line 9)", "b (line 20)"].map(doctest);
        let moved = among_doctests(&tests, &[0, 2], ["a (line 8)", "a (line 7)"].map(doctest).into());
        assert_eq!(moved.iter().map(|(index, test)| (*index, test.name.as_str())).collect_vec(), [(0, "a (line 8)")]);
    }
}
