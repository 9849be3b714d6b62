//! Compiles only the doctests that must run again. Before edition 2024 each is a program, and takes long to compile.

use super::model::{Doctest, State};
use super::{Doctests, cache, cached, cached_or_compiled, capture, folder_of, suite_of};
use crate::build::{Builder, DoctestTarget};
use crate::source::Sources;
use crate::testing::{HarnessArguments, Outcome, Policy, Test, TestResult};
use anyhow::Result;
use itertools::Itertools;
use std::collections::HashMap;

/// As [`super::compile`], but a doctest for which `reusable` gives a result cannot be run.
pub fn compile_unless_reusable(
    targets: &[DoctestTarget],
    builder: &Builder,
    sources: &Sources,
    policy: &Policy,
    reusable: impl Fn(&[Test]) -> HashMap<usize, TestResult>,
) -> Result<Doctests> {
    // Compiling a doctest that calls an exported macro is what tells where that macro's probes are.
    let mut declarations = sources.product_declarations();
    let has_exported_functions = declarations.any(|(id, _)| sources.is_in_exported_macro(id));
    let has_own_filters = !policy.arguments.selection.is_empty() || policy.arguments.ignored.is_some();
    if has_exported_functions || has_own_filters {
        return super::compile(targets, builder, sources, policy);
    }
    let mut all = Doctests::default();
    for target in targets {
        let fingerprint = cache::inputs_fingerprint(target, &builder.project.workspace, sources, &policy.arguments);
        let is_cheap = merges_doctests(target) || cached(&folder_of(target, builder), fingerprint).is_some();
        let names = if is_cheap { Vec::new() } else { capture::names(target, &[])? };
        let suite = suite_of(target);
        let stubs = names.iter().map(|name| stub(name).into_test(&target.rustdoc, &suite)).collect_vec();
        let kept = reusable(&stubs);
        if kept.is_empty() {
            all.add(target, cached_or_compiled(target, builder, sources, policy)?);
            continue;
        }
        let needed = names.iter().enumerate().filter(|(index, _)| !kept.contains_key(index));
        let selection = needed.map(|(_, name)| filter_for(name)).collect_vec();
        let mut doctests = Vec::new();
        if !selection.is_empty() {
            let arguments = HarnessArguments { selection, ..policy.arguments.clone() };
            doctests = cached_or_compiled(target, builder, sources, &Policy { arguments, ..policy.clone() })?.doctests;
        }
        doctests.extend(names.iter().map(|name| stub(name)));
        let complete = doctests.into_iter().unique_by(|each| each.name.clone()).sorted_by_key(|each| each.name.clone());
        all.tests.extend(complete.map(|doctest| doctest.into_test(&target.rustdoc, &suite)));
    }
    Ok(all)
}

/// rustdoc then compiles them all at once, even to list them.
fn merges_doctests(target: &DoctestTarget) -> bool {
    let is_older = |edition: &str| target.rustdoc.arguments.iter().any(|it| *it == *format!("--edition={edition}"));
    !["2015", "2018", "2021"].into_iter().any(is_older)
}

fn stub(name: &str) -> Doctest {
    Doctest { name: name.to_owned(), state: State::Settled { outcome: Outcome::NotRun, output: String::new() } }
}

/// rustdoc splits a filter at spaces, so this is only the end of the name: `12)` for `f (line 12)`.
fn filter_for(name: &str) -> String {
    name.rsplit(' ').next().unwrap_or(name).to_owned()
}
