//! The text form of the standard library's types.

use super::{DecodeError, Reader, Wire};
use std::fmt::Write;

macro_rules! written_as_a_word {
    ($($type:ty),*) => {$(
        impl Wire for $type {
            fn write(&self, text: &mut String) {
                write!(text, "{self}").expect("writing to a string cannot fail");
            }

            fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
                reader.word(concat!("a `", stringify!($type), "`"), |word| word.parse().ok())
            }

            fn when_omitted() -> Option<Self> {
                Some(Self::default())
            }

            fn can_be_omitted(&self) -> bool {
                *self == Self::default()
            }
        }
    )*};
}
written_as_a_word!(bool, u8, u32, u64, usize);

impl Wire for String {
    fn write(&self, text: &mut String) {
        text.push('\'');
        for character in self.chars() {
            if character.is_ascii_control() || matches!(character, '\'' | '%' | '"' | '\\') {
                write!(text, "%{:02x}", u32::from(character)).expect("writing to a string cannot fail");
            } else {
                text.push(character);
            }
        }
        text.push('\'');
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        reader.expect('\'')?;
        let escaped = reader.until('\'')?;
        unescape(escaped).ok_or_else(|| Reader::new(escaped).error("two hex digits after each `%`"))
    }
}

fn unescape(escaped: &str) -> Option<String> {
    let mut pieces = escaped.split('%');
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        text.push(u8::from_str_radix(digits, 16).ok()?.into());
        text.push_str(rest);
    }
    Some(text)
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, text: &mut String) {
        match self {
            Some(value) => value.write(text),
            None => text.push('-'),
        }
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        if reader.take('-') { Ok(None) } else { T::read(reader).map(Some) }
    }

    fn when_omitted() -> Option<Self> {
        Some(None)
    }

    fn can_be_omitted(&self) -> bool {
        self.is_none()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, text: &mut String) {
        text.push('[');
        for (index, value) in self.iter().enumerate() {
            if index > 0 {
                text.push(' ');
            }
            value.write(text);
        }
        text.push(']');
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        reader.expect('[')?;
        let mut values = Vec::new();
        while !reader.take(']') {
            values.push(T::read(reader)?);
        }
        Ok(values)
    }

    fn when_omitted() -> Option<Self> {
        Some(Vec::new())
    }

    fn can_be_omitted(&self) -> bool {
        self.is_empty()
    }
}

impl<T: Wire> Wire for Box<T> {
    fn write(&self, text: &mut String) {
        T::write(self, text);
    }

    fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        T::read(reader).map(Box::new)
    }
}
