//! Has rustdoc compile the doctests, and keeps their binaries to run them like any other test.
//!
//! rustdoc deletes each binary once it has run. So this program is given to rustdoc as its test runner
//! ([`stand_in`]), and hands each binary over to the main process ([`capture`]) instead of running it.
//!
//! Since edition 2024, rustdoc *merges* most doctests of a library into one binary, which starts itself for each test.

mod cache;
mod capture;
mod model;
mod pairing;
mod partial;
mod stand_in;
mod transcript;
mod wrapped_names;

pub use model::{stable_name, without_line};
pub use partial::compile_unless_reusable;
pub use stand_in::hand_over;
pub use wrapped_names::with_whole_names;

use super::{Method, Outcome, Policy, Suite, Test};
use crate::build::{Builder, DoctestTarget};
use crate::files::CacheUse;
use crate::source::Sources;
use crate::{console, files};
use anyhow::Result;
use cache::CacheEntry;
use camino::{Utf8Path, Utf8PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

const INDEX: &str = "index.json";

#[derive(Default)]
pub struct Doctests {
    pub tests: Vec<Test>,
    /// What the macro wrote while the doctests were compiled.
    pub manifest: String,
    /// How long compiling took, in this run or in the one that filled the cache.
    pub time: Duration,
}

/// The doctests of each library, from the cache where that is still valid.
pub fn compile(targets: &[DoctestTarget], builder: &Builder, sources: &Sources, policy: &Policy) -> Result<Doctests> {
    let mut all = Doctests::default();
    for target in targets {
        all.add(target, cached_or_compiled(target, builder, sources, policy)?);
    }
    Ok(all)
}

fn folder_of(target: &DoctestTarget, builder: &Builder) -> Utf8PathBuf {
    builder.folder.join("doctests").join(format!("{}-{}", target.package, target.name))
}

fn cached(folder: &Utf8Path, fingerprint: u64) -> Option<CacheEntry> {
    files::read_cache(&folder.join(INDEX)).filter(|entry: &CacheEntry| entry.is_valid(fingerprint))
}

fn suite_of(target: &DoctestTarget) -> Arc<Suite> {
    Arc::new(Suite {
        package: target.package.clone(),
        kind: "doc".to_owned(),
        name: target.name.clone(),
        runner: target.runner.clone(),
        // A doctest that never names the library links neither the library nor the runtime.
        links_runtime: false,
        can_fork: false,
    })
}

fn cached_or_compiled(
    target: &DoctestTarget,
    builder: &Builder,
    sources: &Sources,
    policy: &Policy,
) -> Result<CacheEntry> {
    let folder = folder_of(target, builder);
    let fingerprint = cache::inputs_fingerprint(target, &builder.project.workspace, sources, &policy.arguments);
    if let Some(entry) = cached(&folder, fingerprint).filter(|_| policy.cache_use == CacheUse::Reuse) {
        return Ok(entry);
    }
    if !builder.is_quiet() {
        console::status("Compiling", format_args!("the doctests of {}", target.package));
    }
    std::fs::remove_dir_all(&folder).ok();
    let start = Instant::now();
    let captured = capture::run_rustdoc(target, policy, builder, &folder)?;
    let entry = CacheEntry::new(fingerprint, captured.doctests, captured.manifest, start.elapsed());
    files::write_cache(&folder.join(INDEX), &entry)?;
    Ok(entry)
}

impl Doctests {
    fn add(&mut self, target: &DoctestTarget, entry: CacheEntry) {
        let suite = suite_of(target);
        self.tests.extend(entry.doctests.into_iter().map(|doctest| doctest.into_test(&target.rustdoc, &suite)));
        self.manifest.push_str(&entry.manifest);
        self.time += entry.time;
    }

    /// What rustc said about each doctest that did not compile.
    pub fn compile_errors(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().filter_map(|test| match &test.method {
            Method::Settled { outcome: Outcome::Failed, output } => Some(output.as_str()),
            _ => None,
        })
    }

    /// Whether some doctest did not compile, and rustc's error mentions a macro.
    pub fn fail_inside_a_macro(&self) -> bool {
        self.compile_errors().any(|error_text| error_text.contains("macro"))
    }
}

#[cfg(test)]
mod tests {
    use super::model::{Doctest, State};
    use super::*;
    use crate::testing::fixtures;

    fn add(all: &mut Doctests, outcome: Outcome, output: &str) {
        let doctest = Doctest { name: "a".into(), state: State::Settled { outcome, output: output.into() } };
        let entry = CacheEntry::new(0, vec![doctest], "manifest\n".into(), Duration::from_secs(1));
        all.add(&fixtures::doctest_target(""), entry);
    }

    #[test]
    fn the_doctests_of_several_libraries_add_up() {
        let mut all = Doctests::default();
        add(&mut all, Outcome::Passed, "");
        add(&mut all, Outcome::Passed, "");
        assert_eq!(all.tests[1].key(), "package::doc/library a");
        assert_eq!(all.manifest, "manifest\nmanifest\n");
        assert_eq!(all.time, Duration::from_secs(2));
    }

    #[test]
    fn only_a_failure_that_mentions_a_macro_is_put_down_to_one() {
        let mut all = Doctests::default();
        add(&mut all, Outcome::Passed, "macro");
        add(&mut all, Outcome::Failed, "mismatched types");
        assert!(!all.fail_inside_a_macro());
        add(&mut all, Outcome::Failed, "this error originates in the macro `m`");
        assert!(all.fail_inside_a_macro());
    }
}
