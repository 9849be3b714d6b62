//! The text form of every message. It is not JSON because serde would add seconds to a user's first run.
//!
//! | Value | Text |
//! |---|---|
//! | number, `bool` | `12`, `true` |
//! | string | `'it%27s'` |
//! | `None` | `-` |
//! | list | `[1 2]` |
//! | struct | `(line=3 column=7)`, without the fields that are 0, `false`, `None` or empty |
//! | enum | `arm`, or `Note:(reason='...')` for a variant with a value |
//!
//! The text has no `"`, `\` or line break, so it can stand in a Rust string literal or on a line of its own.

#[macro_use]
mod declare;
mod reader;
mod values;

pub use reader::{DecodeError, Reader};

/// A value that can be part of a message.
pub trait Wire: Sized {
    fn write(&self, text: &mut String);

    fn read(reader: &mut Reader) -> Result<Self, DecodeError>;

    /// The value of a field that the text leaves out, or `None` if the field is required.
    fn when_omitted() -> Option<Self> {
        None
    }

    /// Whether this is the value that [`Wire::when_omitted`] gives.
    fn can_be_omitted(&self) -> bool {
        false
    }

    fn encode(&self) -> String {
        let mut text = String::new();
        self.write(&mut text);
        text
    }

    /// Fails on an unknown field or variant, and on any text after the value.
    fn decode(text: &str) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(text);
        let value = Self::read(&mut reader)?;
        reader.expect_end()?;
        Ok(value)
    }
}

/// Writes `name=value` into a struct that has been opened with `(`.
pub(crate) fn write_field(text: &mut String, name: &str, value: &impl Wire) {
    if value.can_be_omitted() {
        return;
    }
    if !text.ends_with('(') {
        text.push(' ');
    }
    text.push_str(name);
    text.push('=');
    value.write(text);
}

/// Reads the field `name`. Fields come in the order of their declaration, so it is either next or omitted.
pub(crate) fn read_field<T: Wire>(reader: &mut Reader, name: &str) -> Result<T, DecodeError> {
    if reader.take_field_name(name) {
        return T::read(reader);
    }
    T::when_omitted().ok_or_else(|| reader.error(&format!("the field `{name}`")))
}
