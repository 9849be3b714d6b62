//! Writes code on one line, so that inserting a copy of it moves no line of the file.

use crate::source::Tokens;

/// The same code without comments or line ends.
pub fn single_line(code: &str) -> String {
    if !code.contains(['\n', '/']) {
        return code.to_owned();
    }
    let Ok(tokens) = Tokens::lex(code) else { return code.to_owned() };
    let mut line = String::new();
    for index in 0..tokens.len() {
        let token = tokens.at(index);
        // The lexer drops plain comments, but keeps doc comments.
        if token.starts_with("//") || token.starts_with("/*") {
            continue;
        }
        if index > 0 && tokens.end(index - 1) < tokens.start(index) {
            line.push(' ');
        }
        line += escape_line_ends(token).as_deref().unwrap_or(token);
    }
    line
}

/// Rewrites a string literal of several lines on one line, with the same value. `None` for any other token.
fn escape_line_ends(token: &str) -> Option<String> {
    if !token.contains('\n') {
        return None;
    }
    match syn::parse_str(&token.replace("\r\n", "\n")).ok()? {
        syn::Lit::Str(string) => Some(format!("{:?}", string.value())),
        syn::Lit::ByteStr(bytes) => Some(format!("b\"{}\"", bytes.value().escape_ascii())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::single_line;

    #[test]
    fn comments_go_and_strings_keep_their_values() {
        let cases = [
            ("a  +  b", "a  +  b"),
            ("a // Why.\n    / /* How. */ b", "a / b"),
            ("{ /// Doc.\n let a; }", "{ let a; }"),
            ("g(\"// kept\")", "g(\"// kept\")"),
            ("r\"a\r\n\\b\"", r#""a\n\\b""#),
            ("b\"a\nb\"", r#"b"a\nb""#),
        ];
        for (code, expected) in cases {
            assert_eq!(single_line(code), expected);
        }
    }
}
