//! Parses the output of `rustc -vV`.

use anyhow::{Context, Result, ensure};

/// Rust 1.91 is the first whose cargo can keep its build folder apart from its target folder.
const MIN_MINOR_VERSION: u32 = 91;

#[derive(Debug, PartialEq, Eq)]
pub struct RustcVersion<'a> {
    /// Such as `1.91.0` or `1.93.0-nightly`.
    pub release: &'a str,
    /// The triple of the machine that rustc runs on.
    pub host: &'a str,
}

impl<'a> RustcVersion<'a> {
    pub fn parse(output: &'a str) -> Result<Self> {
        let field = |label| {
            let value = output.lines().find_map(|line| line.strip_prefix(label));
            value.context("cannot read what `rustc -vV` wrote")
        };
        Ok(Self { release: field("release: ")?, host: field("host: ")? })
    }

    pub fn ensure_supported(&self) -> Result<()> {
        let release = self.release;
        let minor_version = release.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        ensure!(
            minor_version.is_some_and(|minor| minor >= MIN_MINOR_VERSION),
            "this project builds with Rust {release}, and ctxcov needs 1.{MIN_MINOR_VERSION} or later; \
             run `cargo +stable ctxcov`"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_release_and_the_host_must_both_be_there() {
        let output = "rustc 1.91.0\nbinary: rustc\nhost: some-host\nrelease: 1.91.0\nLLVM version: 21.1.2\n";
        assert_eq!(RustcVersion::parse(output).unwrap(), RustcVersion { release: "1.91.0", host: "some-host" });
        let error = RustcVersion::parse("release: 1.91.0\n").unwrap_err();
        assert_eq!(error.to_string(), "cannot read what `rustc -vV` wrote");
    }

    #[test]
    fn an_old_release_is_refused_with_the_next_step() {
        let check = |release| RustcVersion { release, host: "some-host" }.ensure_supported();
        assert_eq!(["1.91.0", "1.100.0-nightly", "unknown"].map(|release| check(release).is_ok()), [true, true, false]);
        assert_eq!(
            check("1.90.1").unwrap_err().to_string(),
            "this project builds with Rust 1.90.1, and ctxcov needs 1.91 or later; run `cargo +stable ctxcov`"
        );
    }
}
