//! A lexer for Rust that is just good enough for colouring.
//!
//! It never fails: an unclosed string or comment runs to the end of the text, and an unknown character is punctuation.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Whitespace,
    Comment,
    /// A string or character literal, with its prefix and quotes.
    Quoted,
    Number,
    /// A lifetime or a loop's label.
    Lifetime,
    /// An identifier or a keyword.
    Word,
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
}

/// The operators that are kept as one token. If `!=` were split, for example, its `!` would look like a macro call.
const LONG_OPERATORS: [&str; 7] = ["::", "=>", "==", "!=", "->", "..", "||"];

/// Splits `source` into tokens. Joining their texts gives `source` back.
pub fn tokenize(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let (kind, length) = next_token(rest, first);
        tokens.push(Token { kind, text: &rest[..length] });
        rest = &rest[length..];
    }
    tokens
}

/// The kind of the token at the start of `text`, and its length in bytes, which is never 0.
fn next_token(text: &str, first: char) -> (TokenKind, usize) {
    if first.is_whitespace() {
        (TokenKind::Whitespace, length_while(text, char::is_whitespace))
    } else if text.starts_with("//") {
        (TokenKind::Comment, length_while(text, |character| character != '\n'))
    } else if text.starts_with("/*") {
        (TokenKind::Comment, block_comment_length(text))
    } else if let Some(length) = raw_string_length(text).or_else(|| string_length(text)).or_else(|| char_length(text)) {
        (TokenKind::Quoted, length)
    } else if first == '\'' {
        (TokenKind::Lifetime, 1 + length_while(&text[1..], is_word_character))
    } else if first.is_ascii_digit() {
        (TokenKind::Number, number_length(text))
    } else if is_word_character(first) {
        let prefix = if text.starts_with("r#") { "r#".len() } else { 0 };
        (TokenKind::Word, prefix + length_while(&text[prefix..], is_word_character))
    } else {
        let operator = LONG_OPERATORS.iter().find(|operator| text.starts_with(**operator));
        (TokenKind::Punctuation, operator.map_or(first.len_utf8(), |operator| operator.len()))
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn length_while(text: &str, accepts: impl Fn(char) -> bool) -> usize {
    text.find(|character| !accepts(character)).unwrap_or(text.len())
}

/// Block comments nest, so `/* a /* b */ c */` is one comment.
fn block_comment_length(text: &str) -> usize {
    let mut depth = 0;
    let mut length = 0;
    while length < text.len() {
        match text.as_bytes()[length..] {
            [b'/', b'*', ..] => {
                depth += 1;
                length += 2;
            }
            [b'*', b'/', ..] => {
                depth -= 1;
                length += 2;
            }
            _ => length += 1,
        }
        if depth == 0 {
            break;
        }
    }
    length
}

/// `text` without the `b` of a byte literal or the `c` of a C string.
fn without_literal_prefix(text: &str) -> &str {
    text.strip_prefix(['b', 'c']).unwrap_or(text)
}

/// The length of `r"…"`, `br#"…"#` or the like, if `text` starts with one.
fn raw_string_length(text: &str) -> Option<usize> {
    let after_prefix = without_literal_prefix(text).strip_prefix('r')?;
    let (hashes, after_hashes) = after_prefix.split_at(length_while(after_prefix, |character| character == '#'));
    let contents = after_hashes.strip_prefix('"')?;
    let rest = contents.split_once(&format!("\"{hashes}")).map_or("", |(_, rest)| rest);
    Some(text.len() - rest.len())
}

/// The length of `"…"`, `b"…"` or `c"…"`, if `text` starts with one.
fn string_length(text: &str) -> Option<usize> {
    let mut characters = without_literal_prefix(text).strip_prefix('"')?.chars();
    while let Some(character) = characters.next() {
        if character == '"' {
            break;
        } else if character == '\\' {
            characters.next();
        }
    }
    Some(text.len() - characters.as_str().len())
}

/// The length of `'a'`, `b'\n'` or the like, if `text` starts with one. The lifetime `'a` has no closing quote.
fn char_length(text: &str) -> Option<usize> {
    let mut characters = without_literal_prefix(text).strip_prefix('\'')?.chars();
    let is_escape = characters.next()? == '\\';
    let rest = if is_escape {
        characters.next();
        // The digits of `\x7f` or `\u{1f600}`.
        let is_in_code = |character: char| character.is_ascii_hexdigit() || "{_}".contains(character);
        characters.as_str().trim_start_matches(is_in_code)
    } else {
        characters.as_str()
    };
    Some(text.len() - rest.strip_prefix('\'')?.len())
}

/// The length of a number with its fraction, exponent and suffix. The dots of `0..9` and `1.max(2)` are not part of it.
fn number_length(text: &str) -> usize {
    let mut length = length_while(text, is_word_character);
    loop {
        let (number, rest) = text.split_at(length);
        let has_exponent = number.ends_with(['e', 'E']) && !number.starts_with("0x");
        let goes_on = match rest.as_bytes() {
            [b'.', next, ..] => next.is_ascii_digit() && !number.contains('.'),
            [b'+' | b'-', next, ..] => next.is_ascii_digit() && has_exponent,
            _ => false,
        };
        if !goes_on {
            return length;
        }
        length += 1 + length_while(&rest[1..], is_word_character);
    }
}
