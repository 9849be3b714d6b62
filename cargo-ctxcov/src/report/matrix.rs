//! `--matrix`: a line of JSON for each test in the pool.

use crate::analysis::Pool;
use itertools::Itertools;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Line<'a> {
    test: &'a str,
    suite: &'a str,
    goals: BTreeMap<&'a str, Vec<&'a str>>,
    reaches: Vec<&'a str>,
    kills: Vec<&'a str>,
    assertions: Option<usize>,
}

pub fn write(pool: &Pool) -> anyhow::Result<String> {
    let ids = pool.coverage.goals.iter().map(|goal| pool.coverage.id(goal)).collect_vec();
    let criteria = pool.criteria().map(|criterion| (criterion, criterion.to_string())).collect_vec();
    let lines = pool.tests.iter().map(|test| Line {
        test: &test.name,
        suite: &test.suite,
        goals: criteria.iter().map(|(_, name)| (name.as_str(), Vec::new())).collect(),
        reaches: Vec::new(),
        kills: Vec::new(),
        assertions: test.assertions.as_ref().map(Vec::len),
    });
    let mut lines = lines.collect_vec();
    for (criterion, name) in &criteria {
        for goal in criterion.refines().iter().chain([criterion]).filter_map(|each| pool.goals.get(each)).flatten() {
            for test in &pool.covering[*goal] {
                lines[*test as usize].goals.entry(name).or_default().push(&ids[*goal]);
            }
        }
    }
    for tried in &pool.mutants {
        tried.reachers.iter().for_each(|test| lines[*test as usize].reaches.push(&tried.mutant.id));
        tried.killers.iter().for_each(|test| lines[*test as usize].kills.push(&tried.mutant.id));
    }
    lines.iter().map(|line| Ok(serde_json::to_string(line)? + "\n")).collect()
}
