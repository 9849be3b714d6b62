//! Reads and edits the arguments that cargo gives rustc and rustdoc.

use crate::files;
use anyhow::{Context, Result};
use camino::Utf8Path;
use std::ffi::OsString;

/// Arguments that total more than this are passed in a file. The system's own limit is well above it.
const MAX_COMMAND_LINE_BYTES: usize = 64 << 10;

/// A command line without its program, and with no `@file` left in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Arguments(pub Vec<String>);

/// One use of a flag.
struct FlagValue<'a> {
    value: &'a str,
    /// 2 for `--flag value`, and 1 for `--flag=value` or `-Fvalue`.
    argument_count: usize,
}

impl FromIterator<String> for Arguments {
    fn from_iter<I: IntoIterator<Item = String>>(arguments: I) -> Self {
        Self(arguments.into_iter().collect())
    }
}

impl Arguments {
    /// Replaces each `@file` by the lines in that file, as rustc does.
    pub fn read(given: impl IntoIterator<Item = OsString>) -> Result<Self> {
        let mut arguments = Vec::new();
        for argument in given {
            let argument = argument.into_string().ok().context("an argument for the compiler is not UTF-8")?;
            match argument.strip_prefix('@') {
                Some(path) => {
                    let text = std::fs::read_to_string(path)
                        .with_context(|| format!("cannot read the arguments in {path}"))?;
                    arguments.extend(text.lines().map(str::to_owned));
                }
                None => arguments.push(argument),
            }
        }
        Ok(Self(arguments))
    }

    /// The arguments themselves or, if they are long, `@file` for a file in `folder` that holds them.
    pub fn for_command(&self, folder: &Utf8Path) -> Result<Vec<String>> {
        if self.0.iter().map(String::len).sum::<usize>() <= MAX_COMMAND_LINE_BYTES {
            return Ok(self.0.clone());
        }
        let path = folder.join(format!("arguments/{:016x}", files::fingerprint(&self.0)));
        files::write_if_changed(&path, self.0.join("\n").as_bytes())?;
        Ok(vec![format!("@{path}")])
    }

    /// Whether `flag` is present. For flags that take no value.
    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|argument| argument == flag)
    }

    /// The values of `--flag value` and `--flag=value`, or of `-F value` and `-Fvalue`.
    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        (0..self.0.len()).filter_map(move |index| self.flag_at(index, flag)).map(|found| found.value)
    }

    /// The first of [`Self::values`].
    pub fn value<'a>(&'a self, flag: &'a str) -> Option<&'a str> {
        self.values(flag).next()
    }

    /// Whether `flag` has a value that starts with `prefix`.
    pub fn has_prefixed(&self, flag: &str, prefix: &str) -> bool {
        self.values(flag).any(|value| value.starts_with(prefix))
    }

    fn flag_at(&self, index: usize, flag: &str) -> Option<FlagValue<'_>> {
        Some(match self.0[index].strip_prefix(flag)? {
            "" => FlagValue { value: self.0.get(index + 1)?, argument_count: 2 },
            joined if flag.starts_with("--") => FlagValue { value: joined.strip_prefix('=')?, argument_count: 1 },
            joined => FlagValue { value: joined, argument_count: 1 },
        })
    }

    pub fn push(&mut self, argument: impl Into<String>) {
        self.0.push(argument.into());
    }

    pub fn extend(&mut self, arguments: impl IntoIterator<Item = String>) {
        self.0.extend(arguments);
    }

    /// Removes each `flag`, with its value.
    pub fn remove(&mut self, flag: &str) {
        self.remove_prefixed(flag, "");
    }

    /// Removes each `flag` whose value starts with `prefix`.
    pub fn remove_prefixed(&mut self, flag: &str, prefix: &str) {
        for index in (0..self.0.len()).rev() {
            if let Some(found) = self.flag_at(index, flag)
                && found.value.starts_with(prefix)
            {
                self.0.drain(index..index + found.argument_count);
            }
        }
    }

    /// The `-HASH` that cargo puts in the names of the crate's files.
    pub fn file_suffix(&self) -> Option<&str> {
        self.values("-C").find_map(|option| option.strip_prefix("extra-filename="))
    }

    /// The index of the crate's root file, which cargo gives after the crate's name and edition.
    pub fn root_index(&self) -> Option<usize> {
        let name_index = self.0.iter().position(|argument| argument == "--crate-name")? + 1;
        (name_index + 1..self.0.len()).find(|index| !self.0[*index].starts_with("--edition="))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_cargo() -> Arguments {
        let line = "--crate-name a --edition=2021 src/lib.rs --test --cfg x --cfg=y --cfgs -C extra-filename=-1f -Clto";
        crate::build::fixtures::arguments(line)
    }

    #[test]
    fn a_value_may_be_joined_to_its_flag() {
        let arguments = from_cargo();
        assert_eq!(Vec::from_iter(arguments.values("--cfg")), ["x", "y"]);
        assert_eq!(Vec::from_iter(arguments.values("-C")), ["extra-filename=-1f", "lto"]);
        assert_eq!(arguments.file_suffix(), Some("-1f"));
        assert_eq!(arguments.root_index(), Some(3));
    }

    #[test]
    fn a_flag_is_removed_with_its_value() {
        let mut arguments = from_cargo();
        arguments.remove("--cfg");
        arguments.remove_prefixed("-C", "extra-");
        assert_eq!(arguments.0[4..], ["--test", "--cfgs", "-Clto"]);
        assert!(arguments.has("--test") && !arguments.has("--cfg"));
    }

    #[test]
    fn long_arguments_go_through_a_file_and_come_back_whole() {
        let folder = tempfile::tempdir().unwrap();
        let long = Arguments(vec!["--cfg".to_owned(), "a b".repeat(MAX_COMMAND_LINE_BYTES), "--test".to_owned()]);
        let passed = long.for_command(folder.path().try_into().unwrap()).unwrap();
        assert_eq!(passed.len(), 1);
        assert_eq!(Arguments::read(passed.into_iter().map(Into::into)).unwrap().0, long.0);
    }
}
