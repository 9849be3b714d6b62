//! Keeps the results of a run's tests, and gives the next run those that still hold.

use super::edits::{Basis, Edits, test_keys};
use super::stored_hits::{RowTables, StoredHits};
use super::woven_ids::{Translation, WovenIds};
use crate::files;
use crate::testing::{Hits, Outcome, SideEffects, Test, TestResult};
use anyhow::Result;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

/// The file that has the results of one kind of build, and what the present run rests on.
pub struct ResultStore {
    path: Utf8PathBuf,
    pub basis: Basis,
    /// `None` for a mutation build. Its rows name switches, which are numbered anew in each build, and are not kept.
    ids: Option<WovenIds>,
    /// The file's contents, which are read when first needed.
    stored: OnceLock<Option<Stored>>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    basis: Basis,
    ids: Option<WovenIds>,
    tables: RowTables,
    /// By [`test_keys`].
    results: HashMap<String, StoredResult>,
}

/// The result of a test that passed at its first try, or of an ignored doctest.
#[derive(Serialize, Deserialize)]
struct StoredResult {
    outcome: Outcome,
    seconds: f64,
    seconds_asleep: f64,
    peak_memory: u64,
    side_effects: SideEffects,
    may_read_source: bool,
    was_opened: bool,
    turns: u64,
    entered: Vec<u16>,
    hits: StoredHits,
}

impl ResultStore {
    pub fn new(path: Utf8PathBuf, basis: Basis, ids: Option<WovenIds>) -> Self {
        Self { path, basis, ids, stored: OnceLock::new() }
    }

    /// The store for the runs of the same build in which tests follow these `orders`.
    ///
    /// Reports hold ids that are not translated, so these results are kept only while no code moves.
    pub fn for_hunt(&self, orders: impl Hash) -> Self {
        let Basis { inputs, snapshot } = self.basis.clone();
        let basis = Basis { inputs: files::fingerprint((inputs, snapshot.layout, orders)), snapshot };
        Self::new(self.path.with_file_name("hunt-results.json"), basis, self.ids.clone())
    }

    /// By the test's index, the results that no edit can have changed.
    pub fn reusable(&self, tests: &[Test]) -> HashMap<usize, TestResult> {
        let Some(stored) = self.stored.get_or_init(|| files::read_cache(&self.path)) else { return HashMap::new() };
        let Some(edits) = Edits::between(&stored.basis, &self.basis) else { return HashMap::new() };
        let ids = stored.ids.as_ref().zip(self.ids.as_ref());
        let translation = ids.map(|(earlier, now)| earlier.translation_to(now, &edits));
        let mut reusable = HashMap::new();
        for (index, key) in test_keys(tests).iter().enumerate() {
            let earlier = stored.results.get(key);
            let restored = earlier.and_then(|earlier| earlier.restore(&stored.tables, translation.as_ref(), &edits));
            let unchanged = restored.filter(|result| !edits.change_test(&tests[index], result));
            reusable.extend(unchanged.map(|result| (index, result)));
        }
        reusable
    }

    /// A test that failed, needed help to pass or is among the `varying` is not kept, and so runs again.
    pub fn save(&self, tests: &[Test], results: &[TestResult], varying: &[&Test]) -> Result<()> {
        let varying: HashSet<_> = varying.iter().map(|test| test.key()).collect();
        let mut tables = RowTables::default();
        let mut stored_results = HashMap::new();
        for (key, test, result) in itertools::izip!(test_keys(tests), tests, results) {
            // Only compiling a doctest tells that it is ignored.
            let is_ignored_doctest = result.outcome == Outcome::Ignored && test.suite.kind == "doc";
            let is_worth_keeping = result.outcome == Outcome::Passed || is_ignored_doctest;
            if is_worth_keeping && result.pass_condition.is_none() && !varying.contains(&test.key()) {
                let hits = self.ids.as_ref().map(|_| StoredHits::new(&result.hits, &mut tables));
                stored_results.insert(key, StoredResult::new(result, hits.unwrap_or_default()));
            }
        }
        files::write_cache(
            &self.path,
            &Stored { basis: self.basis.clone(), ids: self.ids.clone(), tables, results: stored_results },
        )
    }
}

impl StoredResult {
    fn new(result: &TestResult, hits: StoredHits) -> Self {
        let TestResult { outcome, seconds, seconds_asleep, peak_memory, side_effects, may_read_source, .. } = *result;
        let Hits { was_opened, turns, ref entered, .. } = *result.hits;
        Self {
            outcome,
            seconds,
            seconds_asleep,
            peak_memory,
            side_effects,
            may_read_source,
            was_opened,
            turns,
            entered: entered.clone(),
            hits,
        }
    }

    /// `None` if the test entered an edited function.
    fn restore(&self, tables: &RowTables, translation: Option<&Translation>, edits: &Edits) -> Option<TestResult> {
        let Self { seconds, seconds_asleep, peak_memory, side_effects, may_read_source, was_opened, turns, .. } = *self;
        let hits = match translation {
            Some(translation) => {
                Hits { entered: translation.entry_bits(&self.entered)?, ..self.hits.restore(tables, translation)? }
            }
            None if edits.change_any_of(&self.entered) => return None,
            None => Hits { entered: self.entered.clone(), ..Hits::default() },
        };
        let hits = Arc::new(Hits { was_opened, turns, ..hits });
        let plain = TestResult::without_running(self.outcome);
        Some(TestResult {
            seconds,
            seconds_asleep,
            peak_memory,
            side_effects,
            may_read_source,
            hits,
            is_reused: true,
            ..plain
        })
    }
}
