//! The rustc process that the macro runs in: the subcommand's settings for it, and the file that its manifest goes to.

use crate::syntax::cfg::Config;
use ctxcov_protocol::environment::{COMPILATION_VARIABLE, Compilation, Features, MANIFEST_VARIABLE};
use ctxcov_protocol::manifest::{self, Record};
use ctxcov_protocol::wire::{DecodeError, Wire};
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
    pub fn current() -> Option<&'static Result<Self, DecodeError>> {
        static CURRENT: LazyLock<Option<Result<Build, DecodeError>>> =
            LazyLock::new(|| std::env::var_os(COMPILATION_VARIABLE).map(|text| Build::decode(&text.to_string_lossy())));
        CURRENT.as_ref()
    }

    pub fn decode(text: &str) -> Result<Self, DecodeError> {
        Compilation::decode(text).map(Self::from)
    }
}

/// Does nothing if the subcommand asked for no manifest.
pub fn append_to_manifest(records: &[Record]) -> io::Result<()> {
    match std::env::var_os(MANIFEST_VARIABLE) {
        Some(path) => append(Path::new(&path), &manifest::encode(records)),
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
    fn a_build_has_what_the_subcommand_encoded() {
        let features = Features { dataflow: true, ..Features::default() };
        let cfg_options = vec![r#"feature="a b""#.to_owned()];
        let sent = Compilation { features, cfg_options, has_const_probes: false, only_marks: true };
        let build = Build::decode(&sent.encode()).unwrap();
        assert_eq!(build.features, features);
        assert!(build.config.has(r#"feature="a b""#));
        assert!(build.only_marks && !build.has_const_probes);
    }

    #[test]
    fn a_missing_manifest_is_an_error_only_if_there_is_something_to_write() {
        let missing = Path::new(env!("CARGO_MANIFEST_DIR")).join("no-such-folder/manifest");
        assert!(append(&missing, "").is_ok());
        assert_eq!(append(&missing, "line\n").unwrap_err().kind(), io::ErrorKind::NotFound);
    }
}
