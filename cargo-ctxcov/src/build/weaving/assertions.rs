//! Finds the functions of test code that assert.

use crate::source::{DeclarationId, SourceFile, Sources};
use std::collections::{BTreeMap, BTreeSet};

/// Each function of test code that calls an asserting macro, with the names of those macros.
pub fn asserting_functions(sources: &Sources) -> BTreeMap<DeclarationId, BTreeSet<&str>> {
    let helpers = asserting_helpers(sources);
    let mut functions: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for file in sources.ids() {
        let SourceFile { outline, tokens, .. } = &sources[file];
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

/// The workspace's macros that call an asserting macro, directly or through other macros.
fn asserting_helpers(sources: &Sources) -> BTreeSet<&str> {
    // Pairs `(caller, callee)`: the definition of the macro `caller` calls the macro `callee`.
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
        let (caller, _) = calls.swap_remove(index);
        helpers.insert(caller);
    }
    helpers
}
