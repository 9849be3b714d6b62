//! Turns tokens into the text that reports show.

use proc_macro2::Ident;
use quote::ToTokens;

/// Tokens as a person would write them: `Box<T>`, not `Box < T >`.
pub fn spelling(tokens: &impl ToTokens) -> String {
    let spaced = tokens.to_token_stream().to_string().replace("$crate", "crate");
    let mut text = String::new();
    for piece in spaced.split_whitespace() {
        if needs_space_between(&text, piece) {
            text.push(' ');
        }
        text.push_str(piece);
    }
    text
}

/// A name without the `r#` of a raw identifier.
pub fn unraw(name: &Ident) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn needs_space_between(text: &str, next: &str) -> bool {
    let last_word = text.rsplit(|character| !is_word_character(character) && character != '\'').next();
    let last_word = last_word.unwrap_or_default();
    let is_after_operator = text.ends_with([',', ';', '+', '=']) || text.ends_with("->");
    let is_before_operator = next.starts_with(['+', '=']) || next.starts_with("->");
    let is_after_keyword = ["mut", "const", "dyn", "as"].contains(&last_word);
    let is_after_lifetime = last_word.starts_with('\'') && !next.starts_with([',', '>']);
    let is_between_words =
        text.ends_with(|last| is_word_character(last) || last == '>') && next.starts_with(is_word_character);
    is_after_operator || is_before_operator || is_after_keyword || is_after_lifetime || is_between_words
}

#[cfg(test)]
mod tests {
    use super::*;
    use quote::quote;

    #[test]
    fn types_are_spelt_as_rustfmt_would() {
        for (tokens, expected) in [
            (quote!(std::boxed::Box<dyn Fn(u8, u8) -> u8 + Send>), "std::boxed::Box<dyn Fn(u8, u8) -> u8 + Send>"),
            (quote!(&'a mut [T; 4]), "&'a mut [T; 4]"),
            (quote!(<T as Iterator>::Item), "<T as Iterator>::Item"),
            (quote!(Cow<'a, str>), "Cow<'a, str>"),
        ] {
            assert_eq!(spelling(&tokens), expected);
        }
    }
}
