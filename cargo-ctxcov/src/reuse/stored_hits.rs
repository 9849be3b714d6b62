//! A test's hits in the form that is kept for the next run.

use super::woven_ids::Translation;
use crate::testing::{Exploration, Hits, Row};
use ctxcov_runtime::map::{Contexts, Ending, Fact, Role};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::hash::Hash;

/// The two halves of the rows of all tests. Most recur in many tests, and are stored once.
#[derive(Default, Serialize, Deserialize)]
pub struct RowTables {
    slots: Table<(u64, Vec<u32>)>,
    contexts: Table<[u64; 6]>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Table<T: Eq + Hash> {
    values: Vec<T>,
    #[serde(skip)]
    indices: HashMap<T, usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct StoredHits {
    /// Indices into the two [`RowTables`].
    rows: Vec<(usize, usize)>,
    facts: Vec<(u64, [u64; 2])>,
    texts: HashMap<u64, (u64, String)>,
    /// The ending's number, the runs, the depth and the inputs.
    explorations: Vec<(u64, u64, u64, Vec<String>)>,
    /// The ids in these are not translated.
    hunt_reports: Vec<String>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    fn index_of(&mut self, value: T) -> usize {
        *self.indices.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}

impl StoredHits {
    pub fn new(hits: &Hits, tables: &mut RowTables) -> Self {
        let indices_of = |row: &Row| {
            (
                tables.slots.index_of((row.function, row.slots.clone())),
                tables.contexts.index_of(row.contexts.to_words()),
            )
        };
        let exploration = |each: &Exploration| (each.ending as u64, each.runs, each.depth, each.inputs.clone());
        Self {
            rows: hits.rows.iter().map(indices_of).collect(),
            facts: hits.facts.iter().map(|(fact, ids)| (*fact as u64, *ids)).collect(),
            texts: hits.texts.clone(),
            explorations: hits.explorations.iter().map(exploration).collect(),
            hunt_reports: hits.hunt_reports.clone(),
        }
    }

    /// The hits, with the ids of the present build. `None` if the test ran some code that is edited.
    pub fn restore(&self, tables: &RowTables, translation: &Translation) -> Option<Hits> {
        // A text's id is a hash of the text, and is only looked up among the test's own.
        let translate = |id: u64| if id == 0 || self.texts.contains_key(&id) { Some(id) } else { translation.id(id) };
        let mut hits = Hits { hunt_reports: self.hunt_reports.clone(), ..Hits::default() };
        for (slots, contexts) in &self.rows {
            let (function, slots) = tables.slots.values.get(*slots)?;
            let mut contexts = Contexts::from_words(*tables.contexts.values.get(*contexts)?);
            contexts.implementor = translate(contexts.implementor)?;
            contexts.expansion = translate(contexts.expansion)?;
            hits.rows.push(Row { function: translate(*function)?, contexts, slots: slots.clone() });
        }
        for (number, [first, second]) in &self.facts {
            let fact = Fact::from_number(*number)?;
            let second = if fact == Fact::Evaluation { *second } else { translate(*second)? };
            hits.facts.insert((fact, [translate(*first)?, second]));
        }
        for (id, (previous, text)) in &self.texts {
            hits.texts.insert(*id, (*previous, translate_text(text, translation)?));
        }
        for (ending, runs, depth, inputs) in self.explorations.iter().cloned() {
            hits.explorations.push(Exploration { ending: Ending::from_number(ending)?, runs, depth, inputs });
        }
        Some(hits)
    }
}

/// The role of a thread without a name is the only text that holds an id.
fn translate_text(text: &str, translation: &Translation) -> Option<String> {
    let Some(Role::Unnamed { function, slot }) = Role::parse(text) else { return Some(text.to_owned()) };
    let mut bytes = Vec::new();
    Role::Unnamed { function: translation.id(function)?, slot }.write(&mut bytes).ok()?;
    String::from_utf8(bytes).ok()
}
