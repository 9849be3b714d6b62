//! Writes each verdict to a file as it is reached, so that the next run can resume, or keep it through an edit.
//!
//! The file has a [`Header`], and then a line for each [`Entry`]. Each line carries a checksum.

use super::decision::{Depth, MutantStatus, MutantVerdict};
use crate::files::{self, CacheUse};
use crate::reuse::{self, Basis, Edits};
use crate::testing::{Outcome, Test, TestResult};
use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::sync::{Mutex, PoisonError};

#[derive(Serialize, Deserialize)]
struct Header {
    basis: Basis,
    /// The [`reuse::test_keys`]. Verdicts name tests by their indices in this list.
    tests: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: String,
    /// Its `reached_by` has only the tests whose runs with the mutant still hold.
    verdict: MutantVerdict,
    /// The entry bits of the functions that ran with the mutant on. With `None`, any edit may change the verdict.
    entered: Option<Vec<u16>>,
}

pub struct Journal {
    /// By mutant id, the entries that no edit has outdated.
    kept: HashMap<String, Entry>,
    /// By mutant id, the test that killed the mutant in a run whose verdicts no longer hold.
    pub old_killers: HashMap<String, usize>,
    file: Mutex<File>,
}

impl Journal {
    /// `baseline` has each test's result with no mutant.
    pub fn open(
        path: &Utf8Path,
        basis: Basis,
        tests: &[Test],
        baseline: &[TestResult],
        cache_use: CacheUse,
    ) -> Result<Self> {
        let header = Header { basis, tests: reuse::test_keys(tests) };
        let (earlier, entries) = read(path).filter(|_| cache_use == CacheUse::Reuse).unzip();
        let edits = earlier.as_ref().and_then(|earlier| Edits::between(&earlier.basis, &header.basis));
        let indices: HashMap<&String, usize> = header.tests.iter().zip(0..).collect();
        let index_now = |test: u32| indices.get(earlier.as_ref()?.tests.get(test as usize)?).copied();
        let is_unaffected = |test: &usize| {
            let is_edited = |edits: &Edits| {
                edits.change_test(&tests[*test], &baseline[*test]) || edits.change_any_of(&baseline[*test].hits.entered)
            };
            baseline[*test].outcome == Outcome::Passed && !edits.as_ref().is_none_or(is_edited)
        };
        // For each of the earlier run's tests, its index now if it runs just as it did.
        let earlier_count = earlier.as_ref().map_or(0, |earlier| earlier.tests.len() as u32);
        let unaffected: Vec<_> = (0..earlier_count).map(|test| index_now(test).filter(is_unaffected)).collect();

        let mut kept = HashMap::new();
        let mut old_killers = HashMap::new();
        let mut text = line(&header)?;
        for (id, entry) in entries.into_iter().flatten() {
            let first_killer = entry.verdict.killed_by.first().and_then(|test| index_now(*test));
            old_killers.extend(first_killer.map(|test| (id.clone(), test)));
            if let Some(entry) = edits.as_ref().and_then(|edits| entry.after(edits, &unaffected)) {
                text += &line(&entry)?;
                kept.insert(id, entry);
            }
        }
        files::write_atomically(path, text.as_bytes())?;
        let file = File::options().append(true).open(path).with_context(|| format!("cannot write {path}"))?;
        Ok(Self { kept, old_killers, file: Mutex::new(file) })
    }

    /// The earlier verdict of a mutant, if running the tests that are `reaching` it now would give the same.
    pub fn reusable(&self, id: &str, reaching: &[usize], depth: Depth) -> Option<MutantVerdict> {
        let earlier = &self.kept.get(id)?.verdict;
        if earlier.status == MutantStatus::Unviable {
            return Some(earlier.clone());
        }
        let reached_by: Vec<_> = reaching.iter().map(|test| *test as u32).collect();
        // Only a kill outranks whatever another test may do.
        let is_settled = depth == Depth::FirstKiller && earlier.status == MutantStatus::Killed;
        let has_run_all =
            reached_by == earlier.reached_by && (earlier.status != MutantStatus::Survived || !reaching.is_empty());
        (is_settled || has_run_all).then(|| MutantVerdict { reached_by, ..earlier.clone() })
    }

    /// `entered` has the entry bits of the functions that the verdict rests on, if those are known.
    pub fn add(&self, id: &str, verdict: &MutantVerdict, entered: Option<Vec<u16>>) -> Result<()> {
        let line = line(&Entry { id: id.to_owned(), verdict: verdict.clone(), entered })?;
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(line.as_bytes()).context("cannot write a verdict down")
    }
}

impl Entry {
    /// The entry with the present indices of its tests. `None` if the edits can change what one of them did to it.
    fn after(mut self, edits: &Edits, unaffected: &[Option<usize>]) -> Option<Self> {
        if self.entered.as_ref().map_or(edits.has_any, |entered| edits.change_any_of(entered)) {
            return None;
        }
        let now = |test: &u32| unaffected.get(*test as usize)?.map(|index| index as u32);
        let verdict = &mut self.verdict;
        let earlier_count = verdict.reached_by.len();
        verdict.killed_by = verdict.killed_by.iter().map(now).collect::<Option<_>>()?;
        verdict.reached_by = verdict.reached_by.iter().filter_map(now).collect();
        verdict.reached_by.sort_unstable();
        // The verdict does not say which of the tests was the flaky one.
        let may_have_lost_its_cause = verdict.status == MutantStatus::Flaky && verdict.reached_by.len() < earlier_count;
        (!may_have_lost_its_cause).then_some(self)
    }
}

