//! The rustc process that the macro runs in: how it was told to weave, and the file that takes its manifest.

use crate::syntax::cfg::Config;
use ctxcov_protocol::environment::{Compilation, Features, MANIFEST_VARIABLE};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;

/// A [`Compilation`], with its `cfg` options ready to evaluate.
pub struct Build {
    pub config: Config,
    pub features: Features,
    /// Whether this toolchain's runtime can be called from a `const fn`.
    pub has_const_probes: bool,
    /// Whether functions and impls get a mark in place of probes, for the pass that prints the expanded crate.
    pub only_marks: bool,
}

impl From<Compilation> for Build {
    fn from(compilation: Compilation) -> Self {
        let Compilation { features, cfg_options, has_const_probes, only_marks } = compilation;
        Self { config: Config::new(cfg_options), features, has_const_probes, only_marks }
    }
}

impl Build {
    /// `None` in a plain build, which is one that `cargo ctxcov` did not start.
    pub fn current() -> Option<&'static Self> {
        static CURRENT: LazyLock<Option<Build>> = LazyLock::new(|| read_compilation().map(Build::from));
        CURRENT.as_ref()
    }
}

fn read_compilation() -> Option<Compilation> {
    let options = std::env::var("CTXCOV_WEAVE").ok()?;
    Some(Compilation {
        features: Features {
            instances: options.contains("instances"),
            dataflow: options.contains("dataflow"),
            ..Features::default()
        },
        cfg_options: std::env::var("CTXCOV_CFG").ok()?.lines().map(str::to_owned).collect(),
        has_const_probes: options.contains("const-probes"),
        only_marks: std::env::var_os("CTXCOV_ONLY_MARK").is_some(),
    })
}

/// Does nothing if the subcommand asked for no manifest.
pub fn append_to_manifest(lines: &str) -> io::Result<()> {
    match std::env::var_os(MANIFEST_VARIABLE) {
        Some(path) => append(Path::new(&path), lines),
        None => Ok(()),
    }
}

/// The file must exist, unless there is nothing to write.
fn append(path: &Path, lines: &str) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    File::options().append(true).open(path)?.write_all(lines.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_manifest_is_an_error_only_if_there_is_something_to_write() {
        let missing = Path::new(env!("CARGO_MANIFEST_DIR")).join("no-such-folder/manifest");
        assert!(append(&missing, "").is_ok());
        assert_eq!(append(&missing, "line\n").unwrap_err().kind(), io::ErrorKind::NotFound);
    }
}
