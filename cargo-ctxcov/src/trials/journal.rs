//! Writes each verdict to a file as it is reached, so that the next run can resume or reuse it.
//!
//! The file has a [`Header`], and then a line for each verdict. Each line carries a checksum.

use super::decision::MutantVerdict;
use crate::files::{self, CacheUse};
use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::sync::{Mutex, PoisonError};

/// An earlier run's verdicts still hold if it had the same header.
#[derive(PartialEq, Serialize, Deserialize)]
struct Header {
    /// A fingerprint of all that could change a verdict.
    fingerprint: u64,
    /// The [`crate::testing::Test::key`] of each test. Verdicts name tests by their indices in this list.
    tests: Vec<String>,
}

/// What an earlier run left in the file.
struct EarlierRun {
    header: Header,
    /// By mutant id.
    verdicts: HashMap<String, MutantVerdict>,
}

pub struct Journal {
    /// By mutant id, the verdicts that still hold.
    pub reusable: HashMap<String, MutantVerdict>,
    /// By mutant id, the test that killed the mutant in a run whose verdicts no longer hold.
    pub old_killers: HashMap<String, usize>,
    file: Mutex<File>,
}

impl Journal {
    /// `tests` has the key of each test.
    pub fn open(path: &Utf8Path, fingerprint: u64, tests: Vec<String>, cache_use: CacheUse) -> Result<Self> {
        let header = Header { fingerprint, tests };
        let earlier = if cache_use == CacheUse::Ignore { None } else { EarlierRun::read(path) };
        let mut reusable = HashMap::new();
        let mut old_killers = HashMap::new();
        match earlier {
            Some(earlier) if earlier.header == header => reusable = earlier.verdicts,
            outdated => {
                old_killers.extend(outdated.into_iter().flat_map(|earlier| earlier.first_killers(&header.tests)));
                files::write_atomically(path, line(&header)?.as_bytes())?;
            }
        }
        let file = File::options().append(true).open(path).with_context(|| format!("cannot write {path}"))?;
        Ok(Self { reusable, old_killers, file: Mutex::new(file) })
    }

    pub fn add(&self, id: &str, verdict: &MutantVerdict) -> Result<()> {
        let line = line(&(id, verdict))?;
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(line.as_bytes()).context("cannot write a verdict down")
    }
}

/// One entry of the file. Its line break comes first, so that an entry cut short by a crash does not spoil the next.
fn line(value: &impl Serialize) -> Result<String> {
    Ok(format!("\n{}", files::checksummed(value)?))
}

impl EarlierRun {
    /// `None` if the file is missing or its header is damaged. Damaged verdicts are left out.
    fn read(path: &Utf8Path) -> Option<Self> {
        let text = fs::read_to_string(path).ok()?;
        // Each entry starts with a line break, so the file's first line is empty.
        let mut lines = text.lines().skip(1);
        let header = files::parse_checksummed(lines.next()?)?;
        Some(Self { header, verdicts: lines.filter_map(files::parse_checksummed).collect() })
    }

    /// By mutant id, the first test in the verdict's `killed_by`, as an index into `current_tests`.
    fn first_killers(self, current_tests: &[String]) -> HashMap<String, usize> {
        let current_indices: HashMap<&String, usize> = current_tests.iter().zip(0..).collect();
        let first_killer = |verdict: &MutantVerdict| {
            let old_index = *verdict.killed_by.first()? as usize;
            let key = self.header.tests.get(old_index)?;
            current_indices.get(key).copied()
        };
        self.verdicts.into_iter().filter_map(|(id, verdict)| Some((id, first_killer(&verdict)?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trials::MutantStatus;
    use camino::Utf8PathBuf;

    fn killed_by(test: u32) -> MutantVerdict {
        MutantVerdict { status: MutantStatus::Killed, reason: None, killed_by: vec![test], reached_by: vec![0, 1] }
    }

    fn keys(keys: &[&str]) -> Vec<String> {
        keys.iter().map(|key| key.to_string()).collect()
    }

    /// Writes a journal with fingerprint 1, in which test `a` kills the mutant `first`, and test `b` kills `second`.
    fn written_in(folder: &tempfile::TempDir) -> Utf8PathBuf {
        let path = Utf8PathBuf::try_from(folder.path().join("journal")).unwrap();
        let journal = Journal::open(&path, 1, keys(&["a", "b"]), CacheUse::Reuse).unwrap();
        journal.add("first", &killed_by(0)).unwrap();
        journal.add("second", &killed_by(1)).unwrap();
        path
    }

    #[test]
    fn verdicts_are_reused_except_one_that_a_crash_cut_short() {
        let folder = tempfile::tempdir().unwrap();
        let path = written_in(&folder);
        let text = fs::read_to_string(&path).unwrap();
        fs::write(&path, &text[..text.len() - 3]).unwrap();

        let open = || Journal::open(&path, 1, keys(&["a", "b"]), CacheUse::Reuse).unwrap();
        open().add("third", &killed_by(1)).unwrap();
        assert_eq!(open().reusable, HashMap::from([("first".into(), killed_by(0)), ("third".into(), killed_by(1))]));
    }

    #[test]
    fn after_a_change_only_the_killers_that_still_exist_are_kept() {
        let table = [(2, ["a", "b"], vec![("first", 0), ("second", 1)]), (1, ["b", "c"], vec![("second", 0)])];
        for (fingerprint, tests, killers) in table {
            let folder = tempfile::tempdir().unwrap();
            let journal = Journal::open(&written_in(&folder), fingerprint, keys(&tests), CacheUse::Reuse).unwrap();
            assert!(journal.reusable.is_empty());
            assert_eq!(journal.old_killers, killers.into_iter().map(|(id, test)| (id.to_owned(), test)).collect());
        }
    }

    #[test]
    fn a_fresh_run_keeps_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal::open(&written_in(&folder), 1, keys(&["a", "b"]), CacheUse::Ignore).unwrap();
        assert!(journal.reusable.is_empty() && journal.old_killers.is_empty());
    }
}