/// One line of the file. Its line break comes first, so that a line cut short by a crash does not spoil the next.
fn line(value: &impl Serialize) -> Result<String> {
    Ok(format!("\n{}", files::checksummed(value)?))
}

/// The header, and the last entry of each mutant. `None` if the file is missing or its header is damaged.
fn read(path: &Utf8Path) -> Option<(Header, HashMap<String, Entry>)> {
    let text = fs::read_to_string(path).ok()?;
    // Each line starts with a line break, so the file's first line is empty.
    let mut lines = text.lines().skip(1);
    let header = files::parse_checksummed(lines.next()?)?;
    let entries = lines.filter_map(files::parse_checksummed).map(|entry: Entry| (entry.id.clone(), entry));
    Some((header, entries.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;
    use crate::reuse::{Snapshot, Targets};
    use crate::source::tests::library;
    use crate::testing::fixtures;
    use ctxcov_runtime::map::entry_bit;
    use itertools::Itertools;

    const SOURCE: &str = "fn f() { 1 } fn g() { 2 } #[test] fn a() { 3 } #[test] fn b() { 4 }";

    fn open(folder: &Folder, source: &str, tests: &[&str], cache_use: CacheUse) -> Journal {
        let basis = Basis { inputs: 0, snapshot: Snapshot::of(&library(source), &Targets::default(), |_| true) };
        let baseline = vec![fixtures::passed_in(0.0); tests.len()];
        Journal::open(&folder.join("journal"), basis, &fixtures::tests_in("subject", tests), &baseline, cache_use)
            .unwrap()
    }

    /// A journal of `SOURCE` and its tests `a` and `b`, which both reach each mutant.
    fn written() -> Folder {
        let folder = Folder::with(&[]);
        let sources = library(SOURCE);
        let functions = sources.ids().flat_map(|file| sources.declarations_in(file));
        let [f, g] = functions.map(|id| entry_bit(sources.body_id(id))).next_array().unwrap();
        let journal = open(&folder, SOURCE, &["a", "b"], CacheUse::Reuse);
        for (id, status, killed_by, entered) in [
            ("killed by a", MutantStatus::Killed, vec![0], Some(vec![f])),
            ("leads b into g", MutantStatus::Killed, vec![1], Some(vec![f, g])),
            ("survives", MutantStatus::Survived, vec![], Some(vec![f])),
            ("in a constant", MutantStatus::Killed, vec![1], None),
        ] {
            journal
                .add(id, &MutantVerdict { status, reason: None, killed_by, reached_by: vec![0, 1] }, entered)
                .unwrap();
        }
        folder
    }

    fn reusable(journal: &Journal, reaching: &[usize]) -> String {
        journal
            .kept
            .keys()
            .filter(|id| journal.reusable(id, reaching, Depth::FirstKiller).is_some())
            .sorted()
            .join(", ")
    }

    #[test]
    fn a_verdict_is_kept_unless_an_edit_can_change_it() {
        let table: [(_, _, &[&str], _); 6] = [
            ("1", "1", &["a", "b"], "in a constant, killed by a, leads b into g, survives"),
            ("1", "0", &["a", "b"], ""),
            ("2", "0", &["a", "b"], "killed by a, survives"),
            ("3", "0", &["a", "b"], "leads b into g"),
            ("4 }", "4 } #[test] fn c() {}", &["a", "b", "c"], "killed by a, leads b into g"),
            ("fn g()", "fn h()", &["a", "b"], ""),
        ];
        for (old, new, tests, expected) in table {
            let journal = open(&written(), &SOURCE.replace(old, new), tests, CacheUse::Reuse);
            assert_eq!(reusable(&journal, &(0..tests.len()).collect_vec()), expected, "{new}");
        }
    }

    #[test]
    fn tests_are_followed_to_their_new_indices() {
        let journal = open(&written(), SOURCE, &["b", "c"], CacheUse::Reuse);
        assert_eq!(journal.reusable("leads b into g", &[0], Depth::EveryKiller).unwrap().killed_by, [0]);
        assert_eq!(journal.reusable("leads b into g", &[0, 1], Depth::EveryKiller), None);
        assert_eq!(journal.old_killers.get("in a constant"), Some(&0));
        assert_eq!(journal.old_killers.get("killed by a"), None);
    }

    #[test]
    fn only_the_verdict_that_a_crash_cut_short_is_lost() {
        let folder = written();
        let text = folder.read("journal");
        folder.write("journal", &text[..text.len() - 3]);
        let journal = open(&folder, SOURCE, &["a", "b"], CacheUse::Reuse);
        assert_eq!(reusable(&journal, &[0, 1]), "killed by a, leads b into g, survives");
    }

    #[test]
    fn a_fresh_run_keeps_nothing() {
        let journal = open(&written(), SOURCE, &["a", "b"], CacheUse::Ignore);
        assert!(journal.kept.is_empty() && journal.old_killers.is_empty());
    }
}
