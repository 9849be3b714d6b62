//! `--matrix`: a line of JSON for each test in the pool.

use crate::analysis::Pool;
use itertools::Itertools;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Line<'a> {
    test: &'a str,
    suite: &'a str,
    /// The ids of the goals that the test covers, by criterion.
    goals: BTreeMap<&'a str, Vec<&'a str>>,
    /// The ids of the mutants that it reaches.
    reaches: Vec<&'a str>,
    /// The ids of the mutants that it kills.
    kills: Vec<&'a str>,
    /// The ids of the mutants that it reaches, and whose value never differed in it.
    never_differs: Vec<&'a str>,
    assertions: Option<usize>,
}

pub fn write(pool: &Pool) -> anyhow::Result<String> {
    let goal_ids = pool.all_goals.iter().map(|goal| pool.coverage.id(goal)).collect_vec();
    let criteria = pool.criteria().map(|criterion| (criterion, criterion.to_string())).collect_vec();
    let empty_lines = pool.tests.iter().map(|test| Line {
        test: &test.name,
        suite: &test.suite,
        goals: criteria.iter().map(|(_, name)| (name.as_str(), Vec::new())).collect(),
        reaches: Vec::new(),
        kills: Vec::new(),
        never_differs: Vec::new(),
        assertions: test.assertions.as_ref().map(Vec::len),
    });
    let mut lines = empty_lines.collect_vec();
    for (criterion, name) in &criteria {
        // A context criterion is listed with the goals of the plain criterion that it refines.
        let included = criterion.refines().into_iter().chain([*criterion]);
        for goal in included.filter_map(|included| pool.goals.get(&included)).flatten() {
            for test in &pool.covering[*goal] {
                lines[*test as usize].goals.entry(name).or_default().push(&goal_ids[*goal]);
            }
        }
    }
    for tried in &pool.mutants {
        for test in &tried.reachers {
            lines[*test as usize].reaches.push(&tried.mutant.id);
        }
        for test in &tried.never_differs_in {
            lines[*test as usize].never_differs.push(&tried.mutant.id);
        }
        for test in &tried.killers {
            lines[*test as usize].kills.push(&tried.mutant.id);
        }
    }
    lines.iter().map(|line| Ok(serde_json::to_string(line)? + "\n")).collect()
}
