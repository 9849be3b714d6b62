//! A cursor over the text of a message.

use std::fmt;

pub struct Reader<'a> {
    rest: &'a str,
}

/// The text is not a message of the type that was asked for.
#[derive(Debug, PartialEq, Eq)]
pub struct DecodeError {
    expected: String,
    /// The start of the text that was found instead.
    found: String,
}

impl<'a> Reader<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    /// Takes `mark` if it comes next, and tells whether it did.
    pub(crate) fn take(&mut self, mark: char) -> bool {
        let after = self.rest.trim_start_matches(' ').strip_prefix(mark);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    /// Takes `name=` if it comes next, and tells whether it did.
    pub(super) fn take_field_name(&mut self, name: &str) -> bool {
        let after_name = self.rest.trim_start_matches(' ').strip_prefix(name);
        let after = after_name.and_then(|rest| rest.strip_prefix('='));
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    pub(crate) fn expect(&mut self, mark: char) -> Result<(), DecodeError> {
        if self.take(mark) { Ok(()) } else { Err(self.error(&format!("`{mark}`"))) }
    }

    pub(super) fn expect_end(&self) -> Result<(), DecodeError> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.error("the end of the message")) }
    }

    /// Takes the next run of letters, digits and underscores, if `parse` accepts it.
    pub(crate) fn word<T>(
        &mut self,
        expected: &str,
        parse: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, DecodeError> {
        let rest = self.rest.trim_start_matches(' ');
        let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        let value = parse(&rest[..length]).ok_or_else(|| self.error(expected))?;
        self.rest = &rest[length..];
        Ok(value)
    }

    /// Takes the text up to and including `mark`, and gives the part before it.
    pub(super) fn until(&mut self, mark: char) -> Result<&'a str, DecodeError> {
        let (before, after) = self.rest.split_once(mark).ok_or_else(|| self.error(&format!("a closing `{mark}`")))?;
        self.rest = after;
        Ok(before)
    }

    pub(super) fn error(&self, expected: &str) -> DecodeError {
        const MAX_SHOWN_CHARS: usize = 40;
        let found = self.rest.trim_start().chars().take(MAX_SHOWN_CHARS).collect();
        DecodeError { expected: expected.to_owned(), found }
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "expected {}, found `{}`", self.expected, self.found)
    }
}

impl std::error::Error for DecodeError {}
