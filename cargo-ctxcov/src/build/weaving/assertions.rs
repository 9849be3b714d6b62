//! Finds the functions of test code that assert.

use crate::source::{DeclarationId, Sources};
use std::collections::{BTreeMap, BTreeSet};

/// For each, the asserting macros that it calls.
pub fn asserting_functions(sources: &Sources) -> BTreeMap<DeclarationId, BTreeSet<&str>> {
    let (helpers, mut functions) = (asserting_helpers(sources), BTreeMap::<_, BTreeSet<_>>::new());
    for file in sources.ids() {
        let (outline, tokens) = (&sources[file].outline, &sources[file].tokens);
        for call in outline.macro_calls.iter().filter(|call| asserts(&call.name, &helpers)) {
            let offset = tokens.start(call.arguments.start);
            let caller = outline.declarations_at(offset).next().map(|index| DeclarationId { file, index });
            if let Some(caller) = caller.filter(|id| sources.is_test_function(*id)) {
                functions.entry(caller).or_default().insert(call.name.as_str());
            }
        }
    }
    functions
}

fn asserts(name: &str, helpers: &BTreeSet<&str>) -> bool {
    name.contains("assert") || helpers.contains(name)
}

/// The workspace's macros that call an asserting one.
fn asserting_helpers(sources: &Sources) -> BTreeSet<&str> {
    let mut calls = Vec::new();
    for file in &sources.files {
        for definition in &file.outline.macro_definitions {
            let inside = file.outline.macro_calls.iter();
            let inside = inside.filter(|call| definition.bytes.contains(&file.tokens.start(call.arguments.start)));
            calls.extend(inside.map(|call| (definition.name.as_str(), call.name.as_str())));
        }
    }
    let mut helpers = BTreeSet::new();
    while let Some(index) = calls.iter().position(|(_, callee)| asserts(callee, &helpers)) {
        helpers.insert(calls.swap_remove(index).0);
    }
    helpers
}
