//! Reads and edits the arguments that cargo gives rustc and rustdoc.

#[derive(Clone)]
pub struct Arguments(pub Vec<String>);

impl Arguments {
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
