//! Turns tokens into the text that reports show.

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
}
