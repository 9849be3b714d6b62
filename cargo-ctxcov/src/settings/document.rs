//! A TOML file whose every entry knows its line.

use crate::exit::BadUsage;
use std::fmt::Display;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub struct Document<'a> {
    source: Source<'a>,
    table: DeTable<'a>,
}

#[derive(Clone, Copy)]
struct Source<'a> {
    name: &'a str,
    text: &'a str,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    source: Source<'a>,
    pub key: &'a str,
    offset: usize,
    value: &'a DeValue<'a>,
}

impl<'a> Source<'a> {
    fn place(self, offset: usize) -> String {
        format!("{}:{}", self.name, self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1)
    }

    /// In the order of the file.
    fn entries(self, table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
        let entry = |(key, value): (&'a Spanned<_>, &'a Spanned<_>)| Entry {
            source: self,
            key: AsRef::<str>::as_ref(key.get_ref()),
            offset: key.span().start,
            value: value.get_ref(),
        };
        let mut entries: Vec<_> = table.iter().map(entry).collect();
        entries.sort_by_key(|entry| entry.offset);
        entries
    }
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str, name: &'a str) -> Result<Self, BadUsage> {
        let source = Source { name, text };
        let complaint = |error: toml::de::Error| {
            BadUsage(format!(
                "{}: this is not TOML: {}",
                source.place(error.span().map_or(0, |span| span.start)),
                error.message()
            ))
        };
        Ok(Self { source, table: DeTable::parse(text).map_err(complaint)?.into_inner() })
    }

    pub fn entries(&self) -> Vec<Entry<'_>> {
        self.source.entries(&self.table)
    }

    pub fn get(&self, key: &str) -> Option<Entry<'_>> {
        self.entries().into_iter().find(|entry| entry.key == key)
    }
}

impl<'a> Entry<'a> {
    pub fn complaint(&self, message: impl Display) -> BadUsage {
        BadUsage(format!("{}: {message}", self.source.place(self.offset)))
    }

    fn expected(&self, what: &str) -> BadUsage {
        self.complaint(format!("`{}` takes {what}", self.key))
    }

    pub fn boolean(&self) -> Result<bool, BadUsage> {
        self.value.as_bool().ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub fn string(&self) -> Result<&'a str, BadUsage> {
        self.value.as_str().ok_or_else(|| self.expected("a string in quotes"))
    }

    /// `read` gets the number as it is written, so that no digit is lost.
    pub fn number<T>(&self, what: &str, read: impl Fn(&str) -> Option<T>) -> Result<T, BadUsage> {
        let text = match self.value {
            DeValue::Integer(integer) if integer.radix() == 10 => Some(integer.as_str()),
            DeValue::Float(float) => Some(float.as_str()),
            _ => None,
        };
        text.and_then(read).ok_or_else(|| self.expected(what))
    }

    pub fn list<T>(&self, read: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, BadUsage> {
        let expected = || self.expected(r#"a list of strings, such as ["a", "b"]"#);
        let items = self.items().ok_or_else(expected)?;
        items
            .iter()
            .map(|item| read(item.value.as_str().ok_or_else(expected)?).map_err(|message| item.complaint(message)))
            .collect()
    }

    pub fn items(&self) -> Option<Vec<Self>> {
        Some(
            self.value
                .as_array()?
                .iter()
                .map(|item| Self { offset: item.span().start, value: item.get_ref(), ..*self })
                .collect(),
        )
    }

    pub fn is_table(&self) -> bool {
        self.value.is_table()
    }

    pub fn table(&self) -> Result<Vec<Self>, BadUsage> {
        self.value.as_table().map(|table| self.source.entries(table)).ok_or_else(|| self.expected("a table"))
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.table().ok()?.into_iter().find(|entry| entry.key == key)
    }
}
