//! A TOML file whose entries know their lines, so that each message can start with `ctxcov.toml:3:`.

use crate::exit::BadUsage;
use camino::Utf8Path;
use std::fmt::Display;
use toml::de::{DeTable, DeValue};

pub struct Document<'a> {
    source: Source<'a>,
    table: DeTable<'a>,
}

#[derive(Clone, Copy)]
struct Source<'a> {
    file_name: &'a str,
    text: &'a str,
}

/// A key with its value, or one item of a list. An item has the key of its list.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    source: Source<'a>,
    pub key: &'a str,
    /// The byte at which the key or the item starts.
    offset: usize,
    value: &'a DeValue<'a>,
}

/// The text of a settings file. A file that does not exist counts as empty.
pub fn read_or_empty(path: &Utf8Path) -> Result<String, BadUsage> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(text),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(BadUsage(format!("cannot read {path}: {error}; it must be a text file saved as UTF-8"))),
    }
}

impl<'a> Source<'a> {
    /// `file:line`.
    fn location(self, offset: usize) -> String {
        let newlines = self.text.bytes().take(offset).filter(|byte| *byte == b'\n');
        format!("{}:{}", self.file_name, newlines.count() + 1)
    }

    /// A table's entries, in the order of the file.
    fn entries(self, table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
        let mut entries = Vec::new();
        for (key, value) in table {
            entries.push(Entry { source: self, key: key.get_ref(), offset: key.span().start, value: value.get_ref() });
        }
        entries.sort_by_key(|entry| entry.offset);
        entries
    }
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str, file_name: &'a str) -> Result<Self, BadUsage> {
        let source = Source { file_name, text };
        let table = DeTable::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            BadUsage(format!("{}: this is not TOML: {}", source.location(offset), error.message()))
        })?;
        Ok(Self { source, table: table.into_inner() })
    }

    /// The entries at the top level, in the order of the file.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        self.source.entries(&self.table)
    }

    pub fn get(&self, key: &str) -> Option<Entry<'_>> {
        self.entries().into_iter().find(|entry| entry.key == key)
    }
}

impl<'a> Entry<'a> {
    /// Puts this entry's `file:line: ` in front of `message`.
    pub fn with_location(&self, message: impl Display) -> String {
        format!("{}: {message}", self.source.location(self.offset))
    }

    pub fn error(&self, message: impl Display) -> BadUsage {
        BadUsage(self.with_location(message))
    }

    /// The error for a wrong value. `description` completes "`key` takes ...".
    fn expected(&self, description: &str) -> BadUsage {
        self.error(format!("`{}` takes {description}", self.key))
    }

    pub fn boolean(&self) -> Result<bool, BadUsage> {
        self.value.as_bool().ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub fn string(&self) -> Result<&'a str, BadUsage> {
        self.value.as_str().ok_or_else(|| self.expected("a string in quotes"))
    }

    /// The digits of a decimal number. They are kept as text, because an `f64` would round a threshold such as `99.9`.
    pub fn number_text(&self) -> Option<&'a str> {
        match self.value {
            DeValue::Integer(integer) if integer.radix() == 10 => Some(integer.as_str()),
            DeValue::Float(float) => Some(float.as_str()),
            _ => None,
        }
    }

    /// A number that `parse` accepts. Any other value gives the error "`key` takes `description`".
    pub fn number<T>(&self, description: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, BadUsage> {
        self.number_text().and_then(parse).ok_or_else(|| self.expected(description))
    }

    /// A list of strings, each passed through `parse`. An error from `parse` gets the line of its item.
    pub fn list<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, BadUsage> {
        let wrong_type = || self.expected(r#"a list of strings, such as ["a", "b"]"#);
        let parse_item = |item: Self| {
            let text = item.value.as_str().ok_or_else(wrong_type)?;
            parse(text).map_err(|message| item.error(message))
        };
        self.items().ok_or_else(wrong_type)?.into_iter().map(parse_item).collect()
    }

    pub fn strings(&self) -> Result<Vec<String>, BadUsage> {
        self.list(|text| Ok(text.to_owned()))
    }

    /// The items of a list of any values. `None` if this is not a list.
    pub fn items(&self) -> Option<Vec<Self>> {
        let items = self.value.as_array()?.iter();
        Some(items.map(|item| Self { offset: item.span().start, value: item.get_ref(), ..*self }).collect())
    }

    pub fn is_table(&self) -> bool {
        self.value.is_table()
    }

    /// The entries of a table, in the order of the file.
    pub fn table(&self) -> Result<Vec<Self>, BadUsage> {
        let table = self.value.as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(self.source.entries(table))
    }

    /// One entry of a table. `None` if the key is absent, or this is not a table.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.table().ok()?.into_iter().find(|entry| entry.key == key)
    }
}
