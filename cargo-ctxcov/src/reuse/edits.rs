//! What has changed between two runs, and which tests that can affect.

use super::snapshot::{Part, Snapshot};
use crate::testing::doctests::without_line;
use crate::testing::{Method, Test, TestResult};
use ctxcov_runtime::map::entry_bit;
use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

/// All that a run's results rest on.
#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct Basis {
    /// The [`Inputs::fingerprint`](super::Inputs::fingerprint).
    pub inputs: u64,
    pub snapshot: Snapshot,
}

/// Edits that are confined to bodies and test code.
#[derive(Default)]
pub struct Edits {
    pub(super) parts: HashSet<Part>,
    /// The test code that may read the edited source as text.
    pub(super) readers: HashSet<Part>,
    /// Whether a doctest may no longer compile, though it entered no edited body.
    may_break_doctests: bool,
    /// The entry bits of the edited bodies, as a mutation build sets them.
    entry_bits: HashSet<u16>,
    /// Whether any text has changed, even a comment.
    pub has_any: bool,
    /// Whether any code outside the edited bodies is in another place.
    pub has_moved: bool,
}

impl Edits {
    /// `None` if any test may be affected.
    pub fn between(earlier: &Basis, now: &Basis) -> Option<Self> {
        if earlier.inputs != now.inputs {
            return None;
        }
        let [old, new] = [earlier, now].map(|basis| &basis.snapshot);
        let pairs = old.digests.iter().merge_join_by(&new.digests, |(one, _), (other, _)| one.cmp(other));
        let differing = pairs.filter(|pair| !matches!(pair, EitherOrBoth::Both(one, other) if one == other));
        let mut parts: HashSet<_> = differing.map(|pair| pair.into_left().0.clone()).collect();
        let has_any = old.text != new.text;
        let mut readers = HashSet::new();
        if has_any {
            parts.extend(new.always_edited.iter().cloned());
            readers.extend(new.readers.iter().cloned());
        }
        let breaks_callers = |part| [old, new].iter().any(|each| each.bodies_that_break_callers.contains(part));
        let may_break_doctests = parts.iter().any(breaks_callers);
        let bodies = parts.iter().filter_map(|part| if let Part::Body(id) = part { Some(*id) } else { None });
        let entry_bits = bodies.map(entry_bit).collect();
        let edits =
            Self { parts, readers, may_break_doctests, entry_bits, has_any, has_moved: old.layout != new.layout };
        (!edits.parts.contains(&Part::Rest)).then_some(edits)
    }

    /// Whether the edits can change a test, whatever functions it entered.
    pub fn change_test(&self, test: &Test, result: &TestResult) -> bool {
        has_code_of(&self.parts, test)
            || (self.may_break_doctests && test.suite.kind == "doc")
            || (result.may_read_source && has_code_of(&self.readers, test))
    }

    /// Whether an edited body is among those that a process of a mutation build `entered`.
    pub fn change_any_of(&self, entered: &[u16]) -> bool {
        !self.entry_bits.is_empty() && entered.iter().any(|bit| self.entry_bits.contains(bit))
    }
}

/// Whether `parts` has the test itself, or the test code of its crate.
fn has_code_of(parts: &HashSet<Part>, test: &Test) -> bool {
    let crate_name = test.suite.name.replace('-', "_");
    let path = format!("{crate_name}::{}", test.name.replace("r#", ""));
    // A binary that cannot list its tests stands for all of them.
    let is_in_crate = |part: &Part| matches!(part, Part::Test(path) if path.split("::").next() == Some(&crate_name));
    (matches!(test.method, Method::WholeBinary(_)) && parts.iter().any(is_in_crate))
        || parts.contains(&Part::Test(path))
        || parts.contains(&Part::TestCode(crate_name))
}

/// For each test, a name that is unique and that no edit to a body changes.
///
/// A doctest's name has its line, so the doctests of one item are numbered in its place.
pub fn test_keys(tests: &[Test]) -> Vec<String> {
    let mut keys = tests.iter().map(Test::key).collect_vec();
    let doctests = tests.iter().positions(|test| test.suite.kind == "doc");
    let mut counts: HashMap<String, usize> = HashMap::new();
    // Of two lines, the one with fewer digits comes first.
    for index in doctests.sorted_by_key(|index| (tests[*index].name.len(), &tests[*index].name)) {
        let item = without_line(&keys[index]).to_owned();
        let count = counts.entry(item.clone()).and_modify(|count| *count += 1).or_default();
        keys[index] = format!("{item} {count}");
    }
    keys
}
