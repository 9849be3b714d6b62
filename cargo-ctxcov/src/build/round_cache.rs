//! Caches what the rounds of a build corrected, so that the next run needs only one round.
//!
//! A correction holds only while rustc's inputs stay the same, and only cargo knows all of those inputs. So a cached
//! value is trusted only if cargo finds every crate fresh in the build that uses the value.

use super::outcome::Built;
use crate::console::{self, Verbosity};
use crate::files;
use anyhow::Result;
use camino::Utf8PathBuf;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::hash::Hash;

/// The cache for one value, in one file.
pub struct RoundCache {
    path: Utf8PathBuf,
    /// A hash of the source and the flags. A value that was stored under another key is not worth trying.
    key: u64,
    /// The [`Built::stamp`] that the next build must have, while a loaded value is still to be checked.
    expected_stamp: Option<u64>,
}

/// The content of the file.
#[derive(Serialize, Deserialize)]
struct Cached<T> {
    key: u64,
    stamp: u64,
    value: T,
}

impl RoundCache {
    pub fn new(path: Utf8PathBuf, key: impl Hash) -> Self {
        Self { path, key: files::fingerprint(key), expected_stamp: None }
    }

    /// The value that an earlier run stored. The caller must then ask [`Self::is_refuted_by`] about its next build.
    pub fn load<T: DeserializeOwned>(&mut self) -> Option<T> {
        let cached: Cached<T> = files::read_cache(&self.path)?;
        self.expected_stamp = (cached.key == self.key).then_some(cached.stamp);
        self.expected_stamp.map(|_| cached.value)
    }

    /// Whether the loaded value must be discarded. `built` is the build made with it, or `None` if that failed.
    pub fn is_refuted_by(&mut self, built: Option<&Built>) -> bool {
        let Some(reason) = self.reason_to_discard(built) else { return false };
        if console::verbosity() >= Verbosity::Verbose {
            console::status("Discarding", format_args!("what an earlier run's build corrected, because {reason}"));
        }
        true
    }

    /// Only the first build after [`Self::load`] is checked.
    fn reason_to_discard(&mut self, built: Option<&Built>) -> Option<&'static str> {
        let expected_stamp = self.expected_stamp.take()?;
        match built {
            None => Some("the build with it failed"),
            Some(built) if built.stamp() != expected_stamp => Some("cargo has compiled a crate again since"),
            Some(_) => None,
        }
    }

    /// Caches `value` for as long as cargo finds `built` fresh.
    pub fn store(&self, value: &impl Serialize, built: &Built) -> Result<()> {
        files::write_cache(&self.path, &Cached { key: self.key, stamp: built.stamp(), value })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{Sandbox, target, unit};
    use std::time::Duration;

    /// A build whose crates were compiled at these times.
    fn built(start_seconds: &[u64]) -> Built {
        let started_at = |seconds: &u64| {
            let mut unit = unit(&target("lib", "a"), &[]);
            unit.report.started_at += Duration::from_secs(*seconds);
            unit
        };
        Built { units: start_seconds.iter().map(started_at).collect(), ..Built::default() }
    }

    /// The cache as a later run with this key opens it.
    fn reopened(sandbox: &Sandbox, key: &str) -> RoundCache {
        let path = sandbox.path.join("cache.json");
        RoundCache::new(path.clone(), "source").store(&7, &built(&[1, 2])).unwrap();
        RoundCache::new(path, key)
    }

    #[test]
    fn a_value_holds_only_if_cargo_finds_every_crate_fresh() {
        let sandbox = Sandbox::new();
        let cases = [
            (Some(built(&[2, 1])), None),
            (Some(built(&[1, 3])), Some("cargo has compiled a crate again since")),
            (None, Some("the build with it failed")),
        ];
        for (next_build, expected) in cases {
            let mut cache = reopened(&sandbox, "source");
            assert_eq!(cache.load(), Some(7));
            assert_eq!(cache.reason_to_discard(next_build.as_ref()), expected);
        }
    }

    #[test]
    fn only_the_first_build_can_refute_a_value() {
        let sandbox = Sandbox::new();
        let mut cache = reopened(&sandbox, "source");
        assert_eq!(cache.load(), Some(7));
        assert!(cache.is_refuted_by(None));
        assert!(!cache.is_refuted_by(None));
    }

    #[test]
    fn a_value_for_other_source_is_not_loaded() {
        let sandbox = Sandbox::new();
        let mut cache = reopened(&sandbox, "edited source");
        assert_eq!(cache.load::<u8>(), None);
        assert!(!cache.is_refuted_by(None));
    }
}
