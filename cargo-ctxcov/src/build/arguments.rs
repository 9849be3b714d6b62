//! Reads and edits the arguments that cargo gives rustc and rustdoc.

use crate::files;
use anyhow::{Context, Result};
use camino::Utf8Path;
use std::ffi::OsString;

/// In bytes. Longer arguments go in a file, well before the system would refuse them.
const LONGEST_COMMAND_LINE: usize = 64 << 10;

#[derive(Clone)]
pub struct Arguments(pub Vec<String>);

impl Arguments {
    /// Takes each `@file` for the lines in that file, as rustc does.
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

    /// The arguments themselves or, if they are long, the name of a file in `folder` that holds them.
    pub fn for_command(&self, folder: &Utf8Path) -> Result<Vec<String>> {
        if self.0.iter().map(String::len).sum::<usize>() <= LONGEST_COMMAND_LINE {
            return Ok(self.0.clone());
        }
        let path = folder.join(format!("arguments/{:016x}", files::fingerprint(&self.0)));
        files::write_if_changed(&path, self.0.join("\n").as_bytes())?;
        Ok(vec![format!("@{path}")])
    }

    pub fn has(&self, switch: &str) -> bool {
        self.0.iter().any(|argument| argument == switch)
    }

    /// The values of `--flag value` and `--flag=value`.
    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        (0..self.0.len()).filter_map(move |index| self.value_at(index, flag).map(|(value, _)| value))
    }

    /// The value of the flag there, and how many arguments it takes up.
    fn value_at(&self, index: usize, flag: &str) -> Option<(&str, usize)> {
        match self.0[index].strip_prefix(flag)? {
            "" => Some((self.0.get(index + 1)?, 2)),
            joined if flag.starts_with("--") => Some((joined.strip_prefix('=')?, 1)),
            joined => Some((joined, 1)),
        }
    }

    /// Removes each `flag` whose value starts with `prefix`.
    pub fn remove(&mut self, flag: &str, prefix: &str) {
        for index in (0..self.0.len()).rev() {
            if let Some((_, length)) = self.value_at(index, flag).filter(|(value, _)| value.starts_with(prefix)) {
                self.0.drain(index..index + length);
            }
        }
    }

    /// The hash that cargo puts in the names of the crate's files.
    pub fn file_suffix(&self) -> Option<&str> {
        self.values("-C").find_map(|option| option.strip_prefix("extra-filename="))
    }

    /// The index of the crate's root, which cargo gives after its name and edition.
    pub fn root(&self) -> Option<usize> {
        let name = self.0.iter().position(|argument| argument == "--crate-name")? + 1;
        (name + 1..self.0.len()).find(|index| !self.0[*index].starts_with("--edition="))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_cargo() -> Arguments {
        let line = "--crate-name a --edition=2021 src/lib.rs --test --cfg x --cfg=y --cfgs -C extra-filename=-1f -Clto";
        Arguments(line.split(' ').map(str::to_owned).collect())
    }

    #[test]
    fn a_value_may_be_joined_to_its_flag() {
        let arguments = from_cargo();
        assert_eq!(Vec::from_iter(arguments.values("--cfg")), ["x", "y"]);
        assert_eq!(Vec::from_iter(arguments.values("-C")), ["extra-filename=-1f", "lto"]);
        assert_eq!(arguments.file_suffix(), Some("-1f"));
        assert_eq!(arguments.root(), Some(3));
    }

    #[test]
    fn a_flag_is_removed_with_its_value() {
        let mut arguments = from_cargo();
        arguments.remove("--cfg", "");
        arguments.remove("-C", "extra-");
        assert_eq!(arguments.0[4..], ["--test", "--cfgs", "-Clto"]);
        assert!(arguments.has("--test") && !arguments.has("--cfg"));
    }

    #[test]
    fn long_arguments_go_through_a_file_and_come_back_whole() {
        let folder = tempfile::tempdir().unwrap();
        let long = Arguments(vec!["--cfg".to_owned(), "a b".repeat(LONGEST_COMMAND_LINE), "--test".to_owned()]);
        let passed = long.for_command(folder.path().try_into().unwrap()).unwrap();
        assert_eq!(passed.len(), 1);
        assert_eq!(Arguments::read(passed.into_iter().map(Into::into)).unwrap().0, long.0);
    }
}
