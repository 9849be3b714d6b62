//! The keys about states, which every run of coverage has from format 5 on.

use crate::criteria::{Coverage, Permission};
use serde::Serialize;

#[derive(Serialize)]
pub struct States<'a> {
    /// Those that were seen.
    transitions: Vec<Transition<'a>>,
    impossible_goals: usize,
    inferable_types: Vec<InferableType<'a>>,
}

#[derive(Serialize)]
struct Transition<'a> {
    #[serde(rename = "type")]
    type_name: &'a str,
    /// Only for a type with several sets of states.
    #[serde(skip_serializing_if = "Option::is_none")]
    set: Option<&'a str>,
    from: &'a str,
    to: &'a str,
    declared: bool,
    methods: Vec<&'a str>,
    tests: Vec<&'a str>,
}

#[derive(Serialize)]
struct InferableType<'a> {
    #[serde(rename = "type")]
    name: &'a str,
    file: &'a str,
    line: u32,
}

impl<'a> States<'a> {
    pub fn of(coverage: &Coverage<'a>) -> Self {
        let transitions = coverage.transitions().into_iter().map(|seen| Transition {
            type_name: seen.type_name(),
            set: seen.ends.set_name.as_deref(),
            from: &seen.ends.from,
            to: &seen.ends.to,
            declared: seen.permission == Permission::Declared,
            methods: seen.method_names(coverage.run),
            tests: seen.tests.iter().map(|test| test.name.as_str()).collect(),
        });
        let inferable = coverage.inferable_types().map(|each| InferableType {
            name: &each.name,
            file: &each.file,
            line: each.line,
        });
        Self {
            transitions: transitions.collect(),
            impossible_goals: coverage.impossible_count(),
            inferable_types: inferable.collect(),
        }
    }
}
