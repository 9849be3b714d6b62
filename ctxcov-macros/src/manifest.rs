//! The manifest: one line of JSON for each thing that was compiled, which the subcommand reads.

use proc_macro2::Span;
use std::fmt::Write;

/// A JSON value, already written out.
#[derive(Clone)]
pub struct Json(pub String);

/// Builds a JSON object from `key: value` pairs.
macro_rules! object {
    ($($key:ident: $value:expr),* $(,)?) => {
        $crate::manifest::Json::object(&[$((stringify!($key), $crate::manifest::Json::from($value))),*])
    };
}
pub(crate) use object;

impl Json {
    pub fn object(fields: &[(&str, Json)]) -> Self {
        let fields: Vec<_> = fields.iter().map(|(key, value)| format!("\"{key}\":{}", value.0)).collect();
        Self(format!("{{{}}}", fields.join(",")))
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        let mut json = String::from('"');
        for character in text.chars() {
            match character {
                '"' | '\\' | '\0'..' ' => write!(json, "\\u{:04x}", u32::from(character)).expect("strings grow"),
                _ => json.push(character),
            }
        }
        Self(json + "\"")
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

macro_rules! written_as_is {
    ($($type:ty),*) => {$(
        impl From<$type> for Json {
            fn from(value: $type) -> Self {
                Self(value.to_string())
            }
        }
    )*};
}
written_as_is!(bool, u32, u64, usize);

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(|| Self("null".into()), Into::into)
    }
}

impl<T: Into<Json>> From<Vec<T>> for Json {
    fn from(values: Vec<T>) -> Self {
        let values: Vec<_> = values.into_iter().map(|value| value.into().0).collect();
        Self(format!("[{}]", values.join(",")))
    }
}

/// A place is `[file, line, column]` in the overlay.
impl From<Span> for Json {
    fn from(span: Span) -> Self {
        let (line, column) = position(span);
        vec![Json::from(file(span)), line.into(), column.into()].into()
    }
}

// proc-macro2 gives these only with a feature that would slow the other macros of a user's build.
#[cfg(not(test))]
pub fn position(span: Span) -> (usize, usize) {
    (span.unwrap().line(), span.unwrap().column())
}

#[cfg(not(test))]
pub fn file(span: Span) -> String {
    span.unwrap().file()
}

#[cfg(test)]
pub fn position(span: Span) -> (usize, usize) {
    (span.start().line, span.start().column + 1)
}

#[cfg(test)]
pub fn file(_: Span) -> String {
    "lib.rs".into()
}

/// A 64-bit FNV-1a hash. It is never 0 or 1, which the runtime reserves.
pub fn id_of(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
        | 2
}

/// Tokens as a person would write them: `Box<T>`, not `Box < T >`.
pub fn spelling(tokens: &impl quote::ToTokens) -> String {
    let spaced = tokens.to_token_stream().to_string().replace("$crate", "crate");
    let is_wordy = |character: char| character.is_alphanumeric() || character == '_';
    let mut text = String::new();
    for piece in spaced.split_whitespace() {
        let last_word = text.rsplit(|character| !is_wordy(character) && character != '\'').next().unwrap_or_default();
        let apart = text.ends_with([',', ';', '+', '='])
            || text.ends_with("->")
            || ["mut", "const", "dyn", "as"].contains(&last_word)
            || last_word.starts_with('\'') && !piece.starts_with([',', '>'])
            || piece.starts_with(['+', '='])
            || piece.starts_with("->")
            || text.ends_with(|last| is_wordy(last) || last == '>') && piece.starts_with(is_wordy);
        if apart {
            text.push(' ');
        }
        text.push_str(piece);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use quote::quote;

    #[test]
    fn types_are_spelt_as_rustfmt_would() {
        let spelt = [
            quote!(std::boxed::Box<dyn Fn(u8, u8) -> u8 + Send>),
            quote!(&'a mut [T; 4]),
            quote!(<T as Iterator>::Item),
            quote!(Cow<'a, str>),
        ]
        .map(|tokens| spelling(&tokens));
        assert_eq!(
            spelt,
            ["std::boxed::Box<dyn Fn(u8, u8) -> u8 + Send>", "&'a mut [T; 4]", "<T as Iterator>::Item", "Cow<'a, str>"]
        );
    }

    #[test]
    fn any_text_survives_as_json() {
        let text = "a \"quote\", a \\, a\nline and 日本語";
        assert_eq!(serde_json::from_str::<String>(&Json::from(text).0).unwrap(), text);
    }
}
